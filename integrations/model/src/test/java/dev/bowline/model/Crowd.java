package dev.bowline.model;

import static dev.bowline.model.Support.await;

import dev.bowline.actors.Machine;
import dev.bowline.core.Fact;
import dev.bowline.membrane.TextEvent;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.IntStream;

/** Holds many conversations at once, and prints for each the text that its follower got, and its answer. */
final class Crowd {
    static final int SIZE = 1000;

    private Crowd() {}

    /** Takes a data directory and the model's URL. */
    public static void main(String[] arguments) {
        String settings = "bowline.controllers.model.in-flight-max = " + SIZE;
        try (Machine machine = Support.machine(Path.of(arguments[0]), arguments[1], settings, tool -> {})
                .start()) {
            List<CompletionStage<String>> conversations =
                    IntStream.range(0, SIZE).mapToObj(n -> converse(machine, n)).toList();
            conversations.forEach(conversation -> System.out.println(await(conversation)));
        }
    }

    private static CompletionStage<String> converse(Machine machine, int n) {
        String key = "customer-" + n;
        CompletableFuture<Boolean> joined = new CompletableFuture<>();
        int[] callsEnded = {0};
        CompletionStage<String> followed = machine.follow(key)
                .map(event -> {
                    joined.complete(true);
                    return event;
                })
                .takeWhile(event -> event.kind() != TextEvent.Kind.ENDED || ++callsEnded[0] < 2)
                .runFold("", (text, event) -> text + event.text(), machine.system());
        CompletionStage<Fact> replied = joined.thenCompose(
                yes -> machine.emitAndAwait(Support.said(key, "Find A" + n), Duration.ofMinutes(2), "agent.replied"));
        return followed.thenCombine(
                replied, (text, reply) -> text + " = " + reply.data().text("text"));
    }
}
