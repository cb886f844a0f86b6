package dev.bowline.persistence.internal;

import dev.bowline.core.DamagedJournalException;
import dev.bowline.core.DefinitionId;
import dev.bowline.core.StorageUnavailableException;
import dev.bowline.core.Strategies;
import dev.bowline.core.internal.Rows;
import dev.bowline.core.internal.log.Change;
import dev.bowline.core.internal.log.Commit;
import dev.bowline.core.internal.step.Difference;
import dev.bowline.core.internal.step.MachineState;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Rebuilds a machine's state as of some commit: from a snapshot if that is sound, or else from the latest checkpoint, and then
 * by replay. It never goes behind that checkpoint. It blocks.
 */
public final class Rebuild {
    private static final int DIFFERENCES_MAX = 20;

    private final JournalReader journal;
    private final Strategies strategies;
    private final int idWindow;
    private final long bytesMax;
    private final Map<@Nullable String, Difference> overruled = new LinkedHashMap<>();
    private long overruledCount;
    private MachineState state;
    private Optional<String> snapshotProblem = Optional.empty();
    private long replayedBytes;
    private int snapshotBytes;

    /** Starts from the snapshot or checkpoint that is nearest before this commit, or at it. */
    public Rebuild(
            JournalReader journal,
            Strategies strategies,
            int idWindow,
            Optional<CommitStore.Stored> snapshot,
            long last) {
        this(journal, strategies, idWindow, snapshot, last, Long.MAX_VALUE);
    }

    private Rebuild(
            JournalReader journal,
            Strategies strategies,
            int idWindow,
            Optional<CommitStore.Stored> snapshot,
            long last,
            long bytesMax) {
        this.bytesMax = bytesMax;
        this.journal = journal;
        this.strategies = strategies;
        this.idWindow = idWindow;
        this.state = new MachineState(strategies, idWindow);
        long checkpoint = last == 0 ? 0 : journal.commit(last).header().checkpoint();
        snapshot.filter(stored ->
                        stored.sequence() >= checkpoint && stored.sequence() <= last && !Envelope.isOld(stored.bytes()))
                .ifPresent(this::restore);
        if (snapshotBytes == 0 && checkpoint > 0) {
            StoredCommit commit = journal.commit(checkpoint);
            load(Optional.ofNullable(commit.header().state())
                    .orElseThrow(() -> new DamagedJournalException("commit " + checkpoint + " is no checkpoint")));
        }
    }

    /** As the constructor, with the snapshot that the journal has at rest if that can be loaded. */
    public static Rebuild atRest(JournalReader journal, Strategies strategies, long last) {
        return new Rebuild(journal, strategies, 1, snapshotOf(journal), last);
    }

    private static Optional<CommitStore.Stored> snapshotOf(JournalReader journal) {
        try {
            return journal.source().loadSnapshot();
        } catch (StorageUnavailableException e) {
            throw e;
        } catch (DamagedJournalException | UncheckedIOException e) {
            return Optional.empty();
        }
    }

    private void load(Rows rows) {
        state.restore(sink -> rows.writeTo(row -> {
            sink.accept(row);
            requireRoom();
        }));
    }

    private void requireRoom() {
        if (state.footprint() > bytesMax) {
            throw new IllegalArgumentException("replay to that moment needs more than the " + (bytesMax >> 10)
                    + " KiB that the heap has to spare; raise -Xmx, or use bowline explain on the journal");
        }
    }

    private void restore(CommitStore.Stored stored) {
        try {
            Snapshot snapshot = Snapshot.decode(stored.bytes());
            snapshot.requireCutAt(journal.commit(stored.sequence()).header());
            load(snapshot.rows());
            if (!state.diverged().isEmpty()) {
                throw new IllegalStateException(
                        "it cannot be loaded into " + state.diverged().keySet());
            }
            snapshotBytes = stored.bytes().length;
        } catch (RuntimeException e) {
            if (Outages.isOutage(e)) {
                throw e;
            }
            snapshotProblem = Optional.of(String.valueOf(e.getMessage()));
            state = new MachineState(strategies, idWindow);
        }
    }

    /** Replays up to and with this commit. */
    public MachineState replayTo(long last, Consumer<Change> changes) {
        journal.commits(state.log().lastSequence() + 1, last)
                .forEachOrdered(commit -> replay(commit.decode(), changes));
        return state;
    }

    /** The state after the wave that holds this offset, or after commit {@code last} if that ends before it. It is an
     * {@link IllegalArgumentException} if the state passes {@code bytesMax} on the way. */
    public static MachineState stateAt(
            JournalReader journal, Strategies strategies, long offset, long last, long bytesMax) {
        long holding = Math.min(last, journal.holding(offset, last));
        Rebuild rebuild = new Rebuild(journal, strategies, 1, snapshotOf(journal), Math.max(0, holding - 1), bytesMax);
        if (holding > 0) {
            rebuild.replayTo(holding - 1, change -> {});
            Commit commit = journal.commit(holding).decode();
            rebuild.replay(
                    commit.withWaves(commit.waves().stream()
                            .filter(wave -> wave.firstOffset() <= offset)
                            .toList()),
                    change -> {});
        }
        return rebuild.state;
    }

    private void replay(Commit commit, Consumer<Change> changes) {
        state.replay(commit, changes, difference -> {
            overruledCount++;
            if (overruled.size() < DIFFERENCES_MAX) {
                overruled.putIfAbsent(difference.key(), difference);
            }
        });
        replayedBytes += commit.weight();
        requireRoom();
    }

    /** Where commits of other rules differ from today's replay, and so have won: the first place on each of the first few keys. */
    public List<String> overruled() {
        long more = overruledCount - overruled.size();
        return Stream.concat(
                        overruled.values().stream()
                                .map(difference -> difference.toString().replaceAll("\\p{Cc}", " ")),
                        Stream.of("and in " + more + (more == 1 ? " more place" : " more places"))
                                .filter(line -> more > 0))
                .toList();
    }

    /** A sentence for each knot or bind that has diverged and passes the test. */
    public List<String> diverged(Predicate<DefinitionId> wanted) {
        return state.diverged().entrySet().stream()
                .filter(diverged -> wanted.test(diverged.getKey()))
                .map(diverged -> diverged.getKey() + " diverges from the log at offset " + diverged.getValue())
                .toList();
    }

    /** Why the snapshot that it was given was of no use. */
    public Optional<String> snapshotProblem() {
        return snapshotProblem;
    }

    /** The size of the snapshot that it started from; 0 if none. */
    public int snapshotBytes() {
        return snapshotBytes;
    }

    /** How much of the log was replayed, as JSON. */
    public long replayedBytes() {
        return replayedBytes;
    }
}
