package dev.bowline.core.internal.log;

import dev.bowline.core.Emission;
import dev.bowline.core.Fact;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.json.JsonObject;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Judges the facts that come from other partitions. In one log a loop over keys is one wave, and is halted; here it is many, so
 * their chain is counted instead. The counts are not stored, since a halt is on the log where it happened.
 */
public final class Arrivals {
    /** A chain that has crossed less often than this is taken to be no loop, and is not counted. */
    private static final int FEW_CROSSINGS = 8;

    private static final int CHAINS_MAX = 10_000;

    private final LogState log;

    /** How many facts of each long chain have come, by its root. The one that was last heard of is last. */
    private final Map<Long, Integer> counts = new LinkedHashMap<>(16, 0.75f, true);

    public Arrivals(LogState log) {
        this.log = log;
    }

    /** A repeat is settled with nothing appended. A chain that has brought over {@code chainMax} facts is halted. */
    public LogState.Decision decide(Submission.Arrival arrival, int chainMax) {
        Forward forward = arrival.forward();
        long received = log.ledger().forwards().received(arrival.from());
        if (received > arrival.sent() || forward.sequence() > received + 1) {
            return new LogState.Settle(
                    new Outcome.Rejected("it has had " + received + " facts from partition " + arrival.from()
                            + ", which has sent " + arrival.sent() + " and now sends number " + forward.sequence()));
        } else if (forward.sequence() <= received) {
            return new LogState.Settle(new Outcome.Appended(log.nextOffset(), 0));
        }
        Arrived arrived = Arrived.of(arrival.from(), forward);
        Emission fact = forward.fact();
        Emission next = count(arrived.chain()) > chainMax ? haltOf(fact, chainMax) : fact;
        return new LogState.Append(
                List.of(arrived.toFact().on(fact.key()), next), null, 0, forward.origin(), forward.trace());
    }

    private int count(Lineage chain) {
        if (chain.crossings() < FEW_CROSSINGS) {
            return chain.crossings();
        }
        int count = counts.merge(chain.root(), 1, Integer::sum);
        if (counts.size() > CHAINS_MAX) {
            counts.remove(counts.keySet().iterator().next());
        }
        return Math.max(count, chain.crossings());
    }

    /** It is final, so that no knot can take it up and go on with the loop. */
    private static Emission haltOf(Emission fact, int chainMax) {
        String reason =
                "over " + chainMax + " facts that follow from one have crossed partitions (bowline.limits.wave-tuples)";
        JsonObject data = JsonObject.of("leftOut", fact.fact().type(), "reason", reason);
        return new Fact(FactTypes.WAVE_HALTED, data.with("final", true)).on(fact.key());
    }
}
