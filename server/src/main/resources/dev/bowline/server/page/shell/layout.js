/**
 * Lays out nodes `{id, width, height}` and edges `{from, to}` in layers, with dagre, whose options these are. Gives each
 * node's rectangle by id, and the points that each edge passes on its way. An edge from a node to itself is left out.
 */
export function layOut(nodes, edges, options) {
  // By position, since dagre keeps names as properties, and an id may be any text.
  const names = new Map(nodes.map((node, i) => [node.id, `n${i}`]));
  const drawn = edges.filter((edge) => edge.from !== edge.to);
  const keyOf = (edge, i) => ({ v: names.get(edge.from), w: names.get(edge.to), name: `e${i}` });
  const graph = new dagre.graphlib.Graph({ multigraph: true }).setGraph({ ...options });
  nodes.forEach(({ id, width, height }) => graph.setNode(names.get(id), { width, height }));
  drawn.forEach((edge, i) => graph.setEdge(keyOf(edge, i), {}));
  dagre.layout(graph);
  const rectangle = ({ x, y, width, height }) => ({ x: x - width / 2, y: y - height / 2, width, height });
  return {
    boxes: new Map([...names].map(([id, label]) => [id, rectangle(graph.node(label))])),
    routes: drawn.map((edge, i) => ({ edge, bends: graph.edge(keyOf(edge, i)).points.slice(1, -1) })),
  };
}
