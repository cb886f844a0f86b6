package dev.bowline.core.internal.definition;

import dev.bowline.core.DefinitionId;
import dev.bowline.core.Emission;
import dev.bowline.core.Kind;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonBoolean;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.json.JsonString;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/**
 * What a load chose to do with the state of a definition that it replaces. It is the field {@code change} of the new one, so
 * that replay does the same. A knot that is defined without one starts empty.
 *
 * @param from whose state it is: its own id, or the one that it had
 * @param keeps the new name of each slot, or each entry of a barrier, that is kept
 * @param retests whether the knot's clews are then tested
 * @param dropsSimulations whether the saved states of the bind's graph go
 */
public record Handover(DefinitionId from, Map<String, String> keeps, boolean retests, boolean dropsSimulations) {
    public static final String FIELD = "change";

    /** The one that a definition has, if any. A log from elsewhere may have anything in that field. */
    public static Optional<Handover> in(Emission definition) {
        Json change = definition.payload().path(FIELD);
        if (definition.key() != null || !(change.path("from") instanceof JsonString from)) {
            return Optional.empty();
        }
        Map<String, String> keeps = new LinkedHashMap<>();
        if (change.path("keeps") instanceof JsonObject names) {
            names.forEach((old, next) -> keeps.put(old, next instanceof JsonString name ? name.value() : old));
        }
        return Optional.of(new Handover(
                definition.kind() == Kind.KNOT_DEFINED
                        ? DefinitionId.knot(from.value())
                        : DefinitionId.bind(from.value()),
                keeps,
                change.path("retests") == JsonBoolean.TRUE,
                change.path("dropsSimulations") == JsonBoolean.TRUE));
    }

    /** The definition as its programme has it. */
    public static Emission without(Emission definition) {
        return in(definition).isEmpty()
                ? definition
                : new Emission(definition.kind(), null, definition.payload().without(FIELD));
    }

    public Emission on(Emission definition) {
        JsonObject.Builder names = JsonObject.builder();
        keeps.forEach(names::put);
        JsonObject change = JsonObject.builder()
                .put("from", from.id())
                .putIfPresent("keeps", keeps.isEmpty() ? null : names.build())
                .putIfPresent("retests", retests ? true : null)
                .putIfPresent("dropsSimulations", dropsSimulations ? true : null)
                .build();
        return new Emission(definition.kind(), null, definition.payload().with(FIELD, change));
    }
}
