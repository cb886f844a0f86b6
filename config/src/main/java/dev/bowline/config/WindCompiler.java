package dev.bowline.config;

import static dev.bowline.config.Spelling.quote;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.bowline.core.internal.Durations;
import dev.bowline.core.internal.knot.BuiltIns;
import dev.bowline.core.internal.knot.Reducer;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonNumber;
import dev.bowline.core.json.JsonObject;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Compiles the {@code wind} of one built-in knot: what it collects, and when it forgets. */
final class WindCompiler {
    private final boolean isSemantic;
    private final boolean isTemplate;
    private final DeclaredNames slots = new DeclaredNames("slot");

    WindCompiler(boolean isSemantic, boolean isTemplate) {
        this.isSemantic = isSemantic;
        this.isTemplate = isTemplate;
    }

    /** The slots that {@link #compile} found. */
    DeclaredNames slots() {
        return slots;
    }

    JsonObject compile(Node wind) {
        wind.allow("collect", "reset", "reset_on", "timeout", "integrate", "lane", "budget");
        List<Node> rules = wind.require("collect").someItems();
        if (rules.isEmpty()) {
            slots.markIncomplete();
        }
        JsonObject.Builder wire = JsonObject.builder()
                .put("collect", JsonArray.copyOf(rules.stream().map(this::rule).toList()))
                .putIfPresent("reset", wind.get("reset").oneOf("on_ready", "never"))
                .putIfPresent("reset_on", wind.get("reset_on").each(new DeclaredNames("fact type")::declare))
                .putIfPresent("timeout", timeout(wind.get("timeout")));
        if (isSemantic) {
            wire.putIfPresent("integrate", wind.get("integrate").oneOf("local", "through_world"))
                    .putIfPresent("lane", wind.get("lane").name())
                    .putIfPresent("budget", count(wind.get("budget")));
        } else {
            for (String key : List.of("integrate", "lane", "budget")) {
                if (wind.has(key)) {
                    wind.errorAtKey(key, quote(key) + " is only for a " + BuiltIns.SEMANTIC);
                }
            }
        }
        return wire.build();
    }

    private JsonObject rule(Node rule) {
        rule.allow("as", "match", "reduce", "field", "where", "if", "keep");
        return JsonObject.builder()
                .put("as", slots.declare(rule.require("as")))
                .put("match_type", rule.require("match").name())
                .put("reduce", reduce(rule))
                .putIfPresent("field", rule.get("field").name())
                .putIfPresent("where", rule.get("where").each(WindCompiler::clause))
                .putIfPresent("if", filter(rule.get("if")))
                .putIfPresent("keep", count(rule.get("keep")))
                .build();
    }

    private String reduce(Node rule) {
        Node place = rule.get("reduce");
        String written = place.oneOf("value", Reducer.BY_WORD.keySet());
        String reduce = requireNonNullElse(written, Reducer.LATEST.word());
        Reducer reducer = requireNonNull(Reducer.BY_WORD.get(reduce));
        if (isSemantic && !reducer.takesDeltas()) {
            place.error(quote(reduce) + " is only for a " + BuiltIns.DETERMINISTIC + " knot");
        } else if (!rule.has("field") && !rule.hasMisspelt("field")) {
            reducer.whyItNeedsAField().ifPresent(place::error);
        }
        boolean isKnown = written != null || !(place.isPresent() || rule.hasMisspelt("reduce"));
        if (rule.has("keep") && isKnown && !reducer.keepsMany()) {
            rule.errorAtKey("keep", "\"keep\" needs reduce: append");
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

    private @Nullable String filter(Node place) {
        String source = place.text();
        if (source == null) {
            return null;
        }
        String specimen = isTemplate ? source.replace(Placeholders.INDEX, "1") : source;
        if (isTemplate && Placeholders.occurIn(specimen)) {
            // A result would be pasted into the expression, and run as code.
            place.error("{index} is the only placeholder that \"if\" may hold; compare with the others in \"where\"");
        } else {
            Expressions.check(specimen, place, DeclaredNames.of("variable", place, "data"));
        }
        return source;
    }

    private @Nullable String timeout(Node place) {
        if (place.value() instanceof JsonNumber number) {
            place.error("a timeout needs a unit, as in " + number + "s; the units are ms, s, m, h and d");
            return null;
        }
        String span = place.name();
        if (span != null && !(isTemplate && Placeholders.occurIn(span))) {
            try {
                Durations.parse(span);
            } catch (IllegalArgumentException e) {
                place.error(String.valueOf(e.getMessage()));
            }
        }
        return span;
    }

    private @Nullable Object count(Node place) {
        return isTemplate && Placeholders.isOne(place) ? place.value() : place.count();
    }
}
