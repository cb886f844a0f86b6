package dev.bowline.config;

import static dev.bowline.config.Spelling.quote;
import static dev.bowline.core.internal.definition.Definition.CLOSES_ON;
import static dev.bowline.core.internal.knot.BuiltIns.DETERMINISTIC;
import static dev.bowline.core.internal.knot.BuiltIns.SEMANTIC;

import dev.bowline.core.internal.knot.Reducer;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Compiles knots to the payloads of {@code sys.knot.defined}, and remembers what binds may ask about them. */
final class KnotCompiler {

    private final Host host;
    private final DeclaredNames ids = new DeclaredNames("knot");
    private final Map<String, DeclaredNames> understandings = new HashMap<>();

    KnotCompiler(Host host) {
        this.host = host;
    }

    /** The programme's knots in order, then the one that stands for {@code closes_on}. */
    List<JsonObject> compileAll(Node root) {
        Node list = root.get("knots");
        if (root.hasMisspelt("knots") || list.isMapping()) {
            ids.markIncomplete();
        }
        List<JsonObject> knots = new ArrayList<>();
        for (Node knot : list.items()) {
            knots.add(compile(knot, false));
        }
        JsonArray closers = root.get(CLOSES_ON).each(new DeclaredNames("fact type")::declare);
        if (closers != null && !closers.isEmpty()) {
            knots.add(definition(CLOSES_ON, CLOSES_ON, JsonObject.of("types", closers)));
        }
        return knots;
    }

    /** The knot of an unfold. Its values may be placeholders, and no other bind can name it. */
    JsonObject compileTemplate(Node knot) {
        return compile(knot, true);
    }

    DeclaredNames ids() {
        return ids;
    }

    /** The fields of a knot's understanding, as far as they can be known. */
    DeclaredNames understandingOf(@Nullable String id) {
        return understandings.getOrDefault(id, DeclaredNames.unknown());
    }

    private JsonObject compile(Node knot, boolean isTemplate) {
        knot.allow("id", "strategy", "wind", "condition", "listen_on");
        knot.get("listen_on").only("main");
        String id = isTemplate ? knot.require("id").name() : ids.declare(knot.require("id"));
        if (CLOSES_ON.equals(id)) {
            knot.get("id").error("the id " + quote(CLOSES_ON) + " is kept for the programme's own closes_on");
        }
        String strategy = strategy(knot.require("strategy"), isTemplate);
        boolean isSemantic = SEMANTIC.equals(strategy);
        if (!isSemantic && !DETERMINISTIC.equals(strategy)) {
            return definition(id, strategy, customConfig(knot));
        }

        WindCompiler winds = new WindCompiler(isSemantic, isTemplate);
        JsonObject wind = winds.compile(knot.require("wind"));
        Node condition = knot.require("condition");
        if (id != null && !isTemplate) {
            understandings.put(id, isSemantic ? DeclaredNames.of("field", condition, "state", "grade") : winds.slots());
        }
        Json compiled = isSemantic
                ? semanticCondition(condition, isTemplate)
                : Json.of(Expressions.read(condition, winds.slots()));
        return definition(id, strategy, JsonObject.of("wind", wind, "condition", compiled));
    }

    private @Nullable String strategy(Node place, boolean isTemplate) {
        String name = place.name();
        if (name == null) {
            return null;
        }
        Set<String> known = new TreeSet<>(Set.of(DETERMINISTIC, SEMANTIC));
        Optional<Set<String>> hosted = host.strategies();
        hosted.ifPresent(known::addAll);
        known.remove(CLOSES_ON);
        String meant = name.equals("semantic") ? SEMANTIC : name;
        boolean isSuspect = hosted.isPresent()
                || name.equals(CLOSES_ON)
                || Spelling.nearest(meant, known).isPresent();
        if (Node.isReserved(name)) {
            place.error(quote(name) + " is reserved and not supported");
        } else if (isSuspect && !known.contains(name)) {
            place.error("unknown strategy " + quote(name) + Spelling.hint(meant, known));
        } else if (isTemplate && !name.equals(SEMANTIC)) {
            place.error("the knot of an unfold must be a " + SEMANTIC);
        } else {
            return name;
        }
        return null;
    }

    private static JsonObject semanticCondition(Node condition, boolean isTemplate) {
        condition.allow("questions", "threshold_grade", "evaluate_understanding");
        Node evaluates = condition.get("evaluate_understanding");
        if (evaluates.isPresent() && !evaluates.is(true)) {
            evaluates.error("only true is supported");
        }
        Node questions = condition.require("questions");
        if (!isTemplate || !Placeholders.isOne(questions)) {
            questions.someItems().forEach(Node::text);
        }
        Node threshold = condition.require("threshold_grade");
        return JsonObject.builder()
                .put("evaluate_understanding", true)
                .put("questions", questions.value())
                .put(
                        "threshold_grade",
                        isTemplate && Placeholders.isOne(threshold) ? threshold.value() : threshold.grade())
                .build();
    }

    /** Only the strategy knows what its settings mean, so they pass as written, with collect rules in wire form. */
    private static JsonObject customConfig(Node knot) {
        Json wind = knot.get("wind").value();
        if (wind instanceof JsonObject settings && settings.get("collect") instanceof JsonArray rules) {
            wind = settings.with(
                    "collect",
                    JsonArray.copyOf(
                            rules.stream().map(KnotCompiler::customRule).toList()));
        }
        return JsonObject.builder()
                .putIfPresent("wind", wind)
                .putIfPresent("condition", knot.get("condition").value())
                .build();
    }

    private static Json customRule(Json rule) {
        if (!(rule instanceof JsonObject written)) {
            return rule;
        }
        JsonObject.Builder wire = JsonObject.builder();
        written.forEach((key, value) -> wire.put(key.equals("match") ? "match_type" : key, value));
        return wire.putIfPresent("reduce", written.has("reduce") ? null : Reducer.LATEST.word())
                .build();
    }

    private static JsonObject definition(@Nullable String id, @Nullable String strategy, JsonObject config) {
        return JsonObject.builder()
                .put("id", id)
                .put("strategy", strategy)
                .put("config", config)
                .build();
    }
}
