package dev.bowline.app;

import dev.bowline.actors.Machine;
import dev.bowline.actors.Receipt;
import dev.bowline.actors.Reply;
import dev.bowline.actors.SubmissionException;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonException;
import dev.bowline.files.BadInput;
import dev.bowline.membrane.Stages;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import picocli.CommandLine.Option;

/** The options of {@code run} that act on requests, failures and keys by hand, once the facts are fed. */
final class Interventions {
    @Option(
            names = "--respond",
            arity = "3",
            paramLabel = "KEY UID JSON",
            hideParamSyntax = true,
            description = "Answer a `via: caller` request. Repeats.")
    private List<String> responses = new ArrayList<>();

    @Option(
            names = "--retry",
            arity = "2",
            paramLabel = "KEY UID",
            hideParamSyntax = true,
            description = "Send a failed or held request again. Repeats.")
    private List<String> retries = new ArrayList<>();

    @Option(
            names = "--dismiss",
            arity = "2",
            paramLabel = "KEY OFFSET",
            hideParamSyntax = true,
            description = "Take the failure at this offset off the list of unhandled ones. Repeats.")
    private List<String> dismissals = new ArrayList<>();

    @Option(names = "--cancel", paramLabel = "KEY", description = "Fail the key's open requests as cancelled. Repeats.")
    private List<String> cancellations = new ArrayList<>();

    @Option(
            names = "--forget",
            paramLabel = "KEY",
            description = "Cancel the key's requests and drop its state; a later trim erases its data. Repeats.")
    private List<String> erasures = new ArrayList<>();

    Set<String> forgottenKeys() {
        return Set.copyOf(erasures);
    }

    /** Parses the options, and returns a step for each. A step waits for its receipt. */
    List<Consumer<Machine>> steps() {
        List<Consumer<Machine>> steps = new ArrayList<>();
        for (int i = 0; i < responses.size(); i += 3) {
            List<String> response = responses.subList(i, i + 3);
            Json result = parse(response.get(2));
            steps.add(machine -> await("--respond", machine.respond(response.get(0), response.get(1), result)));
        }
        for (int i = 0; i < retries.size(); i += 2) {
            List<String> retry = retries.subList(i, i + 2);
            steps.add(machine -> await("--retry", machine.retry(retry.get(0), retry.get(1))));
        }
        for (int i = 0; i < dismissals.size(); i += 2) {
            String key = dismissals.get(i);
            long offset = offset(dismissals.get(i + 1));
            steps.add(machine -> await("--dismiss", machine.dismiss(key, offset)));
        }
        cancellations.forEach(key -> steps.add(machine -> await("--cancel", machine.cancel(key))));
        erasures.forEach(key -> steps.add(machine -> await("--forget", machine.forget(key))));
        return steps;
    }

    private static long offset(String text) {
        if (!text.matches("\\d{1,18}")) {
            throw new BadInput("--dismiss: " + text + " is not an offset");
        }
        return Long.parseLong(text);
    }

    private static Json parse(String result) {
        try {
            return Json.parse(result);
        } catch (JsonException e) {
            throw new BadInput("--respond: " + result + " is not JSON: " + e.getMessage());
        }
    }

    private static void await(String option, CompletionStage<Receipt> receipt) {
        try {
            receipt.toCompletableFuture().join();
        } catch (CompletionException e) {
            if (Stages.causeOf(e) instanceof SubmissionException failure
                    && failure.reply() instanceof Reply.Refused refused) {
                throw new BadInput(option + ": " + refused.reason());
            }
            throw e;
        }
    }
}
