// The nodes and edges of a programme, from the definitions on its log.

export const nameOf = (part) => part.slice(part.indexOf(':') + 1);

const isKnot = (part) => part.startsWith('knot:');

function answerer(service) {
  if (service.function) {
    return 'function';
  } else if (service.via) {
    return service.via;
  }
  return ['graph', 'compute'].find((name) => name in service) ?? 'model';
}

function knot(definition) {
  const wind = definition.config?.wind ?? {};
  const rules = Array.isArray(wind.collect) ? wind.collect : [];
  return {
    sort: 'knot',
    rules,
    slots: [...new Set(rules.map((rule) => rule.as))],
    timeout: wind.timeout,
    threshold: wind.integrate === 'through_world' ? definition.config.condition.threshold_grade : undefined,
  };
}

function bind({ operator, subscribesTo, actionConfig }) {
  if (!operator) {
    return { sort: 'bind', service: 'emit', demands: [{ knot: subscribesTo }], slots: [], writes: actionConfig.writes };
  }
  const { on, on_as: as = 'activation', demands = [], service } = operator;
  const all = [...(on ? [{ as, knot: on }] : []), ...demands];
  return {
    sort: 'bind',
    service: answerer(service),
    demands: all,
    slots: all.map((demand) => demand.as),
    writes: service.emit.writes ?? service.emit.unfold.head.writes,
    unfold: service.emit.unfold,
  };
}

function nodeOf(part) {
  return { ...part, id: part.part, name: nameOf(part.part), ...(isKnot(part.part) ? knot : bind)(part.definition) };
}

/** What an unfold will sow, for as long as it has sown nothing here. */
function templates({ name, unfold }, nodes) {
  if (!unfold || nodes.some((node) => node.definition.emittedBy?.startsWith(`${name}#`))) {
    return [];
  }
  const operator = { demands: [unfold.close.demands_from_items], service: unfold.close.service };
  return [
    { part: `knot:${unfold.knot.id}`, definition: unfold.knot },
    { part: `bind:${unfold.close.id}`, definition: { id: unfold.close.id, operator } },
  ].map((part) => nodeOf({ ...part, acted: 0, waiting: {}, template: true }));
}

/** The nodes that can give rise to the facts that a rule collects. */
function writersOf(rule, nodes) {
  const named = (rule.where ?? []).find((clause) => clause.field === 'bindId')?.equals;
  return nodes.filter(
    (node) =>
      node.writes === rule.match_type ||
      (rule.match_type === 'knot.expired' && node.timeout) ||
      (['service.failed', 'bind.rejected'].includes(rule.match_type) && node.id === `bind:${named}`),
  );
}

export function topology(state, inputs) {
  const defined = state.parts.filter((part) => part.definition.strategy !== 'closes_on').map(nodeOf);
  const parts = [...d3.index(defined, (node) => node.id).values()];
  parts.push(
    ...defined.flatMap((node) => templates(node, defined)).filter((one) => !parts.some(({ id }) => id === one.id)),
  );
  const declared = new Set(inputs.flatMap((input) => [input.writes, input.ends]));
  const sources = new Map();
  const edges = new Map();
  const connect = (from, to, label, aside) => edges.set(JSON.stringify([from, to]), { from, to, label, aside });
  for (const node of parts) {
    for (const rule of node.rules ?? []) {
      const type = rule.match_type;
      const writers = writersOf(rule, parts);
      writers.forEach((writer) => connect(writer.id, node.id, type, writer.writes !== type));
      if (writers.length === 0 || declared.has(type)) {
        sources.set(type, {
          id: `type:${type}`,
          sort: 'source',
          name: type,
          acted: new Map(Object.entries(state.types)).get(type) ?? 0,
        });
        connect(`type:${type}`, node.id, type, false);
      }
    }
    for (const demand of node.demands ?? []) {
      connect(`knot:${demand.knot}`, node.id, demand.as ?? 'readiness', demand.standing);
    }
  }
  const nodes = [...sources.values(), ...parts];
  const ids = new Set(nodes.map((node) => node.id));
  return { nodes, edges: [...edges.values()].filter((edge) => ids.has(edge.from)) };
}
