package dev.bowline.core.internal.processor;

import dev.bowline.core.Fact;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.Partition;
import dev.bowline.core.internal.Reasons;
import dev.bowline.core.internal.definition.Definition;
import dev.bowline.core.internal.definition.Service;
import dev.bowline.core.internal.expression.ExpressionException;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonException;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Entry;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** An emit descriptor: it answers every readiness of its knot with one fact. */
final class EmitBind extends Bind {
    private final Definition.Emit emit;
    private final JsonArray triggeredBy;
    private final Supplier<Partition> partition;

    EmitBind(Definition definition, Definition.Emit emit, Supplier<Partition> partition) {
        super(definition);
        this.emit = emit;
        this.partition = partition;
        this.triggeredBy = JsonArray.of(emit.knot());
    }

    @Override
    Set<String> listensTo() {
        return Set.of(emit.knot());
    }

    @Override
    Optional<String> writes() {
        return Optional.of(emit.writes());
    }

    @Override
    boolean hear(Tuple ready, String knotId, Effects effects) {
        Json understanding = ready.payload().path("understanding");
        effects.heard(id());
        if (effects.isHalted()) {
            return true;
        }
        try {
            String key = emit.key() == null ? ready.key() : Service.chooseKey(emit.key(), understanding.asObject());
            JsonObject data = JsonObject.of("triggeredBy", triggeredBy, "understanding", understanding);
            effects.emit(id(), Entry.NONE, partition.get().route(ready.key(), new Fact(emit.writes(), data).on(key)));
        } catch (ExpressionException | JsonException e) {
            reject(ready.key(), Reasons.of(e), Entry.NONE, effects);
        }
        return true;
    }
}
