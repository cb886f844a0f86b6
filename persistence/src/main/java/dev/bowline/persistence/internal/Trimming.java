package dev.bowline.persistence.internal;

import dev.bowline.core.DamagedJournalException;
import dev.bowline.core.Strategies;
import dev.bowline.core.internal.Rows;
import dev.bowline.core.internal.log.Outcome;
import dev.bowline.core.internal.log.Positions;
import dev.bowline.core.internal.log.RequestRows;
import dev.bowline.core.internal.log.Wave;
import dev.bowline.core.internal.step.MachineState;
import dev.bowline.core.reading.Entry;
import dev.bowline.persistence.Trim;
import dev.bowline.persistence.internal.migration.CommitMigration;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Removes the commits at the front of a log, behind a checkpoint. Its machine may be running, here or elsewhere. All that must
 * outlive the commits is stored first, then the start moves, and only then is anything deleted; so a kill loses nothing, and the next
 * trim does what is left. It blocks.
 */
public final class Trimming {
    /** What {@link #atRest} keeps of a log on which no machine has recorded how many submission ids it remembers. */
    private static final int UNKNOWN_ID_WINDOW = 1_000_000;

    /** Where the log can be made to start, and the named readers that keep that from being later. */
    private record Reach(LogStart start, List<String> heldBy) {}

    private final JournalReader journal;
    private final TrimSession session;
    private final TrimTables tables;

    private Trimming(JournalReader journal, TrimSession session) {
        this.journal = journal;
        this.session = session;
        this.tables = new TrimTables(session, journal.trimTables().orElseThrow().log());
    }

    /** The time up to which commits go, or an {@link IllegalArgumentException}. */
    public static Instant cutoff(Instant now, Duration keep) {
        if (keep.isNegative()) {
            throw new IllegalArgumentException("the span to keep cannot be negative, but is " + keep);
        } else if (keep.isZero()) {
            // Whatever a clock that was wrong has dated them.
            return Instant.MAX;
        }
        return keep.compareTo(Duration.between(Instant.MIN, now)) < 0 ? now.minus(keep) : Instant.MIN;
    }

    /** Behind the state that the log's own machine has cut. */
    public static Trim behind(Outcome.Cut cut, JournalReader journal, Instant cutoff) {
        try (TrimSession session = storeOf(journal).beginTrim()) {
            return new Trimming(journal, session).run(cut, cutoff);
        }
    }

    /** Behind the state that the log itself gives. */
    public static Trim atRest(JournalReader journal, Strategies strategies, Instant cutoff) {
        try (TrimSession session = storeOf(journal).beginTrim()) {
            Trimming trimming = new Trimming(journal, session);
            Outcome.Cut cut =
                    rebuild(journal, strategies, trimming.tables.idWindow().orElse(UNKNOWN_ID_WINDOW));
            // A migration replays from the first commit, so it cannot come after a trim.
            CommitMigration.run(journal, strategies, cut.commit().sequence());
            return trimming.run(cut, cutoff);
        }
    }

    /** Whether its commits are in a database of Bowline's own. */
    public static boolean isPossible(JournalReader journal) {
        return journal.source() instanceof SqlCommits;
    }

    private static SqlCommits storeOf(JournalReader journal) {
        if (journal.source() instanceof SqlCommits store && store.trimTables().isPresent()) {
            return store;
        }
        throw refusal(journal, "its journal is in memory or in other Pekko plugins, and not in SQLite or PostgreSQL");
    }

    private static IllegalArgumentException refusal(JournalReader journal, String cause) {
        return new IllegalArgumentException(journal.machineId() + " cannot be trimmed: " + cause);
    }

    /** For a log that is open for reading. A trim that is refused must leave the journal of an earlier release as that can open it. */
    public static void rehearse(JournalReader journal, Strategies strategies) {
        if (journal.trimTables().isEmpty()) {
            Rows unused = stateIn(rebuild(journal, strategies, 1), journal);
        }
    }

    private static Outcome.Cut rebuild(JournalReader journal, Strategies strategies, int idWindow) {
        journal.source().requireNoLoss();
        long last = journal.source().highest();
        Rebuild rebuild = Rebuild.atRest(journal, strategies, idWindow, last);
        MachineState state = rebuild.replayTo(last, change -> {});
        List<String> diverged = rebuild.diverged(id -> true);
        if (!diverged.isEmpty()) {
            throw refusal(
                    journal,
                    String.join("; ", diverged)
                            + ". Its strategy is missing, or its code has changed, so its state is not known");
        }
        return state.cutHere();
    }

    private static Rows stateIn(Outcome.Cut cut, JournalReader journal) {
        return cut.state()
                .orElseThrow(() -> refusal(
                        journal, cut.withoutCodec() + " has no codec(), so its clews cannot be saved in a checkpoint"));
    }

