package dev.bowline.core.internal.step;

import dev.bowline.core.Emission;
import dev.bowline.core.internal.Halt;
import dev.bowline.core.internal.Limits;
import dev.bowline.core.internal.SharedParts;
import dev.bowline.core.internal.StateSize;
import dev.bowline.core.json.Json;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What one wave may still derive. Each key has an account, which pays for what is derived from its tuples. An account may
 * grow only while it is no larger than what the wave has left, so one key cannot take another's room however early it comes.
 */
final class WaveBudget {

    /** However full the wave is, the submitted emissions together may derive this fraction of it again. */
    private static final int RESERVE_DIVISOR = 4;

    /** The work of expressions that one key may cause: 25 evaluations at their own limit, or some seconds. */
    private static final long STEPS_MAX = 250_000_000;

    /** A key that has taken no more steps than this is not halted for what others have taken. */
    private static final long FEW_STEPS = 1000;

    /** A failure would have had a wave of its own, so each request that is cancelled allows its key this many more tuples. */
    private static final int TUPLES_PER_CANCELLATION = 20;

    /** A tuple and its entry, without the payload. */
    private static final int ENTRY_BYTES = 120;

    /** What one key has derived since the wave began, or since its halt. */
    static final class Account {

        private int tuples;
        private long weight;
        private long memory;
        private long steps;
        private int halts;
        private boolean isSubmitted;

        /** Starts it afresh, for what follows from its halt, and says whether that is its second. */
        boolean halt() {
            if (++halts == 1) {
                tuples = 0;
                weight = 0;
                memory = 0;
                steps = 0;
            }
            return halts > 1;
        }
    }

    private final Limits limits;
    private final long memoryMax;
    private final int submitted;
    private final Map<@Nullable String, Account> accounts = new HashMap<>(4);
    private final SharedParts shared = new SharedParts();
    private long weight;
    private long memory;

    /** On keys that the submission does not name. These share one limit too, since a loop can make ever more of them. */
    private long stepsElsewhere;

    /** {@code memoryMax} is the heap that the wave's derived tuples may take. */
    WaveBudget(Limits limits, long memoryMax, List<Emission> submission) {
        this.limits = limits;
        this.memoryMax = memoryMax;
        this.submitted = submission.size();
        for (Emission emission : submission) {
            accountOf(emission.key()).isSubmitted = true;
            haveAlready(emission.payload());
        }
    }

    /** The value has its memory already, as what is submitted has, so to repeat it costs none. */
    void haveAlready(Json value) {
        shared.footprintAddedBy(value);
    }

    /** Why an account could not pay for all of these, if it could not. Nothing is charged. */
    @Nullable
    String excessOf(Account account, List<Emission> emissions) {
        Account trial = new Account();
        trial.tuples = account.tuples;
        trial.weight = account.weight;
        trial.memory = account.memory;
        int met = shared.size();
        String excess = null;
        for (int i = 0; i < emissions.size() && excess == null; i++) {
            excess = chargeForTuple(trial, emissions.get(i));
        }
        weight -= trial.weight - account.weight;
        memory -= trial.memory - account.memory;
        shared.keepFirst(met);
        return excess;
    }

    Account accountOf(@Nullable String key) {
        return accounts.computeIfAbsent(key, unused -> new Account());
    }

    /** Charges an account for an emission, or says why it cannot pay. */
    @Nullable
    String chargeForTuple(Account account, Emission emission) {
        long heavier = emission.payload().weight();
        if (emission.payload().depth() > Limits.DERIVED_DEPTH_MAX) {
            return "would nest a value over " + Limits.DERIVED_DEPTH_MAX + " deep";
        } else if (account.tuples >= limits.waveTuples()) {
            return "would derive over " + limits.waveTuples() + " tuples (bowline.limits.wave-tuples)";
        } else if (!fits(account.weight + heavier, weight + heavier, 2 * limits.waveBytes())) {
            return "would pass this key's share of " + limits.waveBytes() + " bytes (bowline.limits.wave-bytes)";
        }
        int met = shared.size();
        long larger = ENTRY_BYTES
                + (accounts.containsKey(emission.key()) ? 0 : ENTRY_BYTES + StateSize.of(emission.key()))
                + shared.footprintAddedBy(emission.payload());
        if (!fits(account.memory + larger, memory + larger, memoryMax)) {
            shared.keepFirst(met);
            return "would pass this key's share of the " + (memoryMax >> 20) + " MiB of heap that it may take (-Xmx)";
        }
        account.tuples += Halt.isCancellation(emission) ? -TUPLES_PER_CANCELLATION : 1;
        account.weight += heavier;
        account.memory += larger;
        weight += heavier;
        memory += larger;

        return null;
    }

    /** Charges an account for work that has been done, and says why it can pay for no more, if it cannot. */
    @Nullable
    String chargeForSteps(Account account, long steps) {
        account.steps += steps;
        stepsElsewhere += account.isSubmitted ? 0 : steps;
        boolean isSpent = account.steps > STEPS_MAX
                || (!account.isSubmitted && stepsElsewhere > STEPS_MAX && account.steps > FEW_STEPS);
        return isSpent ? "has taken over " + STEPS_MAX + " steps of expressions" : null;
    }

    private boolean fits(long own, long all, long max) {
        return own <= max - all || (own <= max / RESERVE_DIVISOR / submitted && all <= max + max / RESERVE_DIVISOR);
    }

    /** The heap that the derived tuples take. */
    long memory() {
        return memory;
    }
}
