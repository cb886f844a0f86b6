package dev.bowline.core.internal;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonBoolean;
import dev.bowline.core.json.JsonNull;
import dev.bowline.core.json.JsonNumber;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.json.JsonString;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;

/** Moves JSON values through Jackson's token streams, whatever their encoding. */
public final class JsonTokens {
    /** Sizes are limited where a value enters a machine, so what was once written can always be read. */
    public static final StreamReadConstraints READ_LIMITS = StreamReadConstraints.builder()
            .maxStringLength(Integer.MAX_VALUE)
            .maxNameLength(Integer.MAX_VALUE)
            .maxNumberLength(3 * JsonNumber.DIGITS_MAX)
            .maxNestingDepth(500)
            .build();

    private JsonTokens() {}

    /** Reads the value that starts at the parser's current token. */
    public static Json read(JsonParser in) throws IOException {
        JsonToken token = in.currentToken();
        if (token == null) {
            throw new JsonParseException(in, "expected a JSON value but the text ended");
        }
        return switch (token) {
            case START_OBJECT -> readObject(in);
            case START_ARRAY -> readArray(in);
            case VALUE_STRING -> new JsonString(in.getText());
            case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> readNumber(in);
            case VALUE_TRUE -> JsonBoolean.TRUE;
            case VALUE_FALSE -> JsonBoolean.FALSE;
            case VALUE_NULL -> JsonNull.NULL;
            case VALUE_EMBEDDED_OBJECT -> new JsonString(Base64.getEncoder().encodeToString(in.getBinaryValue()));
            default -> throw new JsonParseException(in, "expected a JSON value but found " + token);
        };
    }

    private static JsonObject readObject(JsonParser in) throws IOException {
        JsonObject.Builder object = JsonObject.builder();
        for (String name = in.nextFieldName(); name != null; name = in.nextFieldName()) {
            int before = object.size();
            in.nextToken();
            if (object.put(name, read(in)).size() == before) {
                throw new JsonParseException(in, "the key \"" + name + "\" is repeated");
            }
        }
        return object.build();
    }

    private static JsonArray readArray(JsonParser in) throws IOException {
        List<Json> items = new ArrayList<>();
        while (in.nextToken() != JsonToken.END_ARRAY) {
            items.add(read(in));
        }
        return JsonArray.copyOf(items);
    }

    private static JsonNumber readNumber(JsonParser in) throws IOException {
        Number number;
        try {
            number = in.getNumberValueExact();
        } catch (NumberFormatException e) {
            throw new JsonParseException(in, "a number has more than " + JsonNumber.DIGITS_MAX + " digits", e);
        }
        if (number instanceof BigDecimal decimal) {
            return JsonNumber.of(decimal);
        } else if (number instanceof BigInteger integer) {
            return JsonNumber.of(new BigDecimal(integer));
        } else if (number instanceof Double || number instanceof Float) {
            // Through its text, so that the float 0.1 does not become 0.10000000149011612.
            return JsonNumber.of(Double.parseDouble(number.toString()));
        }
        return JsonNumber.of(number.longValue());
    }

    public static void write(Json value, JsonGenerator out) throws IOException {
        if (value instanceof JsonString string) {
            out.writeString(string.value());
        } else if (value instanceof JsonObject object) {
            out.writeStartObject();
            for (int i = 0; i < object.size(); i++) {
                out.writeFieldName(object.name(i));
                write(object.value(i), out);
            }
            out.writeEndObject();
        } else if (value instanceof JsonNumber number) {
            writeNumber(number, out);
        } else if (value instanceof JsonArray array) {
            out.writeStartArray();
            for (int i = 0; i < array.size(); i++) {
                write(array.get(i), out);
            }
            out.writeEndArray();
        } else if (value instanceof JsonBoolean truth) {
            out.writeBoolean(truth.asBoolean());
        } else {
            out.writeNull();
        }
    }

    private static void writeNumber(JsonNumber number, JsonGenerator out) throws IOException {
        if (number.isLong()) {
            out.writeNumber(number.asLong());
        } else if (number.asDecimal().scale() == 0) {
            out.writeNumber(number.asDecimal().unscaledValue());
        } else {
            out.writeNumber(number.asDecimal());
        }
    }
}
