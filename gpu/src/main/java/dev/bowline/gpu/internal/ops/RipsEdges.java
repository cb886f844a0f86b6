package dev.bowline.gpu.internal.ops;

import dev.bowline.gpu.GraphException;
import java.util.Arrays;

/** The edges of a Rips filtration, numbered in the order they enter. */
final class RipsEdges {
    /** The length's bits above the two ends. Floats that are not negative sort as their bits do. */
    private final long[] sorted;

    /**
     * Keeps the edges up to {@code maxScale}, and up to the least radius at which one point sees all others: from there
     * on the complex is a cone, in which nothing lives.
     */
    RipsEdges(float[] distances, int count, float maxScale) {
        float[] furthest = new float[count];
        for (int a = 0; a < count; a++) {
            for (int b = a + 1; b < count; b++) {
                float length = distances[a * count + b];
                if (length < 0) {
                    throw new GraphException("row " + (a + 1) + ", column " + (b + 1) + " is " + length
                            + ", but a distance cannot be negative");
                }
                furthest[a] = Math.max(furthest[a], length);
                furthest[b] = Math.max(furthest[b], length);
            }
        }
        float limit = maxScale;
        for (float radius : furthest) {
            limit = Math.min(limit, radius);
        }
        long[] kept = new long[count * (count - 1) / 2];
        int size = 0;
        for (int a = 0; a < count; a++) {
            for (int b = a + 1; b < count; b++) {
                float length = Math.abs(distances[a * count + b]);
                if (length <= limit) {
                    kept[size++] = (long) Float.floatToRawIntBits(length) << 32 | (long) a << 16 | b;
                }
            }
        }
        sorted = Arrays.copyOf(kept, size);
        Arrays.parallelSort(sorted);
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
