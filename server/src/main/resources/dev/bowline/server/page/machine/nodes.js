// The boxes of the diagram, from the definitions on the log. Nothing else on the page walks a definition.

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

/** One that an agent declares, or an entry that stands for those of an MCP server. */
function tool({ name, mcp, only, service = {}, approve }) {
  return mcp
    ? { name: mcp, service: 'MCP server', only, approve }
    : { name, service: answerer(service), asks: service.function ?? service.compute, approve };
}

/** A host may have a strategy of its own by that name. */
function agent(strategy, { wind, condition }) {
  if (strategy !== 'agent' || !condition?.instruction || !Array.isArray(condition.tools ?? [])) {
    return undefined;
  }
  const { instruction, via = 'model', tools = [] } = condition;
  return { instruction, via, tools: tools.map(tool), budget: wind?.budget, keep: wind?.keep };
}

function knot({ strategy, config = {} }) {
  if (strategy === 'cron') {
    return { sort: 'schedule', name: config.key, writes: config.writes, cron: config.cron, zone: config.zone ?? 'UTC' };
  }
  const wind = config.wind ?? {};
  const collect = Array.isArray(wind.collect) ? wind.collect : [];
  const rules = collect.map((rule) => ({ ...rule, types: [rule.match_type].flat() }));
  const expiry = ['timeout', 'idle', 'until'].find((name) => wind[name]);
  return {
    sort: 'knot',
    rules,
    slots: [...new Set(rules.map((rule) => rule.as))],
    standing: rules.filter((rule) => rule.standing).map((rule) => rule.as),
    condition: strategy === 'deterministic' ? config.condition : undefined,
    expiry: expiry && { sort: expiry, value: wind[expiry], writes: wind.expires_as },
    threshold: wind.integrate === 'through_world' ? config.condition.threshold_grade : undefined,
    agent: agent(strategy, config),
  };
}

function bind({ operator, subscribesTo, actionConfig }) {
  if (!operator) {
    const { writes, key, data, carry, slots } = actionConfig;
    const demands = slots ? [] : [{ knot: subscribesTo }];
    return { sort: 'bind', service: 'emit', hasWhen: slots, demands, slots: [], writes, key, data, carry };
  }
  const { on, on_as: as, slots, service, once, serial } = operator;
  const { writes, unfold, key, data, carry } = service?.emit ?? operator.emit;
  const first = on && !slots ? [{ as: service ? (as ?? 'activation') : on, knot: on }] : [];
  const demands = [...first, ...(operator.demands ?? [])];
  return {
    sort: 'bind',
    service: service ? answerer(service) : 'emit',
    asks: service?.function ?? service?.compute,
    hasWhen: slots,
    spread: slots || !service ? on : undefined,
    demands,
    slots: demands.map((demand) => demand.as),
    standing: demands.filter((demand) => demand.standing).map((demand) => demand.as),
    writes: writes ?? unfold.head.writes,
    each: service?.each,
    cancelOn: operator.cancel_on,
    failsAs: operator.fails_as,
    ...{ key, data, carry, unfold, once, serial },
  };
}

/** The name to show for one in a barrier. That of the knot whose fields are spread into the scope is `when` there. */
export const shownName = (name, node) => (name === 'when' && node?.spread) || name;

function nodeOf(part) {
  const node = (isKnot(part.part) ? knot : bind)(part.definition);
  const filled = (part.holding?.filled ?? []).map((name) => (node.hasWhen ? name : shownName(name, node)));
  return { ...part, id: part.part, parts: [part], name: nameOf(part.part), filled, ...node };
}

/** A bind with `when` and its own knot, as one. Once the barrier has that knot's readiness, its slots count as filled. */
function joined(own, node) {
  const kinds = Object.keys({ ...own.waiting, ...node.waiting });
  return {
    ...own,
    ...node,
    sort: 'when',
    parts: [...own.parts, ...node.parts],
    ready: own.acted,
    slots: [...own.slots, ...node.slots],
    standing: [...own.standing, ...(node.standing ?? [])],
    filled: [...(node.filled.includes('when') ? own.slots : own.filled), ...node.filled],
    waiting: Object.fromEntries(kinds.map((kind) => [kind, (own.waiting[kind] ?? 0) + (node.waiting[kind] ?? 0)])),
  };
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

/** The knots, binds and schedules of an overview. A schedule has its next time, if the overview knows it. */
export function nodesOf({ parts, schedules }) {
  const defined = parts.filter((part) => part.definition.strategy !== 'closes_on').map(nodeOf);
  const byId = d3.index(defined, (node) => node.id);
  for (const node of defined) {
    const own = node.hasWhen && byId.get(`knot:${node.name}`);
    if (own) {
      byId.delete(own.id);
      byId.set(node.id, joined(own, node));
    } else if (node.sort === 'schedule') {
      node.due = schedules.find(({ key }) => key === node.name)?.due;
    }
  }
  const sown = defined.flatMap((node) => templates(node, defined));
  return [...byId.values(), ...sown.filter(({ id }) => !byId.has(id))];
}

/** The nodes by the names that the server gives knots and binds. */
export const byPart = (nodes) => new Map(nodes.flatMap((node) => node.parts.map(({ part }) => [part, node])));
