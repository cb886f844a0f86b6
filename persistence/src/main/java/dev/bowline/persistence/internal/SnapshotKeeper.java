package dev.bowline.persistence.internal;

import static java.util.Objects.requireNonNull;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.pekko.Done;
import org.apache.pekko.actor.DeadLetterSuppression;
import org.apache.pekko.actor.Props;
import org.apache.pekko.persistence.AbstractPersistentActor;
import org.apache.pekko.persistence.DeleteSnapshotsFailure;
import org.apache.pekko.persistence.DeleteSnapshotsSuccess;
import org.apache.pekko.persistence.Recovery;
import org.apache.pekko.persistence.RecoveryCompleted;
import org.apache.pekko.persistence.SaveSnapshotFailure;
import org.apache.pekko.persistence.SaveSnapshotSuccess;
import org.apache.pekko.persistence.SnapshotOffer;
import org.apache.pekko.persistence.SnapshotSelectionCriteria;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * Loads and saves a machine's snapshots through any snapshot plugin. It is an actor of its own, on the classic API,
 * because a typed event-sourced actor takes no commands while it saves one, and the log must not wait for that.
 */
public abstract class SnapshotKeeper extends AbstractPersistentActor {
    /** Stores a snapshot; send the next only when this one is done. */
    public record Save(CommitStore.Stored snapshot, CompletableFuture<Done> done) implements DeadLetterSuppression {}

    /** What the journal holds: its last commit, and a snapshot unless there is none or it could not be loaded. */
    public record Found(long lastSequence, Optional<CommitStore.Stored> snapshot) {}

    private final boolean loads;
    private final CompletableFuture<Found> found;
    private Optional<CommitStore.Stored> offered = Optional.empty();
    private @Nullable Save saving;

    private SnapshotKeeper(boolean loads, CompletableFuture<Found> found) {
        this.loads = loads;
        this.found = found;
    }

    /** A keeper that completes {@code found} once it has started, with a snapshot only if it {@code loads}. */
    public static Props props(Plugins plugins, boolean loads, CompletableFuture<Found> found) {
        return Props.create(SnapshotKeeper.class, () -> {
            try {
                return new SnapshotKeeper(loads, found) {
                    @Override
                    Plugins plugins() {
                        return plugins;
                    }
                };
            } catch (RuntimeException e) {
                found.completeExceptionally(e);
                throw e;
            }
        });
    }

    /** Not a field: Pekko asks for the plugin ids in its constructor, when only a captured variable is set. */
    abstract Plugins plugins();

    @Override
    public void postStop() throws Exception {
        found.completeExceptionally(new IllegalStateException("the journal or snapshot plugin could not be started"));

        super.postStop();
    }

    @Override
    public String persistenceId() {
        return plugins().persistenceId();
    }

    @Override
    public String journalPluginId() {
        return plugins().journal();
    }

    @Override
    public String snapshotPluginId() {
        return plugins().snapshots();
    }

    @Override
    public Recovery recovery() {
        return Recovery.create(
                loads ? SnapshotSelectionCriteria.latest() : SnapshotSelectionCriteria.none(), Long.MAX_VALUE, 0);
    }

    @Override
    public long snapshotSequenceNr() {
        return requireNonNull(saving).snapshot().sequence();
    }

    @Override
    public Receive createReceiveRecover() {
        return receiveBuilder()
                .match(
                        SnapshotOffer.class,
                        offer -> offered = Optional.of(
                                new CommitStore.Stored(offer.metadata().sequenceNr(), (byte[]) offer.snapshot())))
                .match(RecoveryCompleted.class, completed -> {
                    found.complete(new Found(lastSequenceNr(), offered));
                    offered = Optional.empty();
                })
                .build();
    }

    @Override
    public void onRecoveryFailure(Throwable cause, Option<Object> event) {
        found.completeExceptionally(cause);
    }

    @Override
    public Receive createReceive() {
        return receiveBuilder()
                .match(Save.class, save -> {
                    saving = save;
                    saveSnapshot(save.snapshot().bytes());
                })
                .match(SaveSnapshotSuccess.class, success -> {
                    if (plugins().keepsOldSnapshots()) {
                        deleteSnapshots(SnapshotSelectionCriteria.create(
                                success.metadata().sequenceNr() - 1, Long.MAX_VALUE));
                    } else {
                        finish().complete(Done.done());
                    }
                })
                .match(SaveSnapshotFailure.class, failure -> finish().completeExceptionally(failure.cause()))
                .match(DeleteSnapshotsSuccess.class, deleted -> finish().complete(Done.done()))
                .match(DeleteSnapshotsFailure.class, kept -> finish().complete(Done.done()))
                .build();
    }

    private CompletableFuture<Done> finish() {
        CompletableFuture<Done> done = requireNonNull(saving).done();
        saving = null;
        return done;
    }
}
