package dev.bowline.gpu.internal.ops;

import dev.bowline.gpu.op.Cpu;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * One-dimensional persistence, by cohomology over GF(2), without ever listing a triangle.
 *
 * <p>A triangle is named by its longest edge and the vertex opposite, and enters in that order. Each edge that closes a
 * loop starts a cochain, latest edge first. The cochain is followed through the filtration to the first triangle on
 * which it sums to one. If a later edge's cochain already died there, that one is added and the search goes on;
 * otherwise the loop dies there. Graph and cochain are bit matrices, so all the triangles on an edge are tried 64 at a
 * time.
 */
final class LoopFinder {
    private static final int NONE = -1;

    /** What a loop takes beside its edges: an entry among the dead, and its bar. */
    private static final int LOOP_BYTES = 160;

    /** Is told of each loop. */
    interface Found {
        void loop(double birth, double death);
    }

    private final RipsEdges edges;
    private final Cpu cpu;

    /** The graph of the edges before the one in hand. */
    private final long[][] graph;

    private final long[][] cochain;

    /** How many of the cochain's edges meet each vertex. */
    private final int[] degrees;

    /** Every edge that was put into the cochain or taken out of it, once. It needs no more room than sorting them did. */
    private IntStream.Builder flipped = IntStream.builder();

    private final long[][] listed;

    /** Most edges are filled by a triangle as they enter. For those, its third vertex; their cochain is the edge. */
    private final short[] filledAtOnce;

    /** For the others, the cochain that died at each triangle. */
    private final Map<Long, int[]> died = new HashMap<>();

    LoopFinder(Cpu cpu, RipsEdges edges, int vertices) {
        cpu.reserve((long) vertices * vertices / 2 + 3L * edges.count());
        this.edges = edges;
        this.cpu = cpu;
        graph = new long[vertices][(vertices + 63) / 64];
        cochain = new long[vertices][(vertices + 63) / 64];
        listed = new long[vertices][(vertices + 63) / 64];
        degrees = new int[vertices];
        filledAtOnce = new short[edges.count()];
    }

    /** Finds every loop. Edges of the spanning forest close none. */
    void find(BitSet forest, Found found) {
        for (int edge = 0; edge < edges.count(); edge++) {
            filledAtOnce[edge] = (short) firstTriangle(edge, true);
            toggle(graph, edge);
        }
        for (int edge = edges.count() - 1; edge >= 0; edge--) {
            toggle(graph, edge);
            if (filledAtOnce[edge] == NONE && !forest.get(edge)) {
                cpu.checkCancelled();
                found.loop(edges.length(edge), follow(edge));
            }
        }
    }

    /** The length at which the loop that this edge closes dies. */
    private double follow(int birth) {
        flip(birth);
        int edge = birth;
        int vertex = NONE;
        while (edge < edges.count()) {
            boolean untouched = degrees[edges.from(edge)] == 0 && degrees[edges.to(edge)] == 0;
            vertex = untouched ? NONE : firstTriangle(edge, false);
            if (vertex == NONE) {
                toggle(graph, edge++);
            } else if (vertex == filledAtOnce[edge]) {
                flip(edge);
            } else if (died.containsKey(triangle(edge, vertex))) {
                Arrays.stream(died.get(triangle(edge, vertex))).forEach(this::flip);
            } else {
                break;
            }
        }
        for (int entered = birth; entered < edge; entered++) {
            toggle(graph, entered);
        }
        int[] members = takeCochain();
        if (vertex == NONE) {
            return Double.POSITIVE_INFINITY;
        }
        died.put(triangle(edge, vertex), members);
        return edges.length(edge);
    }

    /** The third vertex of the first triangle that this edge completes: any, or one on which the cochain sums to one. */
    private int firstTriangle(int edge, boolean any) {
        int a = edges.from(edge);
        int b = edges.to(edge);
        long own = any || holds(cochain, edge) ? -1L : 0L;
        for (int word = 0; word < graph[a].length; word++) {
            long odd = graph[a][word] & graph[b][word] & (cochain[a][word] ^ cochain[b][word] ^ own);
            if (odd != 0) {
                return 64 * word + Long.numberOfTrailingZeros(odd);
            }
        }
        return NONE;
    }

    private void flip(int edge) {
        toggle(cochain, edge);
        int change = holds(cochain, edge) ? 1 : -1;
        degrees[edges.from(edge)] += change;
        degrees[edges.to(edge)] += change;
        if (!holds(listed, edge)) {
            toggle(listed, edge);
            flipped.add(edge);
        }
    }

    /** Empties the cochain, and gives the edges it held. */
    private int[] takeCochain() {
        int[] members = flipped.build().toArray();
        int count = 0;
        for (int edge : members) {
            toggle(listed, edge);
            if (holds(cochain, edge)) {
                toggle(cochain, edge);
                members[count++] = edge;
            }
        }
        Arrays.fill(degrees, 0);
        flipped = IntStream.builder();
        cpu.reserve(LOOP_BYTES + (long) count * Integer.BYTES);
        return Arrays.copyOf(members, count);
    }

    private boolean holds(long[][] matrix, int edge) {
        int b = edges.to(edge);
        return (matrix[edges.from(edge)][b / 64] >>> b & 1) != 0;
    }

    private void toggle(long[][] matrix, int edge) {
        int a = edges.from(edge);
        int b = edges.to(edge);
        matrix[a][b / 64] ^= 1L << b;
        matrix[b][a / 64] ^= 1L << a;
    }

    private static long triangle(int longestEdge, int opposite) {
        return (long) longestEdge << 16 | opposite;
    }
}
