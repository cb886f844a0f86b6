package dev.bowline.testkit;

import dev.bowline.core.Emission;
import dev.bowline.core.Kind;
import dev.bowline.core.Strategies;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.Limits;
import dev.bowline.core.internal.step.MachineState;
import dev.bowline.core.internal.step.WaveFinder;
import dev.bowline.core.reading.Entry;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** One submission of a recorded log, and what was derived from it. */
record RecordedWave(List<Tuple> submitted, List<Tuple> derived) {
    /** The waves of a log, less its machine-wide definitions. Their ends are found by replay, under the log's own definitions. */
    static List<RecordedWave> split(List<Tuple> log, Strategies strategies) {
        List<RecordedWave> waves = new ArrayList<>();
        WaveFinder finder = new WaveFinder(strategies, Instant.EPOCH, wave -> {
            List<Tuple> tuples = wave.entries().stream().map(Entry::tuple).toList();
            List<Tuple> submitted = tuples.subList(0, wave.submitted());
            if (submitted.stream().noneMatch(tuple -> tuple.kind().isDefinition() && tuple.key() == null)
                    && !submitted.isEmpty()) {
                waves.add(new RecordedWave(submitted, tuples.subList(wave.submitted(), tuples.size())));
            }
        });
        log.forEach(finder::accept);
        finder.finish();
        return waves;
    }

    /** Runs the submission at its recorded offsets, and describes the first derived tuple that differs. */
    Optional<String> differenceUnder(MachineState state, Limits limits) {
        List<Tuple> replayed = state.derive(
                submitted.get(0).offset(),
                submitted.stream().map(Tuple::emission).toList(),
                limits);
        return IntStream.range(0, Math.max(derived.size(), replayed.size()))
                .filter(i -> i >= Math.min(derived.size(), replayed.size())
                        || !gist(derived.get(i)).equals(gist(replayed.get(i))))
                .mapToObj(i -> "  after    " + Lines.of(submitted.get(submitted.size() - 1))
                        + "\n  recorded " + line(derived, i)
                        + "\n  replayed " + line(replayed, i))
                .findFirst();
    }

    /** Only the machine's own facts have a reason that it words. In any other, that field is the programme's. */
    private static Emission gist(Tuple tuple) {
        return tuple.kind() == Kind.FACT && FactTypes.isReserved(tuple.fact().type())
                ? Emission.fact(
                        tuple.key(), tuple.fact().type(), tuple.fact().data().without("reason"))
                : tuple.emission();
    }

    private static String line(List<Tuple> tuples, int index) {
        return index < tuples.size() ? Lines.whole(tuples.get(index)) : "nothing more";
    }
}
