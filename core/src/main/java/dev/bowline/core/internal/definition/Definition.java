package dev.bowline.core.internal.definition;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.bowline.core.DefinitionId;
import dev.bowline.core.Emission;
import dev.bowline.core.Kind;
import dev.bowline.core.Knot;
import dev.bowline.core.Strategies;
import dev.bowline.core.internal.Durations;
import dev.bowline.core.internal.Fields;
import dev.bowline.core.internal.Reasons;
import dev.bowline.core.internal.expression.Expression;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonBoolean;
import dev.bowline.core.json.JsonObject;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A {@code sys.knot.defined} or {@code sys.descriptor.defined}, parsed.
 *
 * @param emittedBy the uid of the unfold that sowed it, if one did
 */
public record Definition(
        Emission source, DefinitionId id, @Nullable String emittedBy, Body body) {
    /** The strategy of a definition that is no knot, but names the fact types that end a key. */
    public static final String CLOSES_ON = "closes_on";

    /** What the understanding of {@code on} is called unless {@code on_as} says otherwise. */
    public static final String ACTIVATION = "activation";

    /** What is defined. */
    public sealed interface Body {}

    /** Ends the definition with this id. */
    public record Removal() implements Body {}

    /** The fact types that end a key. */
    public record ClosesOn(Set<String> factTypes) implements Body {}

    /** A knot: what every strategy gets alike, and the {@code config} that its own strategy reads. */
    public record Listen(
            String strategy,
            JsonObject config,
            Set<String> resetOn,
            boolean resetsWhenReady,
            @Nullable String timeout) implements Body {}

    /** What a bind does. */
    public sealed interface Action extends Body {}

    /** Answers each readiness of a knot with a fact. */
    public record Emit(String knot, String writes, @Nullable Expression key) implements Action {}

    /** Gathers a scope, checks its gates and asks for a service. {@code on} is the first of the demands. */
    public record Operate(List<Demand> demands, List<Gate> gates, boolean once, Service service) implements Action {}

    /** A name in a scope, and the knot that fills it. */
    public record Demand(String name, String knot, boolean standing) {}

    /** Parses it, or throws an {@link IllegalArgumentException} that names the field. */
    public static Definition parse(Emission source) {
        JsonObject json = source.payload();
        Fields payload = new Fields(json);
        if (payload.text("id").isEmpty()) {
            throw new IllegalArgumentException("a definition's id must not be empty");
        }
        Body body;
        if (isRemoval(source)) {
            body = new Removal();
        } else if (source.kind() == Kind.KNOT_DEFINED) {
            body = knot(payload.text("strategy"), payload.child("config"));
        } else {
            body = json.has("operator") ? operate(payload.child("operator")) : emit(payload);
        }
        return new Definition(source, DefinitionId.definedBy(source), json.text("emittedBy"), body);
    }

    private static Body knot(String strategy, Fields config) {
        if (strategy.equals(CLOSES_ON)) {
            return new ClosesOn(Set.copyOf(config.list("types", Json::asString)));
        }
        Fields wind = new Fields(config.object().get("wind") instanceof JsonObject object ? object : JsonObject.EMPTY);
        String timeout = wind.textOrNull("timeout");
        if (timeout != null) {
            Durations.parse(timeout);
        }
        return new Listen(
                strategy,
                config.object(),
                Set.copyOf(wind.list("reset_on", Json::asString)),
                wind.choice("reset", "on_ready", "never").equals("on_ready"),
                timeout);
    }

    private static Emit emit(Fields payload) {
        Fields action = payload.child("actionConfig");
        return new Emit(payload.text("subscribesTo"), action.writable("writes"), action.expression("key"));
    }

    private static Operate operate(Fields operator) {
        List<Demand> demands = new ArrayList<>();
        String on = operator.textOrNull("on");
        if (on != null) {
            demands.add(new Demand(requireNonNullElse(operator.textOrNull("on_as"), ACTIVATION), on, false));
        }
        for (Fields demand : operator.list("demands", Fields::of)) {
            demands.add(new Demand(demand.text("as"), demand.text("knot"), demand.flag("standing")));
        }
        if (demands.stream().allMatch(Demand::standing)) {
            throw new IllegalArgumentException("it needs `on`, or a demand that is not standing");
        } else if (demands.stream().map(Demand::name).distinct().count() < demands.size()) {
            throw new IllegalArgumentException("a name in its scope is repeated");
        }
        return new Operate(
                List.copyOf(demands),
                operator.list("gates", Gate::parse),
                operator.flag("once"),
                operator.required("service", service -> Service.parse(Fields.of(service))));
    }

    /** Why this definition cannot take effect, if it cannot. */
    public static Optional<String> problemWith(Emission source, Strategies strategies) {
        try {
            Definition definition = parse(source);
            if (definition.body() instanceof Listen listen) {
                Knot<?> knot = strategies
                        .named(listen.strategy())
                        .create(definition.id().id(), listen.config());
                Set<String> unused = Set.copyOf(knot.factTypes());
                requireNonNull(knot.emptyClew(), "emptyClew returned null");
            }
            return Optional.empty();
        } catch (RuntimeException e) {
            String what = source.kind() == Kind.KNOT_DEFINED ? "knot " : "bind ";
            return Optional.of(what + source.payload().path("id") + ": " + reasonFor(e));
        }
    }

    /** The words for an exception from parsing a definition, or from its strategy. */
    public static String reasonFor(RuntimeException e) {
        return e instanceof IllegalArgumentException ? Reasons.of(String.valueOf(e.getMessage())) : Reasons.of(e);
    }

    public static boolean isRemoval(Emission source) {
        return source.payload().path("removed") == JsonBoolean.TRUE;
    }

    public static Emission removalOf(DefinitionId id) {
        Kind kind = id.namesKnot() ? Kind.KNOT_DEFINED : Kind.DESCRIPTOR_DEFINED;
        return new Emission(kind, null, JsonObject.of("id", id.id(), "removed", true));
    }

    /** The key that it holds on; null for the whole machine. */
    public @Nullable String key() {
        return source.key();
    }

    /** What it may ask for, by bind id: an operator's service, and that of the closing bind of its unfold. */
    public List<Map.Entry<String, Service>> services() {
        if (!(body instanceof Operate operate)) {
            return List.of();
        }
        Unfold unfold = operate.service().unfold();
        Map.Entry<String, Service> own = Map.entry(id.id(), operate.service());
        return unfold == null ? List.of(own) : List.of(own, Map.entry(unfold.closeId(), unfold.closeService()));
    }

    /** Whether it may write on another key than the one that it acts on. */
    public boolean publishesAcrossKeys() {
        return body instanceof Emit emit
                ? emit.key() != null
                : body instanceof Operate operate && operate.service().publishesAcrossKeys();
    }
}
