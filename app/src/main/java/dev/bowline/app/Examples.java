package dev.bowline.app;

import dev.bowline.app.studio.ExampleGraph;
import dev.bowline.config.Programme;
import dev.bowline.core.Emission;
import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.Controller;
import dev.bowline.membrane.StandIn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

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

    List<ExampleGraph> graphs() {
        return folders.stream()
                .flatMap(folder -> graphsIn(folder, soleCsv(folder)).stream())
                .toList();
    }

    /** A folder's {@code graph.json} goes by the folder's name, and those under {@code graphs} by their own. */
    static List<ExampleGraph> graphsIn(Path folder, Optional<Path> data) {
        return Stream.concat(
                        children(folder, "graph.json").stream(), children(folder.resolve("graphs"), "*.json").stream())
                .map(file -> new ExampleGraph(
                        String.valueOf((file.endsWith("graph.json")
                                                ? folder.toAbsolutePath().normalize()
                                                : file)
                                        .getFileName())
                                .replaceFirst("\\.json$", ""),
                        file,
                        data))
                .toList();
    }

    /** The stand-in, with the example's {@code answers.json} if it has one. */
    static Controller standIn(Path folder) {
        List<JsonObject> script = new ArrayList<>(List.of(JsonObject.EMPTY));
        children(folder, "answers.json")
                .forEach(file -> JsonLines.read(file, file, (value, line) -> script.add(0, value.asObject())));
        return StandIn.scripted(script.get(0));
    }

    /** The example's {@code facts.jsonl}, or else its CSV file as rows for its first input. */
    static List<Emission> sample(Path folder, Programme programme) {
        List<Emission> facts = new ArrayList<>();
        Path lines = folder.resolve("facts.jsonl");
        Optional<Path> csv = soleCsv(folder);
        if (Files.isRegularFile(lines)) {
            new FactsFeed(InputFile.of(lines.toString())).forEach(row -> facts.add(row.fact()));
        } else if (csv.isPresent() && !programme.inputs().isEmpty()) {
            Programme.Input input = programme.inputs().get(0);
            new CsvFeed(InputFile.of(csv.get().toString()), input, "sample", null, Set.of())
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
            try (java.nio.file.DirectoryStream<Path> found = Files.newDirectoryStream(folder, glob)) {
                found.forEach(children::add);
            } catch (IOException e) {
                throw BadInput.unreadable(folder, e);
            }
        }
        return children.stream().sorted().toList();
    }
}
