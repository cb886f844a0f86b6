package dev.bowline.persistence.internal;

import dev.bowline.core.DamagedJournalException;
import dev.bowline.core.DefinitionId;
import dev.bowline.core.StorageUnavailableException;
import dev.bowline.core.Strategies;
import dev.bowline.core.TrimmedException;
import dev.bowline.core.internal.Rows;
import dev.bowline.core.internal.log.Change;
import dev.bowline.core.internal.log.Commit;
import dev.bowline.core.internal.step.Difference;
import dev.bowline.core.internal.step.MachineState;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Rebuilds a machine's state as of some commit: from the latest snapshot or checkpoint that is sound, and then by replay. It
 * never goes behind the checkpoint of an upgrade. It blocks.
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
        LogStart start = journal.start();
        while (!begin(start, snapshot, last)) {
            start = journal.start();
        }
    }

    /** Loads the latest state that it can. It gives false if a trim took that away meanwhile. */
    private boolean begin(LogStart start, Optional<CommitStore.Stored> snapshot, long last) {
        List<Checkpoints.Label> all = journal.checkpoints(start);
        if (last < start.removed().sequence()) {
            throw tooEarly(start);
        }
        long upgrade = lastUpgrade(journal, start, last);
        long earliest = Math.max(upgrade, start.removed().sequence());
        NavigableMap<Long, Checkpoints.Label> stored = new TreeMap<>();
        all.stream()
                .filter(label -> label.sequence() >= earliest && label.sequence() <= last)
                .forEach(label -> stored.put(label.sequence(), label));
        Optional<CommitStore.Stored> usable = snapshot.filter(
                found -> found.sequence() >= earliest && found.sequence() <= last && !Envelope.isOld(found.bytes()));
        long saved = usable.map(CommitStore.Stored::sequence).orElse(0L);
        if (!restoreLatest(stored.tailMap(saved, false), start)) {
            return false;
        }
        usable.filter(found -> snapshotBytes == 0).ifPresent(found -> restore(found, Snapshot.NAME, false));
        if (!restoreLatest(stored.headMap(saved, true), start)) {
            return false;
        }
        if (snapshotBytes == 0 && upgrade >= start.commit()) {
            load(Optional.ofNullable(journal.commit(upgrade).header().state())
                    .orElseThrow(() -> new DamagedJournalException("commit " + upgrade + " is no checkpoint")));
        } else if (snapshotBytes == 0 && start.isTrimmed()) {
            if (!journal.start().equals(start)) {
                return false;
            }
            throw stored.isEmpty() && !all.isEmpty() ? tooEarly(start) : noCheckpoint(start, snapshotProblem);
        }
        return true;
    }

    private static DamagedJournalException noCheckpoint(LogStart start, Optional<String> problem) {
        return new DamagedJournalException("the log is trimmed up to offset " + start.offset() + ", and "
                + problem.orElse("its checkpoint is missing") + ". Restore a backup");
    }

    private TrimmedException tooEarly(LogStart start) {
        return tooEarly(firstMoment(journal, start));
    }

    private static TrimmedException tooEarly(long firstMoment) {
        return new TrimmedException(
                "the log has been trimmed; the first moment that can be shown is offset " + firstMoment, firstMoment);
    }

    /** The first offset that {@link #stateAt} takes. On a trimmed log it is the last before the first checkpoint. */
    public static long firstMoment(JournalReader journal) {
        return firstMoment(journal, journal.start());
    }

    private static long firstMoment(JournalReader journal, LogStart start) {
        return start.isTrimmed() ? firstCheckpoint(journal, start).nextOffset() - 1 : 0;
    }

    private static Checkpoints.Label firstCheckpoint(JournalReader journal, LogStart start) {
        return journal.checkpoints(start).stream().findFirst().orElseThrow(() -> noCheckpoint(start, Optional.empty()));
    }

    /** Starts as early as it can, so that the most is replayed. It keeps no submission ids. */
    static Rebuild fromEarliest(JournalReader journal, Strategies strategies, long last) {
        LogStart start = journal.start();
        long upgrade = lastUpgrade(journal, start, last);
        long first = upgrade >= start.commit() || !start.isTrimmed()
                ? upgrade
                : firstCheckpoint(journal, start).sequence();
        return new Rebuild(journal, strategies, 1, Optional.empty(), Math.min(first, last));
    }

    /** The latest commit up to this one that is a checkpoint itself; less than the start if none is kept. */
    private static long lastUpgrade(JournalReader journal, LogStart start, long last) {
        return last < start.commit() ? 0 : journal.commit(last).header().checkpoint();
    }

    /** As the constructor, with the snapshot that the journal has at rest if that can be loaded. It keeps no submission ids. */
    public static Rebuild atRest(JournalReader journal, Strategies strategies, long last) {
        return atRest(journal, strategies, 1, last);
    }

    static Rebuild atRest(JournalReader journal, Strategies strategies, int idWindow, long last) {
        return new Rebuild(journal, strategies, idWindow, snapshotOf(journal), last);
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

    private boolean restoreLatest(NavigableMap<Long, Checkpoints.Label> stored, LogStart start) {
        return stored.descendingMap().values().stream()
                .allMatch(label -> snapshotBytes > 0 || restore(label, start.isTrimmed()));
    }

    /** False if it has been deleted. Where the commits before it are gone, a knot that cannot be loaded from it has diverged. */
    private boolean restore(Checkpoints.Label label, boolean mayDiverge) {
        try {
            Optional<byte[]> bytes =
                    journal.trimTables().orElseThrow().checkpoints().read(label);
            bytes.ifPresent(
                    found -> restore(new CommitStore.Stored(label.sequence(), found), label.name(), mayDiverge));
            return bytes.isPresent();
        } catch (DamagedJournalException e) {
            snapshotProblem = Optional.of(String.valueOf(e.getMessage()));
            return true;
        }
    }

    private void restore(CommitStore.Stored stored, String name, boolean mayDiverge) {
        try {
            Snapshot snapshot = Snapshot.decode(stored.bytes(), name);
            snapshot.requireCutAt(journal.stampAt(stored.sequence()), name);
            load(snapshot.rows());
            if (!mayDiverge && !state.diverged().isEmpty()) {
                throw new IllegalStateException(
                        "it cannot be loaded into " + state.diverged().keySet());
            }
            snapshotBytes = stored.bytes().length;
        } catch (RuntimeException e) {
            if (Outages.isOutage(e) || e instanceof TrimmedException) {
                throw e;
            }
            // The decoder has taken that for damage.
            requireRoom();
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
        LogStart start = journal.start();
        if (start.isTrimmed()) {
            Checkpoints.Label first = firstCheckpoint(journal, start);
            if (offset < first.nextOffset() - 1) {
                throw tooEarly(first.nextOffset() - 1);
            } else if (offset < first.nextOffset() || last <= first.sequence()) {
                return new Rebuild(journal, strategies, 1, Optional.empty(), first.sequence(), bytesMax).state;
            }
        }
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

    /** Why a snapshot or a trim's checkpoint was of no use. */
    public Optional<String> snapshotProblem() {
        return snapshotProblem;
    }

    /** The size of the snapshot or trim's checkpoint that it started from; 0 if none. */
    public int snapshotBytes() {
        return snapshotBytes;
    }

    /** How much of the log was replayed, as JSON. */
    public long replayedBytes() {
        return replayedBytes;
    }
}
