package dev.bowline.core.internal.log;

import dev.bowline.core.Bookmark;
import dev.bowline.core.internal.Rows;
import dev.bowline.core.json.JsonObject;
import java.util.function.BiConsumer;

/** The bookmarks that a machine keeps for its feeds and named readers. Their {@code sequence} is the next position to read. */
public final class Positions {
    public static final String FEED = Admission.OWN + "feed/";
    public static final String READER = Admission.OWN + "reader/";

    private static final long DROPPED = -1;

    private Positions() {}

    /** Whether callers see this source's bookmark, and may drop it. */
    public static boolean isListed(String source) {
        return !source.startsWith(Admission.OWN) || source.startsWith(FEED) || source.startsWith(READER);
    }

    /** The same rows of a machine's state. As they are written, it gives each named reader and the first offset that it needs. */
    public static Rows watchingReaders(Rows state, BiConsumer<String, Long> readers) {
        return sink -> state.writeTo(RequestRows.ofLog(row -> {
                    if (row.tag().equals("bookmark") && row.text(1).startsWith(READER)) {
                        readers.accept(row.text(1).substring(READER.length()), row.number(2));
                    }
                })
                .andThen(sink));
    }

    /** What a commit stores to remove a source's bookmark. */
    public static Bookmark dropped(String source) {
        return new Bookmark(source, DROPPED, JsonObject.EMPTY);
    }

    public static boolean isDropped(Bookmark bookmark) {
        return bookmark.sequence() == DROPPED;
    }
}
