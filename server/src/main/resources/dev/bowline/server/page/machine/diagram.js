import { h, place, show, showChanged, svg } from '../shell/dom.js';
import { whole } from '../shell/format.js';
import { layOut } from '../shell/layout.js';
import { Viewport } from '../shell/viewport.js';
import { empty, loading } from '../shell/widgets.js';
import { cardContent, sizeOf, statusOf } from './card.js';
import { topology } from './topology.js';

const LAYOUT = { nodesep: 26, ranksep: 26, edgesep: 14 };
const SPREAD = 18;
const ARROW = 5;
const CORNER = 4;
const LEGEND = { filling: 'filling', asking: 'asking', fired: 'has fired', failed: 'failed' };

/** The points of each route. Edges that meet one side of a box fan out along it, in the order of their other ends. */
function anchored(routes, boxes) {
  const ends = routes.map(({ edge, bends }) => {
    const back = boxes.get(edge.to).y < boxes.get(edge.from).y;
    return [
      { id: edge.from, top: back, towards: bends[0].x, gap: 0 },
      { id: edge.to, top: !back, towards: bends.at(-1).x, gap: ARROW },
    ];
  });
  for (const meeting of d3.group(ends.flat(), (end) => `${end.top} ${end.id}`).values()) {
    const { x, y, width, height } = boxes.get(meeting[0].id);
    const step = Math.min(SPREAD, (width - 2 * SPREAD) / meeting.length);
    d3.sort(meeting, (end) => end.towards).forEach((end, i) => {
      end.point = [x + width / 2 + (i - (meeting.length - 1) / 2) * step, end.top ? y - end.gap : y + height + end.gap];
    });
  }
  const layers = d3.rollup(
    boxes.values(),
    (all) => d3.max(all, (box) => box.height),
    (box) => box.y + box.height / 2,
  );
  return routes.map(({ edge, bends }, i) => {
    const [start, end] = ends[i];
    // Bends lie in turn between layers and within them. The latter keep an edge clear of the cards that it passes.
    const passing = bends.filter((bend, at) => at % 2 === 1);
    const beside = passing.flatMap(({ x, y }) => {
      const reach = ((layers.get(y) ?? 0) / 2 - CORNER) * (start.top ? -1 : 1);
      return [
        [x, y - reach],
        [x, y + reach],
      ];
    });
    return { edge, back: start.top, points: [start.point, ...beside, end.point] };
  });
}

const edgeAttributes = ({ from, to, aside }) => ({
  class: aside ? 'edge aside' : 'edge',
  'data-from': from,
  'data-to': to,
});

/** An edge from a box to itself, on its right. */
function loop(edge, { x, y, width, height }) {
  const [right, middle] = [x + width, y + height / 2];
  return svg(
    'g',
    edgeAttributes(edge),
    svg('title', {}, edge.labels.join(', ')),
    svg('path', { d: `M${right},${middle + 9}h${ARROW + 3}a9,9 0 0 0 0,-18h-3` }),
    svg('path', { class: 'tip', d: `M${right + ARROW},${middle - 12.5}v7l${-ARROW},-3.5z` }),
  );
}

function arrow({ edge, points, back }) {
  const [x, y] = points.at(-1);
  const tip = back ? -ARROW : ARROW;
  return svg(
    'g',
    edgeAttributes(edge),
    svg('title', {}, edge.labels.join(', ')),
    svg('path', { d: d3.line().curve(d3.curveBumpY)(points) }),
    svg('path', { class: 'tip', d: `M${x - 3.5},${y}h7l-3.5,${tip}z` }),
  );
}

