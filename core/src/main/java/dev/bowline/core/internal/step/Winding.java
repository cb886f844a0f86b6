package dev.bowline.core.internal.step;

import dev.bowline.core.DefinitionId;
import dev.bowline.core.Emission;
import dev.bowline.core.Kind;
import dev.bowline.core.internal.Halt;
import dev.bowline.core.internal.Limits;
import dev.bowline.core.internal.processor.Processor;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Entry;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Derives one submission's wave, and stamps it with offsets. The tuples that were derived from one generation are the next;
 * if they pass a limit, the wave is halted and the processor never sees them.
 */
final class Winding extends WaveInProgress {
    private static final int CYCLE_SEARCH_MAX = 200;

    private final long firstOffset;
    private final Limits limits;
    private int derivedCount;
    private long derivedBytes;
    private boolean halted;

    /** The first limit that this generation has passed, and the index of the tuple that did it. */
    private @Nullable String excess;

    private int culprit;

    Winding(Processor processor, long firstOffset, List<Emission> submission, Instant time, Limits limits) {
        super(processor, time);
        this.firstOffset = firstOffset;
        this.limits = limits;
        for (Emission emission : submission) {
            entries.add(Entry.bare(emission.at(firstOffset + entries.size()), time));
        }
        int next = 0;
        while (next < entries.size()) {
            for (int end = entries.size(); next < end; next++) {
                process(next);
            }
            if (excess != null) {
                halt(firstOffset + next);
                next = entries.size() - 1;
            }
        }
        processor.endWave(this);
    }

    @Override
    public boolean emit(DefinitionId by, long since, Emission emission) {
        JsonObject payload = emission.payload();
        if (payload.depth() > Limits.DERIVED_DEPTH_MAX) {
            exceed("left out " + label(emission) + ", which nests over " + Limits.DERIVED_DEPTH_MAX + " deep");
        } else if (derivedBytes + payload.weight() > limits.waveBytes()) {
            exceed("left out " + label(emission) + ", which takes it past " + limits.waveBytes()
                    + " bytes (bowline.limits.wave-bytes)");
        } else {
            derivedBytes += payload.weight();
            entries.add(derived(emission.at(firstOffset + entries.size()), by, firstOffset + current, since));
            if (++derivedCount > limits.waveTuples()) {
                exceed("derived over " + limits.waveTuples() + " tuples (bowline.limits.wave-tuples)");
            }
        }
        return true;
    }

    private void exceed(String how) {
        if (excess == null) {
            excess = how;
            culprit = current;
        }
    }

    private void halt(long from) {
        String reason = "the wave " + excess
                + cycleBehind(culprit).map(cycle -> ", in the cycle " + cycle).orElse("");
        Emission halt =
                Halt.fact(from, reason, halted).on(entries.get(culprit).tuple().key());
        entries.add(halted(halt.at(firstOffset + entries.size()), from));
        halted = true;
        excess = null;
        derivedCount = 0;
        derivedBytes = 0;
    }

    /** Walks back through the causes until a step repeats. */
    private Optional<String> cycleBehind(int index) {
        List<String> steps = new ArrayList<>();
        for (Entry entry = entries.get(index);
                steps.size() < CYCLE_SEARCH_MAX;
                entry = entries.get((int) (entry.cause() - firstOffset))) {
            String step = label(entry.tuple().emission());
            int repeated = steps.indexOf(step);
            steps.add(0, step);
            if (repeated >= 0) {
                return Optional.of(String.join(" -> ", steps.subList(0, repeated + 2)));
            } else if (entry.by() == null) {
                break;
            }
        }
        return Optional.empty();
    }

    private static String label(Emission emission) {
        return emission.kind() == Kind.FACT
                ? emission.fact().type()
                : "knot " + emission.payload().text("knotId");
    }
}
