package dev.bowline.files;

import dev.bowline.core.Emission;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Consumer;

/** {@code --facts}: one {@code {key, factType, data, id?}} a line. */
public record FactsFeed(InputFile file) implements Feed {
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
        JsonLines.read(file.file(), name(), (value, line) -> {
            if (!(value instanceof JsonObject)) {
                throw new IllegalArgumentException(
                        "expected one {\"key\", \"factType\", \"data\"} object a line, but found " + value.describe());
            }
            action.accept(row(value, line));
        });
    }

    /** Reads one fact. What is wrong with it is an {@link IllegalArgumentException}. */
    public static Row row(Json value, long line) {
        JsonFields fields = JsonFields.of(value, "key", "factType", "data", "id");
        Emission fact = Emission.fact(
                fields.key(), fields.required("factType", Json::asString), fields.required("data", Json::asObject));
        return new Row(fact, fields.optional("id", Json::asString).orElse(null), line);
    }
}
