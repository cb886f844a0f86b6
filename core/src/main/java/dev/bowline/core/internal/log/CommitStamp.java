package dev.bowline.core.internal.log;

import dev.bowline.core.internal.Row;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;

/**
 * What tells a {@link Commit} from all others, and what its requests remember of it.
 *
 * @param sequence its number in the journal, dense from 1
 * @param epoch drawn at random when the machine last started; part of every idempotency key
 * @param imported whether its tuples were copied from another log, so that its requests must not be sent unasked
 */
public record CommitStamp(long sequence, String epoch, boolean imported) {
    public JsonArray toJson() {
        return JsonArray.of(sequence, epoch, imported);
    }

    public static CommitStamp fromJson(Json json) {
        Row row = new Row(json.asArray());
        return new CommitStamp(row.number(0), row.text(1), row.get(2).asBoolean());
    }
}
