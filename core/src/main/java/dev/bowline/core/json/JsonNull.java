package dev.bowline.core.json;

import com.fasterxml.jackson.annotation.JsonValue;
import org.jspecify.annotations.Nullable;

/** JSON's {@code null}. */
public enum JsonNull implements Json {
    NULL;

    @JsonValue
    @Nullable
    Object toJava() {
        return null;
    }

    @Override
    public long weight() {
        return 4;
    }

    @Override
    public String describe() {
        return "null";
    }

    @Override
    public String toString() {
        return "null";
    }
}
