package dev.bowline.core.internal.log;

import dev.bowline.core.internal.Row;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import java.util.List;
import java.util.stream.Stream;

/**
 * What tells a {@link Commit} from all others, and what its requests remember of it.
 *
 * @param sequence its number in the journal, dense from 1
 * @param epoch drawn at random when the machine last started
 * @param imported whether its tuples were copied from another log, so that its requests must not be sent unasked
 * @param atMostOnce the controllers to which its writer sent nothing without first putting that on the log
 */
public record CommitStamp(long sequence, String epoch, boolean imported, List<String> atMostOnce) {
    public CommitStamp(long sequence, String epoch, boolean imported) {
        this(sequence, epoch, imported, List.of());
    }

    public JsonArray toJson() {
        return JsonArray.copyOf(Stream.<Object>concat(Stream.of(sequence, epoch, imported), atMostOnce.stream())
                .toList());
    }

    public static CommitStamp fromJson(Json json) {
        Row row = new Row(json.asArray());
        List<String> atMostOnce =
                row.cells().stream().skip(3).map(Json::asString).toList();
        return new CommitStamp(row.number(0), row.text(1), row.get(2).asBoolean(), atMostOnce);
    }
}
