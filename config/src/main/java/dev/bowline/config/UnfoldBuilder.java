package dev.bowline.config;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What a result sows: a {@link #knot} and a {@link #head} fact for each item, and a bind to {@link #close} them. Text in
 * the first two may hold the placeholders {@code {index}}, {@code {item.a}} and {@code {scope.name.a}}.
 */
public final class UnfoldBuilder {
    private final MappingBuilder unfold;
    private @Nullable String knotId;
    private @Nullable MappingBuilder demands;

    UnfoldBuilder(MappingBuilder unfold) {
        this.unfold = unfold;
    }

    /** Each item's knot, with {@code {index}} in its id. */
    public UnfoldBuilder knot(String id, Consumer<KnotBuilder.Semantic> knot) {
        knot.accept(new KnotBuilder.Semantic(unfold.mapping("knot").put("id", id)));
        knotId = id;
        return join();
    }

    /** The type of each item's first fact, which has no data of its own. */
    public UnfoldBuilder head(String factType) {
        unfold.mapping("head").put("writes", factType);
        return this;
    }

    /** Each item's first fact. Its data is a record, map or {@code JsonObject}. */
    public UnfoldBuilder head(String factType, Object data) {
        unfold.mapping("head").put("writes", factType).put("data", data);
        return this;
    }

    /** The bind that waits for all the knots. {@code as} names each in its scope, as {@code "q{index}"} does. */
    public UnfoldBuilder close(String id, String as, Consumer<BindBuilder.Closing> bind) {
        MappingBuilder close = unfold.mapping("close").put("id", id);
        demands = close.mapping("demands_from_items").put("as", as);
        bind.accept(new BindBuilder.Closing(close));
        return join();
    }

    /** The closing bind can only demand the unfold's own knot, so that is filled in once both are known. */
    private UnfoldBuilder join() {
        if (demands != null && knotId != null) {
            demands.put("knot", knotId);
        }
        return this;
    }
}
