package dev.bowline.core.internal.step;

import dev.bowline.core.Bookmark;
import dev.bowline.core.Emission;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.Limits;
import dev.bowline.core.internal.Rows;
import dev.bowline.core.internal.StateSize;
import dev.bowline.core.internal.expression.Effort;
import dev.bowline.core.internal.log.Change;
import dev.bowline.core.internal.log.Commit;
import dev.bowline.core.internal.log.CommitStamp;
import dev.bowline.core.internal.log.LogState;
import dev.bowline.core.internal.log.Outcome;
import dev.bowline.core.internal.log.Rules;
import dev.bowline.core.internal.log.Wave;
import dev.bowline.core.internal.processor.Processor;
import dev.bowline.core.reading.Entry;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The commit that one step is making. Each wave that is added to it has changed the machine's state. */
final class CommitDraft {
    /** A commit that has taken this much work ends, so that its receipts wait for no more. */
    private static final long STEPS_MAX = 10_000_000;

    final List<Change> changes = new ArrayList<>();
    long weight;

    private final Processor processor;
    private final LogState log;
    private final StateSize stateSize;
    private final MachineState.Writer writer;
    private final CommitStamp stamp;
    private final long firstOffset;
    private final List<Wave> waves = new ArrayList<>();
    private final Map<String, Bookmark> bookmarks = new LinkedHashMap<>();
    private final List<Bookmark> notes = new ArrayList<>(0);
    private final long stepsBefore = Effort.ofThisThread().steps();
    private final Consumer<Change> changed = changes::add;
    private long memory;

    CommitDraft(Processor processor, LogState log, StateSize stateSize, MachineState.Writer writer) {
        this.processor = processor;
        this.log = log;
        this.stateSize = stateSize;
        this.writer = writer;
        this.stamp = new CommitStamp(log.lastSequence() + 1, writer.epoch(), false, writer.atMostOnce());
        this.firstOffset = log.nextOffset();
        log.beginCommit(stamp);
    }

    /** Carries out what was decided for a submission, and stores its bookmark unless it was turned away. */
    Outcome take(LogState.Decision decision, MachineState.Stamped stamped) {
        if (decision instanceof LogState.Remember remember) {
            log.enter(remember.note());
            notes.add(remember.note());

            return remember.outcome();
        }
        Outcome outcome = decision instanceof LogState.Append append
                ? wind(append, stamped.time())
                : ((LogState.Settle) decision).outcome();
        Bookmark bookmark = stamped.submission().bookmark();
        if (bookmark != null
                && outcome instanceof Outcome.Appended
                && log.bookmarks().moveTo(bookmark, stamped.submission())) {
            bookmarks.put(bookmark.source(), bookmark);
        }
        return outcome;
    }

    Outcome wind(LogState.Append append, Instant time) {
        List<Emission> emissions = append.emissions();
        Outcome outcome = new Outcome.Appended(log.nextOffset(), emissions.size());
        WaveBudget budget = new WaveBudget(writer.limits(), StateLimit.roomForAWave(stateSize, writer), emissions);
        Winding winding =
                new Winding(processor, log.ledger(), log.nextOffset(), emissions, time, append.trace(), budget);
        long origin = append.origin() != 0 && opensWork(winding.entries) ? append.origin() : 0;
        Wave wave = new Wave(winding.entries, emissions.size(), append.id(), append.fingerprint(), origin);
        log.enter(wave, winding.closedKeys, stamp, changed);
        waves.add(wave);
        weight += wave.weight();
        memory += Limits.footprintOf(emissions) + budget.memory();
        return outcome;
    }

    private static boolean opensWork(List<Entry> entries) {
        for (Entry entry : entries) {
            String type = entry.tuple().payload().text("factType");
            if (FactTypes.isRequest(type)
                    || FactTypes.SERVICE_EACH.equals(type)
                    || FactTypes.TIMER_SET.equals(type)
                    || FactTypes.FORWARDED.equals(type)) {
                return true;
            }
        }
        return false;
    }

    boolean isFull() {
        return Effort.ofThisThread().steps() - stepsBefore >= STEPS_MAX
                || log.nextOffset() - firstOffset >= writer.commitTuples()
                || weight >= writer.commitBytes()
                || memory >= writer.limits().waveMemory() / 2;
    }

    boolean hasContent() {
        return !waves.isEmpty() || !bookmarks.isEmpty() || !notes.isEmpty();
    }

    /** The commit, unless it has nothing to store. Given a way to cut the state after it, it is a checkpoint. */
    Optional<Commit> finish(@Nullable Supplier<Rows> state) {
        if (state == null && !hasContent()) {
            return Optional.empty();
        }
        long checkpoint = state == null ? log.checkpoint() : stamp.sequence();
        log.endCommit(stamp, Rules.TODAY, checkpoint);
        List<Bookmark> moved =
                Stream.concat(bookmarks.values().stream(), notes.stream()).toList();
        return Optional.of(new Commit(
                stamp, Rules.TODAY, firstOffset, waves, moved, checkpoint, state == null ? null : state.get()));
    }
}
