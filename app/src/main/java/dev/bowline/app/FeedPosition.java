package dev.bowline.app;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.bowline.core.Bookmark;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import dev.bowline.files.BadInput;
import dev.bowline.files.Bytes;
import dev.bowline.files.Feed;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How far one feed has been fed, as its bookmark records it: a count of rows and a digest of their facts. The digest is
 * of facts and not of bytes, so saving a file with other line ends does not change it.
 */
final class FeedPosition {
    private final Feed feed;
    private final String source;
    private final long rowsBefore;
    private final long endedRows;
    private long sequence;
    private long rows;
    private byte[] digest = new byte[0];
    private final MessageDigest sha256 = Bytes.sha256();

    private FeedPosition(Feed feed, Bookmark from) {
        this.feed = feed;
        this.source = from.source();
        this.sequence = from.sequence();
        this.rowsBefore = from.place().path("rows").asLong();
        this.endedRows = from.place().path("ended").asLong();
    }

    /** Where to resume. A file whose fed rows have changed is refused; one that has only moved is recognised. */
    static FeedPosition of(Feed feed, Map<String, Bookmark> bookmarks) {
        String prefix = feed.reading() + " "
                + feed.identity().map(Path::getFileName).map(Path::toString).orElse("") + " in ";
        String source = prefix
                + feed.identity().map(Path::getParent).map(Path::toString).orElse("");
        Bookmark own = feed.identity().isEmpty() ? null : bookmarks.get(source);
        if (own != null && !startsWith(feed, own)) {
            throw BadInput.at(
                    feed.name(),
                    0,
                    "its first " + own.place().path("rows")
                            + " rows were fed before, and have changed since, or are read"
                            + " differently under another schema or option."
                            + " Add new rows at its end or in another file, or use another --data");
        }
        Stream<Bookmark> namesakes = bookmarks.values().stream()
                .filter(other -> feed.identity().isPresent() && other.source().startsWith(prefix))
                .sorted(Comparator.comparing(Bookmark::source));
        Bookmark found = own != null
                ? own
                : namesakes
                        .filter(other -> startsWith(feed, other))
                        .findFirst()
                        .orElseGet(() -> new Bookmark(source, 0, JsonObject.of("rows", 0, "ended", 0)));
        return new FeedPosition(feed, found);
    }

    private static boolean startsWith(Feed feed, Bookmark bookmark) {
        FeedPosition trial = new FeedPosition(feed, bookmark);
        feed.forEach(row -> {
            if (trial.rows < trial.rowsBefore) {
                trial.pass(row);
            }
        });
        return trial.rows == trial.rowsBefore
                && trial.digest().equals(bookmark.place().text("digest"));
    }

    /** Takes the next row, and returns whether it has yet to be fed. */
    boolean pass(Feed.Row row) {
        sha256.update(digest);
        digest = sha256.digest(JsonArray.of(row.fact().key(), row.fact().payload(), row.id())
                .toString()
                .getBytes(UTF_8));
        return ++rows > rowsBefore;
    }

    /** Whether the row just passed came after the last time that this feed's {@code ends} were submitted. */
    boolean isPastLastEnd() {
        return rows > endedRows;
    }

    /** The next bookmark, at the row just passed; null for a feed that cannot be resumed. */
    @Nullable
    Bookmark mark(boolean ended) {
        return feed.identity().isEmpty()
                ? null
                : new Bookmark(
                        source,
                        ++sequence,
                        JsonObject.of("rows", rows, "digest", digest()).with("ended", ended ? rows : endedRows));
    }

    String digest() {
        return HexFormat.of().formatHex(digest);
    }

    Feed feed() {
        return feed;
    }

    long rowsFedNow() {
        return rows - rowsBefore;
    }

    long rowsFedBefore() {
        return rowsBefore;
    }
}
