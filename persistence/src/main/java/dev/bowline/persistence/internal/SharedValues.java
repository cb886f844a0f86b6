package dev.bowline.persistence.internal;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.bowline.core.internal.JsonTokens;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;

/**
 * Writes or reads the values of one block. A large value that is shared in memory is stored once, and is shared again when it
 * is read. JSON has no binary tokens, so they serve as marks: an empty one comes before a large value, and one of four bytes
 * stands for the large value with that number.
 */
final class SharedValues {
    private static final int LARGE_BYTES = 256;

    private final IdentityHashMap<Json, Integer> written = new IdentityHashMap<>(4);
    private final List<Json> read = new ArrayList<>();

    void write(Json value, JsonGenerator out) throws IOException {
        if (value.weight() < LARGE_BYTES) {
            JsonTokens.write(value, out);
            return;
        }
        Integer number = written.get(value);
        out.writeBinary(number == null ? new byte[0] : ByteBuffer.allocate(Integer.BYTES).putInt(number).array());
        if (number != null) {
            return;
        } else if (value instanceof JsonObject object) {
            out.writeStartObject();
            for (int i = 0; i < object.size(); i++) {
                out.writeFieldName(object.name(i));
                write(object.value(i), out);
            }
            out.writeEndObject();
        } else if (value instanceof JsonArray array) {
            out.writeStartArray();
            for (Json item : array) {
                write(item, out);
            }
            out.writeEndArray();
        } else {
            JsonTokens.write(value, out);
        }
        written.put(value, written.size());
    }

    Json next(JsonParser in) throws IOException {
        in.nextToken();
        return read(in);
    }

    private Json read(JsonParser in) throws IOException {
        if (in.currentToken() != JsonToken.VALUE_EMBEDDED_OBJECT) {
            return JsonTokens.read(in);
        } else if (in.getBinaryValue().length > 0) {
            return read.get(ByteBuffer.wrap(in.getBinaryValue()).getInt());
        }
        Json value;
        if (in.nextToken() == JsonToken.START_OBJECT) {
            JsonObject.Builder object = JsonObject.builder();
            for (String name = in.nextFieldName(); name != null; name = in.nextFieldName()) {
                object.put(name, next(in));
            }
            value = object.build();
        } else if (in.currentToken() == JsonToken.START_ARRAY) {
            List<Json> items = new ArrayList<>();
            while (in.nextToken() != JsonToken.END_ARRAY) {
                items.add(read(in));
            }
            value = JsonArray.copyOf(items);
        } else {
            value = JsonTokens.read(in);
        }
        read.add(value);
        return value;
    }
}
