package dev.bowline.config;

import static dev.bowline.config.Spelling.quote;
import static java.util.stream.Collectors.joining;

import dev.bowline.core.json.JsonObject;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compiles an {@code unfold}: the templates from which a result sows knots, facts and a closing bind. */
final class UnfoldCompiler {
    private final DeclaredNames templateIds = new DeclaredNames("knot");
    private final KnotCompiler knots;
    private final DeclaredNames bindIds;
    private final ServiceCompiler services;

    UnfoldCompiler(KnotCompiler knots, DeclaredNames bindIds, ServiceCompiler services) {
        this.knots = knots;
        this.bindIds = bindIds;
        this.services = services;
    }

    /** With no {@code schema} (it is missing or invalid), placeholders are not checked against one. */
    JsonObject compile(Node unfold, @Nullable JsonSchema schema, DeclaredNames scope) {
        unfold.allow("for_each", "knot", "head", "close");
        Node forEach = unfold.require("for_each");
        Node knot = unfold.require("knot");
        Node head = unfold.require("head").allow("writes", "data");
        Node close = unfold.require("close").allow("id", "demands_from_items", "gates", "service");
        JsonObject wire = JsonObject.builder()
                .put("for_each", forEach.name())
                .put("knot", knots.compileTemplate(knot))
                .put("head", head(head))
                .put("close", close(close, knot.get("id").name()))
                .build();
        checkKnotId(knot.get("id"));

        Placeholders placeholders = new Placeholders(schema == null ? null : itemShape(schema, forEach), scope);
        Stream.of(knot, head.get("data"), close.get("demands_from_items")).forEach(placeholders::check);
        Stream.of(head.get("writes"), close.get("id")).forEach(Placeholders::refuse);
        return wire;
    }

    private static @Nullable SchemaShape itemShape(JsonSchema schema, Node forEach) {
        SchemaShape result = SchemaShape.of(schema);
        String name = forEach.name();
        if (name == null) {
            return null;
        } else if (!result.properties().contains(name)) {
            forEach.error("the schema has no property " + quote(name) + Spelling.hint(name, result.properties()));
            return null;
        } else if (!result.property(name).mayBeList()) {
            forEach.error("the schema does not make " + quote(name) + " an array");
            return null;
        }
        return result.property(name).items();
    }

    private void checkKnotId(Node place) {
        String id = templateIds.declare(place);
        if (id == null) {
            return;
        } else if (!id.contains(Placeholders.INDEX)) {
            place.error("the id needs {index} in it, so that each item gets a knot of its own");
            return;
        }
        Pattern sown = Pattern.compile(Stream.of(id.split(Pattern.quote(Placeholders.INDEX), -1))
                .map(Pattern::quote)
                .collect(joining("[1-9]\\d{0,8}+")));
        knots.ids().all().stream()
                .filter(sown.asMatchPredicate())
                .findFirst()
                .ifPresent(taken -> place.error("this would sow " + quote(taken) + ", which is already a knot"));
    }

    private static JsonObject head(Node head) {
        head.get("data").fields();
        return JsonObject.builder()
                .put("writes", head.require("writes").writableType())
                .put("data", head.has("data") ? head.get("data").value() : JsonObject.EMPTY)
                .build();
    }

    private JsonObject close(Node close, @Nullable String knotId) {
        Node demand = close.require("demands_from_items").allow("as", "knot");
        String name = demand.require("as").name();
        if (name != null && !name.contains(Placeholders.INDEX) && !name.contains("{item")) {
            demand.get("as").error("the name needs {index} in it, so that each item gets a name of its own");
        }
        String knot = demand.require("knot").name();
        if (knot != null && knotId != null && !knot.equals(knotId)) {
            demand.get("knot").error("expected the id of the unfold's knot, " + quote(knotId));
        }
        // Its names depend on the result.
        DeclaredNames scope = DeclaredNames.unknown();
        return JsonObject.builder()
                .put("id", bindIds.declare(close.require("id")))
                .put("demands_from_items", JsonObject.of("as", name, "knot", knot))
                .putIfPresent("gates", close.get("gates").each(gate -> BindCompiler.gate(gate, scope, scope)))
                .put("service", services.compile(close, scope, null))
                .build();
    }
}
