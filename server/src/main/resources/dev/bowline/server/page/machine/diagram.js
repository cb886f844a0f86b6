import { h, place, show, showChanged, svg } from '../shell/dom.js';
import { whole } from '../shell/format.js';
import { layOut } from '../shell/layout.js';
import { Viewport } from '../shell/viewport.js';
import { empty, loading } from '../shell/widgets.js';
import { cardContent, sizeOf, statusOf } from './card.js';
import { topology } from './topology.js';

const GAPS = { across: 26, along: 26, waypoint: 0 };
const SPREAD = 18;
const ARROW = 5;
const LEGEND = { filling: 'filling', asking: 'asking', fired: 'has fired', failed: 'failed' };

/** The points of each route. Edges that meet one side of a box fan out along it, in the order of their other ends. */
function anchored(routes) {
  const fan = (end, neighbour) =>
    new Map(
      [...d3.group(routes, (route) => route.passed.at(end))].flatMap(([box, meeting]) => {
        const step = Math.min(SPREAD, (box.across - 2 * SPREAD) / meeting.length);
        return d3
          .sort(meeting, (route) => route.passed.at(neighbour).centre)
          .map((route, i) => [route, box.centre + (i - (meeting.length - 1) / 2) * step]);
      }),
    );
  const [leaving, entering] = [fan(0, 1), fan(-1, -2)];
  return routes.map((route) => {
    const [upper, lower] = [route.passed[0], route.passed.at(-1)];
    const points = [
      [leaving.get(route), upper.start + upper.along + (route.back ? ARROW : 0)],
      ...route.passed.slice(1, -1).flatMap((box) => [
        [box.centre, box.start + 4],
        [box.centre, box.start + box.along - 4],
      ]),
      [entering.get(route), lower.start - (route.back ? 0 : ARROW)],
    ];
    return { ...route, points: route.back ? points.reverse() : points };
  });
}

function arrow({ edge, points, back }) {
  const [x, y] = points.at(-1);
  const tip = back ? -ARROW : ARROW;
  return svg(
    'g',
    { class: edge.aside ? 'edge aside' : 'edge' },
    svg('title', {}, edge.label),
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
  #arrows = [];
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

  #update({ key, state, past }) {
    const { nodes, edges } = topology(state, this.#watch.machine.inputs);
    const shape = JSON.stringify([nodes.map((node) => node.id), edges]);
    if (shape !== this.#shape) {
      this.#shape = shape;
      this.#layOut(nodes, edges);
    }
    show(
      this.#overlay,
      nodes.length === 0 &&
        (this.#watch.progress?.caughtUp
          ? empty('knot', 'No knots or binds are defined here')
          : loading('Reading the log')),
    );
    show(
      this.#flags,
      past && h('span.badge.past', {}, `After offset ${whole(state.offset)}`),
      state.closed && h('span.badge', {}, 'This key is closed'),
    );
    const { traced } = this.#watch;
    const selected = this.#watch.selection?.part;
    for (const node of nodes) {
      const card = this.#cards.get(node.id);
      card.dataset.status = statusOf(node);
      card.classList.toggle('faded', traced?.has(node.id) === false);
      card.classList.toggle('template', Boolean(node.template));
      card.ariaPressed = node.sort === 'source' ? this.#watch.type === node.name : node.id === selected;
      showChanged(card, [node.acted, node.waiting, node.holding, node.slots, node.writes, key], () =>
        cardContent(node, key !== null),
      );
      if (key === this.#last.key && node.acted > this.#last.acted.get(node.id)) {
        flash(card);
      }
    }
    for (const { edge, element } of this.#arrows) {
      element.classList.toggle('used', !traced && nodes.some((node) => node.id === edge.from && node.acted > 0));
      element.classList.toggle(
        'selected',
        traced ? traced.has(`${edge.from} ${edge.to}`) : edge.from === selected || edge.to === selected,
      );
    }
    this.#last = { key, acted: new Map(nodes.map((node) => [node.id, node.acted])) };
  }

  #layOut(nodes, edges) {
    const { boxes, routes } = layOut(
      nodes.map((node) => ({ id: node.id, ...sizeOf(node) })),
      edges,
      GAPS,
    );
    const rectangle = (box) => ({ x: box.centre - box.across / 2, y: box.start, width: box.across, height: box.along });
    this.#bounds = [...boxes.values(), ...routes.flatMap((route) => route.passed)].map(rectangle);
    this.#cards = new Map(
      d3
        .sort(nodes, (node) => boxes.get(node.id).start)
        .map((node) => {
          const box = rectangle(boxes.get(node.id));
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
    this.#arrows = anchored(routes).map((route) => ({ edge: route.edge, element: arrow(route) }));
    show(this.viewport.nodes, [...this.#cards.values()]);
    show(
      this.viewport.wires,
      this.#arrows.map(({ element }) => element),
    );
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
