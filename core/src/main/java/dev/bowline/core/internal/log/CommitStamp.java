package dev.bowline.core.internal.log;

import dev.bowline.core.internal.Row;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import java.time.Instant;
import java.util.UUID;

/**
 * The stamp of a {@link Commit}, which its requests and timers remember.
 *
 * @param sequence its number in the journal, dense from 1
 * @param epoch drawn at random when the machine last started; part of every idempotency key
 * @param imported whether its tuples were copied from another log, so that its requests must not be sent unasked
 */
public record CommitStamp(long sequence, Instant time, String epoch, boolean imported) {
    public CommitStamp(long sequence, Instant time, UUID epoch, boolean imported) {
        this(sequence, time, epoch.toString(), imported);
    }

    public JsonArray toJson() {
        return JsonArray.of(sequence, time.toEpochMilli(), epoch, imported);
    }

    public static CommitStamp fromJson(Json json) {
        Row row = new Row(json.asArray());
        return new CommitStamp(
                row.number(0),
                Instant.ofEpochMilli(row.number(1)),
                row.text(2),
                row.get(3).asBoolean());
    }
}
