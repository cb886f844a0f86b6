package dev.bowline.core.json;

import com.fasterxml.jackson.annotation.JsonValue;

/** JSON's {@code true} and {@code false}. */
public enum JsonBoolean implements Json {
    FALSE,
    TRUE;

    public static JsonBoolean of(boolean value) {
        return value ? TRUE : FALSE;
    }

    @Override
    @JsonValue
    public boolean asBoolean() {
        return this == TRUE;
    }

    @Override
    public long weight() {
        return 5;
    }

    @Override
    public String describe() {
        return "a boolean";
    }

    @Override
    public String toString() {
        return String.valueOf(asBoolean());
    }
}
