package dev.bowline.core.json;

import com.fasterxml.jackson.annotation.JsonValue;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** An exact JSON number. Numbers are equal by value, and each is written with the digits it was given. */
public final class JsonNumber implements Json, Comparable<JsonNumber> {
    /** The most digits, and the largest exponent either way. Without a bound, 1e999999999 + 1 would fill the heap. */
    public static final int DIGITS_MAX = 1000;

    private final long whole;
    private final @Nullable BigDecimal decimal;

    private JsonNumber(long whole, @Nullable BigDecimal decimal) {
        this.whole = whole;
        this.decimal = decimal;
    }

    public static JsonNumber of(long value) {
        return new JsonNumber(value, null);
    }

    /** The shortest decimal that reads back as this double. NaN and the infinities are refused. */
    public static JsonNumber of(double value) {
        if (!Double.isFinite(value)) {
            throw new JsonException(value + " is not a JSON number");
        }
        return of(BigDecimal.valueOf(value));
    }

    public static JsonNumber of(BigDecimal value) {
        if (value.precision() > DIGITS_MAX || Math.abs((long) value.scale()) > DIGITS_MAX) {
            throw new JsonException("a number has more than " + DIGITS_MAX + " digits");
        }
        boolean fitsLong = value.scale() == 0 && value.unscaledValue().bitLength() < Long.SIZE;
        return fitsLong ? of(value.longValue()) : new JsonNumber(0, value);
    }

    /** Whether it is written with no fraction or exponent, and fits a {@code long}. */
    public boolean isLong() {
        return decimal == null;
    }

    @Override
    public BigDecimal asDecimal() {
        return decimal == null ? BigDecimal.valueOf(whole) : decimal;
    }

    @Override
    public long asLong() {
        try {
            return decimal == null ? whole : decimal.longValueExact();
        } catch (ArithmeticException e) {
            throw new JsonException("expected a whole number but found " + this, 0, 0, e);
        }
    }

    @JsonValue
    Number toJava() {
        return decimal == null ? (Number) whole : decimal;
    }

    @Override
    public long weight() {
        return decimal == null ? 8 : decimal.precision() + 2L;
    }

    @Override
    public long footprint() {
        return decimal == null ? 24 : decimal.precision() < 19 ? 64 : 120 + decimal.precision() / 2;
    }

    @Override
    public String describe() {
        return "a number";
    }

    @Override
    public int compareTo(JsonNumber other) {
        return isLong() && other.isLong()
                ? Long.compare(whole, other.whole)
                : asDecimal().compareTo(other.asDecimal());
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof JsonNumber number && compareTo(number) == 0;
    }

    @Override
    public int hashCode() {
        return Double.hashCode(decimal == null ? (double) whole : decimal.doubleValue());
    }

    @Override
    public String toString() {
        return decimal == null ? Long.toString(whole) : decimal.toString();
    }
}
