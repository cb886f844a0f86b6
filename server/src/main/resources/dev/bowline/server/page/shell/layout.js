// A layered layout: cycles are cut, each node gets a layer, long edges get a waypoint in every layer that they cross,
// and each layer is ordered and spaced to lie near its neighbours.

const SWEEPS = 12;

/** The edges that close a cycle, in a depth-first walk from the first nodes. */
function backEdges(nodes, edges) {
  const leaving = d3.group(edges, (edge) => edge.from);
  const onPath = new Map();
  const back = new Set();
  const visit = (id) => {
    onPath.set(id, true);
    for (const edge of leaving.get(id) ?? []) {
      if (onPath.get(edge.to)) {
        back.add(edge);
      } else if (!onPath.has(edge.to)) {
        visit(edge.to);
      }
    }
    onPath.set(id, false);
  };
  nodes.forEach((node) => onPath.has(node.id) || visit(node.id));
  return back;
}

/** Each box goes below all that feed it; one that nothing feeds goes just above the first that it feeds. */
function assignLayers(boxes, arcs) {
  const entering = d3.group(arcs, (arc) => arc.lower);
  const layerOf = (box) => (box.layer ??= d3.max(entering.get(box) ?? [], (arc) => layerOf(arc.upper) + 1) ?? 0);
  boxes.forEach(layerOf);
  for (const [box, leaving] of d3.group(arcs, (arc) => arc.upper)) {
    box.layer = entering.has(box) ? box.layer : d3.min(leaving, (arc) => arc.lower.layer) - 1;
  }
}

function crossings(layers) {
  return d3.sum(layers, (layer) => {
    const ends = layer.flatMap((box) => box.below.map((other) => other.order).sort(d3.ascending));
    return d3.sum(ends, (end, i) => d3.sum(ends, (later, j) => j > i && later < end));
  });
}

function order(layers) {
  const number = (layer) => layer.forEach((box, i) => Object.assign(box, { order: i }));
  layers.forEach(number);
  let best = { crossings: crossings(layers), layers: layers.map((layer) => [...layer]) };
  for (let sweep = 0; sweep < SWEEPS && best.crossings > 0; sweep++) {
    const side = sweep % 2 ? 'below' : 'above';
    for (const layer of sweep % 2 ? layers.toReversed() : layers) {
      const pull = (box) => d3.mean(box[side], (other) => other.order) ?? box.order;
      number(layer.sort((a, b) => pull(a) - pull(b)));
    }
    const found = crossings(layers);
    best = found < best.crossings ? { crossings: found, layers: layers.map((layer) => [...layer]) } : best;
  }
  return best.layers;
}

/** Moves each box as near to its wish as order and gaps allow, by pooling neighbours that would overlap. */
function space(layer, wish, gap) {
  const pools = [];
  let reach = 0;
  for (const box of layer) {
    box.shift = reach + box.across / 2;
    reach += box.across + gap;
    let pool = { boxes: [box], at: wish(box) - box.shift };
    while (pools.length > 0 && pools.at(-1).at > pool.at) {
      const before = pools.pop();
      const boxes = [...before.boxes, ...pool.boxes];
      pool = { boxes, at: (before.at * before.boxes.length + pool.at * pool.boxes.length) / boxes.length };
    }
    pools.push(pool);
  }
  pools.forEach((pool) => pool.boxes.forEach((box) => Object.assign(box, { centre: pool.at + box.shift })));
}

/** Lines up each stretch of an edge's waypoints for which their neighbours leave room. */
function straighten(waypoints, layers, gap) {
  const room = (box) => {
    const layer = layers.find(([first]) => first.layer === box.layer);
    const [left, right] = [-1, 1].map((side) => layer[layer.indexOf(box) + side]);
    const clear = (other) => (box.across + other.across + gap) / 2;
    return [left ? left.centre + clear(left) : -Infinity, right ? right.centre - clear(right) : Infinity];
  };
  const stretches = [];
  for (const box of waypoints) {
    const [low, high] = room(box);
    const last = stretches.at(-1);
    if (last && Math.max(low, last.low) <= Math.min(high, last.high)) {
      Object.assign(last, {
        low: Math.max(low, last.low),
        high: Math.min(high, last.high),
        boxes: [...last.boxes, box],
      });
    } else {
      stretches.push({ low, high, boxes: [box] });
    }
  }
  for (const { low, high, boxes } of stretches) {
    const centre = Math.max(
      low,
      Math.min(
        high,
        d3.median(boxes, (box) => box.centre),
      ),
    );
    boxes.forEach((box) => Object.assign(box, { centre }));
  }
}

/**
 * Lays out nodes `{id, across, along}` and edges `{from, to}`, where `along` is the size in the direction of flow.
 * Gives boxes by id, each with its `centre` across and its `start` along; and for each edge the boxes that it passes
 * in the direction of flow, and whether it runs `back` against that.
 */
export function layOut(nodes, edges, gaps) {
  const newBox = (fields) => ({ above: [], below: [], centre: 0, ...fields });
  const boxes = new Map(nodes.map((node) => [node.id, newBox(node)]));
  const distinct = edges.filter((edge) => edge.from !== edge.to);
  const back = backEdges(nodes, distinct);
  const arcs = distinct.map((edge) => {
    const [upper, lower] = (back.has(edge) ? [edge.to, edge.from] : [edge.from, edge.to]).map((id) => boxes.get(id));
    return { edge, upper, lower };
  });
  assignLayers([...boxes.values()], arcs);
  const routes = arcs.map(({ edge, upper, lower }) => {
    const waypoints = d3
      .range(upper.layer + 1, lower.layer)
      .map((layer) => newBox({ layer, across: gaps.waypoint, along: 0 }));
    const passed = [upper, ...waypoints, lower];
    d3.pairs(passed, (a, b) => a.below.push(b) && b.above.push(a));
    return { edge, passed, back: back.has(edge) };
  });
  const all = new Set([...boxes.values(), ...routes.flatMap((route) => route.passed)]);
  const layers = order(
    d3
      .sort(
        d3.group(all, (box) => box.layer),
        ([layer]) => layer,
      )
      .map(([, layer]) => layer),
  );
  for (let sweep = 0; sweep < SWEEPS * 4; sweep++) {
    for (const layer of sweep % 2 ? layers.toReversed() : layers) {
      space(
        layer,
        (box) => d3.median([...box.above, ...box.below], (other) => other.centre) ?? box.centre,
        gaps.across,
      );
    }
  }
  [...routes, ...routes, ...routes].forEach(({ passed }) => straighten(passed.slice(1, -1), layers, gaps.across));
  let start = 0;
  for (const layer of layers) {
    const depth = d3.max(layer, (box) => box.along);
    layer.forEach((box) => Object.assign(box, { along: box.id ? box.along : depth }));
    layer.forEach((box) => Object.assign(box, { start: start + (depth - box.along) / 2 }));
    start += depth + gaps.along;
  }
  return { boxes, routes };
}
