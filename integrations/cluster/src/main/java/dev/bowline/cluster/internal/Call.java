package dev.bowline.cluster.internal;

import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import org.jspecify.annotations.Nullable;

/** What a node asks of a partition. The names of the operations are part of the wire format. */
record Call(Operation operation, Json argument) {
    enum Operation {
        /** Answered when the partition has recovered and has its programme. */
        READY,
        SUBMIT,
        CUT,
        HEAD_AFTER,
        QUIESCENCE,
        BOOKMARKS,
        RESPOND,
        CANCEL,
        RETRY;

        /** Whether doing it twice does no harm. */
        boolean isRepeatable() {
            return this != RESPOND && this != CANCEL && this != RETRY;
        }

        /** Whether it is waited for however long the partition is away. */
        boolean isPatient() {
            return this == READY || this == HEAD_AFTER;
        }
    }

    Call(Operation operation, @Nullable Object argument) {
        this(operation, Json.of(argument));
    }

    JsonObject toJson(String id) {
        return JsonObject.of("operation", operation.name(), "argument", argument)
                .with("call", id);
    }

    static Call fromJson(JsonObject json) {
        return new Call(Operation.valueOf(json.path("operation").asString()), json.path("argument"));
    }
}
