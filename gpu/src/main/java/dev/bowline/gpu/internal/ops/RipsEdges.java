package dev.bowline.gpu.internal.ops;

import dev.bowline.gpu.op.Cpu;

/** The edges of a Rips filtration, numbered in the order they enter. */
final class RipsEdges {
    private static final int DIGIT_BITS = 11;

    /** The length's bits above the two ends. Floats that are not negative sort as their bits do. */
    private final long[] sorted;

    /**
     * Keeps the edges up to {@code maxScale}, and up to the least radius at which one point sees all others: from there
     * on the complex is a cone, in which nothing lives.
     */
    RipsEdges(Cpu cpu, DistanceMatrix distances, float maxScale) {
        int count = distances.count();
        float[] furthest = new float[count];
        for (int a = 0; a < count; a++) {
            for (int b = a + 1; b < count; b++) {
                float length = distances.between(a, b);
                furthest[a] = Math.max(furthest[a], length);
                furthest[b] = Math.max(furthest[b], length);
            }
        }
        float limit = maxScale;
        for (float radius : furthest) {
            limit = Math.min(limit, radius);
        }
        int size = 0;
        for (int a = 0; a < count; a++) {
            for (int b = a + 1; b < count; b++) {
                size += distances.between(a, b) <= limit ? 1 : 0;
            }
        }
        cpu.reserve(2L * size * Long.BYTES); // The sort takes as much again.
        long[] edges = new long[size];
        int next = 0;
        for (int a = 0; a < count; a++) {
            for (int b = a + 1; b < count; b++) {
                float length = distances.between(a, b);
                if (length <= limit) {
                    edges[next++] = (long) Float.floatToRawIntBits(length) << 32 | (long) a << 16 | b;
                }
            }
        }
        sorted = byLength(cpu, edges);
    }

    /** A radix sort. With the library's, sorting was most of the time that points in the plane take. */
    private static long[] byLength(Cpu cpu, long[] edges) {
        long[] from = edges;
        long[] to = new long[edges.length];
        for (int shift = Float.SIZE; shift < Long.SIZE; shift += DIGIT_BITS) {
            cpu.checkCancelled();
            int[] starts = new int[(1 << DIGIT_BITS) + 1];
            for (long edge : from) {
                starts[digit(edge, shift) + 1]++;
            }
            for (int digit = 1; digit < starts.length; digit++) {
                starts[digit] += starts[digit - 1];
            }
            for (long edge : from) {
                to[starts[digit(edge, shift)]++] = edge;
            }
            long[] spent = from;
            from = to;
            to = spent;
        }
        return from;
    }

    private static int digit(long edge, int shift) {
        return (int) (edge >>> shift) & ((1 << DIGIT_BITS) - 1);
    }

    int count() {
        return sorted.length;
    }

    int from(int edge) {
        return (int) (sorted[edge] >>> 16) & 0xffff;
    }

    int to(int edge) {
        return (int) sorted[edge] & 0xffff;
    }

    float length(int edge) {
        return Float.intBitsToFloat((int) (sorted[edge] >>> 32));
    }
}
