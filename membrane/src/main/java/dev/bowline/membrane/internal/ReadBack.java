package dev.bowline.membrane.internal;

import dev.bowline.core.internal.log.OpenRequest;
import dev.bowline.core.json.JsonObject;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Requests whose data is wanted from the journal, oldest first, and the heap that there is for it. */
public record ReadBack(List<OpenRequest> requests, long bytesMax) {
    OpenRequest first() {
        return requests.get(0);
    }

    /** The data of the first, and of those after it until the heap is used. Only trouble with the first is thrown. */
    public List<JsonObject> from(Function<OpenRequest, JsonObject> journal) {
        List<JsonObject> read = new ArrayList<>(List.of(journal.apply(first())));
        try {
            for (long bytes = read.get(0).footprint(); bytes < bytesMax && read.size() < requests.size(); ) {
                JsonObject data = journal.apply(requests.get(read.size()));
                read.add(data);
                bytes += data.footprint();
            }
        } catch (RuntimeException e) {
            // That request is the first of the next reading, which reports it.
        }
        return read;
    }
}
