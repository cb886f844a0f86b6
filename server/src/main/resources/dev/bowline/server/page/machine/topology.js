// The edges of a programme, and the sources of the facts that come from outside.

import { byPart } from './nodes.js';

const OF_A_BIND = /^(service|bind|membrane)\./;
const OF_AN_AGENT = /^(service|inference|membrane)\.|^knot\.failed$/;
const NAMING = /data\.(?:(?:bind|knot)Id\s*==\s*|uid\.startsWith\()['"]([^'"#]+)/g;

/** The knots or binds that a rule's `where` or `if` picks out. */
function namedBy({ where = [], if: only = '' }) {
  return [
    ...where.filter(({ field }) => ['bindId', 'knotId'].includes(field)).map((clause) => clause.equals),
    ...[...only.matchAll(NAMING)].map((found) => found[1]),
  ];
}

/** Whether the node can give rise to a fact of this type, for a rule that picks out these. */
function givesRiseTo(node, type, named) {
  const mayBeMeant = named.length === 0 || named.includes(node.name);
  if (type === 'knot.expired') {
    return node.expiry && mayBeMeant;
  } else if (type === 'service.answered') {
    return (node.each || node.agent?.tools.length > 0) && mayBeMeant;
  } else if (node.agent && OF_AN_AGENT.test(type)) {
    return named.includes(node.name);
  } else if (OF_A_BIND.test(type)) {
    return node.service && named.includes(node.name);
  }
  return [node.writes, node.failsAs, node.expiry?.writes].includes(type);
}

/** `idOf` gives the id of the node that stands for `knot:ID`, `bind:ID` or `type:TYPE`. */
export function topology(state, inputs) {
  const owners = byPart(state.nodes);
  const counts = new Map(Object.entries(state.types));
  const declared = new Set(inputs.filter((input) => !input.schedule).flatMap((input) => [input.writes, input.ends]));
  const sources = new Map();
  const edges = new Map();

  // Two nodes have one edge, which is aside only if all that it stands for is.
  function connect(from, to, label, aside, used) {
    const id = JSON.stringify([from, to]);
    const edge = edges.get(id) ?? { from, to, labels: [], aside: true, used: false };
    const labels = [...new Set([...edge.labels, label])];
    edges.set(id, { from, to, labels, aside: edge.aside && Boolean(aside), used: edge.used || used });
  }

  function listen(node, type, rule, label, aside) {
    const acted = counts.get(type) ?? 0;
    const named = namedBy(rule);
    const writers = state.nodes.filter((writer) => givesRiseTo(writer, type, named));
    for (const writer of writers) {
      const isResult = writer.writes === type;
      const used = isResult && writer.sort !== 'schedule' ? writer.acted > 0 : acted > 0;
      connect(writer.id, node.id, label, aside || type !== (writer.writes ?? writer.expiry?.writes), used);
    }
    if (writers.length === 0 || declared.has(type)) {
      sources.set(type, { id: `type:${type}`, sort: 'source', name: type, acted });
      connect(`type:${type}`, node.id, label, aside, acted > 0);
    }
  }

  for (const node of state.nodes) {
    node.rules?.forEach((rule) => rule.types.forEach((type) => listen(node, type, rule, type, false)));
    node.cancelOn?.forEach((type) => listen(node, type, {}, `${type} cancels its requests`, true));
    for (const demand of node.demands ?? []) {
      const knot = owners.get(`knot:${demand.knot}`);
      if (knot) {
        connect(knot.id, node.id, demand.as ?? 'readiness', demand.standing, (knot.ready ?? knot.acted) > 0);
      }
    }
  }

  // A schedule stands for its type too, which a person may also send.
  const schedules = state.nodes.filter(({ sort, writes }) => sort === 'schedule' && !sources.has(writes));
  schedules.forEach((node) => owners.set(`type:${node.writes}`, node));
  const tallied = (node) => (node.sort === 'schedule' ? { ...node, acted: counts.get(node.writes) ?? 0 } : node);
  return {
    nodes: [...sources.values(), ...state.nodes.map(tallied)],
    edges: [...edges.values()],
    idOf: (part) => owners.get(part)?.id ?? part,
  };
}
