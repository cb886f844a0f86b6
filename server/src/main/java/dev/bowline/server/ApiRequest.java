package dev.bowline.server;

import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonException;
import dev.bowline.files.Bytes;
import java.nio.charset.CharacterCodingException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.pekko.http.javadsl.model.HttpHeader;
import org.apache.pekko.http.javadsl.model.HttpRequest;
import org.apache.pekko.http.javadsl.model.Query;
import org.apache.pekko.japi.Pair;
import org.apache.pekko.util.ByteString;

/** One request, with its body read. What is asked of it and is missing or malformed is an {@link HttpError} with status 400. */
record ApiRequest(HttpRequest request, ByteString body) {

    Optional<String> header(String name) {
        return request.getHeader(name).map(HttpHeader::value);
    }

    Optional<String> query(String name) {
        return query().get(name);
    }

    /** The parameters that are not empty, for an endpoint that takes only these, and each at most once. */
    Map<String, String> only(String... names) {
        Map<String, String> given = new HashMap<>();
        for (Pair<String, String> parameter : query().toList()) {
            String name = parameter.first();
            if (!name.isEmpty() && !List.of(names).contains(name)) {
                throw new HttpError(400, "there is no parameter \"" + name + "\"; there are " + List.of(names));
            } else if (!parameter.second().isEmpty() && given.put(name, parameter.second()) != null) {
                throw new HttpError(400, name + " is given twice");
            }
        }
        return given;
    }

    private Query query() {
        try {
            return request.getUri().query();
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
            return Json.parse(Bytes.text(body.asByteBuffer()));
        } catch (CharacterCodingException e) {
            throw new HttpError(400, "the body is not UTF-8 text");
        } catch (JsonException e) {
            String place = e.line() > 0 ? " at line " + e.line() + ", column " + e.column() : "";
            throw new HttpError(400, "the body is not JSON" + place + ": " + e.getMessage());
        }
    }

    /** Reads the body's JSON. The reader's {@link IllegalArgumentException} is the client's mistake. */
    <T> T read(Function<Json, T> reader) {
        return read(json(), "", reader);
    }

    static <T> T read(Json value, String place, Function<Json, T> reader) {
        try {
            return reader.apply(value);
        } catch (IllegalArgumentException e) {
            throw new HttpError(400, place + e.getMessage());
        }
    }
}
