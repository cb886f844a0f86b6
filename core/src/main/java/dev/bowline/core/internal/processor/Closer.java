package dev.bowline.core.internal.processor;

import dev.bowline.core.internal.definition.Definition;
import java.util.Set;

/** A programme's {@code closes_on}: the fact types that end a key. */
final class Closer extends ActiveDefinition {
    private final Definition.ClosesOn closesOn;

    Closer(Definition definition, Definition.ClosesOn closesOn) {
        super(definition);
        this.closesOn = closesOn;
    }

    @Override
    Set<String> listensTo() {
        return closesOn.factTypes();
    }
}
