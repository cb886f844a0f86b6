package dev.bowline.files;

import dev.bowline.core.Emission;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** {@code --facts}: one {@code {key, factType, data, id?}} a line. */
public record JsonFacts(InputFile file) implements InputFacts {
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
        AtomicBoolean empty = new AtomicBoolean(true);
        JsonLines.read(file.file(), name(), (value, line) -> {
            if (!(value instanceof JsonObject)) {
                throw new IllegalArgumentException(
                        "expected one {\"key\", \"factType\", \"data\"} object a line, but found " + value.describe());
            }
            empty.set(false);
            action.accept(row(value, line));
        });
        // A pipe may have nothing new to say.
        if (empty.get() && !file.temporary()) {
            throw BadInput.at(name(), 0, "it is empty");
        }
    }

    /** Reads one fact. What is wrong with it is an {@link IllegalArgumentException}. */
    public static Row row(Json value, long line) {
        JsonFields fields = JsonFields.of(value, "key", "factType", "data", "id");
        Emission fact = Emission.fact(
                fields.key(), fields.required("factType", Json::asString), fields.required("data", Json::asObject));
        return new Row(fact, fields.optional("id", Json::asString).orElse(null), line, null);
    }
}
