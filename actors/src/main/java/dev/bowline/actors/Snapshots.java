package dev.bowline.actors;

import static java.util.Objects.requireNonNullElse;

import dev.bowline.core.internal.Rows;
import dev.bowline.core.internal.log.CommitStamp;
import dev.bowline.core.internal.log.LogState;
import dev.bowline.core.internal.log.Replay;
import dev.bowline.persistence.internal.CommitStore;
import dev.bowline.persistence.internal.Snapshot;
import dev.bowline.persistence.internal.SnapshotKeeper;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import org.apache.pekko.Done;
import org.apache.pekko.actor.typed.ActorRef;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides when to take a snapshot, and sees it through. The log and the processor pause only to copy references; the
 * copy is encoded and stored on other threads. A snapshot that fails costs nothing but a longer replay.
 */
final class Snapshots {
    private static final Logger LOG = LoggerFactory.getLogger(Snapshots.class);

    /**
     * Large state is saved less often. The log's growth is counted as JSON, which is some three times its stored size, so
     * snapshots add about a tenth to what is encoded and written.
     */
    private static final long GROWTH_PER_SNAPSHOT_BYTE = 32;

    private final Setup setup;
    private final LogState books;
    private final ActorRef<ProcessorActor.Command> processor;
    private final Consumer<SnapshotKeeper.Save> keeper;

    /** Since the last cut. Only the log's thread uses it. */
    private long grownBytes;

    /** Out of reach while a snapshot is under way. */
    private volatile long dueAtBytes;

    Snapshots(
            Setup setup,
            Rebuild rebuilt,
            ActorRef<ProcessorActor.Command> processor,
            Consumer<SnapshotKeeper.Save> keeper) {
        this.setup = setup;
        this.books = rebuilt.replay().books();
        this.processor = processor;
        this.keeper = keeper;
        this.grownBytes = rebuilt.replayedBytes();
        this.dueAtBytes = dueAfter(rebuilt.snapshotBytes());
    }

    /** Call on the log's thread when a commit is durable, before the next is begun. */
    void afterCommit(CommitStamp origin, long weight) {
        grownBytes += weight;
        if (grownBytes < dueAtBytes) {
            return;
        }
        grownBytes = 0;
        dueAtBytes = Long.MAX_VALUE;

        Rows booksCut = books.cut();
        CompletableFuture<Optional<Rows>> cut = new CompletableFuture<>();
        CompletionStage<Integer> saved = cut.thenComposeAsync(
                rows -> rows.map(state -> save(new Snapshot(origin, Replay.snapshot(booksCut, state))))
                        .orElseGet(() -> CompletableFuture.completedStage(0)),
                setup.blocking());
        saved.whenComplete((size, problem) -> {
            if (problem != null) {
                LOG.warn("machine {}: a snapshot could not be saved", setup.id(), problem);
            }
            dueAtBytes = dueAfter(requireNonNullElse(size, 0));
        });
        processor.tell(new ProcessorActor.Cut(cut::complete));
    }

    private long dueAfter(int snapshotBytes) {
        return Math.max(setup.settings().snapshotEvery(), GROWTH_PER_SNAPSHOT_BYTE * snapshotBytes);
    }

    private CompletionStage<Integer> save(Snapshot snapshot) {
        byte[] bytes = snapshot.encode();
        CompletableFuture<Done> done = new CompletableFuture<>();
        keeper.accept(
                new SnapshotKeeper.Save(new CommitStore.Stored(snapshot.commit().sequence(), bytes), done));
        return done.thenApply(saved -> bytes.length);
    }
}
