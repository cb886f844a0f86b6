package dev.bowline.server;

import dev.bowline.actors.Machine;
import dev.bowline.config.Diagnostic;
import dev.bowline.config.Programme;
import dev.bowline.core.Emission;
import dev.bowline.core.json.JsonObject;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A running machine that the server offers, with the sample facts that the studio offers to feed it. */
record ServedMachine(Machine machine, List<Emission> sample) {
    String id() {
        return machine.id();
    }

    List<Programme.Input> inputs() {
        return machine.programme().map(Programme::inputs).orElse(List.of());
    }

    /** The log with this id, if it is one of this machine's. */
    Optional<Machine> partition(String id) {
        return machine.partitions().stream().filter(log -> log.id().equals(id)).findFirst();
    }

    List<String> partitionIds() {
        return machine.partitions().stream().map(Machine::id).toList();
    }

    JsonObject toJson() {
        Stream<JsonObject> inputs = inputs().stream()
                .map(input -> JsonObject.of("id", input.id(), "writes", input.writes()).toBuilder()
                        .put("field", input.field())
                        .putIfPresent("ends", input.ends().orElse(null))
                        .putIfPresent("schema", input.schema().orElse(null))
                        .putIfPresent("schedule", input.schedule().orElse(null))
                        .build());
        Stream<Diagnostic> warnings = machine.programme().stream().flatMap(known -> known.warnings().stream());
        Stream<JsonObject> facts = sample.stream()
                .map(fact -> JsonObject.builder()
                        .put("key", fact.key())
                        .putAll(fact.payload())
                        .build());
        return JsonObject.builder()
                .put("id", id())
                .putIfPresent(
                        "title", machine.programme().flatMap(Programme::title).orElse(null))
                .put("partitions", partitionIds())
                .put("inputs", inputs.toList())
                .put("warnings", warnings.map(Object::toString).toList())
                .put("sample", facts.toList())
                .build();
    }
}
