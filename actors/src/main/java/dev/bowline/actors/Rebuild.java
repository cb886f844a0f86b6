package dev.bowline.actors;

import dev.bowline.actors.internal.Failures;
import dev.bowline.core.DamagedJournalException;
import dev.bowline.core.internal.log.Change;
import dev.bowline.core.internal.log.Commit;
import dev.bowline.core.internal.log.LogState;
import dev.bowline.core.internal.log.Replay;
import dev.bowline.persistence.internal.CommitCursor;
import dev.bowline.persistence.internal.Snapshot;
import dev.bowline.persistence.internal.SnapshotKeeper;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.Collectors;
import org.apache.pekko.Done;
import org.apache.pekko.stream.Materializer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Rebuilds a machine's state: from its snapshot if that is sound, then from each later commit, read on demand. */
final class Rebuild {
    private static final Logger LOG = LoggerFactory.getLogger(Rebuild.class);

    private final Setup setup;
    private final OptionalLong announced;
    private final List<Change> unannounced = new ArrayList<>();
    private Replay replay;
    private long replayedBytes;
    private int snapshotBytes;

    /** {@code announced} is the last commit that the membrane has heard of; empty when the machine is starting. */
    Rebuild(Setup setup, OptionalLong announced) {
        this.setup = setup;
        this.announced = announced;
        this.replay = fromNothing();
    }

    private Replay fromNothing() {
        return new Replay(setup.strategies(), setup.settings().idWindow());
    }

    CompletionStage<Rebuild> run(SnapshotKeeper.Found found, Materializer streams) {
        return restore(found)
                .thenCompose(restored -> {
                    LogState books = replay.books();
                    CommitCursor cursor = new CommitCursor(books.lastSequence() + 1, books.nextOffset());
                    return setup.commits().read(cursor, found.lastSequence()).runForeach(this::apply, streams);
                })
                .thenApply(done -> checked(found.lastSequence()));
    }

    private CompletionStage<Done> restore(SnapshotKeeper.Found found) {
        // One that is ahead of the membrane would hide commits from it, and can only be another writer's.
        if (found.snapshot().isEmpty() || found.snapshotSequence() > announced.orElse(Long.MAX_VALUE)) {
            return CompletableFuture.completedStage(Done.done());
        }
        return CompletableFuture.supplyAsync(
                        () -> Snapshot.decode(found.snapshot().get()), setup.blocking())
                .thenCompose(snapshot -> setup.commits()
                        .at(snapshot.commit().sequence())
                        .thenApplyAsync(
                                commit -> {
                                    snapshot.requireCutAt(commit);
                                    replay.restore(snapshot.rows());
                                    snapshotBytes = found.snapshot().get().length;
                                    return Done.done();
                                },
                                setup.blocking()))
                .exceptionally(problem -> {
                    warnOfSnapshot(setup.id(), problem);
                    replay = fromNothing();
                    return Done.done();
                });
    }

    static void warnOfSnapshot(String machineId, Throwable problem) {
        LOG.warn(
                "machine {}: its snapshot is unusable, so the whole log is replayed: {}",
                machineId,
                Failures.rootOf(problem).getMessage());
    }

    private void apply(Commit commit) {
        boolean unheard = announced.isPresent() && commit.sequence() > announced.getAsLong();
        if (unheard) {
            setup.tenure().requireOwn(commit.origin());
        }
        replay.apply(commit, unheard ? unannounced::add : change -> {});
        replayedBytes += commit.weight();
    }

    private Rebuild checked(long lastSequence) {
        if (lastSequence < announced.orElse(0)) {
            throw new DamagedJournalException("the journal ends at commit " + lastSequence + ", but commit "
                    + announced.orElse(0) + " was acknowledged");
        }
        boolean starting = announced.isEmpty() && setup.programme().isPresent();
        String knots = replay.diverged().entrySet().stream()
                .filter(knot -> !starting || !setup.mayRedefine().contains(knot.getKey()))
                .map(knot -> "knot " + knot.getKey() + " diverges from the log at offset " + knot.getValue())
                .collect(Collectors.joining("; "));
        if (!knots.isEmpty()) {
            throw new MachineException(
                    MachineException.Problem.DIVERGED,
                    knots
                            + ". Its strategy is missing or has changed: restore that, or redefine the knot, which drops its clews",
                    null);
        }
        return this;
    }

    Replay replay() {
        return replay;
    }

    /** What the membrane must be told. */
    List<Change> changes() {
        return announced.isPresent() ? unannounced : replay.books().ledger().afterRestart();
    }

    /** The size of the snapshot that it started from; 0 if none. */
    int snapshotBytes() {
        return snapshotBytes;
    }

    /** How far the log has grown since the snapshot. */
    long replayedBytes() {
        return replayedBytes;
    }
}
