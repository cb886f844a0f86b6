package dev.bowline.membrane;

import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A deterministic controller that stands in for models and other services, for trials and tests. It gives way to any
 * other controller that claims a request.
 *
 * <p>An inference gets the old state and the deltas, joined by spaces, and the grade n / questions for its nth request.
 * A service gets the result scripted for its bind. An instruction with no script gets a placeholder that fits its
 * schema; a function with no script is not claimed. An agent's model gives the replies scripted for the agent, and then a
 * placeholder that repeats the results of the turn's tools.
 */
public final class StandIn implements Controller {
    private final JsonObject script;

    private StandIn(JsonObject script) {
        this.script = script;
    }

    public static StandIn unscripted() {
        return new StandIn(JsonObject.EMPTY);
    }

    /** A stand-in with these results, by the id of a bind or agent. A tool of an agent goes by {@code AGENT.TOOL}. */
    public static StandIn scripted(JsonObject results) {
        return new StandIn(results);
    }

    @Override
    public String name() {
        return "stand-in";
    }

    @Override
    public boolean claims(Request request) {
        return request.isInference()
                || request.instruction().isPresent()
                || request.data().has("mcp")
                || script.has(nameOf(request));
    }

    @Override
    public CompletionStage<Answer> discharge(Request request) {
        if (request.isChat()) {
            return CompletableFuture.completedFuture(
                    ScriptedModel.reply(script.path(request.asker()), request, noticeFor(request)));
        }
        return CompletableFuture.completedFuture(
                request.isInference() ? infer(request) : Answer.result(serve(request)));
    }

    private static String nameOf(Request request) {
        Optional<String> part = request.data().has("bindId")
                ? Optional.empty()
                : request.tool().or(() -> Optional.ofNullable(request.data().text("mcp")));
        return request.asker() + part.map(name -> "." + name).orElse("");
    }

    private static String noticeFor(Request request) {
        return "stand-in placeholder for " + nameOf(request);
    }

    private static Answer infer(Request request) {
        JsonObject data = request.data();
        String state = Stream.concat(Stream.of(data.path("state")), data.path("deltas").asArray().stream())
                .map(Json::asString)
                .filter(text -> !text.isEmpty())
                .collect(Collectors.joining(" "));
        double number = Long.parseLong(request.uid().substring(request.uid().lastIndexOf('#') + 1));
        return Answer.inference(
                state, Math.min(1, number / data.path("questions").asArray().size()));
    }

    private Json serve(Request request) {
        Json scripted = script.get(nameOf(request));
        if (scripted != null) {
            return scripted;
        }
        String notice = noticeFor(request);
        return request.schema()
                .map(schema -> new SampleValue(schema, notice).value())
                .orElseGet(() -> JsonObject.of("text", notice));
    }
}
