package dev.bowline.files;

import dev.bowline.core.Emission;
import dev.bowline.core.internal.Fields;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** {@code --facts}: one {@code {key, factType, data, id?}} a line. */
record FactsFeed(InputFile file) implements Feed {
    private static final List<String> REQUIRED = List.of("key", "factType", "data");

    @Override
    public String name() {
        return file.name();
    }

    @Override
    public String reading() {
        return "facts";
    }

    @Override
    public Optional<Path> identity() {
        return file.identity();
    }

    @Override
    public void forEach(Consumer<Row> action) {
        JsonLines.read(file.file(), name(), (value, line) -> action.accept(row(value, line)));
    }

    private static Row row(Json value, long line) {
        if (!(value instanceof JsonObject object)) {
            throw new IllegalArgumentException(
                    "expected one {\"key\", \"factType\", \"data\"} object a line, but found " + value.describe());
        }
        for (String name : object.names()) {
            if (!REQUIRED.contains(name) && !name.equals("id")) {
                throw new IllegalArgumentException(
                        "unknown field \"" + name + "\"; a fact has key, factType, data and perhaps id");
            }
        }
        if (!object.has("key")) {
            throw new IllegalArgumentException("key is missing; it is a string, or null");
        }
        Fields fields = new Fields(object);
        Emission fact = Emission.fact(
                fields.textOrNull("key"),
                fields.text("factType"),
                fields.child("data").object());
        return new Row(fact, fields.textOrNull("id"), line);
    }
}
