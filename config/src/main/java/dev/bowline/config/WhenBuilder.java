package dev.bowline.config;

import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/**
 * A bind in the short form, which has a deterministic knot of its own. Its scope is that knot's slots, and its demands.
 * With no service, it writes its fact within the wave.
 */
public final class WhenBuilder extends BindBuilder.Demanding<WhenBuilder> {
    private final KnotBuilder.Deterministic knot;

    WhenBuilder(MappingBuilder bind) {
        super(bind);
        bind.mapping("when");
        this.knot = new KnotBuilder.Deterministic(bind);
    }

    /** Fills a slot with the data of the latest fact of this type. */
    public WhenBuilder when(String slot, String factType) {
        return when(slot, factType, rule -> {});
    }

    /** Fills a slot from the facts of this type, as the rule says. */
    public WhenBuilder when(String slot, String factType, Consumer<KnotBuilder.Rule> rule) {
        return slot(slot, factType, rule);
    }

    /** Fills a slot with the data of the latest fact of any of these types. */
    public WhenBuilder when(String slot, List<String> factTypes) {
        return when(slot, factTypes, rule -> {});
    }

    /** Fills a slot from the facts of any of these types, as the rule says. */
    public WhenBuilder when(String slot, List<String> factTypes, Consumer<KnotBuilder.Rule> rule) {
        return slot(slot, factTypes, rule);
    }

    private WhenBuilder slot(String slot, Object match, Consumer<KnotBuilder.Rule> rule) {
        rule.accept(new KnotBuilder.Rule(bind.mapping("when").newMapping(slot).put("match", match)));
        return this;
    }

    /** When it is ready: a CEL expression over the slots. By default, when every slot is filled. */
    public WhenBuilder condition(String expression) {
        knot.condition(expression);
        return this;
    }

    /** As {@link KnotBuilder#resetOnReady}. */
    public WhenBuilder resetOnReady() {
        knot.resetOnReady();
        return this;
    }

    /** As {@link KnotBuilder#resetNever}. */
    public WhenBuilder resetNever() {
        knot.resetNever();
        return this;
    }

    /** As {@link KnotBuilder#resetOn}. */
    public WhenBuilder resetOn(String... factTypes) {
        knot.resetOn(factTypes);
        return this;
    }

    /** As {@link KnotBuilder#timeout(Duration)}. */
    public WhenBuilder timeout(Duration span) {
        return timeout(KnotBuilder.written(span));
    }

    public WhenBuilder timeout(String span) {
        knot.timeout(span);
        return this;
    }

    /** As {@link KnotBuilder#idle(Duration)}. */
    public WhenBuilder idle(Duration span) {
        return idle(KnotBuilder.written(span));
    }

    public WhenBuilder idle(String span) {
        knot.idle(span);
        return this;
    }

    /** As {@link KnotBuilder.Deterministic#until}. */
    public WhenBuilder until(String expression) {
        knot.until(expression);
        return this;
    }

    /** As {@link KnotBuilder#expiresAs}. A bind that has it needs neither {@link #writes} nor a service. */
    public WhenBuilder expiresAs(String factType) {
        knot.expiresAs(factType);
        return this;
    }

    /** With no service, gives its fact this field. With no field at all, the fact's data is the filled slots. */
    public WhenBuilder data(String name, String expression) {
        return put(bind.mapping("data"), name, expression);
    }

    @Override
    MappingBuilder publishing() {
        return bind;
    }

    @Override
    WhenBuilder self() {
        return this;
    }
}
