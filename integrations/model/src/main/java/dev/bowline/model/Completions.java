package dev.bowline.model;

import static java.util.stream.Collectors.joining;

import dev.bowline.core.Cause;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonNull;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.json.JsonString;
import dev.bowline.membrane.Answer;
import dev.bowline.membrane.internal.http.ClassifiedFailure;
import dev.bowline.membrane.internal.http.Endpoint;
import dev.bowline.membrane.internal.http.HttpReply;
import dev.bowline.membrane.internal.http.ServerError;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Reads the many dialects of a chat completion, and rewrites one that holds an answer in the one that LangChain4j knows. */
final class Completions {
    private static final Set<String> TEXT_PARTS = Set.of("text", "output_text", "summary_text", "");
    private static final Set<String> THINKING_PARTS = Set.of("thinking", "reasoning");

    private Completions() {}

    /** The reply as a plain completion. One that holds no answer is thrown as a {@link ClassifiedFailure}. */
    static String plain(HttpReply reply, Endpoint endpoint) {
        Json body = reply.json().orElse(JsonNull.NULL);
        Optional<Answer> failure = failure(reply, body, endpoint);
        if (failure.isPresent()) {
            throw new ClassifiedFailure(failure.get());
        }
        Json message = choice(body).path("message");
        String thoughts = parts(message)
                .filter(part -> THINKING_PARTS.contains(text(part.path("type"))))
                .flatMap(part ->
                        Stream.of("thinking", "reasoning", "summary", "text").map(part::path))
                .map(Completions::text)
                .filter(text -> !text.isBlank())
                .collect(joining("\n"));
        // Servers that have several of these repeat one text in them.
        String reasoning = Stream.of(text(message.path("reasoning_content")), text(message.path("reasoning")), thoughts)
                .filter(text -> !text.isBlank())
                .distinct()
                .collect(joining("\n"));
        Json plain = JsonObject.of("content", text(message.path("content")), "reasoning_content", reasoning);
        return JsonObject.of("choices", List.of(JsonObject.of("message", plain, "finish_reason", "stop")))
                .toString();
    }

    /** The first choice, since only one is asked for. */
    static Json choice(Json body) {
        return body.path("choices") instanceof JsonArray choices && choices.size() > 0 ? choices.get(0) : JsonNull.NULL;
    }

    private static Optional<Answer> failure(HttpReply reply, Json body, Endpoint endpoint) {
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
            return Optional.of(filtered(endpoint.failure(reply, error.get()), error.get()));
        } else if (body.path("choices").equals(Json.of(List.of()))) {
            return Optional.of(Answer.retryable(Cause.ERROR, "the server's reply has no choices", Duration.ZERO));
        } else if (choice.isNull()) {
            return Optional.of(Reply.unusable(Failures.NO_COMPLETION + ": " + endpoint.quote(reply.text())));
        }
        Json message = choice.path("message");
        boolean isRefusal = !text(message.path("refusal")).isBlank()
                || parts(message).anyMatch(part -> text(part.path("type")).equals("refusal"));
        return isRefusal ? Optional.of(Failures.REFUSED) : FinishReasons.failure(choice);
    }

    private static Answer filtered(Answer answer, ServerError error) {
        return error.isFiltered() && answer instanceof Answer.Failed failed
                ? Failures.filtered(failed.reason())
                : answer;
    }

    private static Stream<Json> parts(Json message) {
        return message.path("content") instanceof JsonArray parts ? parts.stream() : Stream.of(message.path("content"));
    }

    /** A string, a part that is text, or all such in a list. */
    private static String text(Json content) {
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
