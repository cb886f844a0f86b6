package dev.bowline.gpu.internal.ops;

import com.aparapi.Kernel;
import dev.bowline.gpu.op.Launcher;

/**
 * A counting sort of points into a lattice of bins, on the device, but for its last step: the caller moves the points,
 * in the form that it needs. Those outside the lattice are dropped.
 */
final class PointBins {
    private static final int SCANNERS = 64;

    /** Additions to neighbouring counters wait for each other, so where bins are few, theirs are this many ints apart. */
    private static final int SPACING = 8;

    private static final int FEW_BINS = 1 << 17;

    /** Coordinates, counted from {@code start}, lie from {@code low} to {@code high}, with {@code scale} bins to a unit. */
    record Axis(double start, double low, double high, int bins, double scale) {
        /** The same arithmetic as the counting kernel's, which OpenCL rounds as Java does. */
        int binOf(double coordinate) {
            return Math.min((int) ((coordinate - low) * scale), bins - 1);
        }
    }

    final int columns;

    /** For each point, its bin in the high half and its rank there in the low half; or −1. */
    final long[] places;

    /** Where bin {@code row * columns + column} starts. It ends where the next starts. */
    final int[] starts;

    private PointBins(Launcher device, int count, Axis across, Axis up) {
        columns = across.bins;
        places = device.longs(count);
        starts = device.ints(up.bins * across.bins + 1);
    }

    static PointBins launch(Launcher device, double[] points, int count, Axis across, Axis up) {
        PointBins bins = new PointBins(device, count, across, up);
        int spacing = up.bins * across.bins <= FEW_BINS ? SPACING : 1;
        int[] counts = device.counters(up.bins * across.bins * spacing);
        int[] shares = device.ints(up.bins * SCANNERS);
        int[] totals = device.ints(up.bins);
        device.launch(count(points, count, across, up, counts, spacing, bins.places), count);
        device.launch(total(counts, spacing, across.bins, shares, totals), SCANNERS, up.bins, SCANNERS, 1);
        device.launch(scan(counts, spacing, across.bins, shares, totals, bins.starts), SCANNERS, up.bins, SCANNERS, 1);
        return bins;
    }

    private static Kernel count(
            double[] points, int count, Axis across, Axis up, int[] counts, int spacing, long[] places) {
        double startX = across.start;
        double startY = up.start;
        double left = across.low;
        double right = across.high;
        double perX = across.scale;
        int columns = across.bins;
        double bottom = up.low;
        double top = up.high;
        double perY = up.scale;
        int rows = up.bins;
        return new Kernel() {
            @Override
            public void run() {
                int i = getGlobalId();
                if (i < count) {
                    double x = points[2 * i] - startX;
                    double y = points[2 * i + 1] - startY;
                    long place = -1;
                    if (x >= left && x <= right && y >= bottom && y <= top) {
                        int bin = min((int) ((y - bottom) * perY), rows - 1) * columns
                                + min((int) ((x - left) * perX), columns - 1);
                        place = ((long) bin << 32) + atomicAdd(counts, bin * spacing, 1);
                    }
                    places[i] = place;
                }
            }
        };
    }

    /** A work group shares out a row of bins. This gives the row's points, and how many come before each item's share. */
    private static Kernel total(int[] counts, int spacing, int columns, int[] shares, int[] totals) {
        int span = (columns + SCANNERS - 1) / SCANNERS;
        return new Kernel() {
            @Local
            private final int[] sums = new int[SCANNERS];

            @Override
            public void run() {
                int row = getGlobalId(1);
                int scanner = getLocalId(0);
                int sum = 0;
                for (int column = scanner * span; column < min(columns, (scanner + 1) * span); column++) {
                    sum = sum + counts[(row * columns + column) * spacing];
                }
                sums[scanner] = sum;
                localBarrier();
                int before = 0;
                for (int earlier = 0; earlier < scanner; earlier++) {
                    before = before + sums[earlier];
                }
                shares[row * SCANNERS + scanner] = before;
                if (scanner == SCANNERS - 1) {
                    totals[row] = before + sum;
                }
            }
        };
    }

    /** Turns the counts into starts. */
    private static Kernel scan(int[] counts, int spacing, int columns, int[] shares, int[] totals, int[] starts) {
        int span = (columns + SCANNERS - 1) / SCANNERS;
        return new Kernel() {
            @Local
            private final int[] sums = new int[SCANNERS];

            @Override
            public void run() {
                int row = getGlobalId(1);
                int scanner = getLocalId(0);
                int sum = 0;
                for (int earlier = scanner; earlier < row; earlier = earlier + SCANNERS) {
                    sum = sum + totals[earlier];
                }
                sums[scanner] = sum;
                localBarrier();
                int start = shares[row * SCANNERS + scanner];
                for (int other = 0; other < SCANNERS; other++) {
                    start = start + sums[other];
                }
                if (row == 0 && scanner == 0) {
                    starts[0] = 0;
                }
                for (int column = scanner * span; column < min(columns, (scanner + 1) * span); column++) {
                    start = start + counts[(row * columns + column) * spacing];
                    starts[row * columns + column + 1] = start;
                }
            }
        };
    }
}
