package dev.bowline.examples.cluster;

import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** What the trial and a node tell each other, a line each, over the node's standard input and output. */
sealed interface Message {
    Map<String, Class<?>> TYPES = Arrays.stream(Message.class.getDeclaredClasses())
            .collect(Collectors.toUnmodifiableMap(Class::getSimpleName, Function.identity()));

    static Message parse(String line) {
        int space = line.indexOf(' ');
        Class<?> type = space < 0 ? null : TYPES.get(line.substring(0, space));
        return type == null
                ? new Broke("it said: " + line)
                : (Message) Json.parse(line.substring(space)).as(type);
    }

    default String line() {
        return getClass().getSimpleName() + " " + Json.of(this);
    }

    // To a node.

    /** A call may be sent any number of times, to any node, under its id. */
    sealed interface Call extends Message {
        String id();

        String key();
    }

    record Emit(String id, String key, String factType, JsonObject data) implements Call {}

    /** Asks for the uid of the order's request for approval. */
    record Find(String id, String key) implements Call {}

    record Respond(String id, String key, String uid, JsonObject result) implements Call {}

    /** Asks for every fact of these types on the logs, and for the state of these customers. */
    record Report(List<String> factTypes, List<String> customers) implements Message {}

    // From a node.

    record Receipted(String id, String partition, long offset) implements Message {}

    record Found(String id, String uid) implements Message {}

    /** The call got no receipt, and should be sent again. */
    record NotNow(String id) implements Message {}

    /** A call to the depot or the bank. */
    record Effect(String function, String key, BigDecimal amount, String idempotencyKey) implements Message {}

    /**
     * A node's heartbeat.
     *
     * @param ready whether all of the machine is ready, as far as this node can tell
     * @param partitions those that run on this node
     */
    record Status(boolean started, boolean ready, boolean standby, List<String> partitions) implements Message {}

    record Ended(String reason) implements Message {}

    /** Something that no strike should cause. */
    record Broke(String reason) implements Message {}

    record Logged(String partition, long offset, long millis, String key, String factType, JsonObject data)
            implements Message {}

    /** What {@code state} has for a customer. */
    record Account(String key, JsonObject clew) implements Message {}

    /** The end of a report, and whether the machine waits for nothing more. */
    record Reported(boolean finished) implements Message {}
}
