package dev.bowline.config;

import com.fasterxml.jackson.databind.deser.ValueInstantiator;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonBoolean;
import dev.bowline.core.json.JsonNumber;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.json.JsonString;
import java.lang.invoke.MethodType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.net.URL;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Currency;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The schemas of the types that {@link TypeSchema} does not look into. A form that JSON Schema has no name for gets an example. */
final class ScalarSchemas {
    private static final Map<Class<?>, JsonObject> BY_TYPE = new HashMap<>();

    static {
        add(JsonObject.EMPTY, Object.class, Json.class);
        add(type("object"), JsonObject.class);
        add(type("array").with("items", JsonObject.EMPTY), JsonArray.class);
        add(type("boolean"), Boolean.class, JsonBoolean.class);
        add(type("integer"), Integer.class, Long.class, BigInteger.class, OptionalInt.class, OptionalLong.class);
        add(type("integer").with("minimum", Byte.MIN_VALUE).with("maximum", Byte.MAX_VALUE), Byte.class);
        add(type("integer").with("minimum", Short.MIN_VALUE).with("maximum", Short.MAX_VALUE), Short.class);
        add(type("number"), Double.class, Float.class, BigDecimal.class, Number.class);
        add(type("number"), OptionalDouble.class, JsonNumber.class);
        add(type("string"), String.class, CharSequence.class, char[].class, JsonString.class);
        add(type("string").with("minLength", 1).with("maxLength", 1), Character.class);
        add(type("string").with("contentEncoding", "base64"), byte[].class);
        add(format("date-time"), Instant.class, OffsetDateTime.class, ZonedDateTime.class, Date.class);
        add(format("date"), LocalDate.class);
        add(format("time"), OffsetTime.class);
        add(format("uuid"), UUID.class);
        add(format("uri"), URI.class, URL.class);
        add(like("2026-01-31T09:30:00"), LocalDateTime.class);
        add(like("09:30:00"), LocalTime.class);
        add(like("2026"), Year.class);
        add(like("2026-01"), YearMonth.class);
        add(like("--01-31"), MonthDay.class);
        add(like("PT1H30M"), Duration.class);
        add(like("P1Y2M3D"), Period.class);
        add(like("Europe/Paris"), ZoneId.class);
        add(like("+01:00"), ZoneOffset.class);
        add(like("EUR"), Currency.class);
        add(like("en_GB"), Locale.class);
    }

    private ScalarSchemas() {}

    /** Null for a type that is not among them. */
    static @Nullable JsonObject of(Class<?> type) {
        return BY_TYPE.get(MethodType.methodType(type).wrap().returnType());
    }

    /** For a type that wraps one text, number or boolean, and is made from it. Null for any other. */
    static @Nullable JsonObject takenBy(ValueInstantiator creators) {
        if (creators.canCreateFromString()) {
            return type("string");
        } else if (creators.canCreateFromDouble() || creators.canCreateFromBigDecimal()) {
            return type("number");
        } else if (creators.canCreateFromInt() || creators.canCreateFromLong() || creators.canCreateFromBigInteger()) {
            return type("integer");
        }
        return creators.canCreateFromBoolean() ? type("boolean") : null;
    }

    private static void add(JsonObject schema, Class<?>... types) {
        List.of(types).forEach(type -> BY_TYPE.put(type, schema));
    }

    private static JsonObject type(String name) {
        return JsonObject.of("type", name);
    }

    private static JsonObject format(String name) {
        return type("string").with("format", name);
    }

    private static JsonObject like(String example) {
        return type("string").with("examples", List.of(example));
    }
}
