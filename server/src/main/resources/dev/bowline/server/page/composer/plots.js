// Every value but a grid or matrix: points, histograms, persistence diagrams, records and tables.

import { h, svg } from '../shell/dom.js';
import { figure, whole } from '../shell/format.js';

const SIZE = { width: 348, height: 310 };
const EDGE = { left: 44, right: 12, top: 12, bottom: 26 };
const ACROSS = [EDGE.left, SIZE.width - EDGE.right];
const UP = [SIZE.height - EDGE.bottom, EDGE.top];
const TABLE_ROWS_MAX = 200;

function chart(label, x, y, ...marks) {
  const axis = (draw, transform) =>
    d3
      .select(svg('g', { class: 'axis', transform }))
      .call(draw.ticks(5, d3.max(draw.scale().domain(), Math.abs) >= 10_000 ? '~s' : undefined).tickSizeOuter(0))
      .node();
  return svg(
    'svg',
    { class: 'chart', viewBox: `0 0 ${SIZE.width} ${SIZE.height}`, role: 'img', 'aria-label': label },
    axis(
      d3
        .axisBottom(x)
        .tickSizeInner(UP[1] - UP[0])
        .tickPadding(8),
      `translate(0,${UP[0]})`,
    ),
    axis(
      d3
        .axisLeft(y)
        .tickSizeInner(ACROSS[0] - ACROSS[1])
        .tickPadding(6),
      `translate(${ACROSS[0]},0)`,
    ),
    marks,
  );
}

/** All dots are one path: each is a line of no length with a round cap. */
function dots(points, x, y, kind) {
  return svg('path', {
    class: `dots ${kind}`,
    d: points.map(([px, py]) => `M${x(px).toFixed(1)},${y(py).toFixed(1)}h0`).join(''),
  });
}

/** Both axes have one scale, so that shapes are true. */
function scatter({ data, text }) {
  const [xs, ys] = [0, 1].map((axis) => d3.extent(data.length > 0 ? data : [[0, 0]], (point) => point[axis]));
  const [width, height] = [ACROSS[1] - ACROSS[0], UP[0] - UP[1]];
  const unit = 1.08 * Math.max((xs[1] - xs[0]) / width, (ys[1] - ys[0]) / height) || 1 / width;
  const around = ([low, high], pixels) => [-1, 1].map((side) => (low + high) / 2 + (side * unit * pixels) / 2);
  const [x, y] = [d3.scaleLinear(around(xs, width), ACROSS), d3.scaleLinear(around(ys, height), UP)];
  return chart(text, x, y, dots(data, x, y, data.length > 2000 ? 'fine' : ''));
}

function histogram({ data }) {
  const x = d3.scaleLinear([data[0][0], data.at(-1)[1]], ACROSS);
  const y = d3.scaleLinear([0, d3.max(data, (bin) => bin[2]) || 1], UP).nice();
  return chart(
    'Histogram',
    x,
    y,
    data.map(([low, high, cells]) =>
      svg(
        'rect',
        {
          class: 'bar',
          x: x(low),
          y: y(cells),
          width: Math.max(0.5, x(high) - x(low) - 1),
          height: y(0) - y(cells),
        },
        svg('title', {}, `${figure(low)} to ${figure(high)}: ${whole(cells)}`),
      ),
    ),
  );
}

/** What never dies is drawn along the top. */
function persistence({ data }) {
  const top = 1.1 * (d3.max(data.flatMap(([, birth, death]) => [birth, death])) || 1);
  const [x, y] = [d3.scaleLinear([0, top], ACROSS), d3.scaleLinear([0, top], UP)];
  const ofDimension = (dimension) =>
    data.filter(([dim]) => dim === dimension).map(([, birth, death]) => [birth, death ?? top]);
  const note = (text, kind, row) =>
    svg('text', { class: `note ${kind}`, x: ACROSS[1] - 8, y: UP[0] - 10 - 15 * row }, text);
  return chart(
    'Persistence diagram',
    x,
    y,
    svg('path', { class: 'diagonal', d: `M${x(0)},${y(0)}L${x(top)},${y(top)}` }),
    dots(ofDimension(0), x, y, ''),
    dots(ofDimension(1), x, y, 'second'),
    note('● components', 'first', 2),
    note('● loops', 'second', 1),
    note('birth across, death up', '', 0),
  );
}

function table({ names, data }) {
  return h(
    'div.scroller',
    {},
    h(
      'table',
      {},
      h(
        'tr',
        {},
        names.map((name) => h('th', {}, name)),
      ),
      data.slice(0, TABLE_ROWS_MAX).map((row) =>
        h(
          'tr',
          {},
          row.map((cell) => h('td', {}, figure(cell))),
        ),
      ),
    ),
  );
}

export function plot(value) {
  if (value.kind === 'record') {
    return h(
      'dl.record',
      {},
      value.names.map((name, i) => h('div', {}, h('dt', {}, name), h('dd', {}, figure(value.data[0][i])))),
    );
  }
  const draw =
    value.kind === 'points'
      ? scatter
      : ({ 'low,high,count': histogram, 'dim,birth,death': persistence }[value.names.join()] ?? table);
  const shown = Math.min(value.data.length, draw === table ? TABLE_ROWS_MAX : Infinity);
  return [
    draw(value),
    shown < value.rows &&
      h('p.hint', {}, `${whole(shown)} of the ${whole(value.rows)} are shown. The download has all.`),
  ];
}
