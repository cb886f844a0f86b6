// Arranges the server's overview of a log for the panels.

import { byPart, nodesOf } from './nodes.js';

/** The kinds of waiting that a person can act on. */
export const URGENT = ['failure', 'request'];

const ORDER = [...URGENT, 'barrier', 'clew', 'timer'];

/** An item has only an id, which a knot and a bind may share. */
function partOf({ kind, id, factType }, parts) {
  const knot = `knot:${id}`;
  const asks = () => parts.some(({ part, waiting }) => part === knot && waiting[kind] > 0);
  return ['clew', 'timer'].includes(kind) || factType === 'knot.failed' || asks() ? knot : `bind:${id}`;
}

/** On one key, each deadline; on all, an item for each knot that has some. */
function deadlines({ timers, parts }, key) {
  return key === null
    ? parts
        .filter(({ waiting }) => waiting.timer > 0)
        .map(({ definition, waiting }) => ({ kind: 'timer', id: definition.id, key, running: waiting.timer }))
    : timers.map(({ knotId, due }) => ({ kind: 'timer', id: knotId, key, due }));
}

/** The overview with its nodes, and one list of what waits, the most urgent kind first. `more` are items beyond its own. */
export function arranged(overview, key, more) {
  const items = new Map([...overview.waiting.items, ...more].map((item) => [item.cursor, item]));
  const nodes = nodesOf(overview);
  const owners = byPart(nodes);
  const waiting = d3
    .sort([...items.values(), ...deadlines(overview, key)], (item) => ORDER.indexOf(item.kind))
    .map((item) => ({ ...item, part: owners.get(partOf(item, overview.parts))?.id }));
  return { ...overview, nodes, waiting, moreWaiting: overview.waiting.next !== null };
}
