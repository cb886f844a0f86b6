package dev.bowline.cluster.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.cluster.internal.Logs.Logged;
import dev.bowline.cluster.internal.SimulatedCluster.Absence;
import dev.bowline.cluster.internal.Traffic.Attempt;
import dev.bowline.cluster.internal.Traffic.Write;
import dev.bowline.core.Emission;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Whether a fact met a deadline depends on when a node took it, and on nothing that befell the cluster. */
record DeadlineAudit(Logs logs, Traffic traffic, List<Absence> absences, Duration hold, Consumer<String> seen) {
    void eachWasDecidedByWhenItsFactWasTaken() {
        for (Write write : traffic.writes) {
            for (Emission fact : write.facts()) {
                Stream.concat(logs.copiesOf(fact).stream(), logs.hopsOf(fact).stream())
                        .filter(logged -> logged.tuple().key().startsWith("order"))
                        .forEach(logged -> check(write, logged));
            }
        }
    }

    /** An order's key gets two facts. The first to come sets the deadline, and the second races it. */
    private void check(Write write, Logged racer) {
        Optional<Logged> set = firstBefore(racer, "timer.set");
        if (set.isEmpty()) {
            return;
        }
        Instant due = set.get().time().plus(Market.DEADLINE);
        Optional<Logged> fired = firstBefore(racer, "timer.fired");
        Attempt attempt = write.first();
        boolean isDirect = racer.type().startsWith("in.");
        if (!attempt.time().isBefore(due)) {
            if (isDirect) {
                assertThat(fired)
                        .as("the deadline at %s, before %s", due, write)
                        .isPresent();
                seen.accept("late fact lost");
            }
        } else if (fired.isEmpty()) {
            if (racer.time().isAfter(due)) {
                seen.accept(isDirect ? "delayed fact won" : "delayed forwarded fact won");
            }
            if (racer.time().isAfter(due.plus(hold))) {
                seen.accept("fact won after an absence longer than the hold");
            }
        } else if (attempt.hasReceipt() && attempt.told().join().byMember()) {
            assertThat(fired.get().time())
                    .as("when the deadline at %s fired, ahead of %s", due, write)
                    .isAfterOrEqualTo(endOfHold(racer.partition(), due));
            seen.accept("hold ran out");
        }
    }

    private Optional<Logged> firstBefore(Logged racer, String type) {
        return logs.on(racer.tuple().key())
                .filter(logged -> logged.tuple().isFact(type) && logged.offset() < racer.offset())
                .findFirst();
    }

    /** A hold begins again when its partition comes back. Logs keep their times to the millisecond. */
    private Instant endOfHold(int partition, Instant due) {
        Instant end = due.plus(hold);
        for (Absence absence : absences) {
            Instant again = Instant.ofEpochMilli(absence.to().toEpochMilli()).plus(hold);
            if (absence.partition() == partition && absence.from().isBefore(end) && again.isAfter(end)) {
                end = again;
            }
        }
        return end;
    }
}
