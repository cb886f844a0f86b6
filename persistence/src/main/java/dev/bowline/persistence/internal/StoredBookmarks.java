package dev.bowline.persistence.internal;

import dev.bowline.core.Bookmark;
import dev.bowline.core.Strategies;
import dev.bowline.core.internal.log.LogState;
import dev.bowline.core.internal.log.Positions;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;

/** Lists and drops the bookmarks of a log with no machine. It blocks. */
public final class StoredBookmarks {
    private StoredBookmarks() {}

    /** Those that callers see, in the order of their sources. */
    public static List<Bookmark> of(JournalReader log, Strategies strategies) {
        return stateOf(log, strategies).bookmarks().all().values().stream()
                .filter(bookmark -> Positions.isListed(bookmark.source()))
                .sorted(Comparator.comparing(Bookmark::source))
                .toList();
    }

    /** Says whether the log had it. */
    public static boolean drop(Archive archive, String logId, Strategies strategies, String source) {
        try (JournalReader log = archive.read(logId)) {
            if (of(log, strategies).stream()
                    .noneMatch(bookmark -> bookmark.source().equals(source))) {
                return false;
            } else if (log.trimTables().isEmpty()) {
                throw new IllegalArgumentException(logId + " is of an earlier release; start its machine once first");
            }
            archive.append(
                    logId,
                    () -> stateOf(log, strategies)
                            .commitOf(
                                    Positions.dropped(source), UUID.randomUUID().toString()));
            return true;
        }
    }

    private static LogState stateOf(JournalReader log, Strategies strategies) {
        log.source().requireNoLoss();
        long last = log.source().highest();
        return Rebuild.atRest(log, strategies, last)
                .replayTo(last, change -> {})
                .log();
    }
}
