package dev.bowline.actors;

import dev.bowline.actors.internal.Awaited;
import dev.bowline.core.Fact;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.log.Commit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The callers who await an outcome, by key. They are matched against each commit as it is announced, so that a thousand
 * of them cost no more than one. Thread-safe.
 */
final class Watches {
    /** {@code found} gets nothing if the outcome may have gone by unseen, and must be looked for in the journal. */
    record Watch(Awaited awaited, long fromOffset, CompletableFuture<Optional<Fact>> found) {}

    private final Map<@Nullable String, List<Watch>> byKey = new HashMap<>();
    /** The first offset that has yet to be matched. */
    private long unseen;

    synchronized void add(Watch watch) {
        if (watch.fromOffset() < unseen) {
            watch.found().complete(Optional.empty());
        } else {
            byKey.computeIfAbsent(watch.awaited().key(), key -> new ArrayList<>())
                    .add(watch);
        }
    }

    synchronized void remove(Watch watch) {
        byKey.computeIfPresent(
                watch.awaited().key(), (key, watches) -> watches.remove(watch) && watches.isEmpty() ? null : watches);
    }

    /** Takes the tuples of the next commit. */
    synchronized void match(Commit commit) {
        unseen = commit.nextOffset();
        List<Tuple> tuples = byKey.isEmpty() ? List.of() : commit.tuples();
        for (int i = 0; i < tuples.size() && !byKey.isEmpty(); i++) {
            Tuple tuple = tuples.get(i);
            for (Watch watch : List.copyOf(byKey.getOrDefault(tuple.key(), List.of()))) {
                if (tuple.offset() >= watch.fromOffset() && watch.awaited().isMetBy(tuple)) {
                    remove(watch);
                    watch.found().complete(Optional.of(tuple.fact()));
                }
            }
        }
    }

    /** The log has been recovered up to here, perhaps with commits that were never announced. */
    synchronized void skipTo(long nextOffset) {
        unseen = nextOffset;
        List<Watch> all = byKey.values().stream().flatMap(List::stream).toList();
        byKey.clear();
        all.forEach(watch -> watch.found().complete(Optional.empty()));
    }
}
