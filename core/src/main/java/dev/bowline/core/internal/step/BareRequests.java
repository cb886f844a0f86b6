package dev.bowline.core.internal.step;

import dev.bowline.core.DefinitionId;
import dev.bowline.core.Kind;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.Partition;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonNull;
import dev.bowline.core.json.JsonObject;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The uids of the binds' open requests in a bare log, by which a {@link WaveFinder} expects cancellations. */
final class BareRequests {
    private record Owner(String bindId, @Nullable String key) {}

    private final Map<Owner, Map<String, Json>> open = new HashMap<>();

    void read(Tuple logged, boolean isSubmitted) {
        Tuple tuple = Partition.unwrap(logged);
        JsonObject data = ReplayComparison.fieldsOf(tuple.emission());
        String uid = data.text(data.has("emittedBy") ? "emittedBy" : "uid");
        boolean isOwn =
                tuple.kind() == Kind.FACT && FactTypes.isReserved(tuple.fact().type());
        if (uid == null || uid.indexOf('#') < 0 || data.has("knotId") || !(isSubmitted || isOwn)) {
            return;
        }
        Owner owner = new Owner(
                uid.substring(0, uid.lastIndexOf('#')), data.has("requestKey") ? data.text("requestKey") : tuple.key());
        if (tuple.isFact(FactTypes.SERVICE_REQUEST) || tuple.isFact(FactTypes.RETRY)) {
            open.computeIfAbsent(owner, unused -> new LinkedHashMap<>()).put(uid, JsonNull.NULL);
        } else if (tuple.isFact(FactTypes.SERVICE_FAILED) || data.has("result") || data.has("emittedBy")) {
            open.computeIfPresent(owner, (unused, uids) -> uids.remove(uid) != null && uids.isEmpty() ? null : uids);
        }
    }

    /** Oldest first. What they carry is left out, since a logged tuple may have more fields than the one expected. */
    Map<String, Json> of(DefinitionId bind, @Nullable String key) {
        return open.getOrDefault(new Owner(bind.id(), key), Map.of());
    }
}
