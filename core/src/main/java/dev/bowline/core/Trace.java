package dev.bowline.core;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The headers by which a trace is continued, such as W3C's {@code traceparent}. A journal keeps them beside the tuples.
 *
 * <p>Tracing must never cost a fact, so a header that cannot be kept is left out: one that is not printable ASCII, and the longest
 * while all together have over {@value #LENGTH_MAX} characters.
 */
public record Trace(Map<String, String> headers) {
    private static final int LENGTH_MAX = 2048;

    public static final Trace NONE = new Trace(Map.of());

    public Trace {
        List<Map.Entry<String, String>> shortestFirst = new ArrayList<>(headers.entrySet());
        shortestFirst.sort(Comparator.comparingInt(Trace::lengthOf).thenComparing(Map.Entry::getKey));
        Map<String, String> kept = new HashMap<>();
        int room = LENGTH_MAX;
        for (Map.Entry<String, String> header : shortestFirst) {
            if (lengthOf(header) <= room && isPrintable(header.getKey()) && isPrintable(header.getValue())) {
                kept.put(header.getKey(), header.getValue());
                room -= lengthOf(header);
            }
        }
        headers = Map.copyOf(kept);
    }

    private static int lengthOf(Map.Entry<String, String> header) {
        return header.getKey().length() + header.getValue().length();
    }

    private static boolean isPrintable(String text) {
        return text.chars().allMatch(character -> character >= ' ' && character <= '~');
    }

    /** Reads what {@link #toJson} gives. */
    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    public static Trace fromJson(Json json) {
        JsonObject fields = json.asObject();
        Map<String, String> headers = new HashMap<>();
        fields.names().forEach(name -> headers.put(name, fields.path(name).asString()));
        return headers.isEmpty() ? NONE : new Trace(headers);
    }

    /** An object of its headers, in the order of their names. */
    @JsonValue
    public JsonObject toJson() {
        if (isEmpty()) {
            return JsonObject.EMPTY;
        }
        JsonObject.Builder fields = JsonObject.builder();
        new TreeMap<>(headers).forEach(fields::put);
        return fields.build();
    }

    public boolean isEmpty() {
        return headers.isEmpty();
    }

    /** About how many bytes of heap it takes. */
    public long footprint() {
        return isEmpty()
                ? 0
                : 48
                        + headers.entrySet().stream()
                                .mapToLong(header -> 96 + lengthOf(header))
                                .sum();
    }
}
