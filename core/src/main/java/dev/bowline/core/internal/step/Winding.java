package dev.bowline.core.internal.step;

import static java.util.Objects.requireNonNull;

import dev.bowline.core.DefinitionId;
import dev.bowline.core.Emission;
import dev.bowline.core.Kind;
import dev.bowline.core.Trace;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.Halt;
import dev.bowline.core.internal.expression.Effort;
import dev.bowline.core.internal.log.Ledger;
import dev.bowline.core.internal.processor.Processor;
import dev.bowline.core.json.Json;
import dev.bowline.core.reading.Entry;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Derives one submission's wave, and stamps it with offsets. A key that passes a limit is {@linkplain Halt halted}. */
final class Winding extends WaveInProgress {
    private static final int CYCLE_SEARCH_MAX = 200;

    final WaveBudget budget;
    private final long firstOffset;

    Winding(
            Processor processor,
            Ledger ledger,
            long firstOffset,
            List<Emission> submission,
            Instant time,
            Trace trace,
            WaveBudget budget) {
        super(processor, ledger, time, trace);
        this.firstOffset = firstOffset;
        this.budget = budget;
        for (Emission emission : submission) {
            entries.add(bare(emission.at(nextOffset())));
        }
        Effort effort = Effort.ofThisThread();
        for (int next = 0; next < entries.size(); next++) {
            long before = effort.steps();
            process(next);
            if (effort.steps() > before) {
                chargeForWork(effort.steps() - before);
            }
        }
        processor.endWave(this);
    }

    @Override
    public long nextOffset() {
        return firstOffset + entries.size();
    }

    @Override
    public boolean emit(DefinitionId by, long since, Emission emission) {
        Tuple cause = entries.get(current).tuple();
        // A definition or an erasure may end any number of deadlines and requests, and each frees more heap than its
        // fact takes.
        boolean isFree = (cause.kind().isDefinition() || cause.isFact(FactTypes.FORGOTTEN))
                && (FactTypes.TIMER_CANCELLED.equals(emission.payload().text("factType"))
                        || Halt.isCancellation(emission));
        if (!isFree && !halts.stop(cause, nextOffset())) {
            WaveBudget.Account account = budget.accountOf(cause.key());
            String excess = budget.chargeForTuple(account, emission);
            if (excess != null) {
                halt(cause, label(emission), excess, account.halt());
            }
        }
        if (halts.leaveOut(cause, nextOffset(), emission)) {
            return false;
        }
        entries.add(derived(emission.at(nextOffset()), by, cause.offset(), since));
        return true;
    }

    @Override
    public boolean emitAll(DefinitionId by, long since, List<Emission> emissions) {
        Tuple cause = entries.get(current).tuple();
        WaveBudget.Account account = budget.accountOf(cause.key());
        String excess = isHalted() ? null : budget.excessOf(account, emissions);
        if (excess != null) {
            halt(cause, label(emissions.get(0)), excess, account.halt());
        }
        return super.emitAll(by, since, emissions);
    }

    @Override
    public void handOver(Json value) {
        budget.haveAlready(value);
    }

    private void chargeForWork(long steps) {
        Tuple cause = entries.get(current).tuple();
        WaveBudget.Account account = budget.accountOf(cause.key());
        String excess = isHalted() ? null : budget.chargeForSteps(account, steps);
        if (excess != null) {
            halt(cause, "all that would follow", excess, account.halt());
        }
    }

    private void halt(Tuple cause, String leftOut, String excess, boolean isFinal) {
        String reason = "the wave " + excess
                + cycleBehind(current).map(cycle -> ", in the cycle " + cycle).orElse("");
        Tuple halt = Halt.fact(cause.offset(), leftOut, reason, isFinal)
                .on(cause.key())
                .at(nextOffset());
        entries.add(halted(halt, cause.offset()));
        halts.add(cause.key(), requireNonNull(Halt.in(halt)));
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
