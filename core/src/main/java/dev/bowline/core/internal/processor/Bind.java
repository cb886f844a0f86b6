package dev.bowline.core.internal.processor;

import dev.bowline.core.Fact;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.Reasons;
import dev.bowline.core.internal.definition.Definition;
import dev.bowline.core.json.JsonObject;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A doer: it hears of readiness, and writes a fact or asks for a service. */
abstract sealed class Bind extends ActiveDefinition permits EmitBind, OperatorBind {
    Bind(Definition definition) {
        super(definition);
    }

    /** Hears one readiness of a knot that it names, and says whether it acted. */
    abstract boolean hear(Tuple ready, String knotId, Effects effects);

    /** The type of the fact that comes of it; nothing for an unfold. */
    abstract Optional<String> writes();

    final void reject(@Nullable String key, String reason, long since, Effects effects) {
        JsonObject data = JsonObject.of("bindId", name, "reason", Reasons.of(reason));
        effects.emit(id(), since, new Fact(FactTypes.BIND_REJECTED, data).on(key));
    }
}
