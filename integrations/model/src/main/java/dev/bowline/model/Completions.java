package dev.bowline.model;

import static java.util.stream.Collectors.joining;

import dev.bowline.core.Cause;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonNull;
import dev.bowline.core.json.JsonNumber;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.json.JsonString;
import dev.bowline.membrane.Answer;
import dev.bowline.membrane.Chat;
import dev.bowline.membrane.internal.http.Endpoint;
import dev.bowline.membrane.internal.http.HttpReply;
import dev.bowline.membrane.internal.http.ServerError;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Reads the many dialects of a chat completion. */
final class Completions {
    /** The fields of a message that providers want back with it: DeepSeek's, Ollama's, OpenRouter's and Gemini's. */
    private static final List<String> ECHOED =
            List.of("reasoning_content", "reasoning", "reasoning_details", "extra_content");

    private static final Set<String> TEXT_PARTS = Set.of("text", "output_text", "summary_text", "");
    private static final Set<String> THINKING_PARTS = Set.of("thinking", "reasoning");

    private Completions() {}

    /** What the model said in a completion that is no {@link #failure}. */
    static Reply reply(Json body, JsonObject echo) {
        Json message = choice(body).path("message");
        // Servers that have several of these repeat one text in them.
        String reasoning = Stream.of(
                        text(message.path("reasoning_content")), text(message.path("reasoning")), thoughts(message))
                .filter(text -> !text.isBlank())
                .distinct()
                .collect(joining("\n"));
        List<Chat.Call> calls = calls(message)
                .map(call -> Reply.call(
                        text(call.path("id")), text(call.path("function").path("name")), arguments(call)))
                .toList();
        return new Reply(text(message.path("content")), reasoning, calls, echo);
    }

    /** The fields to send back: the message's under {@code message}, and each call's under {@code calls}. */
    static JsonObject echo(Json body) {
        Json message = choice(body).path("message");
        JsonObject own = echoed(message);
        List<JsonObject> calls = calls(message).map(Completions::echoed).toList();
        return JsonObject.builder()
                .putIfPresent("message", own.isEmpty() ? null : own)
                .putIfPresent("calls", calls.stream().allMatch(JsonObject::isEmpty) ? null : calls)
                .build();
    }

    private static JsonObject echoed(Json value) {
        JsonObject.Builder fields = JsonObject.builder();
        ECHOED.stream().filter(name -> !value.path(name).isNull()).forEach(name -> fields.put(name, value.path(name)));
        return fields.build();
    }

    static Optional<Exchange.Usage> usage(Json body) {
        return body.path("usage") instanceof JsonObject usage
                ? Optional.of(Exchange.Usage.of(
                        count(usage.path("prompt_tokens")),
                        count(usage.path("completion_tokens")),
                        count(usage.path("total_tokens"))))
                : Optional.empty();
    }

    private static int count(Json tokens) {
        return tokens instanceof JsonNumber number ? (int) number.asDouble() : 0;
    }

    /** The first choice, since only one is asked for. */
    static Json choice(Json body) {
        return body.path("choices") instanceof JsonArray choices && choices.size() > 0 ? choices.get(0) : JsonNull.NULL;
    }

    /** Why the reply holds no answer, if it holds none. */
    static Optional<Answer> failure(HttpReply reply, Json body, Endpoint endpoint, boolean mayCall) {
        if (reply.status() / 100 != 2) {
            ServerError error = ServerError.of(reply.text());
            boolean isBadKey = (reply.status() == 400 || reply.status() == 403) && error.rejectsCredential();
            return Optional.of(isBadKey ? endpoint.rejected(reply) : filtered(endpoint.failure(reply), error));
        }
        Answer.Failed loss = reply.loss();
        if (loss != null && body.isNull()) {
            return Optional.of(
                    loss.cause() == Cause.LIMIT ? loss : Answer.retryable(Cause.ERROR, loss.reason(), Duration.ZERO));
        }
        Json choice = choice(body);
        Optional<ServerError> error = ServerError.in(body).or(() -> ServerError.in(choice));
        if (error.isPresent()) {
            Answer failure = endpoint.failure(reply, error.get());
            return Optional.of(filtered(
                    CompletionChunks.hadBegun(body)
                                    && failure instanceof Answer.Failed failed
                                    && failed.retryAfter() == null
                            ? Answer.retryable(failed.cause(), failed.reason(), Duration.ZERO)
                            : failure,
                    error.get()));
        } else if (CompletionChunks.brokeOff(body)) {
            return Optional.of(FinishReasons.BROKE_OFF);
        } else if (body.path("choices").equals(Json.of(List.of()))) {
            return Optional.of(Answer.retryable(Cause.ERROR, "the server's reply has no choices", Duration.ZERO));
        } else if (choice.isNull()) {
            return Optional.of(Reply.unusable(Failures.NO_COMPLETION + ": " + endpoint.quote(reply.text())));
        }
        Json message = choice.path("message");
        return refusal(message).isBlank()
                ? FinishReasons.failure(
                        choice, mayCall && calls(message).findAny().isPresent())
                : Optional.of(Failures.REFUSED);
    }

    private static Answer filtered(Answer answer, ServerError error) {
        return error.isFiltered() && answer instanceof Answer.Failed failed
                ? Failures.filtered(failed.reason())
                : answer;
    }

    /** Blank unless the model declined. */
    static String refusal(Json message) {
        return parts(message).anyMatch(part -> text(part.path("type")).equals("refusal"))
                ? "refusal"
                : text(message.path("refusal"));
    }

    /** The reasoning among the parts of a message's content. */
    static String thoughts(Json message) {
        return parts(message)
                .filter(part -> THINKING_PARTS.contains(text(part.path("type"))))
                .flatMap(part ->
                        Stream.of("thinking", "reasoning", "summary", "text").map(part::path))
                .map(Completions::text)
                .filter(text -> !text.isEmpty())
                .collect(joining("\n"));
    }

    static Stream<Json> calls(Json message) {
        return message.path("tool_calls") instanceof JsonArray calls ? calls.stream() : Stream.empty();
    }

    /** Some servers give the value where its text should be. */
    static String arguments(Json call) {
        Json arguments = call.path("function").path("arguments");
        return arguments.isNull() ? "" : arguments instanceof JsonString text ? text.value() : arguments.toString();
    }

    private static Stream<Json> parts(Json message) {
        return message.path("content") instanceof JsonArray parts ? parts.stream() : Stream.of(message.path("content"));
    }

    /** A string, a part that is text, or all such in a list. */
    static String text(Json content) {
        if (content instanceof JsonString string) {
            return string.value();
        } else if (content instanceof JsonArray parts) {
            return parts.stream().map(Completions::text).collect(joining());
        }
        return content instanceof JsonObject part && TEXT_PARTS.contains(text(part.path("type")))
                ? text(part.path("text"))
                : "";
    }
}
