package dev.bowline.gpu.internal.ops;

import com.aparapi.Kernel;
import dev.bowline.gpu.op.Launcher;

/**
 * Kernel density on a device, for a Gaussian that is at least {@value #SIGMA_MIN} cells wide. A work group takes one tile
 * of 8 × 8 cells after another. Its items share out the points near the tile, and each keeps all 64 sums in registers.
 *
 * <p>With f = −1/2σ², a point that is t cells from the tile's first column gives column c the weight
 * exp(ft²) · exp(f(7 − 2t))ᶜ · exp(fc(c − 7)). The last factor is the same for all points, so it is applied to the sum,
 * and what is left takes three exponentials for the whole tile.
 *
 * <p>The order within a bin is left to chance, so sums start at 2⁵², where doubles are whole numbers: each product is
 * then rounded alike, whatever was added before it. Weights are scaled so that no sum reaches 2⁵³.
 */
final class SplatTiles extends Kernel {
    /** In cells. For a narrower Gaussian, the factor that is applied last would magnify the rounding too much. */
    private static final double SIGMA_MIN = 1.5;

    /** In cells. Bins are as large as tiles, so with a longer reach a tile would have too many rows of them to read. */
    private static final double REACH_MAX = 256;

    /** A point that is further away than this many σ adds less than 10⁻¹², and is left out. */
    private static final double RADIUS_MAX = 7.5;

    private static final int SIDE = 8;
    private static final int CELLS = SIDE * SIDE;
    private static final int LANES = 32;

    /** How many points an item adds at a time, so that one's sums fill the waits in another's weights. */
    private static final int BATCH = 2;

    /** Enough to fill any card. Groups that stay keep it fuller than a group for each tile does. */
    private static final int GROUPS_MAX = 4096;

    private static final double WHOLE = 0x1p52;

    /**
     * Any number just under 1 with no pattern in its bits. As a factor of both weights, it keeps the products of round
     * coordinates from lying halfway between whole numbers, where rounding would depend on the sum.
     */
    private static final double RAGGED = 0.8414709848078965;

    private static final double LN_2 = 0.6931471805599453;

    /** A row for each cell, padded so that the rows start in different banks. */
    @Local
    private final double[] shares = new double[CELLS * (LANES + 1)];

    @Local
    private final int[] nextTile = new int[1];

    @PrivateMemorySpace(CELLS)
    private final double[] sums = new double[CELLS];

    private final long[] points;
    private final int[] starts;
    private final int binColumns;
    private final int[] tilesTaken;
    private final int width;
    private final int height;
    private final float[] density;

    /** A point's place is a whole number of steps, 2^bits to a cell. */
    private final int bits;

    private final double step;

    // As in Axis, but the reach is in steps.
    private final int spanX;
    private final int spanY;
    private final int reachX;
    private final int reachY;
    private final double falloffX;
    private final double falloffY;

    private SplatTiles(
            Launcher device, PointBins bins, long[] points, Axis across, Axis up, int bits, float[] density) {
        this.points = points;
        starts = bins.starts;
        binColumns = bins.columns;
        tilesTaken = device.counters(1);
        width = across.axis.cells;
        height = up.axis.cells;
        this.density = density;
        this.bits = bits;
        step = Math.scalb(1.0, -bits);
        spanX = across.span;
        spanY = up.span;
        // A step more, so that a point's rounding does not put it past the cut-off.
        reachX = (int) (across.reach / step) + 1;
        reachY = (int) (up.reach / step) + 1;
        falloffX = across.falloff;
        falloffY = up.falloff;
    }

    static boolean suits(SplatAxis axis) {
        return axis.averaged == 0 && axis.sigma >= SIGMA_MIN * axis.pitch && axis.reach <= REACH_MAX * axis.pitch;
    }

