package dev.bowline.app.examples;

import static dev.bowline.app.examples.Trial.command;
import static dev.bowline.app.examples.Trial.example;
import static dev.bowline.app.examples.Trial.factsIn;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.actors.Bowline;
import dev.bowline.config.Programme;
import dev.bowline.core.Cause;
import dev.bowline.membrane.Answer;
import dev.bowline.membrane.Chat;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SupportTest {
    private static final Path SUPPORT = example("support");
    private static final Path ANSWERS = SUPPORT.resolve("answers.json");

    @TempDir
    Path data;

    private List<String> replies() {
        return factsIn(command("log", "--data", data), "agent.replied").stream()
                .map(reply -> reply.text("text"))
                .toList();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"approved": true}                  | refund: {"order":"A-2","refunded":54.00}
            {"approved": false, "reason": "no"} | refund: Not run: a person refused it. Their reason: no
            """)
    void theRefundWaitsForAPerson(String verdict, String outcome) {
        Path facts = SUPPORT.resolve("facts.jsonl");
        assertThat(command("run", SUPPORT, "--facts", facts, "--lockstep", "--answers", ANSWERS, "--data", data))
                .contains("the approval of refund (support#9)");
        assertThat(replies()).singleElement().asString().contains("47.40");
        assertThat(factsIn(command("log", "--data", data), "service.answered"))
                .anyMatch(answer -> answer.path("result").toString().equals("47.40"));

        command("run", SUPPORT, "--answers", ANSWERS, "--data", data, "--respond", "chat-2", "support#9", verdict);
        assertThat(replies()).hasSize(2).last().asString().endsWith(outcome);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aTurnWithNoAnswerEndsInAnApology(boolean isDown) {
        Model model = Model.answering(request ->
                isDown ? Answer.failed(Cause.ERROR, "down") : Answer.calls(Chat.Call.of("order", Map.of("id", "A-1"))));
        try (Trial trial = new Trial(
                Bowline.machine("support").programme(Programme.load(SUPPORT)).controller(model), data)) {
            trial.send("k", "user.said", Map.of("text", "hello"));

            assertThat(trial.first("k", "agent.replied").text("text")).startsWith("Sorry");
            assertThat(trial.reading().failures()).isNotEmpty().noneMatch(failure -> failure.unhandled());
        }
    }
}
