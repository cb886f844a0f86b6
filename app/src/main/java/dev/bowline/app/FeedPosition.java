package dev.bowline.app;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.bowline.core.Bookmark;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import dev.bowline.files.BadInput;
import dev.bowline.files.Bytes;
import dev.bowline.files.CsvFacts;
import dev.bowline.files.InputFacts;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How far one feed has been fed, as its bookmark records it: a count of rows and a digest of them. A table's digest is
 * of its cells' text, so neither other line ends nor a schema that types the cells changes it. A bookmark with no
 * version is of version 1, which digests the facts of an {@link InputFacts.FirstReading}.
 */
final class FeedPosition {
    private static final int VERSION = 2;

    private final InputFacts feed;
    private final String source;
    private final long rowsBefore;
    private final long endedRows;
    private long sequence;
    private long rows;
    private @Nullable JsonArray file;
    private byte[] digest = new byte[0];
    private final MessageDigest sha256 = Bytes.sha256();

    private FeedPosition(InputFacts feed, Bookmark from) {
        this.feed = feed;
        this.source = from.source();
        this.sequence = from.sequence();
        this.rowsBefore = from.place().path("rows").asLong();
        this.endedRows = from.place().path("ended").asLong();
    }

    /** Where to resume. A file whose fed rows have changed is refused; one that has only moved is recognised. */
    static FeedPosition of(InputFacts feed, Map<String, Bookmark> bookmarks) {
        String name =
                " " + feed.identity().map(Path::getFileName).map(Path::toString).orElse("") + " in ";
        String folder = feed.identity().map(Path::getParent).map(Path::toString).orElse("");
        String prefix = feed.keylessReading() + name;
        // The first release put the key itself in the name.
        String plainPrefix = feed.reading() + name;
        String source = prefix + folder;
        Bookmark own =
                feed.identity().isEmpty() ? null : bookmarks.getOrDefault(source, bookmarks.get(plainPrefix + folder));
        if (own != null) {
            return resume(feed, own)
                    .orElseThrow(() -> BadInput.at(
                            feed.name(),
                            0,
                            "its first " + own.place().path("rows")
                                    + " rows were fed before, and have changed since, or were read under another header."
                                    + " Add new rows at its end or in another file, or use another --data"));
        }
        List<Bookmark> namesakes = bookmarks.values().stream()
                .filter(other -> feed.identity().isPresent()
                        && Stream.of(prefix, plainPrefix).anyMatch(other.source()::startsWith))
                .sorted(Comparator.comparing(Bookmark::source))
                .toList();
        return namesakes.stream()
                .flatMap(namesake -> resume(feed, namesake).stream())
                .findFirst()
                .orElseGet(() -> {
                    for (Bookmark namesake : namesakes) {
                        String start = namesake.source().startsWith(prefix) ? prefix : plainPrefix;
                        refuseCopy(feed, namesake, namesake.source().substring(start.length()));
                    }
                    return new FeedPosition(feed, new Bookmark(source, 0, JsonObject.of("rows", 0, "ended", 0)));
                });
    }

    /** Other rows from the same bytes are not new ones: a schema or an option has moved the header or the separator. */
    private static void refuseCopy(InputFacts feed, Bookmark namesake, String folder) {
        if (namesake.place().path("file") instanceof JsonArray fed
                && fed.equals(
                        fingerprint(feed.identity().orElseThrow(), fed.get(0).asLong()))) {
            throw BadInput.at(
                    feed.name(),
                    0,
                    "it was fed before from " + folder + ", under another header or separator."
                            + " Read it as then, with --header-line or --separator, or put its new rows in another file");
        }
    }

    /** A length, and a short digest of so many bytes of the file. */
    private static JsonArray fingerprint(Path file, long bytes) {
        return JsonArray.of(bytes, Bytes.digest(file, bytes).substring(0, 16));
    }

    /** Nothing if the feed does not start with the bookmark's rows. */
    private static Optional<FeedPosition> resume(InputFacts feed, Bookmark bookmark) {
        List<InputFacts.FirstReading> readings = bookmark.place().has("version") ? List.of() : feed.firstReadings();
        if (!readings.isEmpty()) {
            return readings.stream()
                    .flatMap(reading -> migrate(feed, bookmark, reading).stream())
                    .findFirst();
        }
        FeedPosition trial = new FeedPosition(feed, bookmark);
        feed.forEach(row -> {
            if (trial.rows < trial.rowsBefore) {
                trial.pass(row);
            }
        });
        return trial.isAt(bookmark) ? Optional.of(new FeedPosition(feed, bookmark)) : Optional.empty();
    }

    /** The two readings may count titles and remarks differently, so the counts are carried over by their lines. */
    private static Optional<FeedPosition> migrate(InputFacts feed, Bookmark bookmark, InputFacts.FirstReading reading) {
        FeedPosition trial = new FeedPosition(feed, bookmark);
        AtomicLong fedLine = new AtomicLong(-1);
        AtomicLong endedLine = new AtomicLong(-1);
        reading.forFirst(trial.rowsBefore, row -> {
            trial.pass(row);
            fedLine.set(row.line());
            if (!trial.isPastLastEnd()) {
                endedLine.set(row.line());
            }
        });
        if (!trial.isAt(bookmark)) {
            return Optional.empty();
        }
        AtomicLong fed = new AtomicLong();
        AtomicLong ended = new AtomicLong();
        feed.forEach(row -> {
            fed.addAndGet(row.line() <= fedLine.get() ? 1 : 0);
            ended.addAndGet(row.line() <= endedLine.get() ? 1 : 0);
        });
        JsonObject place = JsonObject.of("rows", fed.get(), "ended", ended.get());
        return Optional.of(new FeedPosition(feed, new Bookmark(bookmark.source(), bookmark.sequence(), place)));
    }

    private boolean isAt(Bookmark bookmark) {
        return rows == rowsBefore && digest().equals(bookmark.place().text("digest"));
    }

    /** Takes the next row, and returns whether it has yet to be fed. */
    boolean pass(InputFacts.Row row) {
        sha256.update(digest);
        String text = row.text() != null
                ? row.text()
                : JsonArray.of(row.fact().key(), row.fact().payload(), row.id()).toString();
        digest = sha256.digest(text.getBytes(UTF_8));
        return ++rows > rowsBefore;
    }

    /** Whether the row just passed came after the last time that this feed's {@code ends} were submitted. */
    boolean isPastLastEnd() {
        return rows > endedRows;
    }

    /** The next bookmark, at the row just passed; null for a feed that cannot be resumed. */
    @Nullable
    Bookmark mark(boolean ended) {
        Path path = feed.identity().orElse(null);
        if (path == null) {
            return null;
        } else if (file == null && feed instanceof CsvFacts) {
            file = fingerprint(path, path.toFile().length());
        }
        JsonObject place = JsonObject.of("rows", rows, "digest", digest())
                .with("ended", ended ? rows : endedRows)
                .with("version", VERSION);
        return new Bookmark(source, ++sequence, file == null ? place : place.with("file", file));
    }

    String digest() {
        return HexFormat.of().formatHex(digest);
    }

    InputFacts feed() {
        return feed;
    }

    long rowsFedNow() {
        return rows - rowsBefore;
    }

    long rowsFedBefore() {
        return rowsBefore;
    }
}
