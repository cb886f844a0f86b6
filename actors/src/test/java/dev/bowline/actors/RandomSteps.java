package dev.bowline.actors;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.core.internal.log.OpenRequest;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.Answer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** Plays the world to a {@link PureRun} of a {@link RandomProgramme}. No choice depends on an offset or a name. */
final class RandomSteps {
    private RandomSteps() {}

    static void take(PureRun run, RandomProgramme source, int factsMax, SplittableRandom random) {
        String key = source.key();
        List<OpenRequest> open = run.requestsOn(key);
        OpenRequest request = open.isEmpty() ? null : open.get(random.nextInt(open.size()));
        int choice = random.nextInt(16);
        if (choice < 4 && request != null) {
            run.answer(
                    request,
                    request.isInference()
                            ? Answer.inference("state", random.nextInt(1, 5) / 4.0)
                            : Answer.result(JsonObject.of("items", List.of(random.nextInt(1000)))));
        } else if (choice < 7 && request != null) {
            run.fail(request);
            if (choice == 6) {
                run.submit(new Submission.Retry(request.id()));
            }
        } else if (choice == 7) {
            run.submit(
                    random.nextInt(3) == 0 ? new Submission.Erasure(key) : new Submission.Cancellation(key, "enough"));
        } else if (choice == 8) {
            run.restart();
        } else if (choice < 11) {
            run.pass(Duration.ofSeconds(random.nextInt(50)));
        } else {
            run.now = run.now.plusSeconds(choice == 11 ? random.nextInt(50) : 0);
            run.emit(source.submission().stream().limit(factsMax).toList());
        }
    }

    /** Closes each key if the programme lets it, cancels what is open, and then forgets it. Either leaves no work. */
    static void finish(PureRun run) {
        RandomProgramme.KEYS.forEach(key -> run.emit(List.of(Rig.fact(key, "in.end"))));
        RandomProgramme.KEYS.forEach(key -> run.submit(new Submission.Cancellation(key, "enough")));
        if (RandomProgramme.KEYS.stream().allMatch(key -> run.stateOf(key).closed())) {
            assertNoWorkIsLeft(run);
        }
        run.pass(Duration.ofHours(1));
        RandomProgramme.KEYS.forEach(key -> run.submit(new Submission.Erasure(key)));
        assertNoWorkIsLeft(run);
    }

    private static void assertNoWorkIsLeft(PureRun run) {
        List<String> tags = new ArrayList<>();
        run.state.cut().orElseThrow().writeTo(row -> tags.add(row.tag()));
        assertThat(tags)
                .doesNotContain("held", "deadline", "timer", "open", "list", "item", "chain", "spent", "inference");
    }
}
