package dev.bowline.fuzz;

import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Takes an input for edits to a sound value. Most changes to bytes only break JSON, and never reach what reads the value. */
final class JsonEdits {
    private static final int EDITS_MAX = 8;
    private static final JsonArray ODD = Json.parse("""
            [null, true, -1, 0, 1, 2, 0.5, 2147483647, 2147483648, 9223372036854775807, -9223372036854775808, 1e300, 1e999,
             "", "x", "wave.halted", "membrane.retry", "membrane.dismissed", "knot.failed", [], [[]], [null], {}, {"from": 1}]""").asArray();

    private final List<Json> values = new ArrayList<>();
    private int position;

    private JsonEdits() {}

    /** The first byte chooses the value. Each further five say where, whether to drop, repeat or replace, and with what. */
    static Json apply(byte[] input, List<Json> sound) {
        ByteBuffer edits = ByteBuffer.wrap(input);
        Json value = sound.get(edits.hasRemaining() ? Byte.toUnsignedInt(edits.get()) % sound.size() : 0);
        for (int i = 0; i < EDITS_MAX && edits.remaining() >= 5; i++) {
            JsonEdits editor = new JsonEdits();
            editor.collect(value);
            int place = edits.getChar() % editor.values.size();
            int how = edits.get() & 3;
            int choice = edits.getChar();
            Json found = editor.values.get(place);
            List<Json> instead = switch (how) {
                case 0 -> List.of();
                case 1 -> List.of(found, found);
                case 2 -> List.of(ODD.get(choice % ODD.size()));
                default -> List.of(editor.values.get(choice % editor.values.size()));
            };
            value = editor.replace(value, place, instead).stream().findFirst().orElse(value);
        }
        return value;
    }

    private void collect(Json value) {
        values.add(value);
        if (value instanceof JsonObject object) {
            object.forEach((name, field) -> collect(field));
        } else if (value instanceof JsonArray array) {
            array.forEach(this::collect);
        }
    }

    private List<Json> replace(Json value, int place, List<Json> instead) {
        if (position++ == place) {
            return instead;
        } else if (position <= place && value instanceof JsonObject object) {
            JsonObject.Builder edited = JsonObject.builder();
            object.forEach((name, field) -> replace(field, place, instead).forEach(next -> edited.put(name, next)));
            return List.of(edited.build());
        } else if (position <= place && value instanceof JsonArray array) {
            List<Json> edited = new ArrayList<>();
            array.forEach(item -> edited.addAll(replace(item, place, instead)));
            return List.of(JsonArray.copyOf(edited));
        }
        return List.of(value);
    }
}
