package dev.bowline.membrane;

import dev.bowline.core.Cause;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonNumber;
import dev.bowline.core.json.JsonObject;
import java.time.Duration;
import java.util.stream.Stream;
import org.apache.pekko.actor.DeadLetterSuppression;
import org.jspecify.annotations.Nullable;

/** What a controller makes of a request. */
public sealed interface Answer extends DeadLetterSuppression {
    /** A service's result: a record, map, list or scalar. */
    static Result result(@Nullable Object value) {
        return new Result(Json.of(value), null);
    }

    /** The answer to an {@code inference.request}; the grade lies between 0 and 1. */
    static Result inference(String state, double grade) {
        return result(JsonObject.of("state", state, "grade", JsonNumber.of(grade)));
    }

    /** The reply of a model that ends an agent's turn: text, or a value that fits the agent's schema. */
    static Result reply(Object answer) {
        return result(JsonObject.of("answer", Json.of(answer)));
    }

    /** The reply of a model that wants these tools called. */
    static Result calls(Chat.Call... calls) {
        return result(JsonObject.of(
                "calls",
                JsonArray.copyOf(Stream.of(calls).map(Chat.Call::toJson).toList())));
    }

    /** A failure that trying again would not mend. */
    static Failed failed(Cause cause, String reason) {
        return new Failed(cause, reason, null);
    }

    /** A failure that may pass. If the policy allows a retry, it comes no sooner than {@code retryAfter}. */
    static Failed retryable(Cause cause, String reason, Duration retryAfter) {
        return new Failed(cause, reason, retryAfter);
    }

    /** The host is set up wrongly, as with a missing credential. The request stays open and nothing is logged. */
    static Defect defect(String reason) {
        return new Defect(reason);
    }

    /** A result, and perhaps the reasoning to log beside it. */
    record Result(Json value, @Nullable String reasoning) implements Answer {
        public Result withReasoning(@Nullable String text) {
            return new Result(value, text);
        }
    }

    /** The reason goes on the log, so it must hold no secret. With no {@code retryAfter} it is never retried. */
    record Failed(Cause cause, String reason, @Nullable Duration retryAfter) implements Answer {}

    /** Whoever awaits quiescence is told the reason. */
    record Defect(String reason) implements Answer {}
}
