package dev.bowline.core.json;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonMappingException;
import dev.bowline.core.internal.JsonTokens;
import dev.bowline.core.internal.binding.JavaBinding;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.util.function.ObjLongConsumer;
import java.util.stream.Collectors;

/** Converts between JSON values, text and users' own types, through Jackson. */
final class JsonMapping {
    private static final JsonFactory TEXT =
            JsonFactory.builder().streamReadConstraints(JsonTokens.READ_LIMITS).build();

    /** A stream has no length to bound its strings. */
    private static final JsonFactory STREAM = JsonFactory.builder()
            .streamReadConstraints(
                    JsonTokens.READ_LIMITS.rebuild().maxStringLength(128 << 20).build())
            .build();

    private JsonMapping() {}

    static void parseEach(InputStream bytes, ObjLongConsumer<Json> action) throws IOException {
        try (JsonParser parser = STREAM.createParser(bytes)) {
            while (true) {
                int line = 0;
                Json value;
                try {
                    if (parser.nextToken() == null) {
                        return;
                    }
                    line = parser.currentTokenLocation().getLineNr();
                    value = JsonTokens.read(parser);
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

    static Json parse(String text) {
        try (JsonParser parser = TEXT.createParser(text)) {
            parser.nextToken();
            Json value = JsonTokens.read(parser);
            if (parser.nextToken() != null) {
                throw new JsonParseException(parser, "more text follows the JSON value");
            }
            return value;
        } catch (IOException e) {
            throw explain(e);
        }
    }

    static String print(Json value) {
        StringWriter text = new StringWriter();
        try (JsonGenerator generator = TEXT.createGenerator(text)) {
            JsonTokens.write(value, generator);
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

    private static JsonException explain(IOException e) {
        if (!(e instanceof JsonProcessingException problem)) {
            return new JsonException(e.toString(), 0, 0, e);
        }
        String message = problem.getOriginalMessage().replaceAll("(?s) \\((start marker|for \\w+ starting) at .*", "");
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
