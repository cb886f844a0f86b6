package dev.bowline.config;

import static dev.bowline.config.Spelling.quote;
import static java.util.Objects.requireNonNullElse;

import dev.bowline.core.internal.definition.Definition;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compiles descriptors to the payloads of {@code sys.descriptor.defined}. */
final class BindCompiler {

    private final DeclaredNames ids = new DeclaredNames("descriptor");
    private final FormerNames formerIds = new FormerNames(ids);
    private final KnotCompiler knots;
    private final ServiceCompiler services;
    private final UnfoldCompiler unfolds;

    BindCompiler(KnotCompiler knots, ServiceCompiler services) {
        this.knots = knots;
        this.services = services;
        this.unfolds = new UnfoldCompiler(knots, ids, services);
    }

    List<JsonObject> compileAll(List<Node> descriptors) {
        List<JsonObject> binds = new ArrayList<>();
        descriptors.forEach(bind -> compile(bind).ifPresent(binds::add));
        formerIds.checkGone();
        return binds;
    }

    /** Nothing if the bind is only a knot that expires. */
    private Optional<JsonObject> compile(Node bind) {
        String id = ids.declare(bind.require("id"));
        if (!bind.isMapping() || !BindKeys.checkAction(bind)) {
            return Optional.empty();
        }
        BindKeys.checkPlaces(bind);
        if (BindKeys.onlyExpires(bind)) {
            return Optional.empty();
        }
        JsonObject compiled = bind.means("when") || !bind.means("service") ? overFields(id, bind) : overKnots(id, bind);
        String was = formerIds.claim(bind.get("was"));
        return Optional.of(was == null ? compiled : compiled.with("was", Json.of(was)));
    }

    /** A bind whose scope has each knot's understanding under a name. */
    private JsonObject overKnots(@Nullable String id, Node bind) {
        DeclaredNames scope = new DeclaredNames("scope name");
        JsonObject.Builder operator = JsonObject.builder()
                .putIfPresent("on", knots.ids().refer(bind.get("on")))
                .putIfPresent("on_as", activation(bind, scope));
        operator.put("demands", demands(bind, scope));
        checkWaits(bind, scope);
        addGates(operator, bind, scope, scope);
        addService(operator, bind, scope);
        return JsonObject.of("id", id, "operator", operator.build());
    }

    /** A bind whose scope is the fields of one knot's understanding, and its demands. */
    private JsonObject overFields(@Nullable String id, Node bind) {
        boolean ownsKnot = bind.means("when");
        if (!ownsKnot && !bind.means("on")) {
            bind.error("a bind with no \"service\" needs \"when\" or \"on\"");
        }
        String knot = ownsKnot ? id : knots.ids().refer(bind.get("on"));
        DeclaredNames fields = ownsKnot ? knots.slotsOf(bind) : knots.understandingOf(knot);
        Boolean slots = ownsKnot ? true : null;
        if (Stream.of("service", "demands", "gates", "once").noneMatch(bind::means)) {
            JsonObject action = emit(bind, fields).putIfPresent("slots", slots).build();
            return JsonObject.builder()
                    .put("id", id)
                    .put("subscribesTo", knot)
                    .put("actionConfig", action)
                    .build();
        }
        DeclaredNames scope = fields.and("scope name");
        JsonObject.Builder operator = JsonObject.builder()
                .put("on", knot)
                .putIfPresent("slots", slots)
                .put("demands", demands(bind, scope));
        for (Node demand : bind.get("demands").items()) {
            if (demand.get("as").is(Definition.WHEN)) {
                demand.get("as").error("the name \"when\" is kept for the bind's first knot");
            }
        }
        addGates(operator, bind, scope, scope.own("demand"));
        if (bind.means("service")) {
            addService(operator, bind, scope);
        } else {
            operator.put("emit", emit(bind, scope).build());
        }
        return JsonObject.of("id", id, "operator", operator.build());
    }

    private static JsonObject.Builder emit(Node bind, DeclaredNames scope) {
        return JsonObject.builder()
                .put("writes", bind.require("writes").writableType())
                .putIfPresent("key", Expressions.readValue(bind.get("key"), scope))
                .putIfPresent("data", Expressions.readAll(bind.get("data"), scope))
                .putIfPresent("carry", Expressions.readAll(bind.get("carry"), scope));
    }

    private static void addGates(JsonObject.Builder operator, Node bind, DeclaredNames scope, DeclaredNames graded) {
        operator.putIfPresent("gates", bind.get("gates").each(gate -> gate(gate, scope, graded)))
                .putIfPresent("once", bind.get("once").truthOrSpan());
    }

    private void addService(JsonObject.Builder operator, Node bind, DeclaredNames scope) {
        operator.putIfPresent("serial", bind.get("serial").truth())
                .putIfPresent("cancel_on", bind.get("cancel_on").factTypes())
                .putIfPresent("fails_as", bind.get("fails_as").writableType())
                .put("service", services.compile(bind, scope, unfolds));
    }

    private static @Nullable String activation(Node bind, DeclaredNames scope) {
        if (bind.has("on_as")) {
            return scope.declare(bind.get("on_as"));
        } else if (bind.has("on")) {
            scope.declare(Definition.ACTIVATION, bind.get("on"));
        }
        return null;
    }

    private JsonArray demands(Node bind, DeclaredNames scope) {
        if (bind.hasMisspelt("demands") || bind.get("demands").isMapping()) {
            scope.markIncomplete();
        }
        return requireNonNullElse(bind.get("demands").each(demand -> demand(demand, scope)), JsonArray.EMPTY);
    }

    private JsonObject demand(Node demand, DeclaredNames scope) {
        demand.allow("as", "knot", "standing");
        return JsonObject.builder()
                .put("as", scope.declare(demand.require("as")))
                .put("knot", knots.ids().refer(demand.require("knot")))
                .putIfPresent("standing", demand.get("standing").truth())
                .build();
    }

    private static void checkWaits(Node bind, DeclaredNames scope) {
        Node demands = bind.get("demands");
        if (bind.hasMisspelt("on") || bind.hasMisspelt("on_as") || bind.hasMisspelt("demands") || demands.isMapping()) {
            scope.markIncomplete();
        } else if (!bind.has("on") && demands.items().isEmpty()) {
            scope.markIncomplete();
            bind.error("the bind waits on nothing; give it \"when\", \"on\" or \"demands\"");
        } else if (!bind.has("on")
                && demands.items().stream()
                        .allMatch(demand -> demand.get("standing").is(true))) {
            demands.error("every demand is standing; a bind needs \"on\", or one demand that is not");
        }
    }

    /** {@code graded} has the names in the scope that stand for a whole understanding. */
    static JsonObject gate(Node gate, DeclaredNames scope, DeclaredNames graded) {
        gate.allow("scope", "min_grade", "if");
        String form = gate.exactlyOne("if", "min_grade");
        if (!"if".equals(form)) {
            Node entry = form == null ? gate.get("scope") : gate.require("scope");
            return JsonObject.of(
                    "scope",
                    graded.refer(entry),
                    "min_grade",
                    gate.get("min_grade").grade());
        } else if (!gate.has("min_grade")) {
            gate.refuse("cannot go with " + quote("if") + ", which sees the whole scope", "scope");
        }
        return JsonObject.of("if", Expressions.readTest(gate.get("if"), scope));
    }
}
