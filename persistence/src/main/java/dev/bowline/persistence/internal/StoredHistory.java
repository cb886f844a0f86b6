package dev.bowline.persistence.internal;

import dev.bowline.core.Strategies;
import dev.bowline.core.internal.log.Tallies;
import dev.bowline.core.internal.read.Causes;
import dev.bowline.core.internal.read.Deferred;
import dev.bowline.core.internal.read.History;
import dev.bowline.core.internal.step.MachineState;
import dev.bowline.core.reading.CauseFinder;
import dev.bowline.core.reading.Entry;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What happened in a journal up to one commit, from the causes that it stores. A journal that an earlier release wrote has none
 * until it is migrated, so the same questions are then answered by replay.
 */
public record StoredHistory(JournalReader journal, Strategies strategies, long last) implements History, Deferred.Past {
    @Override
    public Entry at(long offset) {
        if (last == 0) {
            throw History.noOffset(offset);
        }
        return journal.entry(journal.holding(offset, last), offset);
    }

    @Override
    public Stream<Entry> onKey(@Nullable String key, long from, long until) {
        long end = Math.min(last, journal.holding(until, last));
        return journal.entriesOn(key, journal.holding(from, last), end, from)
                .takeWhile(entry -> entry.offset() < until);
    }

    @Override
    public Tallies on(String key, long until) {
        Stream<Entry> entries = lacksCauses()
                ? replayed().filter(entry -> key.equals(entry.tuple().key()))
                : journal.entriesOn(key, 1, last, 0);
        Tallies tallies = new Tallies();
        entries.takeWhile(entry -> entry.offset() < until).forEachOrdered(tallies::countOnKey);
        return tallies;
    }

    /** As {@link Causes#chain}. */
    public List<CauseFinder.Step> causes(long offset, int stepsMax) {
        History history = lacksCauses()
                ? History.of(replayed().limit(Math.max(0, offset + 1)).toList())
                : this;
        return Causes.chain(history, offset, stepsMax);
    }

    /** A migration goes from the first commit to the last. Where none can be made, new commits follow the old. */
    private boolean lacksCauses() {
        return last > 0 && (journal.commit(1).isOld() || journal.commit(last).isOld());
    }

    private Stream<Entry> replayed() {
        MachineState state = new MachineState(strategies, 1);
        return LazyStreams.flatten(
                journal.commits(1, last),
                commit -> state.replay(commit.decode(), change -> {}, difference -> {})
                        .entries());
    }
}
