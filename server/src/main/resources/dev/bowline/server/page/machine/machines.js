import { get, path } from '../shell/api.js';
import { h, show } from '../shell/dom.js';
import { inputsPanel } from './inputs.js';
import { Watch } from './watch.js';
import { Workspace } from './workspace.js';

/** The list of machines, and the one that is open. */
export class MachinesView {
  shortcuts = [
    ['/', 'Choose a key'],
    ['↑ ↓', 'Move through the log, when it has the focus'],
    ['[ ]', 'One tuple back or forward in time'],
    ['L', 'Back to live'],
    ['F', 'Fit the diagram'],
    ['Esc', 'Close the details'],
  ];

  element = h('div.machines');
  #machines;
  #watch = null;
  #workspace = null;

  static async load() {
    return new MachinesView(await get(path(['machines'])));
  }

  constructor(machines) {
    this.#machines = machines;
  }

  get actions() {
    return this.#workspace.actions;
  }

  enter(id, query) {
    const wanted = id || this.#watch?.log;
    const machine =
      this.#machines.find((one) => one.id === wanted || one.partitions.includes(wanted)) ?? this.#machines[0];
    const log = machine.partitions.includes(wanted) ? wanted : machine.partitions[0];
    this.#watch = new Watch(machine, log, id ? query.get('key') : (this.#watch?.key ?? null));
    this.#workspace = new Workspace(this.#watch);
    document.title = `${machine.id} · Bowline`;
    show(this.element, h('aside.sidebar', {}, this.#list(machine), inputsPanel(this.#watch)), this.#workspace.element);
    this.#watch.start();
  }

  leave() {
    this.#watch.stop();
  }

  #list(open) {
    return h(
      'nav.machine-list',
      { 'aria-label': 'Machines' },
      h('h2.heading', {}, 'Machines'),
      this.#machines.map((machine) =>
        h(
          'a',
          {
            href: `#/machines/${encodeURIComponent(machine.id)}`,
            title: machine.title,
            'aria-current': machine === open ? 'page' : null,
          },
          h('strong', {}, machine.id),
          machine.title && h('span', {}, machine.title),
        ),
      ),
    );
  }
}
