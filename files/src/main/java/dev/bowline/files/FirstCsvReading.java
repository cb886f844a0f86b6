package dev.bowline.files;

import dev.bowline.core.Emission;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The facts that a bookmark of version 1 digests for a CSV file: commas separate, the first row is the header, and a
 * cell is a JSON number or text. This is a stored format, so it must not follow the reader. Its facts are never fed.
 */
public final class FirstCsvReading implements InputFacts.FirstReading {
    /** What the command line and the programme say of the file. */
    record Arguments(
            InputFile file,
            Charset encoding,
            String factType,
            String key,
            @Nullable String keyColumn,
            Set<String> knownNames) {}

    /** With more headings than this in doubt, they are tried all respelt and all as written, and not in every mix. */
    private static final int MIXED_MAX = 4;

    private final Arguments arguments;
    private final DelimitedText text;
    private final List<String> names;

    private FirstCsvReading(Arguments arguments, DelimitedText text, List<String> names) {
        this.arguments = arguments;
        this.text = text;
        this.names = names;
    }

    public static Json cell(String text) {
        return Spellings.isJsonNumber(text) ? Json.parse(text) : Json.of(text);
    }

    /** A heading took the letter case of a field that the programme knew then, and it may know more by now. */
    static List<InputFacts.FirstReading> all(Arguments arguments) {
        Charset given = arguments.encoding();
        Charset encoding = given.name().startsWith("UTF") ? given : StandardCharsets.UTF_8;
        DelimitedText text = new DelimitedText(
                arguments.file().name(),
                () -> Files.newInputStream(arguments.file().file()),
                new TableSettings(encoding, null, null, null, null),
                ',',
                0);
        TableRow header;
        try {
            header = text.scan(rows -> rows.filter(row -> row.extent() > 0).findFirst())
                    .orElseThrow();
        } catch (BadInput notCommas) {
            return List.of();
        }
        List<String> written = header.cells().stream()
                .limit(header.extent())
                .map(String::strip)
                .toList();
        List<String> respelt =
                written.stream().map(name -> respelt(name, header, arguments)).toList();
        int[] doubtful = IntStream.range(0, written.size())
                .filter(i -> !respelt.get(i).equals(written.get(i))
                        && !respelt.get(i).equals(arguments.keyColumn()))
                .toArray();
        return (doubtful.length > MIXED_MAX ? IntStream.of(0, -1) : IntStream.range(0, 1 << doubtful.length))
                .<InputFacts.FirstReading>mapToObj(asWritten -> {
                    List<String> names = new ArrayList<>(respelt);
                    IntStream.range(0, doubtful.length)
                            .filter(bit -> (asWritten >> bit & 1) == 1)
                            .forEach(bit -> names.set(doubtful[bit], written.get(doubtful[bit])));
                    return new FirstCsvReading(arguments, text, names);
                })
                .toList();
    }

    private static String respelt(String heading, TableRow header, Arguments arguments) {
        return arguments.knownNames().contains(heading)
                ? heading
                : Stream.concat(Stream.ofNullable(arguments.keyColumn()), arguments.knownNames().stream())
                        .filter(name -> name.equalsIgnoreCase(heading)
                                && !header.cells().contains(name))
                        .findFirst()
                        .orElse(heading);
    }

    @Override
    public void forFirst(long count, Consumer<InputFacts.Row> action) {
        int keyIndex = names.indexOf(arguments.keyColumn());
        try {
            text.scan(rows -> {
                rows.filter(row -> row.extent() > 0)
                        .skip(1)
                        .limit(count)
                        .takeWhile(row -> row.hasWidth(names.size()))
                        .forEach(row -> {
                            JsonObject.Builder data = JsonObject.builder();
                            IntStream.range(0, names.size()).forEach(i -> data.put(names.get(i), cell(row.cell(i))));
                            String key = keyIndex < 0 ? arguments.key() : row.cell(keyIndex);
                            action.accept(new InputFacts.Row(
                                    Emission.fact(key, arguments.factType(), data.build()), null, row.line(), null));
                        });
                return count;
            });
        } catch (BadInput | IllegalArgumentException neverFed) {
            // The rows end at one that could not have been fed.
        }
    }
}
