package dev.bowline.actors;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.core.internal.Limits;
import dev.bowline.core.reading.Entry;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** Programmes that loop, under limits so small that halts strike anywhere. It takes the options of {@link SimulationTest}. */
class RandomHaltsTest {
    private static final long FIRST = Long.getLong("bowline.first-seed", 0);
    private static final long SEEDS = Long.getLong("bowline.seeds", 50);
    private static final int STEPS = 60;
    private static final Limits ROOMY = PureCore.DEFAULTS.limits();

    private final Map<String, Long> seen = new TreeMap<>();

    @Test
    void replayAgreesAndNothingIsLeftBehind() {
        for (long seed = FIRST; seed < FIRST + SEEDS; seed++) {
            run(seed);
        }

        assertThat(seen).containsKeys("each halted", "cancel_on halted", "expiry halted", "chain of deadlines halted");
    }

    private void run(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        RandomProgramme source = RandomProgramme.looping(random.split());
        Limits limits = new Limits(
                ROOMY.payloadBytes(),
                ROOMY.payloadDepth(),
                ROOMY.submissionTuples(),
                random.nextInt(1, 14),
                random.nextInt(300, 8000),
                ROOMY.waveMemory(),
                random.nextInt(1, 6));
        int factsMax = random.nextBoolean() ? 1 : 3;
        try {
            PureRun run = new PureRun(limits, 1 << 30);
            run.emit(source.worded("go").definitions());
            for (int step = 0; step < STEPS; step++) {
                RandomSteps.take(run, source, factsMax, random);
            }
            if (factsMax == 1) {
                // After a halt, a reader of a bare log may guess wrong where a submission of several facts begins.
                new Audit(run.commits).aBareLogReadsAlike();
            }
            RandomSteps.finish(run);
            audit(run);

            PureRun regrouped = new PureRun(limits, random.nextInt(1, 6));
            regrouped.step(run.submitted);
            assertThat(regrouped.entries)
                    .as("in other commits, with no restarts")
                    .isEqualTo(run.entries);
        } catch (RuntimeException | AssertionError e) {
            throw new AssertionError("seed " + seed + " failed, with " + limits + " on\n" + source, e);
        }
    }

    private void audit(PureRun run) {
        Audit audit = new Audit(run.commits);
        audit.offsetsAreDense();
        audit.eachOpeningHasOneFinalAnswer();
        audit.randomProgrammeWasObeyed(List.of(), event -> seen.merge(event, 1L, Long::sum));
        audit.replayGives(run.state);
        assertThat(run.entries).map(Entry::time).isSorted();
        audit.loadsAndErasuresWereSound(event -> {});
    }
}
