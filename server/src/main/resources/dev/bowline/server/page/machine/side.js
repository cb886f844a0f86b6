import { h, show } from '../shell/dom.js';
import { whole } from '../shell/format.js';
import { detailsPanel } from './details.js';
import { picturesPanel } from './pictures.js';
import { waitingPanel } from './waiting.js';

/** The tabs beside the diagram. A selection brings up its details, and a machine's first picture its pictures. */
export function sidePanel(watch) {
  const panels = { Waiting: waitingPanel(watch), Pictures: picturesPanel(watch), Details: detailsPanel(watch) };
  const names = Object.keys(panels);
  const tabs = h('header.tabs', { role: 'tablist', onkeydown: move });
  const body = h('div.scroller', { role: 'tabpanel' });
  let chosen = null;
  let selection = null;

  const current = () => chosen ?? (watch.view?.state.pictures.length ? 'Pictures' : 'Waiting');

  function move(event) {
    const name = names[names.indexOf(current()) + { ArrowLeft: -1, ArrowRight: 1 }[event.key]];
    if (name) {
      choose(name);
      tabs.querySelector('[aria-selected=true]').focus();
    }
  }

  function choose(name) {
    chosen = name;
    render();
  }

  let rendered = '';

  function render() {
    const { waiting = [], moreWaiting, pictures = [] } = watch.view?.state ?? {};
    const counts = { Waiting: waiting.length, Pictures: pictures.length };
    if (rendered !== JSON.stringify([counts, moreWaiting, current()])) {
      rendered = JSON.stringify([counts, moreWaiting, current()]);
      show(
        tabs,
        names.map((name) =>
          h(
            'button',
            {
              type: 'button',
              role: 'tab',
              'data-id': name,
              'aria-selected': name === current(),
              tabindex: name === current() ? 0 : -1,
              onpointerdown: () => choose(name),
              onclick: () => choose(name),
            },
            name,
            counts[name] > 0 && h('span.badge', {}, whole(counts[name]), name === 'Waiting' && moreWaiting && '+'),
          ),
        ),
      );
    }
    if (body.firstChild !== panels[current()]) {
      show(body, panels[current()]);
    }
  }

  watch.onChange(() => {
    if (watch.selection !== selection) {
      ({ selection } = watch);
      chosen = selection ? 'Details' : null;
      body.scrollTop = 0;
    }
    render();
  });
  return h('section.panel.side', {}, tabs, body);
}
