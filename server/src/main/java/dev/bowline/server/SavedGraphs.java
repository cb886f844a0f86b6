package dev.bowline.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import dev.bowline.files.GraphSource;
import dev.bowline.files.StagedFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The graphs that the composer has saved: files in one folder, under names that can reach no other. Thread-safe. */
record SavedGraphs(Path folder) {
    private static final Pattern NAME = Pattern.compile("\\w[\\w -]{0,79}");
    private static final int GRAPHS_MAX = 1000;

    List<String> names() {
        if (!Files.isDirectory(folder)) {
            return List.of();
        }
        try (Stream<Path> files = Files.list(folder)) {
            return files.filter(file -> Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS))
                    .map(file -> String.valueOf(file.getFileName()))
                    .filter(name -> name.endsWith(".json"))
                    .map(name -> name.substring(0, name.length() - ".json".length()))
                    .filter(NAME.asMatchPredicate())
                    .sorted()
                    .toList();
        } catch (IOException e) {
            throw new HttpError(500, folder + " cannot be listed: " + e);
        }
    }

    Json read(String name) {
        Path file = file(name);
        if (!Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)) {
            throw new HttpError(404, "no graph is saved as " + name);
        }
        return GraphSource.json(file);
    }

    /** Writes it whole or not at all, a node to a line. */
    synchronized Path write(String name, JsonObject graph, boolean mayReplace) {
        Path file = file(name);
        boolean exists = Files.exists(file, LinkOption.NOFOLLOW_LINKS);
        if (exists && !mayReplace) {
            throw new HttpError(412, "a graph is already saved as " + name);
        } else if (!exists && names().size() >= GRAPHS_MAX) {
            throw new HttpError(409, folder + " holds " + GRAPHS_MAX + " graphs; remove some");
        }
        String text = graph.path("nodes").asArray().stream()
                .map(node -> "\n    " + node)
                .collect(Collectors.joining(
                        ",", "{\n  \"version\": " + graph.path("version") + ",\n  \"nodes\": [", "\n  ]\n}\n"));
        try {
            StagedFiles.replace(file, text.getBytes(UTF_8));
        } catch (IOException e) {
            throw new HttpError(500, file + " cannot be written: " + e);
        }
        return file;
    }

    private Path file(String name) {
        if (!NAME.matcher(name).matches()) {
            throw new HttpError(
                    400, "a graph's name has 1 to 80 ASCII letters, digits, spaces, hyphens and underscores");
        }
        return folder.resolve(name + ".json");
    }
}
