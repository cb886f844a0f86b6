import { h, showChanged } from '../shell/dom.js';
import { count, whole } from '../shell/format.js';
import { button, empty, loading } from '../shell/widgets.js';
import { rowCells } from './row.js';

const NEAR_END_PIXELS = 200;

/** The log, newest first, up to the chosen offset. Scrolling reads further back; the timeline goes anywhere. */
export function logPanel(watch) {
  const total = h('span.muted');
  const types = h('select', { 'aria-label': 'Type', onchange: () => watch.choose({ type: types.value || null }) });
  const list = h('div', { role: 'listbox', tabindex: 0, 'aria-label': 'Tuples', onkeydown: move });
  const end = h('div.log-end', {}, loading('Reading the log'));
  const scroller = h('div.scroller', { onscroll: readOn }, list, end);
  let rows = new Map();
  let filter = '';

  function readOn() {
    const { page } = watch.view;
    const nearEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < NEAR_END_PIXELS;
    if (nearEnd && watch.canShowMore && page.rows.length === watch.limit && page.matches > watch.limit) {
      watch.showMore();
    }
  }

  function move(event) {
    const offsets = [...rows.keys()];
    const at = offsets.indexOf(watch.selection?.offset);
    const to = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: offsets.length - 1 }[event.key];
    if (offsets[to] !== undefined) {
      event.preventDefault();
      watch.select({ offset: offsets[to] });
      rows.get(offsets[to]).scrollIntoView({ block: 'nearest' });
    }
  }

  function newRow(row) {
    return h(
      'div.tuple',
      { role: 'option', id: `tuple-${row.offset}`, onclick: () => watch.select({ offset: row.offset }) },
      rowCells(row),
    );
  }

  /** Rows that stay are left in place, so that the scroll position holds and a click is not lost. */
  function showRows(wanted) {
    const next = new Map(wanted.map((row) => [row.offset, rows.get(row.offset) ?? newRow(row)]));
    rows.forEach((element, offset) => next.has(offset) || element.remove());
    let after = null;
    for (const element of [...next.values()].reverse()) {
      after = element.parentNode ? element : list.insertBefore(element, after);
    }
    rows = next;
    rows.forEach((element, offset) => element.setAttribute('aria-selected', offset === watch.selection?.offset));
    list.setAttribute('aria-activedescendant', rows.get(watch.selection?.offset)?.id ?? '');
  }

  function ending({ page, key, type }) {
    if (page.matches === 0) {
      return empty(
        'list',
        'No tuples match',
        (key !== null || type !== null) && button('Clear the filters', () => watch.choose({ key: null, type: null })),
      );
    } else if (page.matches > page.rows.length) {
      return button(`Go back to the ${whole(page.matches - page.rows.length)} before these`, () =>
        watch.travel(page.rows.at(-1).offset - 1),
      );
    }
    return (
      page.first > 0 &&
      h('p.muted', {}, `Tuples before ${whole(page.first)} are on the log, but not in the studio's index.`)
    );
  }

  watch.onChange(() => {
    const { view } = watch;
    if (view) {
      const names = [...new Set([...Object.keys(view.state.types), watch.type])].filter((name) => name !== null);
      showChanged(types, names, () => [
        h('option', { value: '' }, 'All types'),
        names.map((name) => h('option', { value: name }, name)),
      ]);
      types.value = watch.type ?? '';
      total.textContent = count(view.page.matches, 'tuple');
      showRows(view.page.rows);
      showChanged(end, [view.page.matches, view.page.rows.length, view.page.first, view.key, view.type], () =>
        ending(view),
      );
      const chosen = JSON.stringify([view.key, view.type, view.past && view.state.offset]);
      scroller.scrollTop = chosen === filter ? scroller.scrollTop : 0;
      filter = chosen;
    }
  });
  return h('section.panel.log', {}, h('header', {}, h('h2', {}, 'Log'), total, h('span.grow'), types), scroller);
}
