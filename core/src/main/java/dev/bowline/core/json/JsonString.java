package dev.bowline.core.json;

import com.fasterxml.jackson.annotation.JsonValue;

/** A JSON string. Half a surrogate pair is refused, because UTF-8 cannot store it. */
public record JsonString(String value) implements Json {
    public JsonString {
        requireWellFormed(value);
    }

    static void requireWellFormed(String text) {
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (Character.isSurrogate(c)) {
                if (i + 1 == text.length() || !Character.isSurrogatePair(c, text.charAt(i + 1))) {
                    throw new JsonException("a string holds half a surrogate pair at index " + i);
                }
                i++;
            }
        }
    }

    @Override
    @JsonValue
    public String asString() {
        return value;
    }

    @Override
    public long weight() {
        return value.length() + 2L;
    }

    /**
     * Text outside Latin-1 takes two bytes a character, and to find out would not take constant time. A collector may round
     * a very long text up to twice its size.
     */
    @Override
    public long footprint() {
        return 56 + (value.length() < 1 << 18 ? value.length() * 3L / 2 : value.length() * 2L);
    }

    @Override
    public String describe() {
        return "a string";
    }

    @Override
    public String toString() {
        return JsonMapping.print(this);
    }
}
