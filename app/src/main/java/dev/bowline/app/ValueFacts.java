package dev.bowline.app;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.bowline.config.Programme;
import dev.bowline.core.Emission;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import dev.bowline.files.BadInput;
import dev.bowline.files.Bytes;
import dev.bowline.files.FactCells;
import dev.bowline.files.FirstCsvReading;
import dev.bowline.files.InputFacts;
import dev.bowline.files.TableSettings;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * {@code --input NAME=VALUE}: one fact.
 *
 * @param repeat how many times the same argument came before it
 */
record ValueFacts(Programme.Input input, String key, String value, int repeat, TableSettings settings)
        implements InputFacts {
    @Override
    public String name() {
        return "--input " + input.id();
    }

    @Override
    public String reading() {
        String digest = Bytes.digest(value.getBytes(UTF_8));
        return JsonArray.of("value", input.id(), key, digest, repeat).toString();
    }

    @Override
    public String keylessReading() {
        return "value " + Bytes.digest(reading().getBytes(UTF_8));
    }

    @Override
    public Optional<Path> identity() {
        return Optional.of(Path.of(""));
    }

    @Override
    public void forEach(Consumer<Row> action) {
        try {
            action.accept(row(FactCells.value(value, input, settings), value));
        } catch (IllegalArgumentException e) {
            throw BadInput.at(name(), 0, e.getMessage());
        }
    }

    @Override
    public List<FirstReading> firstReadings() {
        return List.of((count, action) -> action.accept(row(FirstCsvReading.cell(value), null)));
    }

    private Row row(Json cell, @Nullable String text) {
        return new Row(Emission.fact(key, input.writes(), JsonObject.of(input.field(), cell)), null, 0, text);
    }
}
