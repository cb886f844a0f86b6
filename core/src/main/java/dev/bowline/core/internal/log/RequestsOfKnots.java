package dev.bowline.core.internal.log;

import static java.util.Objects.requireNonNullElse;

import dev.bowline.core.internal.StateSize;
import dev.bowline.core.internal.waiting.Wait;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Entry;

/** The part of the ledger that only knots' requests need. Unlike a bind, a knot goes on hearing facts while it waits for an answer. */
final class RequestsOfKnots {
    private final AskingKnots knots;
    private final Chains chains;

    /** The open ones that follow from an earlier request. */
    private final KeyedTable<Uid, Wait<OpenRequest>> chained;

    RequestsOfKnots(AskingKnots knots, Chains chains, StateSize size) {
        this.knots = knots;
        this.chains = chains;
        this.chained = new KeyedTable<>(size, wait -> 0);
    }

    void opened(Wait<OpenRequest> wait) {
        if (wait.value().isOfKnot() && wait.value().lineage().depth() > 1) {
            chained.add(wait.key(), Uid.of(wait.value()), wait);
        }
    }

    void closed(OpenRequest request) {
        if (request.isOfKnot()) {
            chained.remove(request.key(), Uid.of(request));
        }
    }

    /** If a knot hears a fact from outside while it waits, what follows the answer is that fact's work, and no sign of a loop. */
    void read(Entry entry) {
        if (chained.size() == 0 || chains.isInChain() || entry.heardBy().isEmpty()) {
            return;
        }
        for (Wait<OpenRequest> wait : chained.on(entry.tuple().key())) {
            OpenRequest request = wait.value();
            if (request.lineage().depth() > 1 && entry.heardBy().contains(wait.owner())) {
                closed(request);
                chains.dropped(request.lineage());
                wait.update(request.with(new Lineage(request.offset(), 1, 1), request.attempt(), request.standing()));
            }
        }
    }

    /** As {@link Change.Opened#resume}. */
    JsonObject resume(OpenRequest request) {
        return requireNonNullElse(knots.resumeOf(request), JsonObject.EMPTY);
    }

    /** Whether its knot has no more use for an answer. */
    boolean isPassedBy(OpenRequest request) {
        return request.isOfKnot() && knots.resumeOf(request) == null;
    }

    /** Whether its knot has cancelled it, or has heard the failure and gone on. */
    boolean isSettled(OpenRequest request, Entry failure) {
        return isPassedBy(request) && (failure.by() != null || failure.heardBy().contains(request.asker()));
    }
}