    static void launch(Launcher device, double[] points, int count, SplatAxis xs, SplatAxis ys, float[] density) {
        Axis across = new Axis(xs);
        Axis up = new Axis(ys);
        int bits = Integer.numberOfLeadingZeros(SIDE * (Math.max(across.span, up.span) + 2)) - 1;
        PointBins bins = PointBins.launch(device, points, count, across.bins(), up.bins());
        long[] packed = device.longs(count);
        device.launch(pack(points, count, bins, xs, ys, bits, packed), count);
        int tiles = tilesAlong(xs.cells) * tilesAlong(ys.cells);
        device.launch(
                new SplatTiles(device, bins, packed, across, up, bits, density),
                Math.min(tiles, GROUPS_MAX) * LANES,
                1,
                LANES,
                1);
    }

    /**
     * Puts each point in its bin, as its steps from the first cell's centre. The low 32 bits of each coordinate are
     * enough, since a tile looks only at points near it.
     */
    private static Kernel pack(
            double[] points, int count, PointBins bins, SplatAxis xs, SplatAxis ys, int bits, long[] packed) {
        long[] places = bins.places;
        int[] starts = bins.starts;
        double startX = xs.start;
        double startY = ys.start;
        double centreX = xs.marks[0];
        double centreY = ys.marks[0];
        double perX = (1 << bits) / xs.pitch;
        double perY = (1 << bits) / ys.pitch;
        return new Kernel() {
            @Override
            public void run() {
                int i = getGlobalId();
                if (i < count && places[i] >= 0) {
                    long x = (long) rint((points[2 * i] - startX - centreX) * perX);
                    long y = (long) rint((points[2 * i + 1] - startY - centreY) * perY);
                    packed[starts[(int) (places[i] >> 32)] + (int) places[i]] = (y << 32) | (x & 0xffffffffL);
                }
            }
        };
    }

    @Override
    public void run() {
        int tile = getGroupId(0);
        while (tile < tilesAlong(width) * tilesAlong(height)) {
            if (getLocalId(0) == 0) {
                nextTile[0] = getNumGroups(0) + atomicAdd(tilesTaken, 0, 1);
            }
            fill(tile % tilesAlong(width) * SIDE, tile / tilesAlong(width) * SIDE);
            tile = nextTile[0];
            localBarrier();
        }
    }

    /** The rows of bins are read as one list. Points are fetched a turn early, to hide the wait for memory. */
    private void fill(int left, int bottom) {
        int firstBin = left / SIDE;
        int endBin = firstBin + spanX;
        int count = 0;
        for (int row = bottom / SIDE; row < bottom / SIDE + spanY; row++) {
            count = count + start(row, endBin) - start(row, firstBin);
        }
        double units = RAGGED * WHOLE / (count / LANES + 1);
        for (int cell = 0; cell < CELLS; cell++) {
            sums[cell] = WHOLE;
        }

        int binRow = bottom / SIDE - 1;
        int passed = 0;
        int end = 0;
        long[] now = new long[BATCH];
        long[] next = new long[BATCH];
        for (int j = 0; j < BATCH; j++) {
            next[j] = 0;
        }
        int stop = count == 0 ? 0 : count + BATCH * LANES;
        for (int i = getLocalId(0); i < stop; i = i + BATCH * LANES) {
            for (int j = 0; j < BATCH; j++) {
                int index = min(i + j * LANES, count - 1);
                while (index >= passed) {
                    binRow++;
                    end = start(binRow, endBin);
                    passed = passed + end - start(binRow, firstBin);
                }
                now[j] = next[j];
                next[j] = points[end - passed + index];
            }
            if (i >= BATCH * LANES) {
                for (int j = 0; j < BATCH; j++) {
                    double share = i + j * LANES < stop ? units : 0;
                    add(from(left, (int) now[j]), from(bottom, (int) (now[j] >> 32)), share);
                }
            }
        }
        write(left, bottom, units);
    }

