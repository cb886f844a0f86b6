package dev.bowline.core.internal.processor;

import dev.bowline.core.Emission;
import dev.bowline.core.Fact;
import dev.bowline.core.Knot;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.CorrelationId;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.Fields;
import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.Rows;
import dev.bowline.core.internal.agent.Agent;
import dev.bowline.core.json.JsonObject;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Puts the requests of knots on the log, and knows which are open, so that no uid is open twice. They may outlive their clew and key. */
final class KnotRequests {
    private final Set<CorrelationId> open = new HashSet<>();

    /** How many requests each id has numbered, on all keys. Binds count here too. */
    private final Map<String, Long> counts;

    KnotRequests(Map<String, Long> counts) {
        this.counts = counts;
    }

    boolean isOpen(@Nullable String key, String uid) {
        return open.contains(new CorrelationId(key, uid));
    }

    /** Gathers in a list what a strategy of the host's asks for during one winding. */
    Knot.Requests gatherer(@Nullable String key, List<Fact> asked) {
        return new Knot.Requests() {
            @Override
            public void add(Fact request) {
                if (request.type().equals(FactTypes.INFERENCE_REQUEST)) {
                    String uid = new Fields(request.data()).text("uid");
                    if (isOpen(uid)) {
                        throw new IllegalArgumentException("the request " + uid + " is still open");
                    }
                } else if (FactTypes.isReserved(request.type())) {
                    throw new IllegalArgumentException("only the machine may write " + request.type());
                }
                asked.add(request);
            }

            @Override
            public boolean isOpen(String uid) {
                return KnotRequests.this.isOpen(key, uid);
            }
        };
    }

    /**
     * Offers a fact of this knot to the log, and gives it as the log has it; null if it was left out. A request with no uid gets one
     * that is never used again, so that a late answer cannot be taken for that of another.
     */
    @Nullable
    Fact log(String knotId, @Nullable String key, Fact asked, Predicate<Emission> log) {
        boolean isRequest = FactTypes.isRequest(asked.type());
        JsonObject data = asked.data().with("knotId", knotId);
        long number = 0;
        if (isRequest && !data.has("uid")) {
            number = counts.getOrDefault(knotId, 0L) + 1;
            while (isOpen(key, knotId + "#" + number)) {
                number++;
            }
            data = JsonObject.of("knotId", knotId, "uid", knotId + "#" + number).toBuilder()
                    .putAll(data)
                    .build();
        }
        Fact request = new Fact(asked.type(), data);
        if (!log.test(request.on(key))) {
            return null;
        } else if (number > 0) {
            counts.put(knotId, number);
        }
        if (isRequest) {
            opened(key, request);
        }
        return request;
    }

    /** Takes a request that the log has, and that replay did not give as it is. */
    void follow(String knotId, Tuple logged) {
        opened(logged.key(), logged.fact());
        if (logged.isFact(FactTypes.SERVICE_REQUEST)
                || Agent.isChat(logged.fact().data())) {
            counts.merge(knotId, ActiveDefinition.numberIn(logged, '#').orElse(0), Math::max);
        }
    }

    /** The request that this fact names is open. */
    void opened(@Nullable String key, Fact fact) {
        open.add(CorrelationId.in(key, fact));
    }

    void closed(@Nullable String key, Fact answer) {
        open.remove(CorrelationId.in(key, answer));
    }

    Rows cut() {
        return Rows.of(open, id -> Row.of("inference", id.key(), id.uid()));
    }

    void restore(Row row) {
        open.add(new CorrelationId(row.textOrNull(1), row.text(2)));
    }
}
