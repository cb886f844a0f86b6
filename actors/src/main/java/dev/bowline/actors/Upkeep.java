package dev.bowline.actors;

import static java.util.Objects.requireNonNullElse;

import dev.bowline.actors.internal.Head;
import dev.bowline.core.internal.log.Outcome;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.internal.step.MachineState;
import dev.bowline.membrane.Stages;
import dev.bowline.persistence.internal.CommitStore;
import dev.bowline.persistence.internal.KeyIndex;
import dev.bowline.persistence.internal.Outages;
import dev.bowline.persistence.internal.Snapshot;
import dev.bowline.persistence.internal.SnapshotKeeper;
import dev.bowline.persistence.internal.Stores;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.apache.pekko.Done;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides when to take a snapshot and when to bring the index up to date, and sees each through on other threads. Either may
 * fail at no cost but time later. Only the machine actor's thread calls it.
 */
final class Upkeep {
    private static final Logger LOG = LoggerFactory.getLogger(Upkeep.class);

    /**
     * Large state is saved less often. The log's growth is counted as JSON, which is some three times its stored size, and a
     * snapshot is deflated to about a quarter; so snapshots add about a tenth to what is encoded.
     */
    private static final long GROWTH_PER_SNAPSHOT_BYTE = 128;

    private final Setup setup;
    private final Inbox inbox;
    private final Executor machineThread;
    private Consumer<SnapshotKeeper.Save> keeper = save -> {};
    private CompletableFuture<Done> storing = new CompletableFuture<>();
    private boolean isSaving;

    /** What to do once the snapshot that is under way has been saved or has failed. */
    private final List<Runnable> awaitingSave = new ArrayList<>();

    private long bytesSinceSnapshot;
    private int snapshotBytes;
    private boolean isIndexing;
    private long bytesSinceIndex;
    private long indexedSequence;

    Upkeep(Setup setup, Inbox inbox, Executor machineThread) {
        this.setup = setup;
        this.inbox = inbox;
        this.machineThread = machineThread;
    }

    void recovered(Internal.Recovered recovered) {
        // A save that was on its way to the last engine's keeper will never be answered.
        storing.completeExceptionally(new IllegalStateException("the machine had to recover meanwhile"));
        keeper = recovered.keeper();
        bytesSinceSnapshot = recovered.position().replayedBytes();
        snapshotBytes = recovered.position().snapshotBytes();
        // An earlier start may have left any amount that is not yet indexed.
        bytesSinceIndex = Integer.MAX_VALUE;
    }

    void committed(MachineState.Stepped step, Head head) {
        bytesSinceSnapshot += step.weight();
        bytesSinceIndex += step.weight();
        if (bytesSinceSnapshot
                >= Math.max(setup.settings().snapshotEvery(), GROWTH_PER_SNAPSHOT_BYTE * snapshotBytes)) {
            snapshot();
        }
        if (!isIndexing
                && (bytesSinceIndex >= 2L * KeyIndex.SEGMENT_BYTES
                        || head.sequence() - indexedSequence >= KeyIndex.SEGMENT_COMMITS)) {
            index(head.sequence());
        }
    }

    private void index(long last) {
        isIndexing = true;
        bytesSinceIndex = 0;
        indexedSequence = last;
        CompletionStage<Void> indexed = CompletableFuture.runAsync(
                () -> setup.journal().updateIndex(last),
                Stores.of(setup.launcher().system()).disk());
        indexed.whenComplete((done, problem) -> machineThread.execute(() -> {
            isIndexing = false;
            warnOf(problem, "its index could not be brought up to date");
        }));
    }

    /** Tries once for a snapshot of all that has been written, so that the next start replays nothing, and then runs this. */
    void saveAll(Runnable then) {
        if (isSaving) {
            awaitingSave.add(() -> saveAll(then));
        } else if (bytesSinceSnapshot == 0) {
            then.run();
        } else {
            awaitingSave.add(then);
            snapshot();
        }
    }

    /** Runs this once the snapshot that is under way, if one is, has been saved or has failed. */
    void afterCurrentSave(Runnable then) {
        if (isSaving) {
            awaitingSave.add(then);
        } else {
            then.run();
        }
    }

    private void snapshot() {
        if (!isSaving) {
            isSaving = true;
            inbox.enqueue(new Submission.Snapshot(), outcome -> save((Outcome.Cut) outcome));
        }
    }

    private void save(Outcome.Cut cut) {
        bytesSinceSnapshot = 0;
        Consumer<SnapshotKeeper.Save> store = keeper;
        CompletableFuture<Done> done = new CompletableFuture<>();
        storing = done;
        CompletionStage<Integer> saved = cut.state()
                .map(rows -> CompletableFuture.supplyAsync(new Snapshot(cut.commit(), rows)::encode, setup.reading())
                        .thenCompose(bytes -> {
                            store.accept(new SnapshotKeeper.Save(
                                    new CommitStore.Stored(cut.commit().sequence(), bytes), done));
                            return done.thenApply(stored -> bytes.length);
                        }))
                .orElseGet(() -> CompletableFuture.completedFuture(0));
        saved.whenComplete((size, problem) -> machineThread.execute(() -> {
            isSaving = false;
            snapshotBytes = requireNonNullElse(size, snapshotBytes);
            // One that failed is not tried again until the log has grown or the machine stops.
            bytesSinceSnapshot += problem == null ? 0 : 1;
            warnOf(problem, "a snapshot could not be saved");
            List<Runnable> waiting = List.copyOf(awaitingSave);
            awaitingSave.clear();
            waiting.forEach(Runnable::run);
        }));
    }

    /** An outage has its own warning. */
    private void warnOf(@Nullable Throwable problem, String what) {
        if (problem != null && !Outages.isOutage(problem)) {
            LOG.warn("machine {}: {}", setup.id(), what, Stages.causeOf(problem));
        }
    }
}
