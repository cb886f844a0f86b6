// What a node shows of itself on the canvas.

import { h } from '../shell/dom.js';
import { millis } from '../shell/format.js';
import { kindOf } from './palette.js';
import { kindsOf } from './wiring.js';

export const ranOn = (timing) => (timing.ranOn === 'opencl' ? 'OpenCL' : 'CPU');

/** `entering` has the kinds on the wire into each input that has one. */
export function nodeContent(sheet, node, entering) {
  const op = sheet.opOf(node.id);
  const port = (side, { name, optional }, kinds, open) =>
    h(
      'div.port',
      { 'data-spare': optional && open },
      h('span.socket', {
        title: `${name}: ${kinds.join(' or ')}${optional ? ', optional' : ''}`,
        'data-side': side,
        'data-node': node.id,
        'data-port': name,
        'data-kind': kindOf(kinds),
        'data-open': open,
      }),
      h('span', {}, name),
    );
  return [
    h('header', {}, h('strong', { title: node.id }, node.id), h('span', {}, node.op)),
    h(
      'div.ports',
      {},
      h(
        'div.in',
        {},
        op.inputs.map((input) =>
          port('inputs', input, entering.get(input.name) ?? input.kinds, !entering.has(input.name)),
        ),
      ),
      h(
        'div.out',
        {},
        op.outputs.map((output) =>
          port('outputs', output, kindsOf(sheet, { node: node.id, port: output.name }), false),
        ),
      ),
    ),
  ];
}

/** Why it cannot run; or else its data, or where it last ran and for how long. */
export function nodeFooter(node, finding, data, timing) {
  if (finding && finding.status !== 'ok') {
    return { text: finding.reason.replace(/^its? /, ''), tone: { wrong: 'bad', unwired: 'warn' }[finding.status] };
  } else if (node.op === 'input') {
    return data ? { text: data.name } : { text: 'needs a file', tone: 'warn' };
  } else if (timing?.op === node.op) {
    return { text: `${ranOn(timing)} · ${millis(timing.millis)}`, tone: timing.fallback && 'warn' };
  }
  return { text: Object.values(finding?.outputs ?? {})[0]?.text ?? '' };
}
