package dev.bowline.app;

import dev.bowline.config.Programme;
import dev.bowline.core.Emission;
import dev.bowline.core.json.JsonObject;
import dev.bowline.files.BadInput;
import dev.bowline.files.CsvFacts;
import dev.bowline.files.InputFile;
import dev.bowline.files.JsonFacts;
import dev.bowline.files.TableSettings;
import dev.bowline.membrane.Controller;
import dev.bowline.server.ExampleGraph;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The examples that come with Bowline: each is a folder with a programme, graphs or both. */
record Examples(List<Path> folders) {
    /** They lie under the system property {@code bowline.home}, which the launchers set, or the working directory. */
    static Examples find() {
        return new Examples(children(Path.of(System.getProperty("bowline.home", ""), "examples"), "*").stream()
                .filter(Files::isDirectory)
                .toList());
    }

    List<Path> programmes() {
        return folders.stream()
                .filter(folder -> Files.isRegularFile(folder.resolve("pipeline.yaml")))
                .toList();
    }

    /** The graphs beside the programme, if there is one, then those of the examples. */
    ExampleGraph[] graphs(@Nullable Path programme) {
        Map<String, ExampleGraph> byName = new LinkedHashMap<>();
        if (programme != null) {
            Path own = absolute(Files.isDirectory(programme) ? programme : programme.resolveSibling(""));
            addGraphs(own, folders.stream().map(Examples::absolute).anyMatch(own::equals), byName);
        }
        folders.forEach(folder -> addGraphs(absolute(folder), true, byName));
        return byName.values().toArray(ExampleGraph[]::new);
    }

    /** A folder's {@code graph.json} goes by the folder's name, and those under {@code graphs} by their own. */
    private static void addGraphs(Path folder, boolean withData, Map<String, ExampleGraph> byName) {
        List<Path> files = new ArrayList<>(children(folder, "graph.json"));
        files.addAll(children(folder.resolve("graphs"), "*.json"));
        for (Path file : files) {
            Path named = file.endsWith("graph.json") ? folder : file;
            String name = String.valueOf(named.getFileName()).replaceFirst("\\.json$", "");
            byName.putIfAbsent(name, new ExampleGraph(name, file, withData ? soleCsv(folder) : Optional.empty()));
        }
    }

    private static Path absolute(Path path) {
        return path.toAbsolutePath().normalize();
    }

    /** The stand-in, with the example's {@code answers.json} if it has one. */
    static Controller standIn(Path folder) {
        Path answers = folder.resolve("answers.json");
        return ControllerOptions.standIn(Files.exists(answers) ? answers : null);
    }

    /** The example's {@code facts.jsonl}, or else its CSV file as rows for its first input. */
    static List<Emission> sample(Path folder, Programme programme) {
        List<Emission> facts = new ArrayList<>();
        Path lines = folder.resolve("facts.jsonl");
        Optional<Path> csv = soleCsv(folder);
        if (Files.isRegularFile(lines)) {
            new JsonFacts(InputFile.of(lines.toString())).forEach(row -> facts.add(row.fact()));
        } else if (csv.isPresent() && !programme.inputs().isEmpty()) {
            Programme.Input input = programme.inputs().get(0);
            new CsvFacts(InputFile.of(csv.get().toString()), TableSettings.NONE, input, "sample", null, Set.of())
                    .forEach(row -> facts.add(row.fact()));
            input.ends().ifPresent(type -> facts.add(Emission.fact("sample", type, JsonObject.EMPTY)));
        }
        return facts;
    }

    private static Optional<Path> soleCsv(Path folder) {
        List<Path> files = children(folder, "*.csv");
        return files.size() == 1 ? Optional.of(files.get(0)) : Optional.empty();
    }

    private static List<Path> children(Path folder, String glob) {
        List<Path> children = new ArrayList<>();
        if (Files.isDirectory(folder)) {
            try (var found = Files.newDirectoryStream(folder, glob)) {
                found.forEach(children::add);
            } catch (IOException e) {
                throw BadInput.unreadable(folder, e);
            }
        }
        return children.stream().sorted().toList();
    }
}
