package dev.bowline.core.internal.agent;

import dev.bowline.core.internal.Trail;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonNumber;
import dev.bowline.core.json.JsonObject;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The part of a conversation from a user's message to the model's answer.
 *
 * @param steps the requests that run side by side now. Those of tools are in the order of the last message's calls
 * @param spent how often the model has replied
 * @param input the tokens that it has read
 * @param output the tokens that it has written
 */
public record Turn(
        Trail messages,
        List<Step> steps,
        int spent,
        long input,
        long output,
        @Nullable Json answer) {

    static final Turn NONE = new Turn(Trail.EMPTY, List.of(), 0, 0, 0, null);

    /** Once a turn weighs this much, no more of its tool calls are made. */
    static final long BYTES_MAX = 1 << 20;

    /** A turn that had no answer may have been too much for the model, and would then fail every later one as well. */
    private static final long UNANSWERED_BYTES_MAX = 64 << 10;

    static Turn about(Trail messages, List<Step> steps) {
        return new Turn(messages, steps, 0, 0, 0, null);
    }

    Turn doing(List<Step> next) {
        return new Turn(messages, next, spent, input, output, answer);
    }

    Turn replacing(Step step, Step next) {
        List<Step> all = new ArrayList<>(steps);
        all.set(steps.indexOf(step), next);
        return doing(List.copyOf(all));
    }

    /** With the model's reply, which is the data of an {@code inference.response}. */
    Turn replied(JsonObject response, List<Step> next) {
        return new Turn(
                messages.plus(Messages.model(response)),
                next,
                spent + 1,
                input + tokens(response, "input"),
                output + tokens(response, "output"),
                next.isEmpty() ? response.path("answer") : null);
    }

    private static long tokens(JsonObject response, String sort) {
        return response.path("usage").path(sort) instanceof JsonNumber count && count.isLong() ? count.asLong() : 0;
    }

    /** With what came of each tool call as a message, and no steps. */
    Turn withResults() {
        Trail longer = messages;
        for (Step step : steps) {
            if (step.isOfTool()) {
                longer =
                        longer.plus(Messages.result(callOf(step), step.outcome(), step.state() != Step.State.ANSWERED));
            }
        }
        return new Turn(longer, List.of(), spent, input, output, null);
    }

    /** The {@code {id, name, args}} that a tool's step carries out. */
    Json callOf(Step step) {
        return Messages.callsIn(messages.get(messages.size() - 1)).get(steps.indexOf(step));
    }

    /** Its messages as later turns are shown them. */
    JsonArray remembered() {
        return JsonArray.copyOf(
                messages.weight() <= (answer == null ? UNANSWERED_BYTES_MAX : 2 * BYTES_MAX)
                        ? messages
                        : messages.stream().map(Messages::shortened).toList());
    }

    /** The messages since the model last spoke. */
    List<Json> news() {
        int from = messages.size();
        while (from > 0 && !Messages.isOfModel(messages.get(from - 1))) {
            from--;
        }
        return messages.subList(from, messages.size());
    }

    Optional<Step> awaiting(String uid) {
        return steps.stream().filter(step -> step.awaits(uid)).findFirst();
    }

    /** Whether a request is out, or about to be. */
    boolean isBusy() {
        return !steps.stream().allMatch(Step::hasEnded);
    }

    JsonObject usage() {
        return JsonObject.of("input", input, "output", output);
    }

    long footprint() {
        return 80
                + messages.footprint()
                + steps.stream().mapToLong(Step::footprint).sum();
    }

    Json toJson() {
        return usage().toBuilder()
                .put("messages", JsonArray.copyOf(messages))
                .put("steps", JsonArray.copyOf(steps.stream().map(Step::toJson).toList()))
                .put("spent", spent)
                .putIfPresent("answer", answer)
                .build();
    }

    static Turn fromJson(Json json) {
        return new Turn(
                Trail.of(json.path("messages").asArray().items()),
                json.path("steps").asArray().stream().map(Step::fromJson).toList(),
                (int) json.path("spent").asLong(),
                json.path("input").asLong(),
                json.path("output").asLong(),
                json.asObject().get("answer"));
    }
}
