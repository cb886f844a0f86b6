package dev.bowline.app;

import dev.bowline.config.Programme;
import dev.bowline.core.BlobStore;
import dev.bowline.core.Fact;
import dev.bowline.core.Kind;
import dev.bowline.core.Tuple;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonNumber;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Reading;
import dev.bowline.files.StagedFiles;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.math.RoundingMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What {@code run} prints: what was fed, what came of it, what is still open, and where the files are. */
final class Summary {
    /** How much of what waits it needs; the rest is only counted. */
    static final int ITEMS_MAX = 10_000;

    private static final int OPEN_LINES_MAX = 5;
    private static final int VALUE_LENGTH_MAX = 200;

    private record Written(long count, Tuple last) {}

    private final Programme programme;
    private final Path pictures;
    private final BlobStore blobs;
    /** What to give the other commands as {@code --data}. */
    private final String journal;

    private final List<FeedPosition> positions;
    private final GraphRuns graphRuns;

    /** The facts that binds wrote, by type, in order of first appearance. */
    private final Map<String, Written> written = new LinkedHashMap<>();

    private final Map<String, Path> lastPictures = new TreeMap<>();

    Summary(
            Programme programme,
            String journal,
            Path pictures,
            BlobStore blobs,
            List<FeedPosition> positions,
            GraphRuns graphRuns) {
        this.journal = journal;
        this.blobs = blobs;
        this.programme = programme;
        this.pictures = pictures;
        this.positions = positions;
        this.graphRuns = graphRuns;
    }

    /** Takes the next tuple of the log, and gives any picture in it a file of its own. */
    void accept(Tuple tuple) {
        if (tuple.kind() != Kind.FACT) {
            return;
        }
        Fact fact = tuple.fact();
        JsonObject data = fact.data();
        if ((data.has("bindId") && data.has("result"))
                || data.has("triggeredBy")
                || fact.type().equals("knot.expired")) {
            written.merge(fact.type(), new Written(1, tuple), (before, next) -> new Written(before.count() + 1, tuple));
            BlobStore.forEachReference("result", data.path("result"), (name, blob) -> {
                if ("png".equals(blob.text("kind"))) {
                    export(name, tuple.offset(), blob.path("blob").asString());
                }
            });
        }
    }

    private void export(String name, long offset, String digest) {
        Path file = pictures.resolve(name.replaceAll("[^\\w-]", "_") + "-" + offset + ".png");
        try {
            if (!Files.exists(file)) {
                StagedFiles.replace(file, blobs.get(digest));
            }
            lastPictures.put(name, file);
        } catch (IOException e) {
            throw new UncheckedIOException("cannot write " + file + ": " + e, e);
        } catch (UncheckedIOException e) {
            // An imported log may name blobs that did not come with it; verify lists them.
            lastPictures.remove(name);
        }
    }

    void print(Reading reading, PrintWriter out) {
        out.println(programme.title().orElse(programme.id()));
        section(out, "Fed", positions.stream().map(Summary::fed).toList());
        section(
                out,
                "Wrote",
                written.entrySet().stream()
                        .flatMap(entry -> wrote(entry.getKey(), entry.getValue()))
                        .toList());
        section(out, "Graphs", graphRuns.lines());
        section(
                out,
                "Picture",
                lastPictures.values().stream().map(Path::toString).toList());
        section(out, "Notice", reading.describe(OPEN_LINES_MAX));
        section(
                out,
                "Log",
                List.of((reading.finished() ? "finished, " : "unfinished, ") + count(reading.tuples(), "tuple")
                        + ", in --data " + journal));
    }

    private static void section(PrintWriter out, String heading, List<String> lines) {
        for (int i = 0; i < lines.size(); i++) {
            out.printf("  %-8s %s%n", i == 0 ? heading : "", lines.get(i).replaceAll("\\p{Cc}", " "));
        }
    }

    private static String fed(FeedPosition position) {
        String before = position.rowsFedBefore() == 0 ? "" : " (" + position.rowsFedBefore() + " fed before)";
        return count(position.rowsFedNow(), "fact") + " from " + position.feed().name() + before;
    }

    private static Stream<String> wrote(String factType, Written tally) {
        JsonObject data = tally.last().fact().data();
        String key = tally.last().key() == null ? "" : " [" + tally.last().key() + "]";
        String heading = tally.count() + " x " + factType + (tally.count() == 1 ? "" : ", the last") + key + ": ";
        return Stream.concat(
                Stream.of(heading + brief(data.has("result") ? data.path("result") : data.path("understanding"))),
                Stream.ofNullable(data.get("carried")).map(carried -> "    carried " + brief(carried)));
    }

    private static String brief(Json value) {
        String text = readable(value);
        return text.length() > VALUE_LENGTH_MAX ? text.substring(0, VALUE_LENGTH_MAX) + "..." : text;
    }

    /** For people: names without quotes, long fractions rounded, blobs by their kind. */
    private static String readable(Json value) {
        if (value instanceof JsonObject object) {
            return object.has("blob") && object.has("kind")
                    ? "<" + object.text("kind") + ">"
                    : object.names().stream()
                            .map(name -> name + ": " + readable(object.path(name)))
                            .collect(Collectors.joining(", ", "{", "}"));
        } else if (value instanceof JsonArray array) {
            return array.stream()
                    .limit(VALUE_LENGTH_MAX)
                    .map(Summary::readable)
                    .collect(Collectors.joining(", ", "[", "]"));
        } else if (value instanceof JsonNumber number
                && number.asDecimal().scale() > 4
                && Math.abs(number.asDouble()) >= 0.1) {
            return number.asDecimal().setScale(2, RoundingMode.HALF_EVEN).toPlainString();
        }
        return value.toString();
    }

    static String count(long count, String noun) {
        return count + " " + noun + (count == 1 ? "" : "s");
    }
}
