package dev.bowline.cluster.internal;

import dev.bowline.actors.MachineException;
import dev.bowline.core.json.JsonObject;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The calls that one life of a partition has had. A node's batch of writes is carried out once, so that a late copy cannot write
 * what the node was told had been turned away. Any other call can be carried out again at no harm. Not thread-safe.
 */
final class CallBook {
    private static final Verdict LET_GO = new Verdict.Failed(
            MachineException.Problem.DEFECT, "this node was taken to have left, and its replies were not kept");

    private record Id(String node, long number) {}

    /** A node's latest batch, and its answer once it has one. */
    private record Batch(long number, @Nullable Verdict answer) {}

    private final String life;
    private final Set<Id> working = new HashSet<>();
    private final Map<String, Batch> batches = new HashMap<>();

    CallBook(String life) {
        this.life = life;
    }

    /** What to answer at once; nothing if the call is now to be carried out. */
    Optional<Verdict> receive(Call call) {
        Id id = new Id(call.node(), call.number());
        Batch last = batches.getOrDefault(call.node(), new Batch(0, null));
        JsonObject operation = call.operation();
        if (working.contains(id)) {
            return Optional.of(new Verdict.Working());
        } else if (last.number() == call.number() && last.answer() != null) {
            return Optional.of(last.answer());
        } else if (operation == null) {
            return Optional.of(new Verdict.Lacking(life));
        } else if (Wire.isBatch(operation)) {
            if (!call.life().equals(life) || call.number() < last.number()) {
                return Optional.of(new Verdict.Lacking(life));
            }
            batches.put(call.node(), new Batch(call.number(), null));
        }
        working.add(id);
        return Optional.empty();
    }

    void finished(Call call, Verdict verdict) {
        working.remove(new Id(call.node(), call.number()));
        if (verdict instanceof Verdict.Done done) {
            batches.replace(call.node(), new Batch(call.number(), null), new Batch(call.number(), done));
        }
    }

    /** Lets go of the replies for a node that has left. Its number stays, since a copy of its batch may still be on the way. */
    void left(String node) {
        batches.computeIfPresent(node, (name, last) -> last.answer() == null ? last : new Batch(last.number(), LET_GO));
    }
}
