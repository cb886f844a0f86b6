// What a knot, bind, schedule or source shows of itself in the diagram.

import { h } from '../shell/dom.js';
import { clock, count, whole } from '../shell/format.js';
import { icon } from '../shell/icons.js';

const PILLS_MAX = 3;

export const ICONS = { knot: 'knot', bind: 'bind', when: 'bind', schedule: 'clock' };

/** Whether what it writes, and how, takes a third line. */
const hasOutcome = (node) => node.sort === 'when' || Boolean(node.expiry?.writes || node.each || node.serial);

export function sizeOf(node) {
  return node.sort === 'source' ? { width: 184, height: 26 } : { width: 198, height: hasOutcome(node) ? 66 : 48 };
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

function slots({ slots: names, standing = [], ...node }) {
  const filled = new Set(names.filter((name) => node.filled.includes(name)));
  if (names.length > PILLS_MAX) {
    return [meter(filled.size / names.length), `${filled.size} of ${names.length}`];
  }
  return names.map((name) =>
    h('span.slot', { 'data-filled': filled.has(name), 'data-standing': standing.includes(name) }, name),
  );
}

function meter(value) {
  return h('progress', { max: 1, value: Math.min(1, value) || 0 });
}

const writes = (type) => h('span.writes', {}, `→ ${type}`);

/** How full it is on the chosen key; or over all keys, how many are waiting. */
function fullness(node, onKey) {
  const { waiting, holding } = node;
  const keys = (waiting.clew ?? 0) + (waiting.barrier ?? 0);
  if (waiting.failure) {
    return h('span.state', {}, `${whole(waiting.failure)} failed`);
  } else if (waiting.request && (node.sort !== 'knot' || node.agent || !onKey)) {
    return h('span.state', {}, `${count(waiting.request, 'request')} open`);
  } else if (!onKey && keys > 0) {
    return h('span.state', {}, `${count(keys, 'key')} waiting`);
  } else if (node.sort === 'schedule') {
    return h('span.writes', {}, node.due ? `next ${clock(node.due)}` : `${node.cron} in ${node.zone}`);
  } else if (node.ended) {
    return `sown by ${node.definition.emittedBy}, now gone`;
  } else if (node.agent) {
    return h('span.writes', {}, node.agent.tools.map(({ name }) => name).join(', ') || 'no tools');
  } else if (node.threshold !== undefined) {
    const grade = holding?.grade ?? 0;
    return [
      meter(grade / node.threshold),
      holding ? `${grade.toFixed(2)} of ${node.threshold}` : `needs ${node.threshold}`,
    ];
  } else if (node.sort === 'bind' && node.slots.length < 2 && !hasOutcome(node)) {
    return writes(node.writes);
  }
  return slots(node);
}

function outcome({ writes: type, expiry, each, serial }) {
  return [
    writes(type ?? `${expiry.writes}, on expiry`),
    h('span.manner', {}, [each && 'each', serial && 'serial'].filter(Boolean).join(', ')),
  ];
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
      icon(ICONS[node.sort]),
      h('span.name', {}, node.name),
      (node.service || node.agent) && h('span.service', {}, node.service ?? 'agent'),
      node.waiting.timer > 0 && h('span.deadline', { title: 'A deadline is running' }, icon('clock')),
      tally,
    ),
    h('span.line.fullness', {}, fullness(node, onKey)),
    hasOutcome(node) && h('span.line.fullness', {}, outcome(node)),
  ];
}
