package dev.bowline.persistence.internal;

import dev.bowline.core.BlobStore;
import dev.bowline.core.Kind;
import dev.bowline.core.StorageUnavailableException;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.CorrelationId;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.Partition;
import dev.bowline.core.internal.Rows;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.json.JsonString;
import java.io.FileNotFoundException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * The blobs that a machine's logs name. Those in a graph's result were stored by Bowline, so they must exist. Any other value of that
 * shape may be a user's own data, and names a blob only if the store has one with its digest.
 */
public final class NamedBlobs {
    /** Where a digest is first named; or if it must exist, where that is first known. */
    private record Mention(String log, long offset, boolean mustExist) {
        Mention required() {
            return new Mention(log, offset, true);
        }
    }

    /** How many blobs there are or should be, and a sentence for each that is missing or damaged. */
    public record Checked(int count, List<String> problems) {}

    private final Map<String, Mention> mentions = new LinkedHashMap<>();

    /** The type of fact that will answer each request for a graph that has no result yet. */
    private final Map<CorrelationId, String> graphRequests = new HashMap<>();

    /** Why a blob could not be read. A copy then lacks it, but that is not the cause. */
    private final Map<String, String> unreadable = new HashMap<>();

    private String log = "";

    /** The tuples that follow are those of another log, from its start. The label stands before what is said of them. */
    void beginLog(String label) {
        log = label;
        graphRequests.clear();
    }

    /** Takes the next tuple of the log. */
    public void note(Tuple tuple) {
        if (tuple.kind() == Kind.FACT) {
            note(graphResultIn(Partition.unwrap(tuple)), new Mention(log, tuple.offset(), true));
        }
        note(tuple.payload(), new Mention(log, tuple.offset(), false));
    }

    /** Takes the state in one of the log's checkpoints, which ends at this offset. A graph goes on from its blob. */
    public void noteState(Rows state, long nextOffset) {
        state.writeTo(row ->
                note(row.cells(), new Mention(log, nextOffset - 1, row.tag().equals("graph"))));
    }

    private void note(Json value, Mention mention) {
        BlobStore.forEachReference(
                "",
                value,
                (name, reference) -> mentions.merge(
                        reference.path("blob").asString(),
                        mention,
                        (first, next) -> next.mustExist() && !first.mustExist() ? next : first));
    }

    private Json graphResultIn(Tuple tuple) {
        JsonObject data = tuple.fact().data();
        String uid = data.text("uid");
        if (uid != null && tuple.isFact(FactTypes.SERVICE_REQUEST)) {
            if (data.has("graph") && data.path("emit").path("writes") instanceof JsonString writes) {
                graphRequests.put(new CorrelationId(tuple.key(), uid), writes.value());
            } else {
                graphRequests.remove(new CorrelationId(tuple.key(), uid));
            }
        } else if (uid != null && data.has("result")) {
            String key = data.has("requestKey") ? data.text("requestKey") : tuple.key();
            if (graphRequests.remove(new CorrelationId(key, uid), tuple.fact().type())) {
                return data.path("result");
            }
        }
        return JsonObject.EMPTY;
    }

    /** Whether some digest gave no content, be it a blob's or not. */
    boolean missedAny(Checked found) {
        return found.count() - found.problems().size() < mentions.size();
    }

    /** Gives the content of each blob that is there and sound. One that is there at all must exist from now on, as in a copy. */
    public Checked readFrom(BlobStore store, Consumer<byte[]> sound) {
        List<String> problems = new ArrayList<>();
        int count = 0;
        for (Map.Entry<String, Mention> named : mentions.entrySet()) {
            Mention mention = named.getValue();
            byte[] content;
            try {
                content = store.get(named.getKey());
            } catch (StorageUnavailableException e) {
                throw e;
            } catch (UncheckedIOException e) {
                if (!(e.getCause() instanceof FileNotFoundException)) {
                    unreadable.putIfAbsent(named.getKey(), String.valueOf(e.getMessage()));
                }
                if (mention.mustExist() || unreadable.containsKey(named.getKey())) {
                    problems.add(mention.log() + "offset " + mention.offset() + ": "
                            + unreadable.getOrDefault(named.getKey(), e.getMessage()));
                    named.setValue(mention.required());
                }
                continue;
            }
            sound.accept(content);
            named.setValue(mention.required());
            count++;
        }
        return new Checked(count + problems.size(), problems);
    }
}
