package dev.bowline.core.internal;

import static java.util.Objects.requireNonNullElse;

import dev.bowline.core.internal.expression.Expression;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads the fields of a definition, and names the field when one is missing or has the wrong type. */
public record Fields(JsonObject object) {
    public static Fields of(Json json) {
        return new Fields(json.asObject());
    }

    public <T> T required(String name, Function<Json, T> reader) {
        T value = optional(name, reader);
        if (value == null) {
            throw new IllegalArgumentException(name + " is missing");
        }
        return value;
    }

    public <T> @Nullable T optional(String name, Function<Json, T> reader) {
        Json value = object.path(name);
        try {
            return value.isNull() ? null : reader.apply(value);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(name + ": " + e.getMessage(), e);
        }
    }

    public String text(String name) {
        return required(name, Json::asString);
    }

    public @Nullable String textOrNull(String name) {
        return optional(name, Json::asString);
    }

    /** One of the choices; the first if it is missing. */
    public String choice(String name, String... choices) {
        String chosen = requireNonNullElse(textOrNull(name), choices[0]);
        if (!List.of(choices).contains(chosen)) {
            throw new IllegalArgumentException(name + " must be one of " + List.of(choices) + ", not " + chosen);
        }
        return chosen;
    }

    public boolean flag(String name) {
        return requireNonNullElse(optional(name, Json::asBoolean), false);
    }

    /** A count from 0 up; unlimited if it is missing. */
    public int limit(String name) {
        long limit = requireNonNullElse(optional(name, Json::asLong), Long.MAX_VALUE);
        if (limit < 0) {
            throw new IllegalArgumentException(name + " must not be negative");
        }
        return (int) Math.min(limit, Integer.MAX_VALUE);
    }

    /** A fact type that a programme may write. */
    public String writable(String name) {
        String factType = text(name);
        if (factType.isEmpty() || FactTypes.isReserved(factType)) {
            throw new IllegalArgumentException(name + ": only the machine may write \"" + factType + "\"");
        }
        return factType;
    }

    public @Nullable String writableOrNull(String name) {
        return object.path(name).isNull() ? null : writable(name);
    }

    /** A mapping of names to expressions, in its order; null if it is missing. */
    public @Nullable Map<String, Expression> expressions(String name) {
        return optional(name, json -> {
            Fields sources = of(json);
            Map<String, Expression> expressions = new LinkedHashMap<>();
            sources.object.names().forEach(field -> expressions.put(field, Expression.compile(sources.text(field))));
            return expressions;
        });
    }

    public @Nullable Expression expression(String name) {
        return optional(name, source -> Expression.compile(source.asString()));
    }

    public @Nullable Duration span(String name) {
        return optional(name, span -> Durations.parse(span.asString()));
    }

    public Fields child(String name) {
        return required(name, Fields::of);
    }

    /** The list's items; none if it is missing. */
    public <T> List<T> list(String name, Function<Json, T> reader) {
        return requireNonNullElse(
                optional(name, items -> items.asArray().stream().map(reader).toList()), List.of());
    }
}
