package dev.bowline.actors;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.core.internal.Limits;
import dev.bowline.core.internal.log.OpenRequest;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Entry;
import dev.bowline.membrane.Answer;
import java.time.Duration;
import java.util.ArrayList;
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
                step(run, source, factsMax, random);
            }
            if (factsMax == 1) {
                // After a halt, a reader of a bare log may guess wrong where a submission of several facts begins.
                new Audit(run.commits).aBareLogReadsAlike();
            }
            finish(run);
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

    private static void step(PureRun run, RandomProgramme source, int factsMax, SplittableRandom random) {
        String key = source.key();
        List<OpenRequest> open = run.requestsOn(key);
        OpenRequest request = open.isEmpty() ? null : open.get(random.nextInt(open.size()));
        int choice = random.nextInt(16);
        if (choice < 4 && request != null) {
            run.answer(
                    request,
                    request.isInference()
                            ? Answer.inference("state", random.nextInt(1, 5) / 4.0)
                            : Answer.result(JsonObject.of("items", List.of(request.offset()))));
        } else if (choice < 7 && request != null) {
            run.fail(request);
            if (choice == 6) {
                run.submit(new Submission.Retry(request.id()));
            }
        } else if (choice == 7) {
            run.submit(new Submission.Cancellation(key, "enough"));
        } else if (choice == 8) {
            run.restart();
        } else if (choice < 11) {
            run.pass(Duration.ofSeconds(random.nextInt(50)));
        } else {
            run.now = run.now.plusSeconds(choice == 11 ? random.nextInt(50) : 0);
            run.emit(source.submission().stream().limit(factsMax).toList());
        }
    }

    /** Closes each key, cancels what is open, and lets all deadlines run out. */
    private static void finish(PureRun run) {
        RandomProgramme.KEYS.forEach(key -> run.emit(List.of(Rig.fact(key, "in.end"))));
        RandomProgramme.KEYS.forEach(key -> run.submit(new Submission.Cancellation(key, "enough")));
        run.pass(Duration.ofHours(1));
    }

    private void audit(PureRun run) {
        Audit audit = new Audit(run.commits);
        audit.offsetsAreDense();
        audit.eachOpeningHasOneFinalAnswer();
        audit.randomProgrammeWasObeyed(List.of(), event -> seen.merge(event, 1L, Long::sum));
        audit.replayGives(run.state);
        assertThat(run.entries).map(Entry::time).isSorted();

        List<String> rows = new ArrayList<>();
        run.state.cut().orElseThrow().writeTo(row -> rows.add(row.tag()));
        assertThat(rows)
                .doesNotContain("held", "deadline", "timer", "open", "list", "item", "chain", "spent", "inference");
    }
}
