package dev.bowline.core.internal.binding;

import static java.util.Map.entry;

import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonException;
import dev.bowline.core.json.JsonNumber;
import java.lang.invoke.MethodType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.ZonedDateTime;
import java.util.Calendar;
import java.util.Date;
import java.util.GregorianCalendar;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** How a JSON scalar becomes each of Java's numbers and times. Each conversion throws unless its type holds the whole value. */
final class ScalarConversions {
    private static final Map<Class<?>, Function<Json, Object>> BY_TYPE = Map.ofEntries(
            entry(Boolean.class, Json::asBoolean),
            entry(Character.class, ScalarConversions::character),
            entry(Byte.class, json -> json.asDecimal().byteValueExact()),
            entry(Short.class, json -> json.asDecimal().shortValueExact()),
            entry(Integer.class, json -> json.asDecimal().intValueExact()),
            entry(Long.class, Json::asLong),
            entry(Float.class, json -> holding(json.asDecimal().floatValue(), json)),
            entry(Double.class, json -> holding(json.asDouble(), json)),
            entry(BigInteger.class, json -> json.asDecimal().toBigIntegerExact()),
            entry(BigDecimal.class, Json::asDecimal),
            entry(Number.class, ScalarConversions::number),
            entry(OptionalInt.class, json -> OptionalInt.of(json.asDecimal().intValueExact())),
            entry(OptionalLong.class, json -> OptionalLong.of(json.asLong())),
            entry(OptionalDouble.class, json -> OptionalDouble.of(holding(json.asDouble(), json))),
            entry(Instant.class, ScalarConversions::instant),
            entry(ZonedDateTime.class, ScalarConversions::zoned),
            entry(OffsetDateTime.class, json -> zoned(json).toOffsetDateTime()),
            entry(OffsetTime.class, json -> OffsetTime.parse(json.asString())),
            entry(LocalDateTime.class, json -> LocalDateTime.parse(json.asString())),
            entry(LocalDate.class, json -> LocalDate.parse(json.asString())),
            entry(LocalTime.class, json -> LocalTime.parse(json.asString())),
            entry(MonthDay.class, json -> MonthDay.parse(json.asString())),
            entry(Duration.class, json -> Duration.parse(json.asString())),
            entry(Period.class, json -> Period.parse(json.asString())),
            entry(Date.class, json -> Date.from(inMilliseconds(json).toInstant())),
            entry(Calendar.class, json -> GregorianCalendar.from(inMilliseconds(json))),
            entry(GregorianCalendar.class, json -> GregorianCalendar.from(inMilliseconds(json))));

    private ScalarConversions() {}

    /** Null for a type that is not among them. */
    static @Nullable Function<Json, Object> conversionTo(Class<?> type) {
        return BY_TYPE.get(MethodType.methodType(type).wrap().returnType());
    }

    /** The float or double, if it prints as the JSON number or has all of its digits. So 0.1 passes, and 2^53 + 1 does not. */
    private static <T extends Number> T holding(T nearest, Json json) {
        BigDecimal given = json.asDecimal();
        boolean holds = Double.isFinite(nearest.doubleValue())
                && ((!((JsonNumber) json).isLong() && new BigDecimal(nearest.toString()).compareTo(given) == 0)
                        || new BigDecimal(nearest.doubleValue())
                                        .round(new MathContext(given.precision(), RoundingMode.HALF_EVEN))
                                        .compareTo(given)
                                == 0);
        if (!holds) {
            throw new ArithmeticException(
                    "it would become " + nearest + "; take a BigDecimal, or compute it with round(x, places)"
                            + (nearest instanceof Double ? " or double(x)" : ""));
        }
        return nearest;
    }

    private static Number number(Json json) {
        BigDecimal value = json.asDecimal();
        if (!((JsonNumber) json).isLong()) {
            return value.scale() == 0 ? value.toBigInteger() : value;
        }
        return value.longValue() == value.intValue() ? (Number) value.intValue() : (Number) value.longValue();
    }

    private static char character(Json json) {
        if (json.asString().length() != 1) {
            throw new JsonException("expected one character");
        }
        return json.asString().charAt(0);
    }

    private static Instant instant(Json json) {
        return json.asString().endsWith("Z") && json.asString().length() > "2000-01-01T00:00Z".length()
                ? Instant.parse(json.asString())
                : zoned(json).toInstant();
    }

    /** ISO 8601 lets an offset go without its colon, which Java does not. */
    private static ZonedDateTime zoned(Json json) {
        return ZonedDateTime.parse(json.asString().replaceFirst("([+-]\\d\\d)(\\d\\d)$", "$1:$2"));
    }

    private static ZonedDateTime inMilliseconds(Json json) {
        ZonedDateTime time = zoned(json);
        if (time.getNano() % 1_000_000 != 0) {
            throw new ArithmeticException("it has parts of a millisecond; take an Instant");
        }
        return time;
    }
}
