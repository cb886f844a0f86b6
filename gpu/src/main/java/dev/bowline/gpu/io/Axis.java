package dev.bowline.gpu.io;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;

/** A range of numbers along a picture's side, from {@code start} to {@code end}, which may run backwards. */
record Axis(double start, double end) {
    record Tick(double value, String label) {}

    /** An axis over these values, widened if they are all one, or too close to have ticks between them. */
    static Axis over(double low, double high) {
        double pad = high - low >= Double.MIN_NORMAL ? 0 : Math.max(0.5, Math.abs(low) / 100);
        return new Axis(low - pad, high + pad);
    }

    Axis padded(double share) {
        return new Axis(start - share * (end - start), end + share * (end - start));
    }

    double fraction(double value) {
        return (value - start) / (end - start);
    }

    /** Round numbers on the axis, at most about this many, 1, 2 or 5 times a power of ten apart. */
    List<Tick> ticks(double most) {
        double rough = Math.abs(end - start) / Math.max(1.5, most);
        int power = (int) Math.floor(Math.log10(rough));
        double leading = rough / Math.pow(10, power);
        BigDecimal step = BigDecimal.valueOf(leading <= 1 ? 1 : leading <= 2 ? 2 : leading <= 5 ? 5 : 10)
                .scaleByPowerOfTen(power);
        BigDecimal high = BigDecimal.valueOf(Math.max(start, end));
        BigDecimal tick = BigDecimal.valueOf(Math.min(start, end))
                .divide(step, 0, RoundingMode.CEILING)
                .multiply(step);
        List<Tick> ticks = new ArrayList<>();
        for (; tick.compareTo(high) <= 0; tick = tick.add(step)) {
            ticks.add(new Tick(tick.doubleValue(), label(tick)));
        }
        return ticks;
    }

    /** A position on the axis, with the digits that tell it from its neighbours. */
    String position(double value) {
        int decimals = 2 - (int) Math.floor(Math.log10(Math.abs(end - start)));
        return label(BigDecimal.valueOf(value).setScale(decimals, RoundingMode.HALF_UP));
    }

    /** A number to four digits. */
    static String brief(double value) {
        return label(BigDecimal.valueOf(value).round(new MathContext(4)));
    }

    private static String label(BigDecimal number) {
        BigDecimal bare = number.stripTrailingZeros();
        int power = bare.precision() - bare.scale() - 1;
        return power >= -5 && power <= 8
                ? bare.toPlainString()
                : bare.movePointLeft(power).stripTrailingZeros().toPlainString() + "e" + power;
    }
}
