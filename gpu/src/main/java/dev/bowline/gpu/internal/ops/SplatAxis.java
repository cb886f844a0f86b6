package dev.bowline.gpu.internal.ops;

/**
 * The weights that a point gives the cells along one axis. Points are counted from the axis's start.
 *
 * <p>A wide Gaussian is sampled at each cell's centre. One that is narrower than half a cell could fall between the
 * centres, so it is averaged over each cell: the weight is then the cell's share of it, and {@link #unit} is applied to
 * the sum. Distances are compared with the reach as floats, so that a point's last bits do not put it past the cut-off.
 */
final class SplatAxis {
    /** From here on, erf is 1 to the last bit. */
    private static final double ERF_SATURATES = 6;

    private static final double TWO_OVER_ROOT_PI = 1.1283791670955126;

    final double start;
    final int cells;
    final double pitch;
    final double sigma;

    /** 1 if the Gaussian is averaged, else 0: cell c takes it from {@code marks[c]} to {@code marks[c + averaged]}. */
    final int averaged;

    /** The cells' centres, or their edges if the Gaussian is averaged. */
    final double[] marks;

    /** How far from a point its Gaussian is cut off. */
    final float reach;

    /** −1/2σ². */
    final double falloff;

    /** 1/σ√2, which turns a distance into an argument of erf. */
    final double sharpness;

    /** The erf of the reach. */
    final double whole;

    /** What a weight of 1 adds to a cell. */
    final double unit;

    /** By how much the ratio of one cell's weight to the last one's shrinks from cell to cell. */
    private final double decay;

    SplatAxis(double start, double span, int cells, double sigma, double radiusSigma) {
        this.start = start;
        this.cells = cells;
        this.sigma = sigma;
        pitch = span / cells;
        averaged = isAveraged(pitch, sigma, radiusSigma) ? 1 : 0;
        reach = (float) (sigma * radiusSigma);
        falloff = -0.5 / (sigma * sigma);
        sharpness = Math.sqrt(-falloff);
        whole = erf(reach * sharpness);
        unit = unit(pitch, sigma, radiusSigma);
        decay = Math.exp(2 * pitch * pitch * falloff);
        marks = new double[cells + averaged];
        for (int i = 0; i < marks.length; i++) {
            marks[i] = (averaged == 1 ? i : i + 0.5) * span / cells;
        }
    }

    private static boolean isAveraged(double pitch, double sigma, double radiusSigma) {
        return sigma * Math.min(1, radiusSigma) < pitch / 2;
    }

    static double unit(double pitch, double sigma, double radiusSigma) {
        return isAveraged(pitch, sigma, radiusSigma)
                ? sigma * Math.sqrt(2 * Math.PI) * erf(radiusSigma / Math.sqrt(2)) / pitch
                : 1;
    }

    /** The first cell that is not too far below a point. Arithmetic guesses it, and the kernel's own test settles it. */
    int first(double point) {
        int cell = cellAt(point - reach);
        while (cell > 0 && (float) (point - marks[cell - 1 + averaged]) <= reach) {
            cell--;
        }
        while (cell < cells && (float) (point - marks[cell + averaged]) > reach) {
            cell++;
        }
        return cell;
    }

    /** The first cell that is too far above a point. */
    int end(double point) {
        int cell = cellAt(point + reach);
        while (cell > 0 && (float) (marks[cell - 1] - point) > reach) {
            cell--;
        }
        while (cell < cells && (float) (marks[cell] - point) <= reach) {
            cell++;
        }
        return cell;
    }

    /** Fills in a point's weights for some cells, of which there is at least one. */
    void weigh(double point, int from, int to, double[] weights) {
        if (averaged == 0) {
            sample(point, from, to, weights);
            return;
        }
        double below = shareUpTo(marks[from] - point, reach, sharpness, whole);
        for (int cell = from; cell < to; cell++) {
            double above = shareUpTo(marks[cell + 1] - point, reach, sharpness, whole);
            weights[cell] = Math.max(0, above - below);
            below = above;
        }
    }

    /**
     * On evenly spaced cells the ratios of a Gaussian's values form a geometric series, so three exponentials give them
     * all. It works outwards from the greatest weight, so that nothing overflows.
     */
    private void sample(double point, int from, int to, double[] weights) {
        int nearest = Math.max(from, Math.min(to - 1, cellAt(point - pitch / 2)));
        double offset = marks[nearest] - point;
        double greatest = Math.exp(offset * offset * falloff);
        weights[nearest] = greatest;
        double weight = greatest;
        double ratio = Math.exp(Math.max(0, pitch + 2 * offset) * pitch * falloff);
        for (int cell = nearest + 1; cell < to; cell++) {
            weight *= ratio;
            ratio *= decay;
            weights[cell] = weight;
        }
        weight = greatest;
        ratio = Math.exp(Math.max(0, pitch - 2 * offset) * pitch * falloff);
        for (int cell = nearest - 1; cell >= from; cell--) {
            weight *= ratio;
            ratio *= decay;
            weights[cell] = weight;
        }
    }

    /** How many centres lie below a coordinate, but for rounding. */
    private int cellAt(double coordinate) {
        return Math.max(0, Math.min(cells, (int) (coordinate / pitch + 0.5)));
    }

    /** The share of the cut-off Gaussian between its middle and an offset, from −½ to ½. Kernels call it too, so it cannot use Math. */
    static double shareUpTo(double offset, float reach, double sharpness, double whole) {
        double distance = offset < 0 ? -offset : offset;
        double share = distance < reach ? 0.5 * erf(distance * sharpness) / whole : 0.5;
        return offset < 0 ? -share : share;
    }

    /** For z ≥ 0, as 2/√π · Σ 2ⁿz²ⁿ⁺¹/(2n + 1)!! over the series of exp(z²). No term is negative, so none cancels. */
    static double erf(double z) {
        double x = z < ERF_SATURATES ? z : ERF_SATURATES;
        double sum = 0;
        double term = x;
        double exponential = 0;
        double power = 1;
        for (int n = 1; power > exponential * 1e-17; n++) {
            sum = sum + term;
            exponential = exponential + power;
            term = term * (x * x / (n + 0.5));
            power = power * (x * x / n);
        }
        return TWO_OVER_ROOT_PI * sum / exponential;
    }
}
