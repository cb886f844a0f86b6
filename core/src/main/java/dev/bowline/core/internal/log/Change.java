package dev.bowline.core.internal.log;

import dev.bowline.core.json.JsonObject;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a tuple did to the open work, to be acted on once it is durable. */
public sealed interface Change {
    /**
     * A request may be offered to the controllers.
     *
     * @param data its data, if that is at hand
     * @param resume for a graph, the state that it starts from; for an agent, the conversation or the tool's parameters
     * @param shared for an item of a list, the rest of its scope
     */
    record Opened(
            OpenRequest request,
            @Nullable JsonObject data,
            JsonObject resume,
            @Nullable JsonObject shared) implements Change {}

    /** A send is on record, and may go. */
    record SendRecorded(OpenRequest request) implements Change {}

    /** The request has its final answer. */
    record Closed(OpenRequest request) implements Change {}

    /** A fact may be sent to its partition. */
    record Forwarded(Forward forward) implements Change {}

    /** One commit's changes, less those that would send a request which a later one closes. */
    static List<Change> withoutOvertaken(List<Change> changes) {
        Set<Long> closed = new HashSet<>();
        List<Change> kept = new ArrayList<>(changes.size());
        for (int i = changes.size() - 1; i >= 0; i--) {
            Change change = changes.get(i);
            OpenRequest sent = change instanceof Opened opened
                    ? opened.request()
                    : change instanceof SendRecorded recorded ? recorded.request() : null;
            if (change instanceof Closed end) {
                closed.add(end.request().offset());
            }
            if (sent == null || !closed.contains(sent.offset())) {
                kept.add(change);
            }
        }
        Collections.reverse(kept);
        return kept;
    }
}
