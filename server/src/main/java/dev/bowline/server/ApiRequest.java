package dev.bowline.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.bowline.core.internal.Fields;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonException;
import java.nio.charset.CharacterCodingException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.pekko.http.javadsl.model.HttpHeader;
import org.apache.pekko.http.javadsl.model.HttpRequest;
import org.apache.pekko.util.ByteString;
import org.jspecify.annotations.Nullable;

/** One request, with its body read. What is asked of it and is missing or malformed is a {@link HttpError} with status 400. */
record ApiRequest(HttpRequest request, Map<String, String> segments, ByteString body) {
    String segment(String name) {
        return requireNonNull(segments.get(name));
    }

    Optional<String> header(String name) {
        return request.getHeader(name).map(HttpHeader::value);
    }

    Optional<String> query(String name) {
        try {
            return request.getUri().query().get(name);
        } catch (org.apache.pekko.http.scaladsl.model.IllegalUriException e) {
            throw new HttpError(400, "the query is malformed: " + e.info().summary());
        }
    }

    long count(String name, long byDefault) {
        return query(name).map(text -> count(name, text)).orElse(byDefault);
    }

    static long count(String name, String text) {
        if (!text.matches("\\d{1,18}")) {
            throw new HttpError(400, name + " must be a whole number from 0 up, but is \"" + text + "\"");
        }
        return Long.parseLong(text);
    }

    Json json() {
        try {
            String text = UTF_8.newDecoder().decode(body.asByteBuffer()).toString();
            return Json.parse(text.startsWith("\uFEFF") ? text.substring(1) : text);
        } catch (CharacterCodingException e) {
            throw new HttpError(400, "the body is not UTF-8 text");
        } catch (JsonException e) {
            String place = e.line() > 0 ? " at line " + e.line() + ", column " + e.column() : "";
            throw new HttpError(400, "the body is not JSON" + place + ": " + e.getMessage());
        }
    }

    /** Reads a body that is an object with no fields but these. */
    <T> T fields(List<String> known, Function<Fields, T> reader) {
        return fields(json(), "", known, reader);
    }

    static <T> T fields(Json value, String place, List<String> known, Function<Fields, T> reader) {
        try {
            for (String name : value.asObject().names()) {
                if (!known.contains(name)) {
                    throw new IllegalArgumentException("unknown field \"" + name + "\"; there are " + known);
                }
            }
            return reader.apply(Fields.of(value));
        } catch (IllegalArgumentException e) {
            throw new HttpError(400, place + e.getMessage());
        }
    }

    /** A key must be given even if it is null, so that a forgotten one does not pass for that lane. */
    static @Nullable String key(Fields fields) {
        if (!fields.object().has("key")) {
            throw new IllegalArgumentException("key is missing; it is a string, or null");
        }
        return fields.textOrNull("key");
    }
}
