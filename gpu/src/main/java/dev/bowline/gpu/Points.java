package dev.bowline.gpu;

import dev.bowline.gpu.internal.Tensor;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Points in the plane. They are moved to an origin in their midst and then narrowed to floats, so map coordinates in
 * the millions lose nothing: each keeps about seven digits of its distance from that origin.
 */
public final class Points extends Value {
    private static final int SAMPLE_MAX = 1024;
    private static final int BLOCK = 1 << 16;

    Points(Tensor tensor) {
        super(tensor);
    }

    /** Copies the coordinates, which must lie within {@link Box#COORDINATE_MAX} of zero. */
    public static Points of(double[] xs, double[] ys) {
        if (xs.length != ys.length) {
            throw new GraphException("points need as many xs as ys, but found " + xs.length + " and " + ys.length);
        }
        Shape unplaced = Shape.points(xs.length, null, 0, 0);
        float[] packed = new float[unplaced.length()];
        if (xs.length == 0) {
            return new Points(new Tensor(unplaced, packed));
        }
        double originX = origin(xs);
        double originY = origin(ys);
        double[] bounds = IntStream.rangeClosed(0, (xs.length - 1) / BLOCK)
                .parallel()
                .mapToObj(block -> pack(xs, ys, block * BLOCK, originX, originY, packed))
                .reduce((a, b) -> new double[] {
                    Math.min(a[0], b[0]), Math.min(a[1], b[1]), Math.max(a[2], b[2]), Math.max(a[3], b[3])
                })
                .orElseThrow();
        if (!Arrays.stream(bounds).allMatch(Points::isAllowed)) {
            int bad = IntStream.range(0, xs.length)
                    .filter(i -> !isAllowed(xs[i]) || !isAllowed(ys[i]))
                    .findFirst()
                    .orElseThrow();
            throw new GraphException("point " + (bad + 1) + " is (" + xs[bad] + ", " + ys[bad]
                    + "), but coordinates must be "
                    + (Double.isFinite(xs[bad]) && Double.isFinite(ys[bad]) ? "" : "finite and ") + "within ±1e15");
        }
        Box box = new Box(bounds[0], bounds[1], bounds[2], bounds[3]);
        return new Points(new Tensor(Shape.points(xs.length, box, originX, originY), packed));
    }

    /** Packs one block of points, and gives its bounds in the order of a box's. A NaN shows in them. */
    private static double[] pack(double[] xs, double[] ys, int from, double originX, double originY, float[] packed) {
        double minX = xs[from];
        double maxX = minX;
        double minY = ys[from];
        double maxY = minY;
        int to = Math.min(xs.length, from + BLOCK);
        for (int i = from; i < to; i++) {
            packed[2 * i] = (float) (xs[i] - originX);
            packed[2 * i + 1] = (float) (ys[i] - originY);
            minX = Math.min(minX, xs[i]);
            maxX = Math.max(maxX, xs[i]);
            minY = Math.min(minY, ys[i]);
            maxY = Math.max(maxY, ys[i]);
        }
        return new double[] {minX, minY, maxX, maxY};
    }

    private static boolean isAllowed(double coordinate) {
        return Math.abs(coordinate) <= Box.COORDINATE_MAX;
    }

    /**
     * The median of a sample, so that a stray point far away costs the others no digits. It is rounded to a power of
     * two, so that round coordinates stay exact.
     */
    private static double origin(double[] coordinates) {
        double[] sample = new double[Math.min(coordinates.length, SAMPLE_MAX)];
        Arrays.setAll(sample, i -> coordinates[(int) ((long) i * coordinates.length / sample.length)]);
        Arrays.sort(sample);
        double median = sample[sample.length / 2];
        double spread = sample[3 * sample.length / 4] - sample[sample.length / 4];
        double unit = Math.scalb(1.0, Math.getExponent(spread) - 2);
        return spread < Float.MIN_NORMAL ? median : Math.rint(median / unit) * unit;
    }

    public int count() {
        return shape().rows();
    }

    public double x(int index) {
        return get(index, 0);
    }

    public double y(int index) {
        return get(index, 1);
    }

    @Override
    public double get(int row, int column) {
        return super.get(row, column) + (column == 0 ? shape().originX() : shape().originY());
    }
}
