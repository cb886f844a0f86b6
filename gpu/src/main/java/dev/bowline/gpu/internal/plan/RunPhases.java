package dev.bowline.gpu.internal.plan;

import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * The steps of a run, by when they are done: {@code setup (leap | tick deliver? turn)* finish}.
 *
 * @param setup once: all that does not change with time
 * @param leap in place of several ticks, none of which is the first or is delivered
 * @param tick on every tick
 * @param deliver on the last tick, and on those whose frame is wanted
 * @param turn after every tick, for all memories at once
 * @param finish once, at the end
 */
public record RunPhases(
        List<Step> setup, List<Step> leap, List<Step> tick, List<Step> deliver, List<Step> turn, List<Step> finish) {
    static RunPhases empty() {
        return new RunPhases(
                new ArrayList<>(),
                new ArrayList<>(),
                new ArrayList<>(),
                new ArrayList<>(),
                new ArrayList<>(),
                new ArrayList<>());
    }

    /** Every step, phase by phase. */
    public List<Step> all() {
        return Stream.of(setup, leap, tick, deliver, turn, finish)
                .flatMap(List::stream)
                .toList();
    }

    RunPhases map(UnaryOperator<List<Step>> change) {
        return new RunPhases(
                change.apply(setup),
                change.apply(leap),
                change.apply(tick),
                change.apply(deliver),
                change.apply(turn),
                change.apply(finish));
    }
}
