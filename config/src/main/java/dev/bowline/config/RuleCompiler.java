package dev.bowline.config;

import static dev.bowline.config.Spelling.quote;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.bowline.core.internal.knot.BuiltIns;
import dev.bowline.core.internal.knot.Reducer;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compiles the collect rules of one built-in knot. */
final class RuleCompiler {
    static final String ONLY_DETERMINISTIC = "is only for a " + BuiltIns.DETERMINISTIC + " knot";

    private static final List<String> KEYS = List.of(
            "as",
            "was",
            "match",
            "reduce",
            "field",
            "value",
            "where",
            "if",
            "keep",
            "standing",
            "unique_by",
            "within",
            "by");

    private final boolean isSemantic;
    private final boolean isAgent;
    private final boolean isTemplate;
    private final DeclaredNames slots = new DeclaredNames("slot");
    private final FormerNames formerSlots = new FormerNames(slots);
    private final DeclaredNames variables;

    RuleCompiler(String strategy, boolean isTemplate) {
        this.isSemantic = strategy.equals(BuiltIns.SEMANTIC);
        this.isAgent = strategy.equals(BuiltIns.AGENT);
        this.isTemplate = isTemplate;
        this.variables =
                (isSemantic || isAgent ? new DeclaredNames("slot") : slots).and("variable", "data", "factType");
    }

    /** The slots of the rules that it has compiled. */
    DeclaredNames slots() {
        return slots;
    }

    JsonArray compileCollect(Node collect) {
        List<WrittenRule> rules = new ArrayList<>();
        for (Node rule : collect.someItems()) {
            rule.allow(KEYS.toArray(String[]::new)).require("as");
            rule.require("match");
            rules.add(WrittenRule.inCollect(rule));
        }
        return compile(rules);
    }

    JsonArray compileWhen(Node when) {
        if (!(when.value() instanceof JsonObject written) || written.isEmpty()) {
            when.error("expected slots with their fact types, as in { order: order.placed }");
            return compile(List.of());
        }
        List<WrittenRule> rules = WrittenRule.allIn(when);
        for (WrittenRule rule : rules) {
            rule.keys().allow(KEYS.toArray(String[]::new));
            rule.keys().refuse("has no place under \"when\", where the key before the rule names the slot", "as");
            if (!rule.match().isPresent()) {
                rule.keys().require("match");
            }
        }
        return compile(rules);
    }

    /** A rule's expressions may read the slots of later rules, so all are declared first. */
    private JsonArray compile(List<WrittenRule> rules) {
        if (rules.isEmpty()) {
            slots.markIncomplete();
        }
        rules.forEach(rule -> slots.declare(rule.slot()));
        JsonArray compiled = JsonArray.copyOf(rules.stream().map(this::rule).toList());
        formerSlots.checkGone();
        return compiled;
    }

    private JsonObject rule(WrittenRule written) {
        Node rule = isAgent ? ofAnAgent(written.keys()) : written.keys();
        rule.atMostOne("field", "value");
        if (isTemplate) {
            rule.refuse(FormerNames.NOT_IN_UNFOLD, "was");
        }
        JsonObject.Builder wire = JsonObject.builder()
                .put("as", written.slot().name())
                .putIfPresent("was", isTemplate ? null : formerSlots.claim(rule.get("was")))
                .put("match_type", match(written))
                .put("reduce", reduce(rule))
                .putIfPresent("field", rule.get("field").name())
                .putIfPresent("value", expression(rule, "value", Expressions::readValue))
                .putIfPresent("where", rule.get("where").each(RuleCompiler::clause))
                .putIfPresent("if", expression(rule, "if", Expressions::readTest))
                .putIfPresent("keep", count(rule.get("keep")));
        if (isSemantic) {
            rule.refuse(ONLY_DETERMINISTIC, "standing", "unique_by", "within", "by");
            return wire.build();
        } else if (!rule.means("by")) {
            rule.refuse("needs \"by\", an expression for the time of each fact", "within");
        }
        return wire.putIfPresent("standing", rule.get("standing").truth())
                .putIfPresent("unique_by", Expressions.readValue(rule.get("unique_by"), variables))
                .putIfPresent("within", span(rule.get("within")))
                .putIfPresent("by", Expressions.read(rule.get("by"), variables))
                .build();
    }

