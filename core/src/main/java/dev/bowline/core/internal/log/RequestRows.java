package dev.bowline.core.internal.log;

import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.Rows;
import dev.bowline.core.internal.definition.Items;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonNull;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/** Reads the requests in the rows of a machine's state, with no need to restore that. */
public final class RequestRows {
    private RequestRows() {}

    /** The same rows of a machine's state. As they are written, it gives the offset of each request that is open or can be retried, and for each item that of its {@code service.each} again. */
    public static Rows watching(Rows state, LongConsumer offsets) {
        return sink -> state.writeTo(ofLog(row -> {
                    Json request = switch (row.tag()) {
                        case "open" -> row.get(1);
                        case "failed" -> row.get(1).asArray().get(1);
                        default -> JsonNull.NULL;
                    };
                    if (request instanceof JsonArray cells) {
                        long offset = cells.get(0).asLong();
                        offsets.accept(offset);
                        Items.Place item = Items.placeOf(cells.get(3).asString());
                        if (item != null && offset > item.index()) {
                            offsets.accept(offset - item.index() - 1);
                        }
                    }
                })
                .andThen(sink));
    }

    /**
     * The commit that made the oldest request that a controller may be working on: any open one but those that wait for a caller, or
     * were imported and are held.
     */
    public static OptionalLong oldestCommitInFlight(Rows state) {
        long[] oldest = {Long.MAX_VALUE};
        state.writeTo(ofLog(row -> {
            if (row.tag().equals("open")) {
                OpenRequest request = OpenRequest.fromJson(row.get(1), new Repeats());
                if (!request.work().awaitsCaller() && request.standing() != OpenRequest.Standing.HELD) {
                    oldest[0] = Math.min(oldest[0], request.commit().sequence());
                }
            }
        }));
        return oldest[0] == Long.MAX_VALUE ? OptionalLong.empty() : OptionalLong.of(oldest[0]);
    }

    /** For one pass. The log's rows come first, and a later section may use the same tags. */
    static Consumer<Row> ofLog(Consumer<Row> reader) {
        boolean[] isLog = {true};
        return row -> {
            isLog[0] &= !row.tag().equals("next");
            if (isLog[0]) {
                reader.accept(row);
            }
        };
    }
}
