// Where a node's parts lie. composer.css has the same sizes.

import { layOut } from '../shell/layout.js';
import { wiresOf } from './wiring.js';

export const WIDTH = 168;
const HEADER = 46;
const ROW = 24;
const FOOTER = 30;
const LAYOUT = { rankdir: 'LR', nodesep: 36, ranksep: 48, edgesep: 140 };

export const heightOf = (op) => HEADER + ROW * Math.max(op.inputs.length, op.outputs.length) + FOOTER;

export function rectangleOf(sheet, node) {
  return { ...node.position, width: WIDTH, height: heightOf(sheet.opOf(node.id)) };
}

/** `side` is inputs or outputs. */
export function portPoint(sheet, { node, port }, side) {
  const { x, y } = sheet.node(node).position;
  const row = sheet.opOf(node)[side].findIndex(({ name }) => name === port);
  return { x: side === 'outputs' ? x + WIDTH : x, y: y + HEADER + ROW * (row + 0.5) };
}

/** A wire that runs backwards goes round by the height `via`, if it is given one, so that it does not cross its nodes. */
export function wirePath(from, to, via) {
  if (via !== undefined && to.x < from.x) {
    const bend = 44;
    return (
      `M${from.x},${from.y}C${from.x + bend},${from.y} ${from.x + bend},${via} ${from.x - 10},${via}` +
      `H${to.x + 10}C${to.x - bend},${via} ${to.x - bend},${to.y} ${to.x},${to.y}`
    );
  }
  const reach = Math.min(120, Math.max(30, Math.abs(to.x - from.x) / 2));
  return `M${from.x},${from.y}C${from.x + reach},${from.y} ${to.x - reach},${to.y} ${to.x},${to.y}`;
}

/** A position for every node, from left to right. */
export function arrangement(sheet) {
  const { boxes } = layOut(
    sheet.nodes.map((node) => ({ id: node.id, width: WIDTH, height: heightOf(sheet.opOf(node.id)) })),
    wiresOf(sheet)
      .filter((wire) => !wire.late)
      .map((wire) => ({ from: wire.from.node, to: wire.to.node })),
    LAYOUT,
  );
  return new Map([...boxes].map(([id, box]) => [id, { x: Math.round(box.x), y: Math.round(box.y) }]));
}
