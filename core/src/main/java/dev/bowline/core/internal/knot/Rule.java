package dev.bowline.core.internal.knot;

import static java.util.Objects.requireNonNull;

import dev.bowline.core.Fact;
import dev.bowline.core.internal.Fields;
import dev.bowline.core.internal.expression.Expression;
import dev.bowline.core.internal.expression.Variables;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.json.JsonString;
import dev.bowline.core.reading.Reading;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A collect rule: which facts fill a slot, and how. */
record Rule(
        String slot,
        String factType,
        Reducer reducer,
        @Nullable String field,
        List<Clause> where,
        @Nullable Expression condition,
        int keep) {

    private static final Pattern DATA_FIELD = Pattern.compile("\\bdata\\.(\\w+)");

    /** A missing field equals nothing, not even null. */
    record Clause(String field, Json value, boolean equal) {
        static Clause parse(Json json) {
            JsonObject clause = json.asObject();
            if (clause.has("equals") == clause.has("not_equals")) {
                throw new IllegalArgumentException("a clause needs one of equals and not_equals");
            }
            boolean equal = clause.has("equals");
            return new Clause(new Fields(clause).text("field"), clause.path(equal ? "equals" : "not_equals"), equal);
        }

        boolean holds(JsonObject data) {
            return value.equals(data.get(field)) == equal;
        }
    }

    static List<Rule> parseAll(Fields wind) {
        List<Rule> rules = wind.list("collect", rule -> parse(Fields.of(rule)));
        if (rules.isEmpty()) {
            throw new IllegalArgumentException("collect needs at least one rule");
        }
        return rules;
    }

    private static Rule parse(Fields rule) {
        String reduce = rule.choice("reduce", Reducer.BY_WORD.keySet().toArray(String[]::new));
        return new Rule(
                rule.text("as"),
                rule.text("match_type"),
                requireNonNull(Reducer.BY_WORD.get(reduce)),
                rule.textOrNull("field"),
                rule.list("where", Clause::parse),
                rule.expression("if"),
                rule.limit("keep"));
    }

    static Set<String> factTypes(List<Rule> rules) {
        return rules.stream().map(Rule::factType).collect(Collectors.toUnmodifiableSet());
    }

    static boolean anyAppends(List<Rule> rules, String factType) {
        return rules.stream().anyMatch(rule -> rule.factType.equals(factType) && rule.reducer.keepsMany());
    }

    static boolean anyAccepts(List<Rule> rules, Fact fact) {
        for (Rule rule : rules) {
            if (rule.accepts(fact)) {
                return true;
            }
        }
        return false;
    }

    boolean accepts(Fact fact) {
        if (!factType.equals(fact.type())) {
            return false;
        }
        for (Clause clause : where) {
            if (!clause.holds(fact.data())) {
                return false;
            }
        }
        return condition == null || condition.holds(Variables.of(JsonObject.of("data", fact.data())));
    }

    /** The fields of a fact's data that it names. */
    Stream<String> fieldsRead() {
        Stream<String> inCondition =
                DATA_FIELD.matcher(Objects.toString(condition, "")).results().map(read -> read.group(1));
        return Stream.of(Stream.ofNullable(field), where.stream().map(Clause::field), inCondition)
                .flatMap(names -> names);
    }

    /** What a deterministic knot takes from the fact. */
    Json value(Fact fact) {
        return field == null ? fact.data() : fact.data().path(field);
    }

    /** What a semantic knot with this many rules takes from the fact. */
    Json delta(Fact fact, int rules) {
        String text = value(fact) instanceof JsonString string
                ? string.value()
                : fact.data().toString();
        return new JsonString(rules > 1 ? "[" + slot + "] " + text : text);
    }

    Reading.Slot lack() {
        return new Reading.Slot(slot, factType);
    }
}
