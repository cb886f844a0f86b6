package dev.bowline.core;

import com.fasterxml.jackson.annotation.JsonValue;

/** The four kinds of tuple. There is no fifth: a new protocol is a fact type. */
public enum Kind {
    KNOT_DEFINED("sys.knot.defined"),
    DESCRIPTOR_DEFINED("sys.descriptor.defined"),
    KNOT_READY("sys.knot.ready"),
    FACT("domain.fact");

    private final String wireName;

    Kind(String wireName) {
        this.wireName = wireName;
    }

    /** The kind written so on the log; any other name is an {@link IllegalArgumentException}. */
    public static Kind named(String wireName) {
        for (Kind kind : values()) {
            if (kind.wireName.equals(wireName)) {
                return kind;
            }
        }
        throw new IllegalArgumentException("\"" + wireName + "\" is not a kind of tuple");
    }

    @JsonValue
    public String wireName() {
        return wireName;
    }

    public boolean isDefinition() {
        return this == KNOT_DEFINED || this == DESCRIPTOR_DEFINED;
    }
}
