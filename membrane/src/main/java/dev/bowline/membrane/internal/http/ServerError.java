package dev.bowline.membrane.internal.http;

import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.json.JsonString;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The error that a JSON body describes. Only its codes and the start of its message are read, because the rest may
 * quote the request, which anyone may have written.
 */
public final class ServerError {
    /** Gemini's OpenAI-style endpoint and xAI say this under HTTP 400, with no code of its own. */
    private static final Pattern BAD_KEY = Pattern.compile(
            "(?i)API key (not valid|expired)|Please pass a valid API key|(Incorrect|Invalid) API key|API_KEY_INVALID");

    /** The status that goes with a named code. */
    private static final Map<Integer, Pattern> STATUSES = Map.of(
            400,
                    Pattern.compile(
                            "invalid_request(_error)?|invalid_argument|bad_?request_?(error)?|validation|context_length_exceeded"),
            401, Pattern.compile("api_key_(invalid|expired)|invalid_api_key|authentication_error|unauthenticated"),
            403, Pattern.compile("permission_(error|denied)"),
            404, Pattern.compile("(model_)?not_found(_error)?"),
            429, Pattern.compile("rate_limit\\w*|resource_exhausted|insufficient_quota"),
            504, Pattern.compile("timeout(_error)?|deadline_exceeded"));

    private static final Pattern FILTERED = Pattern.compile("content_filter|content_policy_violation");

    private final Json error;

    private ServerError(Json error) {
        this.error = error;
    }

    /** The error that a failed reply's body is, or holds. */
    public static ServerError of(String body) {
        Json value = HttpReply.parse(body).orElseGet(() -> Json.of(body));
        return in(value).orElseGet(() -> new ServerError(value));
    }

    /** The error that this value holds, if it holds one. Gemini wraps it in a list. */
    public static Optional<ServerError> in(Json value) {
        Json outer = value instanceof JsonArray list && list.size() == 1 ? list.get(0) : value;
        if (outer.path("error") instanceof JsonObject inner && inner.size() > 0) {
            return Optional.of(new ServerError(inner));
        }
        boolean isError = !text(outer.path("error")).isBlank()
                || text(outer.path("object")).equals("error");
        return isError ? Optional.of(new ServerError(outer)) : Optional.empty();
    }

    /** The HTTP status that its most exact code stands for. An unknown fault is taken to be the server's. */
    public int status() {
        return codes().flatMap(code -> code.matches("[45]\\d\\d")
                        ? Stream.of(Integer.valueOf(code))
                        : STATUSES.entrySet().stream()
                                .filter(status ->
                                        status.getValue().matcher(code).matches())
                                .map(Map.Entry::getKey))
                .findFirst()
                .orElse(500);
    }

    public boolean rejectsCredential() {
        return status() == 401
                || Stream.of(error.path("message"), error.path("error"), error)
                        .anyMatch(message -> BAD_KEY.matcher(text(message)).lookingAt());
    }

    /** Whether a filter refused the prompt. OpenRouter says so by quoting the input that it flagged. */
    public boolean isFiltered() {
        return codes().anyMatch(FILTERED.asMatchPredicate())
                || !error.path("metadata").path("flagged_input").isNull();
    }

    private Stream<String> codes() {
        Stream<Json> reasons = error.path("details") instanceof JsonArray details
                ? details.stream().map(detail -> detail.path("reason"))
                : Stream.empty();
        return Stream.concat(
                        reasons,
                        Stream.of("code", "status", "type", "error_type", "error")
                                .map(error::path))
                .filter(code -> code.depth() == 0)
                .map(code ->
                        (code instanceof JsonString name ? name.value() : code.toString()).toLowerCase(Locale.ROOT));
    }

    private static String text(Json value) {
        return value instanceof JsonString string ? string.value() : "";
    }

    /** As JSON with the message first, so that an excerpt has it. It may hold a secret. */
    @Override
    public String toString() {
        return error instanceof JsonObject fields
                ? JsonObject.builder()
                        .putIfPresent("message", fields.get("message"))
                        .putAll(fields)
                        .build()
                        .toString()
                : error.toString();
    }
}
