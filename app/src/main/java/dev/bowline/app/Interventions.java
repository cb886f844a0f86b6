package dev.bowline.app;

import dev.bowline.actors.Machine;
import dev.bowline.actors.Receipt;
import dev.bowline.actors.Reply;
import dev.bowline.actors.SubmissionException;
import dev.bowline.core.JournalInUseException;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonException;
import dev.bowline.core.reading.KeyState;
import dev.bowline.files.BadInput;
import dev.bowline.membrane.Stages;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.pekko.stream.javadsl.Sink;
import picocli.CommandLine.Option;

/** The options of {@code run} that act on requests, failures and keys by hand, once the facts are fed. */
final class Interventions {
    private static final KeyState IDLE =
            new KeyState(Map.of(), Map.of(), Map.of(), List.of(), List.of(), List.of(), List.of(), false);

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

    /** Whether they make no sense in a new machine. Facts that are fed first may open requests, but leave no key to forget. */
    boolean needsAMachine(boolean feeds) {
        return !erasures.isEmpty() || (!feeds && !endpoints().isEmpty());
    }

    /** Those of the HTTP API that do the same. */
    private List<String> endpoints() {
        return Stream.of(
                        Map.entry("answers", responses),
                        Map.entry("retries", retries),
                        Map.entry("dismissals", dismissals),
                        Map.entry("cancellations", cancellations),
                        Map.entry("erasures", erasures))
                .filter(option -> !option.getValue().isEmpty())
                .map(Map.Entry::getKey)
                .toList();
    }

    /** The problem itself, unless it is that another process writes the journal: that gets the way to ask it. */
    RuntimeException withAdvice(RuntimeException problem, String machineId) {
        if (!(Stages.causeOf(problem) instanceof JournalInUseException refusal)
                || !String.valueOf(refusal.getMessage()).contains("is being written by")) {
            return problem;
        }
        return new JournalInUseException(refusal.getMessage() + ". If that is bowline serve, use "
                + (endpoints().isEmpty() ? List.of("facts") : endpoints())
                        .stream()
                                .map(endpoint -> "POST /api/machines/" + machineId + "/" + endpoint)
                                .collect(Collectors.joining(" and ")));
    }

    /** Parses the options, and returns a step for each. A step waits for its receipt. */
    List<Consumer<Machine>> steps(PrintWriter err) {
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
        erasures.forEach(key -> steps.add(machine -> forget(machine, key, err)));
        return steps;
    }

    /** A {@link KeyState} shows neither {@code once} marks nor simulations, so the warning speaks only of what waits. */
    private static void forget(Machine machine, String key, PrintWriter err) {
        // The erasure says what is wrong with the key or the machine.
        boolean wasIdle = machine.state(key)
                .handle((state, problem) -> IDLE.equals(state))
                .toCompletableFuture()
                .join();
        boolean isKnown = !wasIdle
                || machine.backwards(Long.MAX_VALUE, key)
                        .filter(entry -> !entry.tuple().isFact(Summary.FORGOTTEN))
                        .runWith(Sink.headOption(), machine.system())
                        .handle((latest, problem) -> problem != null || latest.isPresent())
                        .toCompletableFuture()
                        .join();
        await("--forget", machine.forget(key));
        if (wasIdle) {
            err.println("warning: --forget: " + Json.of(key) + " held no clew, barrier, deadline, request or failure"
                    + (isKnown ? "" : ", and the log keeps no fact on it. Check the spelling"));
            err.flush();
        }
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
