package dev.bowline.membrane.internal.http;

import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonException;
import dev.bowline.membrane.Answer;
import java.net.http.HttpHeaders;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a server replied, with the credential cut out.
 *
 * @param text as much of the body as could be read
 * @param loss why that is not all of it, if it is not
 */
public record HttpReply(int status, HttpHeaders headers, String text, Answer.@Nullable Failed loss) {
    /** The body's value, if it is JSON. An object or list that closes is whole, even if more bytes were promised. */
    public Optional<Json> json() {
        return parse(text).filter(value -> loss == null || value.depth() > 0);
    }

    /** The value of a text that is one JSON value. */
    public static Optional<Json> parse(String text) {
        try {
            return Optional.of(Json.parse(text));
        } catch (JsonException e) {
            return Optional.empty();
        }
    }
}
