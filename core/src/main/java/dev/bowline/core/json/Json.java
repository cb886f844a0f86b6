package dev.bowline.core.json;

import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import dev.bowline.core.internal.binding.JavaBinding;
import dev.bowline.core.internal.binding.JsonValueReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.Writer;
import java.math.BigDecimal;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * An immutable JSON value, safe to share between threads.
 *
 * <p>Equality is JSON's: key order does not count, and 1 equals 1.0. {@code toString()} gives compact JSON, and any
 * Jackson {@code ObjectMapper} writes and reads it as that JSON.
 */
@JsonDeserialize(using = JsonValueReader.class)
public sealed interface Json permits JsonNull, JsonBoolean, JsonNumber, JsonString, JsonArray, JsonObject {
    /**
     * Converts a record, bean, map, collection, string, number, boolean or {@code java.time} value.
     *
     * @throws JsonException if the value has no JSON form, as NaN has none
     */
    static Json of(@Nullable Object value) {
        if (value == null) {
            return JsonNull.NULL;
        } else if (value instanceof String text) {
            return new JsonString(text);
        } else if (value instanceof JsonObject object) {
            // Before the interface: a test for a final class is far cheaper.
            return object;
        } else if (value instanceof Json json) {
            return json;
        } else if (value instanceof Long || value instanceof Integer) {
            return JsonNumber.of(((Number) value).longValue());
        } else if (value instanceof Boolean truth) {
            return JsonBoolean.of(truth);
        }
        return JsonMapping.fromJava(value);
    }

    /** Modules that are in force until this is closed. */
    interface Installation extends AutoCloseable {
        @Override
        void close();
    }

    /**
     * Has {@link #of} and {@link #as} use these Jackson modules for the application's own types, throughout this JVM. The JDK's
     * types and Bowline's keep their forms. Where installations overlap and disagree, the latest wins.
     */
    static Installation install(List<? extends com.fasterxml.jackson.databind.Module> modules) {
        return JavaBinding.install(modules)::run;
    }

    /**
     * Parses exactly one JSON value.
     *
     * @throws JsonException if the text is anything else, or repeats a key
     */
    static Json parse(String text) {
        return JsonMapping.parse(text);
    }

    /**
     * Parses exactly one JSON value from UTF-8. Every few kilobytes, and at the end, it tells {@code footprint} about how much
     * heap it has in use. To stop at a bound, throw from there.
     *
     * @throws JsonException as {@link #parse(String)} does
     * @throws java.nio.charset.CharacterCodingException if the bytes are not UTF-8
     */
    static Json parse(InputStream utf8, LongConsumer footprint) throws IOException {
        return JsonMapping.parse(utf8, footprint);
    }

    /**
     * Parses the values of a stream one at a time, and gives each with the line that it starts on, from 1. A string may have
     * 128 Mi characters, and a value may take {@link dev.bowline.core.HeapShare#BODIES} of the heap.
     *
     * @throws JsonException with its {@linkplain JsonException#line line}, at the first text that is no value
     */
    static void parseEach(InputStream bytes, ObjLongConsumer<Json> action) throws IOException {
        JsonMapping.parseEach(bytes, action);
    }

    /**
     * Reads this value as a record, bean or other Java type. Fields that the type lacks are ignored.
     *
     * @throws JsonException if it does not fit
     */
    default <T> T as(Class<T> type) {
        return JsonMapping.toJava(this, type);
    }

    /** The field of that name, or JSON null if there is none or this is not an object. */
    default Json path(String name) {
        return JsonNull.NULL;
    }

    default boolean isNull() {
        return this instanceof JsonNull;
    }

    /** This value as an object. Like the other {@code as} methods, it throws {@link JsonException} if it is not. */
    default JsonObject asObject() {
        throw notA("an object");
    }

    default JsonArray asArray() {
        throw notA("a list");
    }

    default String asString() {
        throw notA("a string");
    }

    default boolean asBoolean() {
        throw notA("true or false");
    }

    default BigDecimal asDecimal() {
        throw notA("a number");
    }

    default double asDouble() {
        return asDecimal().doubleValue();
    }

    default long asLong() {
        throw notA("a whole number");
    }

    /** How many objects and lists nest here; 0 for a scalar. Takes constant time. */
    default int depth() {
        return 0;
    }

    /** About how many characters this value takes as compact JSON. Takes constant time. */
    long weight();

    /** About how many bytes of heap this value takes, if it shares no part with another. Takes constant time. */
    default long footprint() {
        return 0;
    }

    /** Writes what {@code toString()} gives, a piece at a time, and flushes it. */
    default void writeTo(Writer text) throws IOException {
        JsonMapping.print(this, text);
    }

    /** The kind of value in words, for messages: "a string", "a list". */
    String describe();

    private JsonException notA(String expected) {
        return new JsonException("expected " + expected + " but found " + describe());
    }
}
