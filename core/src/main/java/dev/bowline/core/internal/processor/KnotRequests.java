package dev.bowline.core.internal.processor;

import dev.bowline.core.Emission;
import dev.bowline.core.Fact;
import dev.bowline.core.Knot;
import dev.bowline.core.internal.CorrelationId;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.Fields;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What a knot asks for during one winding. Nothing is appended unless the winding succeeds. */
final class KnotRequests implements Knot.Requests {
    private final String knotId;
    private final @Nullable String key;
    private final Set<CorrelationId> openInferences;
    private final List<Fact> asked = new ArrayList<>();

    KnotRequests(String knotId, @Nullable String key, Set<CorrelationId> openInferences) {
        this.knotId = knotId;
        this.key = key;
        this.openInferences = openInferences;
    }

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
        asked.add(new Fact(request.type(), request.data().with("knotId", knotId)));
    }

    @Override
    public boolean isOpen(String uid) {
        return openInferences.contains(new CorrelationId(key, uid));
    }

    /** Says whether the log has them all, as {@code log} does of each. */
    boolean release(Predicate<Emission> log) {
        boolean all = true;
        for (Fact request : asked) {
            if (!log.test(request.on(key))) {
                all = false;
            } else if (request.type().equals(FactTypes.INFERENCE_REQUEST)) {
                openInferences.add(CorrelationId.in(key, request));
            }
        }
        return all;
    }
}