    /** The rule without the keys that shape a slot, which are refused. */
    private static Node ofAnAgent(Node rule) {
        String[] refused = {"was", "reduce", "keep", "standing", "unique_by", "within", "by"};
        rule.refuse("is not for an agent's rule, which makes each fact one message", refused);
        if (!(rule.value() instanceof JsonObject keys)) {
            return rule;
        }
        for (String key : refused) {
            keys = keys.without(key);
        }
        return rule.holding(keys);
    }

    private static @Nullable Object match(WrittenRule rule) {
        if (!rule.matchesAList()) {
            return rule.match().name();
        }
        rule.match().someItems();
        return rule.match().factTypes();
    }

    private String reduce(Node rule) {
        Node place = rule.get("reduce");
        String written = place.oneOf("value", Reducer.BY_WORD.keySet());
        String reduce = requireNonNullElse(written, Reducer.LATEST.word());
        Reducer reducer = requireNonNull(Reducer.BY_WORD.get(reduce));
        if (isSemantic && !reducer.takesDeltas()) {
            place.error(quote(reduce) + " " + ONLY_DETERMINISTIC);
        } else if (reducer == Reducer.COUNT) {
            rule.refuse("cannot go with reduce: count, which counts facts; to add values up, use sum", "value");
        } else if (!rule.means("field") && !rule.means("value")) {
            reducer.whyItNeedsAField().ifPresent(why -> place.error(why + ", or a \"value\""));
        }
        boolean isKnown = written != null || !rule.means("reduce");
        if (isKnown && !reducer.keepsMany()) {
            (isSemantic ? Stream.of("keep") : Stream.of("keep", "within", "by"))
                    .filter(rule::has)
                    .findFirst()
                    .ifPresent(key -> rule.refuse("needs reduce: append", key));
        }
        return reduce;
    }

    private static JsonObject clause(Node clause) {
        clause.allow("field", "equals", "not_equals");
        JsonObject.Builder wire =
                JsonObject.builder().put("field", clause.require("field").name());
        String test = clause.exactlyOne("equals", "not_equals");
        if (test != null) {
            Json value = clause.get(test).value();
            if (value != null && value.depth() > 0) {
                clause.get(test)
                        .error("\"where\" compares with text, a number, true, false or null; for more, use \"if\"");
            }
            wire.put(test, value);
        }
        return wire.build();
    }

    private @Nullable String expression(Node rule, String key, BiFunction<Node, DeclaredNames, @Nullable String> read) {
        Node place = rule.get(key);
        if (!isTemplate || !Placeholders.occurIn(place)) {
            return read.apply(place, variables);
        }
        String source = requireNonNull(place.text());
        String specimen = source.replace(Placeholders.INDEX, "1");
        if (Placeholders.occurIn(specimen)) {
            // A result would be pasted into the expression, and run as code.
            place.error("{index} is the only placeholder that " + quote(key) + " may hold; "
                    + (key.equals("if") ? "compare with the others in \"where\"" : "put the others in head.data"));
            return null;
        } else if (read.apply(place.holding(Json.of(specimen)), variables) == null) {
            return null;
        }
        // A placeholder alone would be filled in as a number, and an expression is text.
        return Placeholders.isOne(place) && key.equals("value") ? "(" + source + ")" : source;
    }

    /** A span of time, here or under {@code wind}. */
    @Nullable
    String span(Node place) {
        return isTemplate && Placeholders.occurIn(place) ? place.name() : place.span();
    }

    /** A whole number from 1, here or under {@code wind}. */
    @Nullable
    Object count(Node place) {
        return isTemplate && Placeholders.isOne(place) ? place.value() : place.count();
    }
}
