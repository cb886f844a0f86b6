package dev.bowline.gpu.internal.loop;

/** The parent of every generated loop. */
public abstract class RowLoop {
    /** Computes a term for a span of some rows. The target may be one of them. */
    public abstract void run(Object target, Object[] rows, double[] numbers, int from, int to);

    /** As on a device, where 1 to the power of an infinity is 1. */
    protected static double pow(double a, double b) {
        return Double.isNaN(a) ? a : Math.abs(a) == 1 && Double.isInfinite(b) ? 1 : Math.pow(a, b);
    }

    protected static float select(float condition, float then, float otherwise) {
        return condition == 0 ? otherwise : Float.isNaN(condition) ? condition : then;
    }

    protected static double select(double condition, double then, double otherwise) {
        return condition == 0 ? otherwise : Double.isNaN(condition) ? condition : then;
    }
}