/** The programme, with the state of each knot and bind. It is laid out again only when its shape changes. */
export class Diagram {
  viewport = new Viewport('The programme', () => this.#bounds);
  #bounds = [];
  #watch;
  #shape = '';
  #cards = new Map();
  #arrows = new Map();
  #last = { key: null, acted: new Map() };
  #overlay = h('div.overlay', {}, loading('Reading the log'));
  #flags = h('div.flags');

  constructor(watch) {
    this.#watch = watch;
    this.element = this.viewport.element;
    this.element.append(
      this.#overlay,
      this.#flags,
      h(
        'div.legend',
        {},
        Object.entries(LEGEND).map(([status, text]) => h('span', { 'data-status': status }, text)),
      ),
    );
    watch.onChange(() => watch.view && this.#update(watch.view));
  }

  #update({ key, offset, state, past }) {
    const { nodes, edges, idOf } = topology(state, this.#watch.machine.inputs);
    const shape = JSON.stringify([
      nodes.map((node) => [node.id, sizeOf(node)]),
      edges.map(({ from, to, labels, aside }) => [from, to, labels, aside]),
    ]);
    if (shape !== this.#shape) {
      this.#shape = shape;
      this.#layOut(nodes, edges);
    }
    show(this.#overlay, nodes.length === 0 && empty('knot', 'No knots or binds are defined here'));
    show(
      this.#flags,
      offset === this.#watch.offset
        ? past && h('span.badge.past', {}, `Wave of offset ${whole(state.movedTo ?? offset)}`)
        : h('span.badge.past', {}, this.#watch.offset === null ? 'Going back to live…' : 'Replaying the log…'),
      state.closed && h('span.badge', {}, 'This key is closed'),
    );
    const { traced } = this.#watch;
    const tracedIds = traced && new Set(traced.parts.map(idOf));
    const tracedEdges = new Set(
      traced?.steps
        .filter(({ from, to, isFact }) => isFact || idOf(from) !== idOf(to))
        .map(({ from, to }) => `${idOf(from)} ${idOf(to)}`),
    );
    const selected = this.#watch.selection?.part;
    for (const node of nodes) {
      const card = this.#cards.get(node.id);
      card.dataset.status = statusOf(node);
      card.classList.toggle('faded', tracedIds?.has(node.id) === false);
      card.classList.toggle('template', Boolean(node.template));
      card.ariaPressed = node.sort === 'source' ? this.#watch.type === node.name : node.id === selected;
      showChanged(card, [node, key], () => cardContent(node, key !== null));
      if (key === this.#last.key && node.acted > this.#last.acted.get(node.id)) {
        flash(card);
      }
    }
    for (const edge of edges) {
      const element = this.#arrows.get(`${edge.from} ${edge.to}`);
      element.classList.toggle('used', !traced && edge.used);
      element.classList.toggle(
        'selected',
        traced ? tracedEdges.has(`${edge.from} ${edge.to}`) : edge.from === selected || edge.to === selected,
      );
    }
    this.#last = { key, acted: new Map(nodes.map((node) => [node.id, node.acted])) };
  }

  #layOut(nodes, edges) {
    const { boxes, routes } = layOut(
      nodes.map((node) => ({ id: node.id, ...sizeOf(node) })),
      edges,
      LAYOUT,
    );
    const bends = routes.flatMap((route) => route.bends).map((bend) => ({ ...bend, width: 0, height: 0 }));
    this.#bounds = [...boxes.values(), ...bends];
    this.#cards = new Map(
      d3
        .sort(nodes, (node) => boxes.get(node.id).y)
        .map((node) => {
          const box = boxes.get(node.id);
          const card = h(`button.card.${node.sort}`, {
            type: 'button',
            'data-id': node.id,
            title: node.name,
            onclick: () => this.#choose(node),
          });
          Object.assign(card.style, { width: `${box.width}px`, height: `${box.height}px` });
          return [node.id, place(card, box)];
        }),
    );
    const drawn = [
      ...anchored(routes, boxes).map((route) => [route.edge, arrow(route)]),
      ...edges.filter(({ from, to }) => from === to).map((edge) => [edge, loop(edge, boxes.get(edge.from))]),
    ];
    this.#arrows = new Map(drawn.map(([{ from, to }, element]) => [`${from} ${to}`, element]));
    show(this.viewport.nodes, [...this.#cards.values()]);
    show(this.viewport.wires, [...this.#arrows.values()]);
    this.viewport.refit();
  }

  #choose(node) {
    if (node.sort === 'source') {
      this.#watch.choose({ type: this.#watch.type === node.name ? null : node.name });
    } else {
      this.#watch.select({ part: node.id });
    }
  }
}

function flash(card) {
  if (!matchMedia('(prefers-reduced-motion: reduce)').matches) {
    card.animate(
      { boxShadow: ['0 0 0 0 rgb(22 163 110 / 60%)', '0 0 0 12px rgb(22 163 110 / 0%)'] },
      { duration: 800, easing: 'ease-out' },
    );
  }
}
