package dev.bowline.core.internal.log;

import dev.bowline.core.Bookmark;
import dev.bowline.core.json.JsonObject;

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

    /** What a commit stores to remove a source's bookmark. */
    public static Bookmark dropped(String source) {
        return new Bookmark(source, DROPPED, JsonObject.EMPTY);
    }

    public static boolean isDropped(Bookmark bookmark) {
        return bookmark.sequence() == DROPPED;
    }
}
