package dev.bowline.core.internal.log;

import dev.bowline.core.json.JsonObject;
import org.jspecify.annotations.Nullable;

/** What a tuple did to the open work, to be acted on once it is durable. */
public sealed interface Change {
    /**
     * A request may be offered to the controllers.
     *
     * @param data its data, if that is at hand
     * @param resume for a graph, the state that it starts from
     */
    record Opened(OpenRequest request, @Nullable JsonObject data, JsonObject resume) implements Change {}

    /** A send is on record, and may go. */
    record SendRecorded(OpenRequest request) implements Change {}

    /** The request has its final answer. */
    record Closed(OpenRequest request) implements Change {}

    /** A fact may be sent to its partition. */
    record Forwarded(Forward forward) implements Change {}
}
