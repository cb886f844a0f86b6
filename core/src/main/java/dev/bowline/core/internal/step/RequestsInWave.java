package dev.bowline.core.internal.step;

import static java.util.Objects.requireNonNullElse;

import dev.bowline.core.DefinitionId;
import dev.bowline.core.Kind;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.CorrelationId;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.Partition;
import dev.bowline.core.internal.log.Ledger;
import dev.bowline.core.internal.log.OpenRequest;
import dev.bowline.core.internal.processor.Effects;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Entry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Says which requests are open in the middle of a wave, which the ledger reads only when it has ended. */
final class RequestsInWave {
    private final Ledger ledger;

    /** The wave's facts that name a request, by key, until someone asks about that key. */
    private final Map<@Nullable String, List<Tuple>> unread = new HashMap<>();

    /** For each key that was asked about, and each bind there: as {@link Effects#openRequests}. */
    private final Map<@Nullable String, Map<String, Map<String, Json>>> open = new HashMap<>();

    private int sorted;

    RequestsInWave(Ledger ledger) {
        this.ledger = ledger;
    }

    /** As of the first {@code count} of the wave's entries, which is never fewer than before. */
    Map<String, Json> of(DefinitionId bind, @Nullable String key, List<Entry> entries, int count) {
        for (; sorted < count; sorted++) {
            Tuple tuple = Partition.unwrap(entries.get(sorted).tuple());
            if (tuple.kind() == Kind.FACT
                    && (tuple.fact().data().has("uid") || tuple.fact().data().has("emittedBy"))) {
                JsonObject data = tuple.fact().data();
                String asking = data.has("requestKey") ? data.text("requestKey") : tuple.key();
                boolean isSubmitted = entries.get(sorted).by() == null;
                if ((isSubmitted || FactTypes.isReserved(tuple.fact().type()))
                        && !FactTypes.isOfKnotsRequest(tuple.fact())) {
                    unread.computeIfAbsent(asking, unused -> new ArrayList<>()).add(tuple);
                }
            }
        }
        Map<String, Map<String, Json>> byBind = open.computeIfAbsent(key, this::inLedger);
        requireNonNullElse(unread.remove(key), List.<Tuple>of()).forEach(tuple -> read(key, tuple, byBind));
        return byBind.getOrDefault(bind.id(), Map.of());
    }

    private Map<String, Map<String, Json>> inLedger(@Nullable String key) {
        Map<String, Map<String, Json>> byBind = new HashMap<>();
        ledger.requestsOn(key).forEach(wait -> add(wait.value(), byBind));
        return byBind;
    }

    private void read(@Nullable String key, Tuple tuple, Map<String, Map<String, Json>> byBind) {
        JsonObject data = tuple.fact().data();
        String uid = String.valueOf(data.text("uid"));
        String bindId = String.valueOf(data.text("bindId"));
        if (tuple.isFact(FactTypes.SERVICE_REQUEST)) {
            requestsOf(bindId, byBind).put(uid, data.path("carried"));
        } else if (tuple.isFact(FactTypes.RETRY)) {
            ledger.openOrFailed(new CorrelationId(key, uid)).forEach(request -> add(request, byBind));
        } else if (tuple.isFact(FactTypes.SERVICE_FAILED) || data.has("result")) {
            requestsOf(bindId, byBind).remove(uid);
        } else if (data.has("emittedBy")) {
            byBind.values().forEach(requests -> requests.remove(data.text("emittedBy")));
        }
    }

    private static void add(OpenRequest request, Map<String, Map<String, Json>> byBind) {
        if (!request.isOfKnot()) {
            requestsOf(request.asker().id(), byBind).put(request.uid(), Json.of(request.carried()));
        }
    }

    private static Map<String, Json> requestsOf(String bindId, Map<String, Map<String, Json>> byBind) {
        return byBind.computeIfAbsent(bindId, unused -> new LinkedHashMap<>());
    }
}
