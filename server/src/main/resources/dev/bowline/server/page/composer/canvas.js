import { h, place, show, showChanged, svg } from '../shell/dom.js';
import { Viewport } from '../shell/viewport.js';
import { heightOf, portPoint, rectangleOf, WIDTH, wirePath } from './geometry.js';
import { nodeContent, nodeFooter } from './node.js';
import { kindOf, OP_TYPE } from './palette.js';
import { dragNode, dragWire } from './pointer.js';
import { kindsOf, samePort, wiresOf } from './wiring.js';

const NUDGE = 16;
const CLEARANCE = 22;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** Draws the sheet, and turns the pointer and the keyboard into edits of it. */
export class Canvas {
  #sheet;
  #runner;
  #elements = new Map();
  #wires = svg('g');

  constructor(sheet, runner) {
    this.#sheet = sheet;
    this.#runner = runner;
    this.viewport = new Viewport('The graph', () =>
      sheet.nodes.map((node) => {
        const box = rectangleOf(sheet, node);
        return { ...box, x: box.x - 12, width: box.width + 24 };
      }),
    );
    this.element = this.viewport.element;
    this.viewport.wires.append(this.#wires);
    const { surface } = this.viewport;
    surface.addEventListener('click', (event) => event.target === surface && sheet.select(null));
    surface.addEventListener(
      'dragover',
      (event) => event.dataTransfer.types.includes(OP_TYPE) && event.preventDefault(),
    );
    surface.addEventListener('drop', (event) => {
      event.preventDefault();
      const { x, y } = this.viewport.point(event);
      sheet.add(event.dataTransfer.getData(OP_TYPE), { x: Math.round(x - WIDTH / 2), y: Math.round(y - 20) });
    });
    sheet.on('change', () => this.#render());
    runner.onChange(() => this.#renderFooters());
  }

  /** Adds a node to the right of the selected one, or of all, where there is room. */
  add(op) {
    const sheet = this.#sheet;
    const beside = sheet.node(sheet.selection?.node) ?? d3.greatest(sheet.nodes, (node) => node.position.x);
    const position = beside ? { x: beside.position.x + WIDTH + 48, y: beside.position.y } : { x: 0, y: 0 };
    const isTaken = (node) =>
      Math.abs(node.position.x - position.x) < WIDTH &&
      Math.abs(node.position.y - position.y) < heightOf(sheet.opOf(node.id)) + 30;
    while (sheet.nodes.some(isTaken)) {
      position.y += NUDGE;
    }
    sheet.add(op, position);
    this.viewport.fit();
  }

  #render() {
    const sheet = this.#sheet;
    const wires = wiresOf(sheet);
    for (const [id, element] of this.#elements) {
      if (!sheet.node(id)) {
        element.remove();
        this.#elements.delete(id);
      }
    }
    for (const node of sheet.nodes) {
      const element = this.#elements.get(node.id) ?? this.#newNode(node.id);
      const finding = sheet.findings.get(node.id);
      const entering = wires
        .filter(({ to }) => to.node === node.id)
        .map(({ from, to }) => [to.port, kindsOf(sheet, from)]);
      element.dataset.status = finding?.status ?? 'ok';
      element.ariaCurrent = node.id === sheet.selection?.node;
      showChanged(element.firstChild, [node.op, finding?.outputs, entering], () =>
        nodeContent(sheet, node, new Map(entering)),
      );
      place(element, node.position);
    }
    showChanged(this.#wires, [wires, sheet.nodes, sheet.selection, [...sheet.findings]], () =>
      wires.map((wire) => this.#wire(wire)),
    );
    this.#renderFooters();
  }

  #renderFooters() {
    for (const [id, element] of this.#elements) {
      const node = this.#sheet.node(id);
      const footer =
        node && nodeFooter(node, this.#sheet.findings.get(id), this.#sheet.data.get(id), this.#runner.timings.get(id));
      element.lastChild.title = footer?.text ?? '';
      element.lastChild.dataset.tone = footer?.tone ?? '';
      show(element.lastChild, footer?.text);
    }
  }

  #newNode(id) {
    const element = h(
      'div.node',
      {
        tabindex: 0,
        role: 'group',
        'aria-label': id,
        'data-id': id,
        'data-fixed': true,
        onpointerdown: (event) => this.#press(event, id),
        onkeydown: (event) => this.#key(event, id),
      },
      h('div'),
      h('footer'),
    );
    this.#elements.set(id, element);
    this.viewport.nodes.append(element);
    return element;
  }

  #press(event, id) {
    const socket = event.target.closest('.socket');
    if (event.button === 0 && socket) {
      dragWire(event, this.#sheet, this.viewport, socket);
    } else if (event.button === 0) {
      this.#sheet.select(id);
      dragNode(event, this.#sheet, this.viewport, id);
    }
  }

  #key(event, id) {
    const { x, y } = this.#sheet.node(id).position;
    if (event.key === 'Enter') {
      this.#sheet.select(id);
    } else if (Object.hasOwn(ARROWS, event.key)) {
      event.preventDefault();
      this.#sheet.move(id, { x: x + NUDGE * ARROWS[event.key][0], y: y + NUDGE * ARROWS[event.key][1] });
    }
  }

  #wire({ from, to, late }) {
    const sheet = this.#sheet;
    const [start, end] = [portPoint(sheet, from, 'outputs'), portPoint(sheet, to, 'inputs')];
    const boxes = [from, to].map(({ node }) => rectangleOf(sheet, sheet.node(node)));
    const via =
      end.y < start.y
        ? d3.min(boxes, (box) => box.y) - CLEARANCE
        : d3.max(boxes, (box) => box.y + box.height) + CLEARANCE;
    const d = wirePath(start, end, via);
    const selected = sheet.selection?.wire && samePort(sheet.selection.wire, to);
    return svg(
      'g',
      {
        class: `wire${late ? ' late' : ''}${selected ? ' selected' : ''}`,
        'data-kind': kindOf(kindsOf(sheet, from)),
        'data-to': `${to.node}.${to.port}`,
        onclick: () => sheet.selectWire(to),
      },
      svg('title', {}, sheet.findings.get(from.node)?.outputs?.[from.port]?.text),
      svg('path', { class: 'grip', d }),
      svg('path', { d }),
    );
  }
}
