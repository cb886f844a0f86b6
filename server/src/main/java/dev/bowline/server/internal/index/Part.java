package dev.bowline.server.internal.index;

import dev.bowline.core.internal.processor.ActiveDefinition;
import dev.bowline.core.internal.processor.Bind;
import dev.bowline.core.json.JsonObject;
import org.jspecify.annotations.Nullable;

/** A knot or bind, by name. The two may share an id. */
record Part(boolean knot, String id) {
    static Part of(ActiveDefinition member) {
        return new Part(!(member instanceof Bind), member.id());
    }

    /** The one that a request, answer or failure names. */
    static @Nullable Part namedIn(JsonObject data) {
        String knot = data.text("knotId");
        String id = knot == null ? data.text("bindId") : knot;
        return id == null ? null : new Part(knot != null, id);
    }

    @Override
    public String toString() {
        return (knot ? "knot:" : "bind:") + id;
    }
}
