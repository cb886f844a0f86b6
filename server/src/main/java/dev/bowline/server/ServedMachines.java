package dev.bowline.server;

import dev.bowline.actors.Machine;
import java.util.List;

/** The machines of a server, by the id in a request's path. */
record ServedMachines(List<ServedMachine> all) {
    /** The machine with this id, or the one that has a partition with it. */
    ServedMachine whole(ApiRequest call) {
        String id = call.segment("id");
        return all.stream()
                .filter(served ->
                        served.machine().id().equals(id) || served.partition(id).isPresent())
                .findFirst()
                .orElseThrow(() -> new HttpError(
                        404,
                        "there is no machine " + id + "; there are "
                                + all.stream()
                                        .map(served -> served.machine().id())
                                        .toList()));
    }

    /** The partition with this id, or else the whole machine. */
    Machine named(ApiRequest call) {
        ServedMachine served = whole(call);
        return served.partition(call.segment("id")).orElse(served.machine());
    }

    /** The one log with this id; or of a partitioned machine, the one that holds the query's key. */
    Machine log(ApiRequest call) {
        ServedMachine served = whole(call);
        return served.partition(call.segment("id"))
                .or(() -> call.query("key").map(served.machine()::partitionOf))
                .orElseThrow(() -> new HttpError(
                        409,
                        "this machine has a log for each partition; give a key, or ask one of "
                                + served.partitionIds()));
    }
}
