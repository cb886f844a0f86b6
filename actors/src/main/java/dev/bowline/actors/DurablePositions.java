package dev.bowline.actors;

import dev.bowline.core.Bookmark;
import dev.bowline.core.internal.log.Positions;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The bookmarks of a log's feeds and named readers, as of its last durable commit. Only the machine actor's thread calls it. */
final class DurablePositions {
    private final Map<String, Bookmark> bySource = new HashMap<>();

    void recovered(Collection<Bookmark> all) {
        bySource.clear();
        moved(all);
    }

    void moved(Collection<Bookmark> bookmarks) {
        for (Bookmark bookmark : bookmarks) {
            if (Positions.isDropped(bookmark)) {
                bySource.remove(bookmark.source());
            } else if (bookmark.source().startsWith(Positions.FEED)
                    || bookmark.source().startsWith(Positions.READER)) {
                bySource.put(bookmark.source(), bookmark);
            }
        }
    }

    Optional<Bookmark> of(String source) {
        return Optional.ofNullable(bySource.get(source));
    }

    /** Those with one of the prefixes of {@link Positions}. */
    List<Bookmark> under(String prefix) {
        return bySource.values().stream()
                .filter(bookmark -> bookmark.source().startsWith(prefix))
                .toList();
    }
}
