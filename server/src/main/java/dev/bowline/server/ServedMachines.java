package dev.bowline.server;

import dev.bowline.actors.Machine;
import java.util.List;
import java.util.Optional;

/** The machines of a server, by the id in a request's path. */
record ServedMachines(List<ServedMachine> all) {
    /** The machine with this id, or the one that has a partition with it. */
    Optional<ServedMachine> holding(String id) {
        return all.stream()
                .filter(served -> served.id().equals(id) || served.partition(id).isPresent())
                .findFirst();
    }

    /** As {@link #holding}, or a 404. */
    ServedMachine whole(String id) {
        return holding(id)
                .orElseThrow(() -> new HttpError(
                        404,
                        "there is no machine " + id + "; there are "
                                + all.stream().map(ServedMachine::id).toList()));
    }

    /** The partition with this id, or else the whole machine. */
    Machine named(String id) {
        return whole(id).partition(id).orElse(whole(id).machine());
    }

    /** The one log with this id; or of a partitioned machine, the one that holds the query's key. */
    Machine log(String id, ApiRequest request) {
        ServedMachine served = whole(id);
        return served.partition(id)
                .or(() -> request.query("key").map(served.machine()::partitionOf))
                .orElseThrow(() -> new HttpError(
                        409,
                        "this machine has a log for each partition; give a key, or ask one of "
                                + served.partitionIds()));
    }
}
