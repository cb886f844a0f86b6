package dev.bowline.core.internal.definition;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.bowline.core.DefinitionId;
import dev.bowline.core.Emission;
import dev.bowline.core.Kind;
import dev.bowline.core.Knot;
import dev.bowline.core.Strategies;
import dev.bowline.core.internal.Cron;
import dev.bowline.core.internal.Fields;
import dev.bowline.core.internal.Reasons;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonBoolean;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.json.JsonString;
import java.time.Duration;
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

    private static final String CRON = "cron";

    /** What the understanding of {@code on} is called unless {@code on_as} says otherwise. */
    public static final String ACTIVATION = "activation";

    /** What stands for {@code on} in the barrier of a bind whose scope has that knot's fields. */
    public static final String WHEN = "when";

    /** What is defined. */
    public sealed interface Body {}

    /** Ends the definition with this id. */
    public record Removal() implements Body {}

    /** The fact types that end a key, and how long it then stays closed; null for good. */
    public record ClosesOn(Set<String> factTypes, @Nullable Duration rememberFor) implements Body {}

    /** Writes a fact on one key whenever its time has come. It is no knot, though it is defined as one. */
    public record Schedule(Cron cron, String key, String writes) implements Body {}

    /** A knot: what every strategy gets alike, and the {@code config} that its own strategy reads. */
    public record Listen(
            String strategy,
            JsonObject config,
            Set<String> resetOn,
            boolean resetsWhenReady,
            @Nullable Expiry expiry) implements Body {}

    /**
     * A bind: it gathers a scope, checks its gates and does its deed. {@code on} is the first of the demands.
     *
     * @param spreads whether the scope has the fields of that one's understanding, in place of its name
     * @param onceFor how long a mark of {@code once} lasts; null for good
     * @param cancelOn the fact types that cancel its open requests
     * @param failsAs the type of the fact that it writes beside each {@code service.failed}
     */
    public record Act(
            List<Demand> demands,
            boolean spreads,
            List<Gate> gates,
            boolean once,
            @Nullable Duration onceFor,
            Set<String> cancelOn,
            @Nullable String failsAs,
            Deed deed)
            implements Body {}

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
            return new ClosesOn(Set.copyOf(config.list("types", Json::asString)), config.span("remember_for"));
        } else if (isSchedule(strategy, config.object())) {
            Cron cron = Cron.parse(config.text(CRON), requireNonNullElse(config.textOrNull("zone"), "UTC"));
            return new Schedule(cron, config.text("key"), config.writable("writes"));
        }
        Fields wind = new Fields(config.object().get("wind") instanceof JsonObject object ? object : JsonObject.EMPTY);
        return new Listen(
                strategy,
                config.object(),
                Set.copyOf(wind.list("reset_on", Json::asString)),
                wind.choice("reset", "on_ready", "never").equals("on_ready"),
                Expiry.parse(strategy, wind));
    }

    /** A host may have a strategy of the same name, whose config has no such field. */
    private static boolean isSchedule(@Nullable String strategy, Json config) {
        return CRON.equals(strategy) && !config.path(CRON).isNull();
    }

    /** The schedule that this defines, if it defines one that can take effect. */
    public static Optional<Schedule> scheduleIn(Emission source) {
        try {
            return isSchedule(
                                    source.payload().text("strategy"),
                                    source.payload().path("config"))
                            && parse(source).body() instanceof Schedule schedule
                    ? Optional.of(schedule)
                    : Optional.empty();
        } catch (IllegalArgumentException e) {
            return Optional.empty();
        }
    }

    private static Act emit(Fields payload) {
        Fields action = payload.child("actionConfig");
        String knot = payload.text("subscribesTo");
        Write write = Write.parse(action, knot, action.flag("slots"));
        return new Act(List.of(new Demand(WHEN, knot, false)), true, List.of(), false, null, Set.of(), null, write);
    }

    private static Act operate(Fields operator) {
        boolean slots = operator.flag("slots");
        boolean writes = operator.object().has("emit") && !operator.object().has("service");
        boolean spreads = slots || writes;
        List<Demand> demands = new ArrayList<>();
        String on = spreads ? operator.text("on") : operator.textOrNull("on");
        if (on != null) {
            String name = spreads ? WHEN : requireNonNullElse(operator.textOrNull("on_as"), ACTIVATION);
            demands.add(new Demand(name, on, false));
        }
        for (Fields demand : operator.list("demands", Fields::of)) {
            demands.add(new Demand(demand.text("as"), demand.text("knot"), demand.flag("standing")));
        }
        if (demands.stream().allMatch(Demand::standing)) {
            throw new IllegalArgumentException("it needs `on`, or a demand that is not standing");
        } else if (demands.stream().map(Demand::name).distinct().count() < demands.size()) {
            throw new IllegalArgumentException("a name in its scope is repeated");
        }
        Duration onceFor = operator.object().get("once") instanceof JsonString ? operator.span("once") : null;
        return new Act(
                List.copyOf(demands),
                spreads,
                operator.list("gates", Gate::parse),
                onceFor != null || operator.flag("once"),
                onceFor,
                Set.copyOf(operator.list("cancel_on", Json::asString)),
                operator.writableOrNull("fails_as"),
                writes
                        ? Write.parse(operator.child("emit"), demands.get(0).knot(), slots)
                        : operator.required(
                                "service", service -> Service.parse(Fields.of(service), operator.flag("serial"))));
    }

    /** Why this definition cannot take effect, if it cannot. */
    public static Optional<String> problemWith(Emission source, Strategies strategies) {
        try {
            Definition definition = parse(source);
            if (Handover.in(source).isPresent()) {
                throw new IllegalArgumentException("only a load may write " + Handover.FIELD);
            } else if (source.key() != null && definition.body() instanceof Act act && act.onceFor() != null) {
                throw new IllegalArgumentException("once cannot be a span in a bind of one key");
            } else if (definition.body() instanceof Listen listen) {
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

    /** The id that it had in an earlier programme, or else its own. */
    public String was() {
        return requireNonNullElse(source.payload().text("was"), id.id());
    }

    /** The key that it holds on; null for the whole machine. */
    public @Nullable String key() {
        return source.key();
    }

    /** What it may ask for, by bind id: an operator's service, and that of the closing bind of its unfold. */
    public List<Map.Entry<String, Service>> services() {
        if (!(body instanceof Act act && act.deed() instanceof Service service)) {
            return List.of();
        }
        Unfold unfold = service.unfold();
        Map.Entry<String, Service> own = Map.entry(id.id(), service);
        return unfold == null ? List.of(own) : List.of(own, Map.entry(unfold.closeId(), unfold.closeService()));
    }

    /** Whether it may write on another key than the one that it acts on. */
    public boolean publishesAcrossKeys() {
        return body instanceof Act act && act.deed().publishesAcrossKeys();
    }
}
