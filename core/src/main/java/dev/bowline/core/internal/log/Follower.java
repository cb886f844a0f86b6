package dev.bowline.core.internal.log;

import dev.bowline.core.Emission;
import dev.bowline.core.Kind;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.processor.Effects;
import dev.bowline.core.internal.processor.Halt;
import dev.bowline.core.internal.processor.Processor;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;

/**
 * Follows a bare list of tuples, which does not say where waves end or what was derived from what, by replaying it and
 * matching what the processor derives against what comes next.
 *
 * <p>A tuple is processed only once the next one shows that it had to be, since a {@code wave.halted} further on may
 * say that it never was.
 *
 * @param <T> what the listener wants to know about a derived tuple
 */
public final class Follower<T> {
    private static final Set<String> DERIVED_TYPES = Set.of(
            FactTypes.SERVICE_REQUEST,
            FactTypes.INFERENCE_REQUEST,
            FactTypes.BIND_REJECTED,
            FactTypes.KNOT_FAILED,
            FactTypes.KNOT_EXPIRED,
            FactTypes.TIMER_SET,
            FactTypes.TIMER_CANCELLED);

    public interface Listener<T> {
        /** Receives the effects of one tuple. It must pass each emission to {@code expect}, with its own note. */
        Effects effectsOf(Tuple tuple, BiConsumer<Emission, T> expect);

        /** Replay derived this, but the log went on without it. */
        void missing(Emission emission, T note);
    }

    /** How a tuple came to be on the log. */
    public enum Source {
        /** Submitted when nothing was left to process. */
        STARTS_WAVE,
        /** Submitted along with the one before, or a halt. */
        JOINS_WAVE,
        DERIVED,
        /** Only a processor writes such a tuple, but replay gave none like it, or one that differs. */
        DIVERGED
    }

    /** The source of a tuple, with the listener's note if replay gave it or one like it. */
    public record Match<T>(Source source, Optional<T> note) {}

    private record Expected<T>(Emission emission, T note) {}

    private final Processor processor;
    private final Listener<T> listener;
    private final Deque<Tuple> unprocessed = new ArrayDeque<>();
    private final Deque<Expected<T>> expected = new ArrayDeque<>();

    public Follower(Processor processor, Listener<T> listener) {
        this.processor = processor;
        this.listener = listener;
    }

    public Match<T> follow(Tuple tuple) {
        Match<T> match = match(tuple);
        unprocessed.add(tuple);
        return match;
    }

    private Match<T> match(Tuple tuple) {
        OptionalLong haltedFrom = Halt.from(tuple);
        if (haltedFrom.isPresent()) {
            processWhile(() -> unprocessed.getFirst().offset() < haltedFrom.getAsLong());
            unprocessed.clear();
            expected.clear();
            return new Match<>(Source.JOINS_WAVE, Optional.empty());
        }
        processWhile(expected::isEmpty);
        if (!expected.isEmpty()
                && ReplayComparison.covers(tuple, expected.getFirst().emission())) {
            return new Match<>(
                    Source.DERIVED, Optional.of(expected.removeFirst().note()));
        } else if (onlyProcessorsWrite(tuple)
                || (!expected.isEmpty()
                        && ReplayComparison.fieldsOf(tuple.emission()).has("triggeredBy"))) {
            return search(tuple);
        } else if (!expected.isEmpty()) {
            return new Match<>(Source.JOINS_WAVE, Optional.empty());
        }
        processor.endWave();
        return new Match<>(Source.STARTS_WAVE, Optional.empty());
    }

    /** For a tuple that is not the one expected next: the first that it equals, else the last of its sort. */
    private Match<T> search(Tuple tuple) {
        Optional<Expected<T>> found = expected.stream()
                .filter(next -> ReplayComparison.covers(tuple, next.emission()))
                .findFirst();
        Source source = Source.DERIVED;
        if (found.isEmpty()) {
            processWhile(() -> true);
            found = expected.stream()
                    .filter(next -> ReplayComparison.covers(tuple, next.emission()))
                    .findFirst();
        }
        if (found.isEmpty()) {
            source = Source.DIVERGED;
            List<Object> sort = ReplayComparison.sortOf(tuple.emission());
            found = expected.stream()
                    .filter(next -> ReplayComparison.sortOf(next.emission()).equals(sort))
                    .reduce((first, last) -> last);
        }
        found.ifPresent(match -> {
            for (Expected<T> next = expected.removeFirst(); !next.equals(match); next = expected.removeFirst()) {
                listener.missing(next.emission(), next.note());
            }
        });
        return new Match<>(source, found.map(Expected::note));
    }

    /** Processes what is left. Anything that this derives is missing from the log. */
    public void finish() {
        processWhile(() -> true);
        processor.endWave();
        expected.forEach(next -> listener.missing(next.emission(), next.note()));
        expected.clear();
    }

    private void processWhile(BooleanSupplier condition) {
        while (!unprocessed.isEmpty() && condition.getAsBoolean()) {
            Tuple tuple = unprocessed.removeFirst();
            processor.process(
                    tuple, listener.effectsOf(tuple, (emission, note) -> expected.add(new Expected<>(emission, note))));
        }
    }

    private static boolean onlyProcessorsWrite(Tuple tuple) {
        return tuple.kind() == Kind.KNOT_READY
                || (tuple.kind() == Kind.FACT
                        && DERIVED_TYPES.contains(tuple.fact().type()));
    }
}
