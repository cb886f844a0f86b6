package dev.bowline.membrane.internal;

import dev.bowline.core.internal.log.OpenRequest;
import dev.bowline.core.json.JsonObject;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Requests whose data is wanted from the journal, oldest first, and the heap that there is for it. */
public record ReadBack(List<OpenRequest> requests, long bytesMax) {
    private static final int REQUESTS_MAX = 2000;

    /** Each may cost a query, and the first request waits for all of them. */
    private static final int COMMITS_MAX = 8;

    /** As many of these as make one batch; none if there are none. */
    static Optional<ReadBack> ofFirst(Iterator<OpenRequest> wanted, long bytesMax) {
        List<OpenRequest> requests = new ArrayList<>();
        Set<Long> commits = new HashSet<>();
        while (wanted.hasNext() && requests.size() < REQUESTS_MAX) {
            OpenRequest request = wanted.next();
            if (commits.add(request.commit().sequence()) && commits.size() > COMMITS_MAX) {
                break;
            }
            requests.add(request);
        }
        return requests.isEmpty() ? Optional.empty() : Optional.of(new ReadBack(requests, bytesMax));
    }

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
        } catch (RuntimeException | VirtualMachineError e) {
            // That request is the first of the next reading, which reports it.
        }
        return read;
    }
}
