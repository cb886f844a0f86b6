package dev.bowline.persistence.internal;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.bowline.core.internal.JsonTokens;
import dev.bowline.core.internal.SharedParts;
import dev.bowline.core.internal.Trail;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Writes or reads the values of one block. A large value that is shared in memory is stored once, and is shared again when it
 * is read; so are the items of a list that grows. JSON has no binary tokens, so one serves as a mark before each large value: a byte for its form, and a number.
 */
final class SharedValues {

    /** No value that is read is deeper, so that nothing which walks one overflows the stack. */
    private static final int DEPTH_MAX = JsonTokens.READ_LIMITS.getMaxNestingDepth();

    /** The number says which of the large values so far it is. */
    private static final byte REPEATED = 0;

    /** So many names and values follow, in turn. */
    private static final byte OBJECT = 1;

    /** So many values follow. */
    private static final byte LIST = 2;

    private static final byte SCALAR = 3;

    /** A list that grew from an earlier one. So many values follow, after that one's number and how many of its last items stay. */
    private static final byte LONGER_LIST = 4;

    private final SharedParts written = new SharedParts();
    private final List<Json> read = new ArrayList<>();

    void write(Json value, JsonGenerator out) throws IOException {
        if (value.weight() < SharedParts.LARGE_BYTES) {
            JsonTokens.write(value, out);
            return;
        }
        Integer number = written.numberOf(value);
        if (number != null) {
            mark(REPEATED, number, out);
            return;
        } else if (value instanceof JsonObject object) {
            mark(OBJECT, object.size(), out);
            for (int i = 0; i < object.size(); i++) {
                out.writeString(object.name(i));
                write(object.value(i), out);
            }
        } else if (value instanceof JsonArray array) {
            SharedParts.Overlap overlap = written.overlapOf(array);
            int kept = overlap == null ? 0 : overlap.kept();
            mark(overlap == null ? LIST : LONGER_LIST, array.size() - kept, out);
            if (overlap != null) {
                out.writeNumber(overlap.number());
                out.writeNumber(kept);
            }
            for (Json item : array.items().subList(kept, array.size())) {
                write(item, out);
            }
        } else {
            mark(SCALAR, 0, out);
            JsonTokens.write(value, out);
        }
        written.add(value);
    }

    private static void mark(byte form, int number, JsonGenerator out) throws IOException {
        out.writeBinary(
                ByteBuffer.allocate(1 + Integer.BYTES).put(form).putInt(number).array());
    }

    Json next(JsonParser in) throws IOException {
        Json value = next(in, 0);
        // Repeats can make a few bytes stand for a value of any depth or size. A weight stops counting at 2 GiB.
        if (value.depth() > DEPTH_MAX || value.weight() >= Integer.MAX_VALUE) {
            throw new IOException("a value is more than " + DEPTH_MAX + " deep, or has more than 2 GiB");
        }
        return value;
    }

    private Json next(JsonParser in, int depth) throws IOException {
        if (depth > DEPTH_MAX) {
            throw new IOException("a value is more than " + DEPTH_MAX + " deep");
        } else if (in.nextToken() != JsonToken.VALUE_EMBEDDED_OBJECT) {
            return JsonTokens.read(in);
        }
        ByteBuffer mark = ByteBuffer.wrap(in.getBinaryValue());
        byte form = mark.get();
        int number = mark.getInt();
        Json value;
        if (form == REPEATED) {
            return read.get(number);
        } else if (form == OBJECT) {
            JsonObject.Builder object = JsonObject.builder();
            for (int i = 0; i < number; i++) {
                object.put(Envelope.nextText(in), next(in, depth + 1));
            }
            value = object.build();
        } else if (form == LIST) {
            List<Json> items = new ArrayList<>();
            while (items.size() < number) {
                items.add(next(in, depth + 1));
            }
            value = JsonArray.copyOf(items);
        } else if (form == LONGER_LIST) {
            Trail items =
                    Trail.of(read.get(in.nextIntValue(-1)).asArray().items()).newest(in.nextIntValue(-1));
            for (int i = 0; i < number; i++) {
                items = items.plus(next(in, depth + 1));
            }
            value = JsonArray.copyOf(items);
        } else if (form == SCALAR) {
            value = Envelope.next(in);
        } else {
            throw new IOException("a value has the unknown form " + form);
        }
        read.add(value);
        return value;
    }
}
