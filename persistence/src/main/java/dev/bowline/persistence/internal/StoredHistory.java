package dev.bowline.persistence.internal;

import dev.bowline.core.Strategies;
import dev.bowline.core.TrimmedException;
import dev.bowline.core.internal.log.Tallies;
import dev.bowline.core.internal.read.Causes;
import dev.bowline.core.internal.read.Deferred;
import dev.bowline.core.internal.read.History;
import dev.bowline.core.internal.step.MachineState;
import dev.bowline.core.reading.CauseFinder;
import dev.bowline.core.reading.Entry;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What happened in a journal up to one commit, from the causes that it stores. A journal that an earlier release wrote has none
 * until it is migrated, so the same questions are then answered by replay.
 */
public record StoredHistory(JournalReader journal, Strategies strategies, long last) implements History, Deferred.Past {
    /** A chain that goes on crossing to other keys is found by one last replay, which keeps them all. */
    private static final int REPLAYS_MAX = 5;

    @Override
    public Entry at(long offset) {
        if (last == 0 || offset < 0) {
            throw History.noOffset(offset);
        }
        try {
            long holding = journal.holding(offset, last);
            if (holding > last) {
                throw History.noOffset(offset);
            }
            return journal.entry(holding, offset);
        } catch (TrimmedException e) {
            return request(offset).orElseThrow(() -> TrimmedException.at(offset, e.firstOffset()));
        }
    }

    @Override
    public Stream<Entry> onKey(@Nullable String key, long from, long until) {
        long end = Math.min(last, journal.holding(until, last));
        return journal.entriesOn(key, journal.holding(from, last), end, from)
                .takeWhile(entry -> entry.offset() < until);
    }

    @Override
    public long firstOffset() {
        return journal.start().offset();
    }

    @Override
    public Optional<Entry> request(long offset) {
        return journal.trimTables().flatMap(tables -> tables.requests().at(offset));
    }

    /** If a trim overtakes the question, it is asked again of what is left. */
    public static <T> T ofWhatIsKept(JournalReader journal, Function<LogStart, T> question) {
        while (true) {
            LogStart start = journal.start();
            try {
                return question.apply(start);
            } catch (TrimmedException e) {
                if (journal.start().equals(start)) {
                    throw e;
                }
            }
        }
    }

    @Override
    public Tallies on(String key, long until) {
        return ofWhatIsKept(journal, start -> on(key, start, until));
    }

    private Tallies on(String key, LogStart start, long until) {
        Stream<Entry> entries = lacksCauses(start)
                ? replayed().filter(entry -> key.equals(entry.tuple().key()))
                : journal.entriesOn(key, start.commit(), last, start.offset());
        Tallies tallies = new Tallies();
        tallies.countFrom(start.offset());
        entries.takeWhile(entry -> entry.offset() < until).forEachOrdered(tallies::countOnKey);
        return tallies;
    }

    /** As {@link Causes#chain}. */
    public List<CauseFinder.Step> causes(long offset, int stepsMax) {
        return ofWhatIsKept(
                journal,
                start -> lacksCauses(start) ? causesByReplay(offset, stepsMax) : Causes.chain(this, offset, stepsMax));
    }

    /** Each replay keeps only the keys that the chain has reached so far, so the log need not fit in memory. */
    private List<CauseFinder.Step> causesByReplay(long offset, int stepsMax) {
        Set<@Nullable String> keys = new HashSet<>();
        keys.add(at(offset).tuple().key());
        for (int replays = 1; ; replays++) {
            boolean keepsAll = replays == REPLAYS_MAX;
            TreeMap<Long, Entry> kept = new TreeMap<>();
            replayed()
                    .limit(offset + 1)
                    .filter(entry -> keepsAll || keys.contains(entry.tuple().key()))
                    .forEachOrdered(entry -> kept.put(entry.offset(), entry));
            int known = keys.size();
            List<CauseFinder.Step> chain = Causes.chain(new Kept(kept, this, keys), offset, stepsMax);
            if (keys.size() == known) {
                return chain;
            }
        }
    }

    /** What one replay kept. Any other entry is given as it is stored, and its key is added to those that are wanted. */
    private record Kept(TreeMap<Long, Entry> entries, History stored, Set<@Nullable String> wanted) implements History {
        @Override
        public Entry at(long offset) {
            Entry entry = entries.get(offset);
            if (entry == null) {
                entry = stored.at(offset);
                wanted.add(entry.tuple().key());
            }
            return entry;
        }

        @Override
        public Stream<Entry> onKey(@Nullable String key, long from, long until) {
            return entries.subMap(from, until).values().stream()
                    .filter(entry -> Objects.equals(key, entry.tuple().key()));
        }

        @Override
        public long firstOffset() {
            return 0;
        }

        @Override
        public Optional<Entry> request(long offset) {
            return Optional.empty();
        }
    }

    /** A migration goes from the first commit to the last. Where none can be made, new commits follow the old, and no trim comes. */
    private boolean lacksCauses(LogStart start) {
        return last > 0
                && !start.isTrimmed()
                && (journal.commit(1).isOld() || journal.commit(last).isOld());
    }

    private Stream<Entry> replayed() {
        MachineState state = new MachineState(strategies, 1);
        return LazyStreams.flatten(
                journal.commits(1, last),
                commit -> state.replay(commit.decode(), change -> {}, difference -> {})
                        .entries());
    }
}
