package dev.bowline.config;

import static dev.bowline.config.Spelling.quote;
import static java.util.Objects.requireNonNullElse;

import dev.bowline.core.internal.definition.Definition;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Compiles descriptors to the payloads of {@code sys.descriptor.defined}. */
final class BindCompiler {

    private final DeclaredNames ids = new DeclaredNames("descriptor");
    private final KnotCompiler knots;
    private final ServiceCompiler services;
    private final UnfoldCompiler unfolds;

    BindCompiler(KnotCompiler knots, ServiceCompiler services) {
        this.knots = knots;
        this.services = services;
        this.unfolds = new UnfoldCompiler(knots, ids, services);
    }

    JsonObject compile(Node bind) {
        Node action = bind.get("action");
        if (action.is("emit")) {
            return emitDescriptor(bind);
        } else if (action.is("operator")) {
            return operator(bind);
        }
        bind.allow("id", "action", "on", "writes", "key", "on_as", "demands", "gates", "once", "service", "on_branch");
        ids.declare(bind.require("id"));
        String name = bind.require("action").name();
        if (name != null && (name.equals("unfold") || Node.isReserved(name))) {
            String instead = name.equals("unfold") ? "; an operator unfolds with service.emit.unfold" : "";
            action.error(quote(name) + " is reserved and not supported" + instead);
        } else {
            action.oneOf("action", List.of("emit", "operator"));
        }
        return JsonObject.EMPTY;
    }

    private JsonObject emitDescriptor(Node bind) {
        bind.allow("id", "action", "on", "writes", "key", "on_branch");
        bind.get("on_branch").only("main");
        String knot = knots.ids().refer(bind.require("on"));
        JsonObject action = JsonObject.builder()
                .put("writes", bind.require("writes").writableType())
                .putIfPresent("key", Expressions.read(bind.get("key"), knots.understandingOf(knot)))
                .build();
        return JsonObject.builder()
                .put("id", ids.declare(bind.require("id")))
                .put("subscribesTo", knot)
                .put("actionConfig", action)
                .build();
    }

    private JsonObject operator(Node bind) {
        bind.allow("id", "action", "on", "on_as", "demands", "gates", "once", "service", "on_branch");
        bind.get("on_branch").only("main");
        String id = ids.declare(bind.require("id"));
        DeclaredNames scope = new DeclaredNames("scope name");
        JsonObject.Builder operator = JsonObject.builder()
                .putIfPresent("on", knots.ids().refer(bind.get("on")))
                .putIfPresent("on_as", activation(bind, scope));
        JsonArray demands = bind.get("demands").each(demand -> demand(demand, scope));
        checkWaits(bind, scope);
        operator.put("demands", requireNonNullElse(demands, JsonArray.EMPTY))
                .putIfPresent("gates", bind.get("gates").each(gate -> gate(gate, scope)))
                .putIfPresent("once", bind.get("once").truth())
                .put("service", services.compile(bind.require("service"), scope, unfolds));
        return JsonObject.of("id", id, "operator", operator.build());
    }

    private static @Nullable String activation(Node bind, DeclaredNames scope) {
        if (bind.has("on_as")) {
            if (!bind.has("on") && !bind.hasMisspelt("on")) {
                bind.errorAtKey("on_as", "\"on_as\" needs \"on\"");
            }
            return scope.declare(bind.get("on_as"));
        } else if (bind.has("on")) {
            scope.declare(Definition.ACTIVATION, bind.get("on"));
        }
        return null;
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
            bind.error("the bind waits on nothing; give it \"on\" or \"demands\"");
        } else if (!bind.has("on")
                && demands.items().stream()
                        .allMatch(demand -> demand.get("standing").is(true))) {
            demands.error("every demand is standing; a bind needs \"on\", or one demand that is not");
        }
    }

    static JsonObject gate(Node gate, DeclaredNames scope) {
        gate.allow("scope", "min_grade", "if");
        String form = gate.exactlyOne("if", "min_grade");
        if (!"if".equals(form)) {
            Node entry = form == null ? gate.get("scope") : gate.require("scope");
            return JsonObject.of(
                    "scope",
                    scope.refer(entry),
                    "min_grade",
                    gate.get("min_grade").grade());
        } else if (gate.has("scope") && !gate.has("min_grade")) {
            gate.errorAtKey("scope", "\"scope\" cannot go with \"if\", which sees the whole scope");
        }
        return JsonObject.of("if", Expressions.read(gate.get("if"), scope));
    }
}
