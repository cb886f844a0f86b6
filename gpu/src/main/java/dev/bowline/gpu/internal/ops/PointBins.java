package dev.bowline.gpu.internal.ops;

import com.aparapi.Kernel;
import dev.bowline.gpu.op.Launcher;

/**
 * A counting sort of points into a lattice of bins, on the device. Points that reach no cell are dropped, and
 * the rest are counted from the starts of the axes. Bin (row, column)
 * starts at {@code rowStarts[row] + binStarts[row * (columns + 1) + column]}, and ends where the next starts.
 */
final class PointBins {
    private static final int BINS_PER_AXIS_MAX = 1024;
    private static final int SCANNERS = 64;

    final int columns;
    final double[] points;
    final int[] rowStarts;
    final int[] binStarts;

    /** For each column of cells, the first column of bins in its reach, and the one past the last. */
    final int[] binsOfColumn;

    final int[] binsOfRow;

    private PointBins(Launcher device, int count, Axis across, Axis up) {
        columns = across.bins;
        points = device.doubles(2 * count);
        rowStarts = device.ints(up.bins + 1);
        binStarts = device.ints(up.bins * (across.bins + 1));
        binsOfColumn = across.reached();
        binsOfRow = up.reached();
    }

    static PointBins launch(Launcher device, double[] points, int count, SplatAxis xs, SplatAxis ys) {
        Axis across = new Axis(xs);
        Axis up = new Axis(ys);
        double[] start = {xs.start, ys.start};
        PointBins bins = new PointBins(device, count, across, up);
        int[] counts = device.counters(up.bins * across.bins);
        int[] places = device.ints(2 * count);
        int[] rowCounts = device.ints(up.bins);
        device.launch(count(points, start, count, across, up, counts, places), count);
        device.launch(scan(counts, across.bins, bins.binStarts, rowCounts), SCANNERS, up.bins, SCANNERS, 1);
        device.launch(scan(rowCounts, up.bins, bins.rowStarts, device.ints(1)), SCANNERS, 1, SCANNERS, 1);
        device.launch(
                scatter(points, start, count, places, bins.columns, bins.rowStarts, bins.binStarts, bins.points),
                2 * count);
        return bins;
    }

    /** Gives each point a place: its bin, or −1, and its rank there. */
    private static Kernel count(
            double[] points, double[] start, int count, Axis across, Axis up, int[] counts, int[] places) {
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
                    double x = points[2 * i] - start[0];
                    double y = points[2 * i + 1] - start[1];
                    int bin = -1;
                    if (x >= left && x <= right && y >= bottom && y <= top) {
                        bin = min((int) ((y - bottom) * perY), rows - 1) * columns
                                + min((int) ((x - left) * perX), columns - 1);
                        places[2 * i + 1] = atomicAdd(counts, bin, 1);
                    }
                    places[2 * i] = bin;
                }
            }
        };
    }

    /** Turns each row of counts into a row, one longer, of where each starts. A work group shares out a row. */
    private static Kernel scan(int[] counts, int columns, int[] starts, int[] totals) {
        int span = (columns + SCANNERS - 1) / SCANNERS;
        return new Kernel() {
            @Local
            private final int[] sums = new int[SCANNERS];

            @Override
            public void run() {
                int row = getGlobalId(1);
                int scanner = getLocalId(0);
                int end = min(columns, (scanner + 1) * span);
                int sum = 0;
                for (int column = scanner * span; column < end; column++) {
                    sum = sum + counts[row * columns + column];
                }
                sums[scanner] = sum;
                localBarrier();
                int total = 0;
                for (int earlier = 0; earlier < scanner; earlier++) {
                    total = total + sums[earlier];
                }
                for (int column = scanner * span; column < end; column++) {
                    starts[row * (columns + 1) + column] = total;
                    total = total + counts[row * columns + column];
                }
                if (scanner == SCANNERS - 1) {
                    starts[row * (columns + 1) + columns] = total;
                    totals[row] = total;
                }
            }
        };
    }

    /** A work item for each coordinate, so that a point reaches memory as one write. */
    private static Kernel scatter(
            double[] points,
            double[] start,
            int count,
            int[] places,
            int columns,
            int[] rowStarts,
            int[] binStarts,
            double[] binned) {
        return new Kernel() {
            @Override
            public void run() {
                int i = getGlobalId() / 2;
                if (i < count && places[2 * i] >= 0) {
                    int row = places[2 * i] / columns;
                    int place = rowStarts[row] + binStarts[places[2 * i] + row] + places[2 * i + 1];
                    binned[2 * place + getGlobalId() % 2] = points[getGlobalId()] - start[getGlobalId() % 2];
                }
            }
        };
    }

    /** Bins of a quarter of the reach, so that a cell looks at few points that it does not need. */
    private static final class Axis {
        final SplatAxis axis;
        final double margin;
        final double low;
        final double high;
        final int bins;
        final double scale;

        Axis(SplatAxis axis) {
            this.axis = axis;
            margin = axis.reach * 1.001; // Rounding must not put a point that is in reach out of sight.
            low = axis.marks[0] - margin;
            high = axis.marks[axis.marks.length - 1] + margin;
            bins = (int)
                    Math.max(1, Math.min(Math.min(BINS_PER_AXIS_MAX, 4 * axis.cells), 4 * (high - low) / axis.reach));
            scale = bins / Math.max(high - low, axis.reach);
        }

        int[] reached() {
            int[] spans = new int[2 * axis.cells];
            for (int i = 0; i < axis.cells; i++) {
                spans[2 * i] = binOf(axis.marks[i] - margin);
                spans[2 * i + 1] = binOf(axis.marks[i + axis.averaged] + margin) + 1;
            }
            return spans;
        }

        /** The same arithmetic as the counting kernel's, which OpenCL rounds as Java does. */
        private int binOf(double coordinate) {
            return Math.min((int) ((coordinate - low) * scale), bins - 1);
        }
    }
}
