package dev.bowline.core.internal.processor;

import dev.bowline.core.Emission;
import dev.bowline.core.internal.Fields;
import dev.bowline.core.json.Json;
import java.util.Set;

/** A programme's {@code closes_on}: the fact types that end a key. */
final class Closer extends ActiveDefinition {
    private final Set<String> factTypes;

    Closer(Emission definition) {
        super(definition);
        factTypes = Set.copyOf(new Fields(definition.payload()).child("config").list("types", Json::asString));
    }

    @Override
    Set<String> listensTo() {
        return factTypes;
    }
}
