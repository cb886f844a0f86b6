package dev.bowline.app.examples;

import static dev.bowline.app.examples.Trial.await;
import static dev.bowline.app.examples.Trial.example;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.actors.Bowline;
import dev.bowline.config.Programme;
import dev.bowline.core.Cause;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.Answer;
import dev.bowline.membrane.Request;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReviewTest {
    private static final Path REVIEW = example("review");

    @TempDir
    Path data;

    private Trial start(Model model) {
        return new Trial(
                Bowline.machine("review").programme(Programme.load(REVIEW)).controller(model), data);
    }

    /** The first draft is the brief, each revision adds a plus, and a text scores 4 for each of its pluses. */
    private static Answer write(Request request) {
        Json scope = request.scope();
        return Answer.result(
                switch (request.asker()) {
                    case "draft" -> scope.path("brief");
                    case "revise" ->
                        scope.path("critique").path("carried").path("text").asString() + "+";
                    default -> {
                        String text = scope.path("draft").path("result").asString();
                        long score = text.startsWith("hopeless")
                                ? 0
                                : 4 * text.chars().filter(c -> c == '+').count();
                        yield JsonObject.of("score", score, "advice", "more");
                    }
                });
    }

    private static JsonObject finished(String text, int score, int rounds) {
        return JsonObject.of("text", text, "score", score).with("rounds", rounds);
    }

    private static List<JsonObject> reviews(Trial trial) {
        return trial.all("review.finished").stream()
                .map(tuple -> tuple.fact().data())
                .toList();
    }

    @Test
    void aRequestThatFailsEndsTheReviewWithItsReason() {
        Model model = Model.answering(
                request -> request.uid().equals("revise#1") ? Answer.failed(Cause.ERROR, "no model") : write(request));
        try (Trial trial = start(model)) {
            trial.send("k", "brief.received", Map.of("text", "poor"));
            assertThat(trial.first("k", "review.failed")).isEqualTo(JsonObject.of("edition", 1, "reason", "no model"));
            assertThat(reviews(trial)).isEmpty();
        }
    }

    @Test
    void itStopsAtTheScoreOrAfterThreeRoundsAndALaterBriefGetsThreeMore() {
        try (Trial trial = start(Model.answering(ReviewTest::write))) {
            for (String brief : List.of("good++", "fair+", "hopeless", "hopeless again")) {
                trial.send("k", "brief.received", Map.of("text", brief));
            }
            assertThat(reviews(trial))
                    .containsExactly(
                            finished("good++", 8, 1),
                            finished("fair++", 8, 2),
                            finished("hopeless++", 0, 3),
                            finished("hopeless again++", 0, 3));
            assertThat(trial.all("draft.written")).hasSize(1 + 2 + 3 + 3);
            assertThat(trial.reading().finished()).isTrue();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"draft#1", "critique#1", "revise#2", "critique#3"})
    void aSecondBriefStartsAfreshWhateverIsInFlight(String slow) {
        CompletableFuture<Request> held = new CompletableFuture<>();
        CompletableFuture<Answer> late = new CompletableFuture<>();
        Model model = new Model(request -> request.uid().equals(slow) && held.complete(request)
                ? late
                : CompletableFuture.completedFuture(write(request)));
        try (Trial trial = start(model)) {
            trial.post("k", "brief.received", Map.of("text", "first"));
            Answer stale = write(await(held));
            trial.post("k", "brief.received", Map.of("text", "second"));
            late.complete(stale);
            trial.settle();
            assertThat(reviews(trial)).containsExactly(finished("second++", 8, 3));
        }
    }

    @Test
    void theCommandOfItsReadmeRuns() {
        String log = Trial.command(
                "run",
                REVIEW,
                "--facts",
                REVIEW.resolve("facts.jsonl"),
                "--answers",
                REVIEW.resolve("answers.json"),
                "--lockstep",
                "--data",
                data,
                "--jsonl");
        assertThat(Trial.factsIn(log, "review.finished"))
                .extracting(fact -> fact.path("rounds").asLong())
                .containsExactly(3L, 3L);
    }
}
