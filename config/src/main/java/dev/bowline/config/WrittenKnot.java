package dev.bowline.config;

import dev.bowline.core.internal.expression.Expression;
import dev.bowline.core.internal.knot.BuiltIns;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonNumber;
import dev.bowline.core.json.JsonObject;
import java.math.BigDecimal;
import java.util.List;
import java.util.Set;

/** A knot of a programme without errors: one under {@code knots}, a {@code when} bind's own, or an unfold's. */
final class WrittenKnot {
    final Node place;
    final String id;
    final Node wind;
    final List<WrittenRule> rules;

    /** The null guards of its condition; none if that is anything else. */
    final Set<Expression.Guard> guards;

    final boolean isAgent;
    private final JsonObject compiled;

    WrittenKnot(Node place, JsonObject compiled, Host host) {
        this.isAgent = AgentCompiler.isAgent(place, host);
        this.place = place;
        this.compiled = compiled;
        this.id = compiled.path("id").asString();
        this.wind = place.get("wind");
        // A host's strategy may give "collect" any form.
        this.rules = place.has("when")
                ? WrittenRule.allIn(place.get("when"))
                : wind.get("collect").value() instanceof JsonArray
                        ? wind.get("collect").items().stream()
                                .map(WrittenRule::inCollect)
                                .toList()
                        : List.of();
        this.guards = has(BuiltIns.DETERMINISTIC)
                ? Set.copyOf(Expression.compile(condition()).guards())
                : Set.of();
    }

    boolean isSemantic() {
        return has(BuiltIns.SEMANTIC);
    }

    boolean isBuiltIn() {
        return isSemantic() || isAgent || has(BuiltIns.DETERMINISTIC);
    }

    boolean asksTheWorld() {
        return isAgent || (isSemantic() && wind.get("integrate").is("through_world"));
    }

    /** The entries of an agent's {@code tools}. */
    List<Node> tools() {
        return place.get("condition").get("tools").items();
    }

    JsonObject config() {
        return compiled.path("config").asObject();
    }

    /** The rules whose slots the condition wants filled. */
    List<WrittenRule> requiredRules() {
        return rules.stream()
                .filter(rule -> guards.contains(new Expression.Guard(SignalParts.text(rule.slot()), false)))
                .toList();
    }

    /** Whether it is meant never to be ready, as one that is there only to expire. */
    boolean isNeverReady() {
        return has(BuiltIns.DETERMINISTIC) && condition().equals("false");
    }

    boolean contradictsItself() {
        return guards.stream()
                .anyMatch(guard -> guards.contains(new Expression.Guard(guard.name(), !guard.wantsEmpty())));
    }

    boolean wantsTooHighAGrade() {
        return place.get("condition").get("threshold_grade").value() instanceof JsonNumber grade
                && grade.asDecimal().compareTo(BigDecimal.ONE) > 0;
    }

    private boolean has(String strategy) {
        return strategy.equals(compiled.text("strategy"));
    }

    private String condition() {
        return config().path("condition").asString();
    }
}
