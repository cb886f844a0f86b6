package dev.bowline.core.internal.step;

import dev.bowline.core.DefinitionId;
import dev.bowline.core.Emission;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.Halt;
import dev.bowline.core.internal.Labels;
import dev.bowline.core.internal.log.Ledger;
import dev.bowline.core.internal.log.Wave;
import dev.bowline.core.internal.processor.Processor;
import dev.bowline.core.reading.Entry;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Puts a logged wave to the processor again, and matches what that derives with what the log holds. Where they differ, the log
 * wins: a tuple that it lacks changes no state, and one that only it has does.
 */
final class Replaying extends WaveInProgress {
    private static final String NOT_GIVEN = "replay does not give this ";
    private static final String LACKED = "replay gives a ";

    /** Something that replay derived from the entry at this index, and that the log lacks. */
    private record Missing(Emission emission, DefinitionId by, int cause, long since) {}

    private final Consumer<Difference> differences;
    private final Wave logged;
    private final boolean imported;

    /** The entries that have been accounted for, those of them whose content differs, and those that a halt hid. */
    private final BitSet matched = new BitSet();

    private final BitSet altered = new BitSet();
    private final BitSet hidden = new BitSet();
    private final Map<List<Object>, Deque<Missing>> missing = new LinkedHashMap<>();
    private boolean hasHidden;
    private int firstUnmatched;

    /** The indexes of the derived entries by their sort; made at the first that is out of turn. */
    private @Nullable Map<List<Object>, Deque<Integer>> bySort;

    /**
     * @param imported whether the wave is from another log. A tuple of the same sort but other content then does not stand
     *     in for a derived one, since it may follow from a later fact
     */
    Replaying(Processor processor, Ledger ledger, Wave logged, boolean imported, Consumer<Difference> differences) {
        super(processor, ledger, logged.time(), logged.trace());
        this.differences = differences;
        this.logged = logged;
        this.imported = imported;
        matched.set(0, logged.submitted());
        logged.entries().forEach(entry -> add(entry.tuple(), logged.firstOffset()));
        for (int index = 0; index < entries.size(); index++) {
            current = index;
            if (altered.get(index)
                    || (!matched.get(index) && isDerived(entries.get(index).tuple()))) {
                follow(entries.get(index));
            }
            matched.set(index);
            if (!hidden.get(index)) {
                process(index);
            }
        }
        processor.endWave(this);
        missing.values().forEach(sort -> sort.forEach(this::report));
    }

    /** In our own waves all but the submission is derived. Another implementation may put facts of its own there. */
    private boolean isDerived(Tuple tuple) {
        return !imported || ReplayComparison.looksDerived(tuple);
    }

    private void add(Tuple tuple, long firstOffset) {
        Halt halt = Halt.in(tuple);
        if (halt == null) {
            entries.add(bare(tuple));
            return;
        } else if (halt.hidesAll()) {
            hasHidden = true;
            hidden.set((int) Math.max(0, Math.min(halt.from() - firstOffset, entries.size())), entries.size());
        } else {
            halts.add(tuple.key(), halt);
        }
        matched.set(entries.size());
        entries.add(halted(tuple, halt.from()));
    }

    /** The search starts where the last one ended, since no entry is ever unmatched again. */
    @Override
    public long nextOffset() {
        firstUnmatched = matched.nextClearBit(Math.max(firstUnmatched, current));
        return logged.firstOffset() + firstUnmatched;
    }

    @Override
    public boolean emit(DefinitionId by, long since, Emission emission) {
        if (halts.leaveOut(entries.get(current).tuple(), nextOffset(), emission)) {
            return false;
        }
        int index = firstUnmatched;
        if (index == entries.size()
                || !ReplayComparison.covers(entries.get(index).tuple(), emission)) {
            index = nextOfSort(ReplayComparison.sortOf(emission));
            boolean same =
                    index >= 0 && ReplayComparison.covers(entries.get(index).tuple(), emission);
            if (!same && hasHidden) {
                // The halt may have left it out for its size, of which the processor was not told.
                return true;
            } else if (!same && (index < 0 || imported)) {
                missing.computeIfAbsent(ReplayComparison.sortOf(emission), sort -> new ArrayDeque<>())
                        .add(new Missing(emission, by, current, since));
                return false;
            }
            altered.set(index, !same);
        }
        matched.set(index);
        entries.set(
                index,
                derived(entries.get(index).tuple(), by, entries.get(current).offset(), since));
        return true;
    }

    /** The first entry of this sort that has not been accounted for, or -1. */
    private int nextOfSort(List<Object> sort) {
        if (bySort == null) {
            bySort = new HashMap<>();
            for (int index = logged.submitted(); index < entries.size(); index++) {
                bySort.computeIfAbsent(
                                ReplayComparison.sortOf(
                                        entries.get(index).tuple().emission()),
                                unused -> new ArrayDeque<>())
                        .add(index);
            }
        }
        Deque<Integer> indexes = bySort.getOrDefault(sort, new ArrayDeque<>(0));
        while (!indexes.isEmpty() && matched.get(indexes.element())) {
            indexes.remove();
        }
        return indexes.isEmpty() ? -1 : indexes.element();
    }

    /** The current entry is on the log, and replay did not give it as it is. */
    private void follow(Entry found) {
        Tuple tuple = found.tuple();
        boolean acted = altered.get(current);
        matched.set(current);
        Entry entry = acted ? found : guessCause(tuple);
        entries.set(current, entry);
        String text = NOT_GIVEN + Labels.of(tuple.emission()) + " as the log has it";
        note(text);
        differences.accept(new Difference(tuple.offset(), tuple.key(), entry.by(), false, text));
        if (entry.by() != null) {
            processor.follow(tuple, entry.by(), acted, this);
        }
    }

    /** Its cause is that of the last of its sort that the log lacked, or the one stored, or else the tuple before it. */
    private Entry guessCause(Tuple tuple) {
        Missing like = missing.getOrDefault(ReplayComparison.sortOf(tuple.emission()), new ArrayDeque<>(0))
                .pollLast();
        Entry stored = logged.entries().get(current);
        if (like != null) {
            return derived(tuple, like.by(), entries.get(like.cause()).offset(), like.since());
        }
        return stored.by() == null
                ? derived(tuple, ReplayComparison.makerNamedIn(tuple), tuple.offset() - 1, Entry.NONE)
                : derived(tuple, stored.by(), stored.cause(), stored.since());
    }

    /** For a log that lacks its beginning: what replay does not give is no news, and may have been gathered since offset 0. */
    void excuseDifferences() {
        entries.replaceAll(e -> new Entry(
                e.tuple(),
                e.time(),
                e.trace(),
                e.by(),
                e.cause(),
                e.notes().stream().anyMatch(note -> note.startsWith(NOT_GIVEN)) ? 0 : e.since(),
                e.heardBy(),
                e.notes().stream()
                        .filter(note -> !note.startsWith(NOT_GIVEN) && !note.startsWith(LACKED))
                        .toList()));
    }

    private void report(Missing lacked) {
        Tuple cause = entries.get(lacked.cause()).tuple();
        String reason = ReplayComparison.fieldsOf(lacked.emission()).text("reason");
        boolean unusable = cause.kind().isDefinition() && reason != null;
        String text = unusable
                ? "this definition cannot be replayed: " + reason
                : LACKED + Labels.of(lacked.emission()) + " that the log lacks";
        note(lacked.cause(), text);
        differences.accept(new Difference(cause.offset(), lacked.emission().key(), lacked.by(), unusable, text));
    }
}
