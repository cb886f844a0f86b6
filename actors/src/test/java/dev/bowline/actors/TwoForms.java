package dev.bowline.actors;

import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Entry;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A bind drawn from a seed, in the short form and in a long form that this class writes by its own rules.
 *
 * <ul>
 *   <li>A list of types is a slot for each, and a {@code value} is a {@code field}.
 *   <li>A standing slot is a knot of its own, and a standing demand.
 *   <li>{@code idle} is a {@code timeout} with a {@code reset_on}.
 *   <li>{@code expires_as} and {@code fails_as} are each a knot that filters, and a bind.
 *   <li>{@code data} is read from the understanding.
 * </ul>
 */
final class TwoForms {
    final Set<String> features = new TreeSet<>();

    private final SplittableRandom random;
    private final List<String> when = new ArrayList<>();
    private final List<String> wind = new ArrayList<>();
    private final List<String> bind = new ArrayList<>();
    private final List<String> collect = new ArrayList<>();
    private final List<String> longWind = new ArrayList<>();
    private final List<String> longBind = new ArrayList<>();
    private final List<String> knots = new ArrayList<>();
    private final List<String> binds = new ArrayList<>();
    private String condition;

    TwoForms(SplittableRandom random) {
        this.random = random;
        if (draw("idle", 8)) {
            addHeartbeat();
            return;
        }
        boolean hasService = draw("service", 2);
        // A barrier holds its readiness beyond the knot's deadline and reset, which a slot does not.
        boolean stands = hasService && draw("standing", 3);
        addSlots(stands);
        if (!stands) {
            addWind();
        }
        if (hasService) {
            addService();
        } else {
            addWrite();
        }
        if (!wind.isEmpty()) {
            bind.add("wind: {" + String.join(", ", wind) + "}");
        }
    }

    private boolean draw(String feature, int odds) {
        return random.nextInt(odds) == 0 && features.add(feature);
    }

    private void addHeartbeat() {
        when.add("a: in.a");
        bind.add("wind: {idle: 15s, expires_as: lapsed}");
        collect.add("{as: a, match: in.a}");
        longWind.add("timeout: 15s, reset_on: [in.a]");
        condition = "'false'";
        relay("lapsed", "knot.expired", "knotId, equals: k");
    }

    private void addSlots(boolean stands) {
        boolean hasValue = draw("value", 3);
        when.add(hasValue ? "a: {match: in.a, value: data.size}" : "a: in.a");
        collect.add("{as: a, match: in.a" + (hasValue ? ", field: size}" : "}"));
        if (stands) {
            when.add("b: {match: in.b, standing: true}");
            knots.add(
                    "{id: limit, strategy: deterministic, wind: {collect: [{as: b, match: in.b}]}, condition: b != null}");
            longBind.add("demands: [{as: limit, knot: limit, standing: true}]");
            condition = "a != null";
        } else if (draw("match list", 3)) {
            when.add("b: {match: [in.b, in.d], reduce: count}");
            collect.add("{as: b, match: in.b, reduce: count}, {as: d, match: in.d, reduce: count}");
            bind.add("condition: a != null && b >= 2");
            condition = "a != null && b + d >= 2";
        } else {
            String rule = oneOf("", ", reduce: append, keep: 2", ", reduce: sum, field: size", ", if: data.size > 1");
            when.add("b: {match: in.b" + rule + "}");
            collect.add("{as: b, match: in.b" + rule + "}");
            condition = "a != null && b != null";
            if (!draw("no condition", 2)) {
                condition = oneOf("a != null", "a != null || b != null");
                bind.add("condition: " + condition);
            }
        }
    }

    private void addWind() {
        for (String key : List.of("reset_on: [in.c]", "reset: never")) {
            if (random.nextInt(4) == 0) {
                wind.add(key);
                longWind.add(key);
            }
        }
        if (draw("timeout", 2)) {
            wind.add("timeout: 15s, expires_as: lapsed");
            longWind.add("timeout: 15s");
            relay("lapsed", "knot.expired", "knotId, equals: k");
        }
    }

    private void addService() {
        List<String> emit = new ArrayList<>(List.of("writes: out"));
        if (draw("key", 3)) {
            emit.add("key: '\"z\"'");
        }
        bind.addAll(emit);
        boolean hasA = !condition.contains("||");
        if (hasA && draw("carry", 2)) {
            bind.add("carry: {first: a}");
            emit.add("carry: {first: activation.a}");
        }
        if (hasA && !features.contains("value") && draw("gates", 2)) {
            bind.add("gates: [{if: a.size > 0}]");
            longBind.add("gates: [{if: activation.a.size > 0}]");
        }
        if (draw("once", 4)) {
            bind.add("once: true");
            longBind.add("once: true");
        }
        if (draw("fails_as", 2)) {
            bind.add("fails_as: sorry");
            relay("sorry", "service.failed", "bindId, equals: s");
        }
        bind.add("service: {instruction: go}");
        longBind.add("action: operator, service: {instruction: go, emit: {" + String.join(", ", emit) + "}}");
    }

    private void addWrite() {
        String write = "writes: out" + (draw("key", 3) ? ", key: '\"z\"'" : "");
        bind.add(write + (draw("data", 2) ? ", data: {first: a, fixed: '7'}" : ""));
        longBind.add("action: emit, " + write);
    }

    private void relay(String writes, String type, String filter) {
        knots.add(
                "{id: %s, strategy: deterministic, wind: {collect: [{as: it, match: %s, where: [{field: %s}]}]}, condition: it != null}"
                        .formatted(writes, type, filter));
        binds.add("{id: to-%s, action: emit, on: %s, writes: %s}".formatted(writes, writes, writes));
    }

    String shortForm() {
        return "{pipeline: p, descriptors: [{id: s, when: {%s}, %s}]}"
                .formatted(String.join(", ", when), String.join(", ", bind));
    }

    String longForm() {
        String collected = joined(longWind, "collect: [" + String.join(", ", collect) + "]");
        return "{pipeline: p, knots: [%s], descriptors: [%s]}"
                .formatted(
                        joined(
                                knots,
                                "{id: k, strategy: deterministic, wind: {" + collected + "}, condition: " + condition
                                        + "}"),
                        joined(binds, longBind.isEmpty() ? "" : "{id: s, on: k, " + String.join(", ", longBind) + "}"));
    }

    /** The data that the short form should give in place of this fact of the long form. */
    JsonObject asShortFact(Entry fact) {
        JsonObject data = WrittenLog.data(fact);
        Json held = data.path("understanding");
        return switch (WrittenLog.type(fact)) {
            case "lapsed" -> slots(held.path("it").path("understanding"));
            case "sorry" -> held.path("it").asObject().without("bindId").without("uid");
            default ->
                features.contains("service")
                        ? data
                        : features.contains("data") ? JsonObject.of("first", held.path("a"), "fixed", 7) : slots(held);
        };
    }

    JsonObject asShortScope(JsonObject scope) {
        JsonObject slots = slots(scope.path("activation"));
        return scope.has("limit") ? slots.with("b", scope.path("limit").path("b")) : slots;
    }

    private static JsonObject slots(Json understanding) {
        JsonObject slots = understanding.asObject();
        return slots.has("d")
                ? slots.without("d")
                        .with(
                                "b",
                                slots.path("d").asLong()
                                        + (slots.has("b") ? slots.path("b").asLong() : 0))
                : slots;
    }

    private static String joined(List<String> first, String last) {
        return Stream.concat(first.stream(), Stream.of(last))
                .filter(part -> !part.isEmpty())
                .collect(Collectors.joining(", "));
    }

    private String oneOf(String... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
