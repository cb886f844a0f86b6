// What a machine keeps that waits for nothing: schedules, standing slots, remembered values and counts of what was lost.

import { h } from '../shell/dom.js';
import { clock, count, prose } from '../shell/format.js';
import { icon } from '../shell/icons.js';

function lines({ due, writes, rules = [], filled, waiting, seen = {}, replaced, agent, holding }) {
  const held = [...new Set(rules.map((rule) => rule.as))].filter((slot) => filled.includes(slot));
  return [
    due && ['clock', `writes \`${writes}\` next at ${clock(due)}`],
    agent && holding && !waiting.clew && ['knot', 'keeps a conversation'],
    !agent && held.length > 0 && !waiting.clew && !waiting.barrier && ['knot', `keeps \`${held.join('`, `')}\``],
    ...Object.entries(seen).map(([slot, values]) => ['list', `has seen ${count(values, 'value')} for \`${slot}\``]),
    replaced && ['warning', `had ${count(replaced, 'readiness', 'readinesses')} replaced in its barrier`],
  ].filter(Boolean);
}

export const keptBy = (nodes) =>
  nodes.flatMap((node) => lines(node).map(([sign, text]) => ({ name: node.name, sign, text })));

/** What `keptBy` gave, under a heading; or nothing. */
export function keptList(all) {
  const item = ({ name, sign, text }) =>
    h(
      'li.kept',
      { 'data-status': 'idle' },
      h('span.sign', {}, icon(sign)),
      h('p', {}, h('strong', {}, name), ' ', prose(text)),
    );
  return all.length > 0 && [h('h3.heading', {}, 'Also kept'), h('ul', {}, all.map(item))];
}
