package dev.bowline.core.internal.expression;

import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import org.jspecify.annotations.Nullable;

/** What an expression's names stand for. */
public interface Variables {
    /** The name under which every expression sees its key. */
    String KEY = "key";

    /** A {@link Json} value, or a {@code List} of them. */
    Object value(String name);

    /** What {@code name == null} reads. It holds for an empty list slot too, whose value is {@code []}. */
    boolean isEmpty(String name);

    /** The object's fields, and no key; a missing one is null. */
    static Variables of(JsonObject fields) {
        return of(fields, JsonObject.EMPTY, null);
    }

    /** The object's fields; for a missing one, what {@code empty} has in its place; and {@code key}, unless either hides it. */
    static Variables of(JsonObject fields, JsonObject empty, @Nullable String key) {
        return new Variables() {
            @Override
            public Json value(String name) {
                Json value = fields.get(name);
                return value != null ? value : isKey(name) ? Json.of(key) : empty.path(name);
            }

            @Override
            public boolean isEmpty(String name) {
                return fields.path(name).isNull() && (key == null || !isKey(name));
            }

            private boolean isKey(String name) {
                return name.equals(KEY) && !fields.has(name) && !empty.has(name);
            }
        };
    }
}
