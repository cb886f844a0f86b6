package dev.bowline.core.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonMappingException;
import dev.bowline.core.HeapShare;
import dev.bowline.core.internal.JsonTokens;
import dev.bowline.core.internal.binding.JavaBinding;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PushbackReader;
import java.io.StringWriter;
import java.io.Writer;
import java.util.function.LongConsumer;
import java.util.function.ObjLongConsumer;
import java.util.stream.Collectors;

/** Converts between JSON values, text and users' own types, through Jackson. */
final class JsonMapping {
    /** It keeps no table of names, in which those of one text would stay for good, however long they were. */
    private static final JsonFactory TEXT = JsonFactory.builder()
            .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
            .streamReadConstraints(JsonTokens.READ_LIMITS)
            .build();

    /** A stream has no length to bound its strings. */
    private static final JsonFactory STREAM = JsonFactory.builder()
            .streamReadConstraints(
                    JsonTokens.READ_LIMITS.rebuild().maxStringLength(128 << 20).build())
            .build();

    private JsonMapping() {}

    static void parseEach(InputStream bytes, ObjLongConsumer<Json> action) throws IOException {
        try (MeteredParser parser = MeteredParser.of(bytes, STREAM::createParser, JsonMapping::requireRoom)) {
            while (true) {
                int line = 0;
                Json value;
                try {
                    if (parser.nextToken() == null) {
                        return;
                    }
                    line = parser.currentTokenLocation().getLineNr();
                    value = JsonTokens.read(parser);
                    parser.endValue();
                } catch (JsonProcessingException e) {
                    JsonException problem = explain(e);
                    throw new JsonException(
                            "not JSON: " + problem.getMessage(), line > 0 ? line : problem.line(), 0, e);
                } catch (JsonException e) {
                    throw new JsonException(String.valueOf(e.getMessage()), line, 0, e);
                }
                action.accept(value, line);
            }
        }
    }

    private static void requireRoom(long footprint) {
        if (footprint > HeapShare.BODIES.bytes()) {
            throw new JsonException("this value takes over " + (HeapShare.BODIES.bytes() >> 20)
                    + " MiB of memory, which is the most that one may take of this heap; split it, or raise -Xmx");
        }
    }

    static Json parse(String text) {
        try (JsonParser parser = TEXT.createParser(text)) {
            return onlyValue(parser);
        } catch (IOException e) {
            throw explain(e);
        }
    }

    static Json parse(InputStream utf8, LongConsumer footprint) throws IOException {
        try (MeteredParser parser = MeteredParser.of(utf8, JsonMapping::strictUtf8, footprint)) {
            Json value = onlyValue(parser);
            parser.endValue();
            return value;
        } catch (JsonProcessingException e) {
            throw explain(e);
        }
    }

    /** Jackson's own decoding would guess at other encodings, and lets some malformed bytes pass. */
    private static JsonParser strictUtf8(InputStream bytes) throws IOException {
        PushbackReader text = new PushbackReader(new InputStreamReader(bytes, UTF_8.newDecoder()));
        int first = text.read();
        if (first >= 0 && first != '\uFEFF') {
            text.unread(first);
        }
        return TEXT.createParser(text);
    }

    private static Json onlyValue(JsonParser parser) throws IOException {
        parser.nextToken();
        Json value = JsonTokens.read(parser);
        if (parser.nextToken() != null) {
            throw new JsonParseException(parser, "more text follows the JSON value");
        }
        return value;
    }

    static void print(Json value, Writer text) throws IOException {
        try (JsonGenerator generator = TEXT.createGenerator(text).disable(JsonGenerator.Feature.AUTO_CLOSE_TARGET)) {
            JsonTokens.write(value, generator);
        }
    }

    static String print(Json value) {
        StringWriter text = new StringWriter();
        try {
            print(value, text);
        } catch (IOException e) {
            throw explain(e);
        }
        return text.toString();
    }

    static Json fromJava(Object value) {
        try {
            return JavaBinding.write(value);
        } catch (IOException e) {
            throw explain(e);
        }
    }

    static <T> T toJava(Json value, Class<T> type) {
        try {
            return Json.class.isAssignableFrom(type) && type.isInstance(value)
                    ? type.cast(value)
                    : JavaBinding.read(value, type);
        } catch (IOException e) {
            throw explain(e);
        }
    }

    /** Jackson's messages name its own settings, which are not a user's to change. */
    private static String inPlainWords(String message) {
        return message.replaceAll("(?s) \\((start marker|for \\w+ starting) at .*", "")
                .replaceAll("^Non-standard token '(.*)': enable `.*", "JSON has no $1; write a finite number, or null")
                .replaceAll(
                        ".*JSON spec does not allow numbers to have plus signs.*", "a JSON number cannot start with +")
                .replaceAll(".*maybe a \\(non-standard\\) comment.*", "JSON has no comments, and no / outside a string")
                .replaceAll(
                        " \\(consider enabling `.*|: enable `JsonReadFeature.*|, from `Stream\\w+Constraints[^`]*`",
                        "");
    }

    private static JsonException explain(IOException e) {
        if (!(e instanceof JsonProcessingException problem)) {
            return new JsonException(e.toString(), 0, 0, e);
        }
        String message = inPlainWords(problem.getOriginalMessage());
        if (problem instanceof JsonMappingException mapping
                && !mapping.getPath().isEmpty()) {
            String path = mapping.getPath().stream()
                    .map(step -> step.getFieldName() == null ? "[" + step.getIndex() + "]" : "." + step.getFieldName())
                    .collect(Collectors.joining());
            message = "at $" + path + ": " + message;
        }
        JsonLocation at = requireNonNullElse(problem.getLocation(), JsonLocation.NA);
        return new JsonException(message, Math.max(0, at.getLineNr()), Math.max(0, at.getColumnNr()), e);
    }
}
