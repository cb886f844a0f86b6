import { h, showChanged } from '../shell/dom.js';
import { whole } from '../shell/format.js';
import { notice } from '../shell/widgets.js';
import { Diagram } from './diagram.js';
import { keyPicker } from './keys.js';
import { logPanel } from './log.js';
import { sidePanel } from './side.js';
import { timeline } from './timeline.js';

/** The panels around one log. */
export class Workspace {
  constructor(watch) {
    const { machine } = watch;
    const diagram = new Diagram(watch);
    const keys = keyPicker(watch);
    const banners = h('div.banners');
    const partitions =
      machine.partitions.length > 1 &&
      h(
        'select',
        {
          'aria-label': 'Partition',
          onchange: (event) => watch.choose({ log: event.target.value, key: null }),
        },
        machine.partitions.map((id) => h('option', { value: id, selected: id === watch.log }, id)),
      );

    this.element = h(
      'div.workspace',
      {},
      h('header.toolbar', {}, h('h1', { title: machine.title }, machine.title ?? machine.id), partitions, keys),
      banners,
      h('section.diagram', {}, diagram.element),
      sidePanel(watch),
      logPanel(watch),
      timeline(watch),
    );

    const nudge = (by) => watch.view && watch.travel((watch.offset ?? watch.tuples - 1) + by);
    this.actions = {
      '/': () => keys.querySelector('input').select(),
      '[': () => nudge(-1),
      ']': () => nudge(1),
      l: () => watch.choose({ offset: null }),
      f: () => diagram.viewport.fit(),
      escape: () => watch.select(null),
    };

    watch.onChange(() => {
      const { problem, defect } = watch;
      const movedTo = watch.view?.state.movedTo;
      showChanged(banners, [problem, defect, movedTo], () => [
        movedTo !== undefined &&
          notice(
            `This moment cannot be shown: a trim has removed the tuples that it would be replayed from. The diagram and what is waiting are as at offset ${whole(movedTo)}, the first that can be.`,
            'warn',
          ),
        defect && notice(defect),
        problem && notice(`${problem.replace(/[^.?]$/, '$&.')} Trying again.`),
        machine.warnings.map((warning) => notice(warning, 'warn')),
      ]);
    });
  }
}
