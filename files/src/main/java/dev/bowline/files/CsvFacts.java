package dev.bowline.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.bowline.config.Programme;
import dev.bowline.core.Emission;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonNull;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * {@code --input NAME=@FILE.csv}: one fact a row, named by the header.
 *
 * @param key the key of every row, unless there is a {@code keyColumn}
 * @param knownNames the fields that the programme reads; a heading that is spelt a little differently is taken for one
 */
public record CsvFacts(
        InputFile file,
        TableSettings settings,
        Programme.Input input,
        String key,
        @Nullable String keyColumn,
        Set<String> knownNames)
        implements InputFacts {
    @Override
    public String name() {
        return file.name();
    }

    @Override
    public String reading() {
        return JsonArray.of("csv", input.id(), keyColumn == null ? key : null, keyColumn)
                .toString();
    }

    @Override
    public String keylessReading() {
        return keyColumn == null ? "csv " + Bytes.digest(reading().getBytes(UTF_8)) : reading();
    }

    @Override
    public Optional<Path> identity() {
        return file.identity();
    }

    @Override
    public void forEach(Consumer<Row> action) {
        Json schema = input.schema().orElse(JsonNull.NULL);
        KnownFields fields =
                new KnownFields(Stream.of(Stream.ofNullable(keyColumn), knownNames.stream(), FieldType.fields(schema))
                        .flatMap(names -> names)
                        .toList());
        DelimitedText text =
                DelimitedText.open(name(), () -> Files.newInputStream(file.file()), settings, fields::areSpaced);
        FactTable facts = new FactTable(NamedColumns.find(text, fields::has), fields, schema, keyColumn);
        facts.forEach((row, data) -> action.accept(new Row(
                Emission.fact(facts.key(row).orElse(key), input.writes(), data), null, row.line(), facts.text(row))));
    }

    @Override
    public List<FirstReading> firstReadings() {
        return FirstCsvReading.all(
                new FirstCsvReading.Arguments(file, settings.encoding(), input.writes(), key, keyColumn, knownNames));
    }
}
