package dev.bowline.core.internal;

import dev.bowline.core.Emission;
import dev.bowline.core.json.JsonObject;

/** Short names for tuples. */
public final class Labels {
    private Labels() {}

    public static String of(Emission emission) {
        JsonObject payload = emission.payload();
        return switch (emission.kind()) {
            case KNOT_DEFINED -> "definition of knot " + payload.text("id");
            case DESCRIPTOR_DEFINED -> "definition of bind " + payload.text("id");
            case KNOT_READY -> "readiness of " + payload.text("knotId");
            case FACT -> {
                String uid = emission.fact().data().text("uid");
                yield emission.fact().type() + (uid == null ? "" : " " + uid);
            }
        };
    }
}