    private Trim run(Outcome.Cut cut, Instant cutoff) {
        Rows state = stateIn(cut, journal);
        LogStart from = journal.start();
        long head = cut.commit().sequence();
        Reach reach = new Reach(from, List.of());
        // Another trim may have passed this state while this one waited. If not, it has every request that a later one
        // has.
        if (head > 0 && head >= from.removed().sequence()) {
            Map<String, Long> readers = new HashMap<>();
            long[] open = storeCheckpoint(new Snapshot(cut.commit(), Positions.watchingReaders(state, readers::put)));
            reach = reachFrom(from, head, cutoff, readers);
            moveStart(from, reach.start(), open);
        }
        deleteBefore(journal.start());
        LogStart to = reach.start();
        return new Trim(to.commit() - from.commit(), to.offset() - from.offset(), 0, to.offset(), reach.heldBy());
    }

    private void moveStart(LogStart from, LogStart to, long[] open) {
        long[] requests =
                Arrays.stream(open).filter(offset -> offset < to.offset()).toArray();
        if (!to.equals(from)) {
            tables.requests().deleteFrom(from.offset());
            tables.requests().store(entriesAt(requests, from, to));
            BlobSweep.noteNamed(journal, from, to);
            tables.moveStart(to);
        }
        tables.requests().keepOnly(requests);
    }

    /** The entries between two starts that are at these offsets, which are in order. It decodes only their blocks. */
    private Stream<Entry> entriesAt(long[] offsets, LogStart from, LogStart to) {
        LongUnaryOperator countBefore = offset -> {
            int found = Arrays.binarySearch(offsets, offset);
            return found < 0 ? -found - 1 : found;
        };
        if (countBefore.applyAsLong(from.offset()) == offsets.length) {
            return Stream.empty();
        }
        Stream<StoredCommit.Block> blocks = LazyStreams.flatten(
                        journal.commits(from.commit(), to.removed().sequence()), commit -> commit.blocks().stream())
                .filter(block ->
                        countBefore.applyAsLong(block.nextOffset()) > countBefore.applyAsLong(block.firstOffset()));
        return LazyStreams.flatten(
                blocks,
                block -> block.waves().get().stream()
                        .flatMap(wave -> wave.entries().stream())
                        .filter(entry -> Arrays.binarySearch(offsets, entry.offset()) >= 0));
    }

    /** A clock may have been put back, so every wave is looked at. Commits with no wave go only with or after one that has some. */
    private Reach reachFrom(LogStart from, long head, Instant cutoff, Map<String, Long> readers) {
        LogStart next = from;
        for (Iterator<StoredCommit> commits =
                        journal.commits(from.commit(), head).iterator();
                commits.hasNext(); ) {
            StoredCommit commit = commits.next();
            Instant time = next.time();
            for (StoredCommit.Block block : commit.blocks()) {
                for (Wave wave : block.waves().get()) {
                    time = wave.time();
                    if (time.isAfter(cutoff)) {
                        return new Reach(next, List.of());
                    }
                }
            }
            List<String> heldBy = readers.entrySet().stream()
                    .filter(reader -> reader.getValue() < commit.nextOffset())
                    .map(Map.Entry::getKey)
                    .toList();
            if (!heldBy.isEmpty()) {
                return new Reach(next, heldBy);
            }
            next = commit.nextOffset() == 0
                    ? next
                    : new LogStart(commit.header().stamp(), commit.nextOffset(), time);
        }
        return new Reach(next, List.of());
    }

    /** Gives the offsets of its open and retryable requests, in order. */
    private long[] storeCheckpoint(Snapshot snapshot) {
        long sequence = snapshot.commit().sequence();
        LongStream.Builder requests = LongStream.builder();
        byte[] bytes = new Snapshot(snapshot.commit(), RequestRows.watching(snapshot.rows(), requests)).encode();
        if (!hasSoundCheckpoint(sequence)) {
            tables.checkpoints().store(sequence, journal.offsetAfter(sequence), bytes);
        }
        return requests.build().sorted().distinct().toArray();
    }

    private boolean hasSoundCheckpoint(long sequence) {
        try {
            return tables.checkpoints().all().stream()
                    .filter(label -> label.sequence() == sequence)
                    .anyMatch(label -> tables.checkpoints().load(label).isPresent());
        } catch (DamagedJournalException e) {
            return false;
        }
    }

    private void deleteBefore(LogStart start) {
        tables.checkpoints().thin(start);
        if (start.isTrimmed()) {
            session.deleteSnapshot(start);
            new KeyIndex(session, tables.log()).dropBefore(start.commit());
            session.deleteCommits(start);
        }
        session.reclaim();
    }
}
