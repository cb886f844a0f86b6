package dev.bowline.core.internal.step;

import static java.util.Objects.requireNonNullElse;

import dev.bowline.core.DefinitionId;
import dev.bowline.core.Kind;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.Partition;
import dev.bowline.core.internal.definition.Handover;
import dev.bowline.core.internal.log.OpenRequest;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonNull;
import dev.bowline.core.json.JsonObject;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The uids of the binds' open requests in a bare log, by which a {@link WaveFinder} expects cancellations. */
final class BareRequests {
    /** The bind of each, by key and uid. */
    private final Map<@Nullable String, Map<String, String>> open = new HashMap<>();

    /** Takes one that was open at a checkpoint. */
    void add(OpenRequest request) {
        if (!request.isOfKnot()) {
            open.computeIfAbsent(request.key(), unused -> new LinkedHashMap<>())
                    .put(request.uid(), request.asker().id());
        }
    }

    void read(Tuple logged, boolean isSubmitted) {
        if (logged.kind() == Kind.DESCRIPTOR_DEFINED) {
            String id = DefinitionId.definedBy(logged.emission()).id();
            Handover.in(logged.emission())
                    .ifPresent(handover -> open.values()
                            .forEach(uids -> uids.replaceAll(
                                    (uid, bind) -> bind.equals(handover.from().id()) ? id : bind)));
        }
        Tuple tuple = Partition.unwrap(logged);
        JsonObject data = ReplayComparison.fieldsOf(tuple.emission());
        String uid = data.text(data.has("emittedBy") ? "emittedBy" : "uid");
        boolean isOwn =
                tuple.kind() == Kind.FACT && FactTypes.isReserved(tuple.fact().type());
        if (uid == null || uid.indexOf('#') < 0 || data.has("knotId") || !(isSubmitted || isOwn)) {
            return;
        }
        String key = data.has("requestKey") ? data.text("requestKey") : tuple.key();
        if (tuple.isFact(FactTypes.SERVICE_REQUEST) || tuple.isFact(FactTypes.RETRY)) {
            String bind = requireNonNullElse(data.text("bindId"), uid.substring(0, uid.lastIndexOf('#')));
            open.computeIfAbsent(key, unused -> new LinkedHashMap<>()).put(uid, bind);
        } else if (tuple.isFact(FactTypes.SERVICE_FAILED) || data.has("result") || data.has("emittedBy")) {
            open.computeIfPresent(key, (unused, uids) -> uids.remove(uid) != null && uids.isEmpty() ? null : uids);
        }
    }

    /** Oldest first. What they carry is left out, since a logged tuple may have more fields than the one expected. */
    Map<String, Json> of(DefinitionId bind, @Nullable String key) {
        Map<String, Json> uids = new LinkedHashMap<>();
        open.getOrDefault(key, Map.of())
                .forEach((uid, asker) ->
                        uids.compute(uid, (same, none) -> asker.equals(bind.id()) ? JsonNull.NULL : null));
        return uids;
    }
}
