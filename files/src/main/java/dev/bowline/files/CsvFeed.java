package dev.bowline.files;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.dataformat.csv.CsvFactory;
import com.fasterxml.jackson.dataformat.csv.CsvParser;
import dev.bowline.config.Programme;
import dev.bowline.core.Emission;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * {@code --input NAME=@FILE.csv}: one fact a row, named by the header.
 *
 * @param key the key of every row, unless there is a {@code keyColumn}
 * @param knownNames the fields that the programme reads; a heading in another letter case is taken for one of these
 */
public record CsvFeed(
        InputFile file,
        Programme.Input input,
        String key,
        @Nullable String keyColumn,
        Set<String> knownNames) implements Feed {
    private static final Pattern NUMBER = Pattern.compile("-?(0|[1-9]\\d*)(\\.\\d+)?([eE][+-]?\\d{1,3})?");

    private static final CsvFactory CSV =
            CsvFactory.builder().enable(CsvParser.Feature.TRIM_SPACES).build();

    /** A number if it is written as a JSON number, else the text. */
    public static Json cell(String text) {
        return NUMBER.matcher(text).matches() ? Json.parse(text) : Json.of(text);
    }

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
    public Optional<Path> identity() {
        return file.identity();
    }

    @Override
    public void forEach(Consumer<Row> action) {
        long line = 1;
        try (InputStream bytes = Files.newInputStream(file.file());
                CsvParser in = CSV.createParser(bytes)) {
            List<String> header = List.of();
            while (in.nextToken() != null) {
                line = in.currentLocation().getLineNr();
                List<String> cells = new ArrayList<>();
                while (in.nextToken() == JsonToken.VALUE_STRING) {
                    cells.add(in.getText());
                }
                if (cells.stream().allMatch(String::isBlank)) {
                    continue;
                }
                if (header.isEmpty()) {
                    header = header(cells);
                } else {
                    action.accept(new Row(fact(header, cells), null, line));
                }
            }
            if (header.isEmpty()) {
                throw BadInput.at(name(), 0, "the file is empty; it needs a header row");
            }
        } catch (JsonProcessingException e) {
            throw BadInput.at(name(), line, "not CSV: " + e.getOriginalMessage());
        } catch (IOException e) {
            throw BadInput.unreadable(name(), e);
        } catch (IllegalArgumentException e) {
            throw BadInput.at(name(), line, e.getMessage());
        }
    }

    private List<String> header(List<String> cells) {
        List<String> names = new ArrayList<>(cells.stream().map(String::strip).toList());
        if (names.stream().anyMatch(name -> name.matches("(?s).*[;\\t|].*"))) {
            throw new IllegalArgumentException(
                    "the columns seem to be separated by semicolons, tabs or bars; save the file with commas");
        } else if (names.stream().anyMatch(name -> NUMBER.matcher(name).matches())
                && Collections.disjoint(names, knownNames)) {
            throw new IllegalArgumentException(
                    "the first row holds numbers; it must be a header that names the columns");
        }
        while (names.get(names.size() - 1).isEmpty()) {
            names.remove(names.size() - 1);
        }
        names.replaceAll(name -> respelt(name, cells));
        for (String name : names) {
            if (name.isEmpty() || names.indexOf(name) != names.lastIndexOf(name)) {
                throw new IllegalArgumentException(
                        name.isEmpty()
                                ? "column " + (names.indexOf(name) + 1) + " has no name in the header"
                                : "the header has " + name + " twice");
            }
        }
        if (keyColumn != null && !names.contains(keyColumn)) {
            throw new IllegalArgumentException("there is no column " + keyColumn
                    + " for --key-column; the first row must be the header, and has " + names);
        }
        return names;
    }

    private String respelt(String heading, List<String> header) {
        Stream<String> known = Stream.concat(Stream.ofNullable(keyColumn), knownNames.stream());
        return knownNames.contains(heading)
                ? heading
                : known.filter(name -> name.equalsIgnoreCase(heading) && !header.contains(name))
                        .findFirst()
                        .orElse(heading);
    }

    private Emission fact(List<String> header, List<String> cells) {
        if (cells.size() < header.size() || !cells.stream().skip(header.size()).allMatch(String::isBlank)) {
            throw new IllegalArgumentException("this row has " + cells.size() + (cells.size() == 1 ? " cell" : " cells")
                    + ", but the header " + header + " has " + header.size()
                    + (header.size() == 1 ? "; if that is a title, remove it" : ""));
        }
        if (Collections.disjoint(header, knownNames)
                && cells.stream().anyMatch(cell -> knownNames.contains(respelt(cell, List.of())))) {
            throw new IllegalArgumentException("this row looks like the header; remove the title above it");
        }
        JsonObject.Builder data = JsonObject.builder();
        for (int i = 0; i < header.size(); i++) {
            data.put(header.get(i), cell(cells.get(i)));
        }
        String rowKey = keyColumn == null ? key : cells.get(header.indexOf(keyColumn));
        if (rowKey.isEmpty()) {
            throw new IllegalArgumentException("the key column " + keyColumn + " is empty");
        }
        return Emission.fact(rowKey, input.writes(), data.build());
    }
}
