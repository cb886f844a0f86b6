// What a knot, bind or source shows of itself in the diagram.

import { h } from '../shell/dom.js';
import { count, whole } from '../shell/format.js';
import { icon } from '../shell/icons.js';

const PILLS_MAX = 3;

export function sizeOf(node) {
  return node.sort === 'source' ? { width: 184, height: 26 } : { width: 198, height: 48 };
}

export function statusOf({ waiting = {}, acted }) {
  if (waiting.failure) {
    return 'failed';
  } else if (waiting.request) {
    return 'asking';
  } else if (waiting.clew || waiting.barrier) {
    return 'filling';
  }
  return acted > 0 ? 'fired' : 'idle';
}

function slots({ slots: names, holding }) {
  const filled = new Set(holding?.filled);
  if (names.length > PILLS_MAX) {
    return [meter(filled.size / names.length), `${filled.size} of ${names.length}`];
  }
  return names.map((name) => h('span.slot', { 'data-filled': filled.has(name), title: name }, name));
}

function meter(value) {
  return h('progress', { max: 1, value: Math.min(1, value) || 0 });
}

/** How full it is on the chosen key; or over all keys, how many are waiting. */
function fullness(node, onKey) {
  const { waiting, holding } = node;
  const keys = (waiting.clew ?? 0) + (waiting.barrier ?? 0);
  if (waiting.failure) {
    return h('span.state', {}, `${whole(waiting.failure)} failed`);
  } else if (waiting.request && (node.sort === 'bind' || !onKey)) {
    return h('span.state', {}, `${count(waiting.request, 'request')} out`);
  } else if (!onKey && keys > 0) {
    return h('span.state', {}, `${count(keys, 'key')} waiting`);
  } else if (node.ended) {
    return `sown by ${node.definition.emittedBy}, now gone`;
  } else if (node.threshold !== undefined) {
    const grade = holding?.grade ?? 0;
    return [
      meter(grade / node.threshold),
      holding ? `${grade.toFixed(2)} of ${node.threshold}` : `needs ${node.threshold}`,
    ];
  } else if (node.sort === 'bind' && node.slots.length < 2) {
    return h('span.writes', {}, `→ ${node.writes}`);
  }
  return slots(node);
}

export function cardContent(node, onKey) {
  const tally = node.acted > 0 && h('span.tally', { title: 'Times so far' }, whole(node.acted));
  if (node.sort === 'source') {
    return h('span.line', {}, icon('input'), h('span.name', {}, node.name), tally);
  }
  return [
    h(
      'span.line',
      {},
      icon(node.sort),
      h('span.name', {}, node.name),
      node.service && h('span.service', {}, node.service),
      node.waiting.timer > 0 &&
        h('span.deadline', { title: `A deadline of ${node.timeout} is running` }, icon('clock')),
      tally,
    ),
    h('span.line.fullness', {}, fullness(node, onKey)),
  ];
}
