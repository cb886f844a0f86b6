package dev.bowline.benchmarks.machine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.membrane.ManualClock;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The soak with 100,000 keys, at 1,000 a second of a manual clock. Each step is twice the span that is kept. */
class SoakTest {
    private static final int STEPS = 5;
    private static final int BATCH_KEYS = 1000;

    @TempDir
    Path data;

    @Test
    void diskAndStateLevelOff() {
        List<Soak.Step> steps = run(true);

        for (Soak.Step later : steps.subList(2, STEPS)) {
            assertThat((double) later.diskBytes())
                    .as("%s", steps)
                    .isLessThan(1.25 * steps.get(1).diskBytes());
            assertThat((double) later.stateBytes())
                    .as("%s", steps)
                    .isLessThan(1.02 * steps.get(1).stateBytes());
        }
    }

    @Test
    void withoutTheSettingsBothGrow() {
        List<Soak.Step> steps = run(false);

        assertThat((double) steps.get(STEPS - 1).diskBytes())
                .isGreaterThan(1.8 * steps.get(1).diskBytes());
        assertThat((double) steps.get(STEPS - 1).stateBytes())
                .isGreaterThan(1.8 * steps.get(1).stateBytes());
    }

    private List<Soak.Step> run(boolean bounded) {
        ManualClock clock = new ManualClock(Instant.parse("2030-01-01T00:00:00Z"));
        try (Soak soak = new Soak(data, bounded, builder -> builder.clock(clock))) {
            List<Soak.Step> steps = Stream.generate(() ->
                            soak.step((int) (2 * Soak.KEEP.toSeconds()), BATCH_KEYS, machine -> {
                                Soak.await(machine.quiescence());
                                clock.advance(Duration.ofSeconds(1));
                                if (bounded) {
                                    // It removes nothing, and ends after the trim that the clock has begun.
                                    Soak.await(machine.trim(Duration.ofDays(1)));
                                }
                            }))
                    .limit(STEPS)
                    .toList();
            soak.finish();
            System.out.println(steps);
            return steps;
        }
    }
}
