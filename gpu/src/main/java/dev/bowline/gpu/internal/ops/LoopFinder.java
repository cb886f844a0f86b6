package dev.bowline.gpu.internal.ops;

import dev.bowline.gpu.internal.ops.Loops.Sum;
import dev.bowline.gpu.op.Cpu;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * One-dimensional persistence over GF(2), in one pass over the edges.
 *
 * <p>Each edge is labelled with the cycle that it closes with the spanning forest, as a sum of {@link Loops}. An edge that
 * completes no triangle starts a loop. Any other takes the sum of the other two sides of its first triangle, and each
 * further triangle says that its three sides sum to nothing, which may end a loop.
 *
 * <p>Few triangles need a look. If two on the same edge have third vertices that are joined, they are faces of a
 * tetrahedron whose other faces entered earlier, so the second says nothing new.
 */
final class LoopFinder {
    private static final int EDGES_BETWEEN_CHECKS = 64;

    private final Cpu cpu;
    private final Loops loops;

    /** The edges before the one in hand, as a matrix of bits. */
    private final long[][] graph;

    /** By greater end, then lesser. Null is the empty sum. */
    private final @Nullable Sum[][] labels;

    /** The third vertices that are still to be looked at. */
    private final long[] thirds;

    LoopFinder(Cpu cpu, int vertices, Loops loops) {
        cpu.reserve((long) vertices * vertices * Integer.BYTES / 2 + (long) vertices * vertices / Byte.SIZE);
        this.cpu = cpu;
        this.loops = loops;
        thirds = new long[(vertices + 63) / 64];
        graph = new long[vertices][thirds.length];
        labels = new Sum[vertices][];
        for (int vertex = 0; vertex < vertices; vertex++) {
            labels[vertex] = new Sum[vertex];
        }
    }

    /** Starts and ends every loop. Edges of the spanning forest close none. */
    void find(RipsEdges edges, BitSet forest) {
        for (int edge = 0; edge < edges.count(); edge++) {
            if (edge % EDGES_BETWEEN_CHECKS == 0) {
                cpu.checkCancelled();
            }
            int a = edges.from(edge);
            int b = edges.to(edge);
            Sum label = null;
            if (!completesTriangle(graph[a], graph[b])) {
                label = forest.get(edge) ? null : loops.start(edges.length(edge));
            } else if (loops.anyAlive()) {
                label = fillTriangles(a, b, edges.length(edge));
            }
            if (label != null) {
                labels[b][a] = label;
            }
            graph[a][b / 64] |= 1L << b;
            graph[b][a / 64] |= 1L << a;
        }
    }

    private static boolean completesTriangle(long[] nearA, long[] nearB) {
        for (int word = 0; word < nearA.length; word++) {
            if ((nearA[word] & nearB[word]) != 0) {
                return true;
            }
        }
        return false;
    }

    /** Gives the edge's label. */
    private @Nullable Sum fillTriangles(int a, int b, float length) {
        long[] thirds = this.thirds;
        long[] nearA = graph[a];
        long[] nearB = graph[b];
        for (int word = 0; word < thirds.length; word++) {
            thirds[word] = nearA[word] & nearB[word];
        }
        Sum label = null;
        boolean first = true;
        for (int word = 0; word < thirds.length; word++) {
            while (thirds[word] != 0) {
                int third = 64 * word + Long.numberOfTrailingZeros(thirds[word]);
                thirds[word] &= thirds[word] - 1;
                long[] joined = graph[third];
                for (int rest = word; rest < thirds.length; rest++) {
                    thirds[rest] &= ~joined[rest];
                }
                if (first) {
                    label = loops.add(label(a, third), label(b, third));
                } else {
                    loops.fill(label, label(a, third), label(b, third), length);
                }
                first = false;
            }
        }
        return label;
    }

    private @Nullable Sum label(int a, int b) {
        return labels[Math.max(a, b)][Math.min(a, b)];
    }
}
