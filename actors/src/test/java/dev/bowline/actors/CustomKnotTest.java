package dev.bowline.actors;

import static dev.bowline.actors.Rig.SYSTEM;
import static dev.bowline.actors.Rig.failureOf;
import static dev.bowline.actors.Rig.feed;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.actors.MachineException.Problem;
import dev.bowline.core.Tuple;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Knots of the host's own, over restarts. */
class CustomKnotTest {
    private final Rig rig = new Rig();
    private final AtomicInteger wound = new AtomicInteger();

    private MachineBuilder counting(int every, boolean saves, String... settings) {
        return rig.machine(Counting.PROGRAMME, settings)
                .strategy("counting", (id, config) -> new Counting(every, saves, wound::incrementAndGet));
    }

    @Test
    void withACodecItsClewsComeFromTheSnapshot() {
        try (Machine machine = counting(3, true).start(SYSTEM)) {
            feed(machine, "a", "tick");
        }
        try (Machine machine = counting(3, true).start(SYSTEM)) {
            feed(machine, "a", "tick");
        }
        wound.set(0);
        try (Machine machine = counting(3, true).start(SYSTEM)) {
            feed(machine, "a", "tick");
        }
        assertThat(wound).hasValue(1);
        assertThat(rig.facts("counted")).hasSize(1);
    }

    @Test
    void withoutACodecTheLogIsReplayed() {
        try (Machine machine = counting(3, false, "journal.snapshot-every = 1").start(SYSTEM)) {
            feed(machine, "a", "tick", "tick");
        }
        wound.set(0);
        try (Machine machine = counting(3, false).start(SYSTEM)) {
            feed(machine, "a", "tick");
        }
        assertThat(rig.disk.snapshots()).isEmpty();
        assertThat(wound).hasValue(3);
        assertThat(rig.facts("counted")).hasSize(1);
    }

    @Test
    void aChangedKnotIsReportedWithItsOffsetUntilItIsRedefined() {
        try (Machine machine = counting(2, false).start(SYSTEM)) {
            feed(machine, "a", "tick", "tick", "tick");
        }
        List<Tuple> before = rig.disk.tuples();
        long readiness = rig.facts("counted").get(0).offset() - 1;
        for (int attempt = 0; attempt < 2; attempt++) {
            try (Machine machine = counting(4, false).start(SYSTEM)) {
                MachineException failure = failureOf(machine.started());
                assertThat(failure.problem()).isEqualTo(Problem.DIVERGED);
                assertThat(failure).hasMessageContaining("knot counter diverges from the log at offset " + readiness);
            }
        }
        assertThat(rig.disk.tuples()).isEqualTo(before);

        try (Machine machine = counting(4, false).redefine("counter").start(SYSTEM)) {
            feed(machine, "a", "tick", "tick", "tick");
        }
        assertThat(rig.facts("counted")).hasSize(1);
        try (Machine machine = counting(4, false).start(SYSTEM)) {
            feed(machine, "a", "tick");
        }
        assertThat(rig.values("counted", "understanding")).containsExactly("{\"ticks\":2}", "{\"ticks\":4}");
    }
}
