package dev.bowline.server;

import dev.bowline.actors.Machine;
import dev.bowline.config.Programme;
import dev.bowline.core.Emission;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import java.util.List;
import java.util.Optional;

/**
 * A running machine that the server offers.
 *
 * @param sample facts that the studio offers to feed it; none, unless it is an example
 */
public record ServedMachine(Machine machine, Programme programme, List<Emission> sample) {
    /** The log with this id, if it is one of this machine's. */
    Optional<Machine> partition(String id) {
        return machine.partitions().stream().filter(log -> log.id().equals(id)).findFirst();
    }

    List<String> partitionIds() {
        return machine.partitions().stream().map(Machine::id).toList();
    }

    JsonObject toJson() {
        List<JsonObject> inputs = programme.inputs().stream()
                .map(input -> JsonObject.builder()
                        .put("id", input.id())
                        .put("writes", input.writes())
                        .put("field", input.field())
                        .putIfPresent("ends", input.ends().orElse(null))
                        .putIfPresent("schema", input.schema().orElse(null))
                        .build())
                .toList();
        return JsonObject.builder()
                .put("id", machine.id())
                .putIfPresent("title", programme.title().orElse(null))
                .put("partitions", JsonArray.copyOf(partitionIds()))
                .put("inputs", JsonArray.copyOf(inputs))
                .put(
                        "warnings",
                        JsonArray.copyOf(programme.warnings().stream()
                                .map(Object::toString)
                                .toList()))
                .put(
                        "sample",
                        JsonArray.copyOf(sample.stream()
                                .map(fact -> JsonObject.of("key", fact.key()).toBuilder()
                                        .putAll(fact.payload())
                                        .build())
                                .toList()))
                .build();
    }
}
