import { h, svg } from './dom.js';
import { iconButton } from './widgets.js';

const MARGIN = 28;
const DOTS = 20;

/** A surface that pans and zooms. Nodes are elements in `nodes`, above the paths in `wires`. */
export class Viewport {
  wires = svg('svg', { class: 'wires' });
  nodes = h('div');
  #world = h('div.world', {}, this.wires, this.nodes);
  #transform = d3.zoomIdentity;
  #bounds;
  #moved = false;

  /** `bounds` gives the rectangles `{x, y, width, height}` that are to be seen. */
  constructor(label, bounds) {
    this.#bounds = bounds;
    this.surface = h('div.surface', { tabindex: -1, onfocusin: (event) => this.#reveal(event.target) }, this.#world);
    this.zoom = d3
      .zoom()
      .scaleExtent([0.1, 2.5])
      .filter((event) => event.type === 'wheel' || (!event.button && !event.target.closest('[data-fixed]')))
      .on('zoom', ({ transform, sourceEvent }) => this.#apply(transform, sourceEvent));
    d3.select(this.surface).call(this.zoom).on('dblclick.zoom', null);
    this.element = h(
      'div.viewport',
      { role: 'group', 'aria-label': label },
      this.surface,
      h(
        'div.zoom',
        {},
        iconButton('plus', 'Zoom in', () => this.#scale(1.25)),
        iconButton('minus', 'Zoom out', () => this.#scale(0.8)),
        iconButton('fit', 'Fit (F)', () => this.fit()),
      ),
    );
    new ResizeObserver(() => this.refit()).observe(this.surface);
  }

  fit() {
    const boxes = this.#bounds();
    const { clientWidth, clientHeight } = this.surface;
    this.#moved = false;
    if (boxes.length > 0 && clientWidth > 0) {
      const [left, right] = d3.extent(boxes.flatMap((box) => [box.x, box.x + box.width]));
      const [top, bottom] = d3.extent(boxes.flatMap((box) => [box.y, box.y + box.height]));
      const scale = Math.max(
        0.1,
        Math.min(1.1, (clientWidth - 2 * MARGIN) / (right - left), (clientHeight - 2 * MARGIN) / (bottom - top)),
      );
      d3.select(this.surface).call(
        this.zoom.transform,
        d3.zoomIdentity
          .translate(clientWidth / 2, clientHeight / 2)
          .scale(scale)
          .translate(-(left + right) / 2, -(top + bottom) / 2),
      );
    }
  }

  /** Fits again, unless the user has chosen what to look at. */
  refit() {
    if (!this.#moved) {
      this.fit();
    }
  }

  /** Where on the surface a pointer is. */
  point({ clientX, clientY }) {
    const { left, top } = this.surface.getBoundingClientRect();
    const [x, y] = this.#transform.invert([clientX - left, clientY - top]);
    return { x, y };
  }

  #scale(factor) {
    this.#moved = true;
    d3.select(this.surface).call(this.zoom.scaleBy, factor);
  }

  #apply(transform, byUser) {
    this.#transform = transform;
    this.#moved ||= Boolean(byUser);
    this.#world.style.transform = `translate(${transform.x}px, ${transform.y}px) scale(${transform.k})`;
    this.surface.style.backgroundPosition = `${transform.x}px ${transform.y}px`;
    this.surface.style.backgroundSize = `${DOTS * Math.max(0.6, transform.k)}px `.repeat(2);
  }

  /** Brings a node that the keyboard has reached into view. */
  #reveal(element) {
    const node = element.getBoundingClientRect();
    const view = this.surface.getBoundingClientRect();
    const outside =
      node.left < view.left || node.right > view.right || node.top < view.top || node.bottom > view.bottom;
    if (outside && element.matches(':focus-visible')) {
      const { x, y } = this.point({ clientX: node.left + node.width / 2, clientY: node.top + node.height / 2 });
      d3.select(this.surface).call(this.zoom.translateTo, x, y);
    }
  }
}
