package dev.bowline.core.internal.processor;

import dev.bowline.core.internal.definition.Definition;
import java.util.Set;

/** A definition that keeps no state here: a programme's {@code closes_on}, or a schedule, which the ledger runs. */
final class Marker extends ActiveDefinition {
    Marker(Definition definition) {
        super(definition);
    }

    /** The fact types that end a key. */
    @Override
    Set<String> listensTo() {
        return definition().body() instanceof Definition.ClosesOn closesOn ? closesOn.factTypes() : Set.of();
    }
}