    /** Adds a point that is so many steps from the centre of the tile's first cell, with so many units to a weight of 1. */
    private void add(int x, int y, double units) {
        double squaresX = falloffX * step * step / LN_2;
        double squaresY = falloffY * step * step / LN_2;
        double weight = raggedExp2(squaresX * x * x + squaresY * y * y);
        double ratio = ratio(x, falloffX);
        int columns = inReach(x, reachX);
        double[] across = new double[SIDE];
        for (int column = 0; column < SIDE; column++) {
            across[column] = (columns & (1 << column)) != 0 ? weight : 0;
            weight = weight * ratio;
        }
        weight = units;
        ratio = ratio(y, falloffY);
        int rows = inReach(y, reachY);
        for (int row = 0; row < SIDE; row++) {
            double up = (rows & (1 << row)) != 0 ? weight : 0;
            for (int column = 0; column < SIDE; column++) {
                sums[row * SIDE + column] = fma(across[column], up, sums[row * SIDE + column]);
            }
            weight = weight * ratio;
        }
    }

    /** Adds up the items' sums, as longs, since together they are too large for a double to hold exactly. */
    private void write(int left, int bottom, double units) {
        int lane = getLocalId(0);
        for (int cell = 0; cell < CELLS; cell++) {
            shares[cell * (LANES + 1) + lane] = sums[cell];
        }
        localBarrier();
        for (int cell = lane; cell < CELLS; cell = cell + LANES) {
            long sum = -LANES * (long) WHOLE;
            for (int other = 0; other < LANES; other++) {
                sum = sum + (long) shares[cell * (LANES + 1) + other];
            }
            int column = cell % SIDE;
            int row = cell / SIDE;
            double last = exp(falloffX * column * (column - SIDE + 1) + falloffY * row * (row - SIDE + 1));
            if (left + column < width && bottom + row < height) {
                density[(height - 1 - bottom - row) * width + left + column] =
                        (float) ((double) sum * last / (RAGGED * units));
            }
        }
    }

    private static int tilesAlong(int cells) {
        return (cells + SIDE - 1) / SIDE;
    }

    private int start(int row, int bin) {
        return starts[row * binColumns + bin];
    }

    /** In longs, because OpenCL does not promise that ints wrap. */
    private int from(int cell, int steps) {
        return (int) (steps - ((long) cell << bits));
    }

    /** A bit for each of the tile's columns, or rows, that a point reaches. */
    private int inReach(int steps, int reach) {
        int before = (steps - reach + (1 << bits) - 1) >> bits;
        int after = (((SIDE << bits) - 1 - reach) - steps) >> bits;
        return (0xff << max(before, 0)) & (0xff >> max(after, 0));
    }

    /** As the 32nd power of a short series. Floats are too coarse here, and OpenCL's exp takes twice as long. */
    private double ratio(int steps, double falloff) {
        double z = fma(-falloff * step / 16, steps, falloff * (SIDE - 1) / 32);
        double power = 1 + z * (1 + z * (1.0 / 2 + z * (1.0 / 6 + z * (1.0 / 24 + z * (1.0 / 120)))));
        for (int i = 0; i < 5; i++) {
            power = power * power;
        }
        return power;
    }

    /** {@link #RAGGED} times a power of two: in floats, and then corrected for the exponent's rounding. */
    private double raggedExp2(double exponent) {
        float rounded = (float) exponent;
        return exp2(rounded) * (RAGGED + RAGGED * LN_2 * (exponent - rounded));
    }

    /** An axis in cells, with bins as wide as tiles, which start where a tile's reach does. */
    private static final class Axis {
        final SplatAxis axis;
        final double falloff;

        /** The furthest that rounds, as a float, to the axis's reach. */
        final double reach;

        /** Rounding must not put a point that is in reach out of sight. */
        final double margin;

        /** How many bins a tile looks at. */
        final int span;

        Axis(SplatAxis axis) {
            this.axis = axis;
            falloff = axis.falloff * axis.pitch * axis.pitch;
            reach = Math.min(axis.reach + 0.5 * Math.ulp(axis.reach), RADIUS_MAX * axis.sigma) / axis.pitch;
            margin = reach + 0.001;
            span = (int) (SIDE - 1 + 2 * margin) / SIDE + 1;
        }

        PointBins.Axis bins() {
            double low = axis.marks[0] - margin * axis.pitch;
            double high = axis.marks[axis.cells - 1] + margin * axis.pitch;
            return new PointBins.Axis(
                    axis.start, low, high, tilesAlong(axis.cells) - 1 + span, 1 / (SIDE * axis.pitch));
        }
    }
}
