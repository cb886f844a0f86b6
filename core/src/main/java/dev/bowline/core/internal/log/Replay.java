package dev.bowline.core.internal.log;

import static java.util.Objects.requireNonNullElse;

import dev.bowline.core.DamagedJournalException;
import dev.bowline.core.Kind;
import dev.bowline.core.Strategies;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.Rows;
import dev.bowline.core.internal.processor.Halt;
import dev.bowline.core.internal.processor.Processor;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Rebuilds a machine's state from its commits. What the processor derives is already on the log, so it is compared
 * with the log and then discarded.
 */
public final class Replay {
    private static final Row PROCESSOR_FOLLOWS = Row.of("processor");

    /** Stands for the binds, where derived tuples are grouped by the knot that made them. */
    private static final String BINDS = "";

    private final Processor processor;
    private final LogState books;
    private final Map<String, Long> diverged = new TreeMap<>();

    public Replay(Strategies strategies, int idWindow) {
        this.processor = new Processor(strategies);
        this.books = new LogState(idWindow);
    }

    /** The rows of a snapshot, from cuts that were taken at the same commit. */
    public static Rows snapshot(Rows books, Rows processor) {
        return Rows.concat(List.of(books, sink -> sink.accept(PROCESSOR_FOLLOWS), processor));
    }

    /** Starts from a snapshot, before any commit is applied. If it throws, this replay is of no further use. */
    public void restore(Rows snapshot) {
        Deque<Consumer<Row>> sections = new ArrayDeque<>(List.of(books::restore, processor.restorer()));
        snapshot.writeTo(row -> {
            if (row.equals(PROCESSOR_FOLLOWS)) {
                sections.removeFirst();
            } else {
                sections.getFirst().accept(row);
            }
        });
    }

    /** Applies the next commit, or throws {@link DamagedJournalException} if it cannot be the next. */
    public void apply(Commit commit, Consumer<Change> changes) {
        if (commit.sequence() != books.lastSequence() + 1 || commit.firstOffset() != books.nextOffset()) {
            throw new DamagedJournalException(
                    "the journal has a gap at offset " + books.nextOffset() + ": after commit " + books.lastSequence()
                            + " comes commit " + commit.sequence() + ", from offset " + commit.firstOffset());
        }
        commit.forEachWave(this::replay);
        books.enter(commit, changes);
    }

    private void replay(Commit.Span span, List<Tuple> wave) {
        List<Tuple> derived = new ArrayList<>();
        long end = wave.get(0).offset() + span.submitted();
        for (Tuple tuple : seen(wave)) {
            if (tuple.kind() == Kind.KNOT_DEFINED && tuple.key() == null) {
                diverged.remove(String.valueOf(tuple.payload().text("id")));
            }
            processor.process(tuple, (by, emission) -> derived.add(emission.at(end + derived.size())));
        }
        processor.endWave();
        List<Tuple> logged = wave.subList(span.submitted(), wave.size());
        // A halted wave may have left tuples out, so it cannot be compared.
        if (!derived.equals(logged)
                && wave.stream().allMatch(tuple -> Halt.from(tuple).isEmpty())) {
            blame(byKnot(derived), byKnot(logged));
        }
    }

    /** The wave without the stretches that were halted. */
    private static List<Tuple> seen(List<Tuple> wave) {
        List<Tuple> seen = new ArrayList<>(wave.size());
        for (Tuple tuple : wave) {
            Halt.from(tuple).ifPresent(from -> seen.removeIf(earlier -> earlier.offset() >= from));
            seen.add(tuple);
        }
        return seen;
    }

    private static Map<String, List<Tuple>> byKnot(List<Tuple> tuples) {
        return tuples.stream()
                .collect(Collectors.groupingBy(tuple -> requireNonNullElse(
                        ReplayComparison.fieldsOf(tuple.emission()).text("knotId"), BINDS)));
    }

    private void blame(Map<String, List<Tuple>> derived, Map<String, List<Tuple>> logged) {
        Set<String> makers = new TreeSet<>(derived.keySet());
        makers.addAll(logged.keySet());
        for (String maker : makers) {
            OptionalLong offset =
                    firstDifference(derived.getOrDefault(maker, List.of()), logged.getOrDefault(maker, List.of()));
            if (offset.isPresent() && maker.equals(BINDS)) {
                throw new DamagedJournalException(
                        "the binds do not give what the log holds at offset " + offset.getAsLong());
            }
            offset.ifPresent(at -> diverged.putIfAbsent(maker, at));
        }
    }

    private static OptionalLong firstDifference(List<Tuple> derived, List<Tuple> logged) {
        for (int i = 0; i < Math.max(derived.size(), logged.size()); i++) {
            if (i == logged.size()) {
                return OptionalLong.of(derived.get(i).offset());
            } else if (i == derived.size()
                    || !ReplayComparison.covers(logged.get(i), derived.get(i).emission())) {
                return OptionalLong.of(logged.get(i).offset());
            }
        }
        return OptionalLong.empty();
    }

    /** The knots that no longer give what the log holds, each with the offset where that starts. */
    public Map<String, Long> diverged() {
        return Collections.unmodifiableMap(diverged);
    }

    public Processor processor() {
        return processor;
    }

    public LogState books() {
        return books;
    }
}
