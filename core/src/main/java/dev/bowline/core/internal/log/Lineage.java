package dev.bowline.core.internal.log;

import dev.bowline.core.internal.Partition;
import dev.bowline.core.internal.Row;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;

/**
 * A place in a chain of requests, answers, forwarded facts and overdue timers that no caller or other timer has interrupted.
 *
 * @param root the offset of the chain's first link; a negative name for it once it has left that link's partition
 * @param depth how many requests lead to it, itself included
 * @param ordinal how many requests and overdue timers the chain had by then, on all its branches
 * @param crossings how many forwarded facts lead to it, itself included
 */
public record Lineage(long root, int depth, int ordinal, int crossings) {
    /** For a request in a chain that has not left its partition. */
    public Lineage(long root, int depth, int ordinal) {
        this(root, depth, ordinal, 0);
    }

    /** As other partitions know it, when it leaves this one. */
    Lineage leaving(int partition) {
        return new Lineage(root < 0 ? root : -1 - (root * Partition.COUNT_MAX + partition), depth, ordinal, crossings);
    }

    public Json toJson() {
        return crossings == 0 ? JsonArray.of(root, depth, ordinal) : JsonArray.of(root, depth, ordinal, crossings);
    }

    public static Lineage fromJson(Json json) {
        Row row = new Row(json.asArray());
        return new Lineage(
                row.number(0),
                (int) row.number(1),
                (int) row.number(2),
                row.cells().size() > 3 ? (int) row.number(3) : 0);
    }
}
