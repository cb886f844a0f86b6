package dev.bowline.config;

import static dev.bowline.config.Spelling.quote;
import static dev.bowline.core.internal.definition.Definition.CLOSES_ON;
import static dev.bowline.core.internal.knot.BuiltIns.AGENT;
import static dev.bowline.core.internal.knot.BuiltIns.DETERMINISTIC;
import static dev.bowline.core.internal.knot.BuiltIns.SEMANTIC;
import static java.util.Objects.requireNonNullElse;

import dev.bowline.core.internal.expression.Expression;
import dev.bowline.core.internal.knot.Reducer;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Compiles knots to the payloads of {@code sys.knot.defined}, and remembers what binds may ask about them. */
final class KnotCompiler {
    /** A slot that {@code slot != null} can name. */
    private static final Pattern TESTABLE = Pattern.compile("[A-Za-z_][\\w-]*");

    private final ProgrammeFolder folder;
    private final Host host;
    private final DeclaredNames ids = new DeclaredNames("knot");
    private final FormerNames formerIds = new FormerNames(ids);
    private final Map<String, DeclaredNames> understandings = new HashMap<>();
    private final Map<String, DeclaredNames> slotsByBindPath = new HashMap<>();

    KnotCompiler(ProgrammeFolder folder, Host host) {
        this.folder = folder;
        this.host = host;
    }

    /** The programme's knots in order, then those of its {@code when} binds, then the one for {@code closes_on}. */
    List<JsonObject> compileAll(Node root) {
        Node list = root.get("knots");
        if (root.hasMisspelt("knots") || list.isMapping()) {
            ids.markIncomplete();
        }
        List<JsonObject> knots = new ArrayList<>();
        for (Node knot : list.items()) {
            knots.add(withWas(compile(knot, false), knot));
        }
        Set<String> owners = new HashSet<>();
        for (Node bind : root.get("descriptors").items()) {
            if (bind.has("when")) {
                knots.add(withWas(compileOwn(bind, owners), bind));
            } else if (bind.hasMisspelt("when")) {
                ids.markIncomplete();
            }
        }
        formerIds.checkGone();
        JsonArray closers = requireNonNullElse(root.get(CLOSES_ON).factTypes(), JsonArray.EMPTY);
        String rememberFor = root.get("remember_for").span();
        if (!closers.isEmpty() || rememberFor != null) {
            JsonObject.Builder config =
                    JsonObject.builder().put("types", closers).putIfPresent("remember_for", rememberFor);
            knots.add(definition(CLOSES_ON, CLOSES_ON, config.build()));
        }
        return knots;
    }

    private JsonObject withWas(JsonObject compiled, Node owner) {
        String was = formerIds.claim(owner.get("was"));
        checkNotKept(owner.get("was"));
        return was == null ? compiled : compiled.with("was", Json.of(was));
    }

    /** The knot of an unfold. Its values may be placeholders, and no other bind can name it. */
    JsonObject compileTemplate(Node knot) {
        knot.refuse(FormerNames.NOT_IN_UNFOLD, "was");
        return compile(knot, true);
    }

    DeclaredNames ids() {
        return ids;
    }

    /** A schedule is defined as a knot, so no knot may have its id, or claim to have had it. */
    void keepForSchedule(String id, Node place) {
        if (ids.checkFree(id, place, "its schedule")) {
            formerIds.checkGone(id, place.path());
        }
    }

    /** The fields of a knot's understanding, as far as they can be known. */
    DeclaredNames understandingOf(@Nullable String id) {
        return understandings.getOrDefault(id, DeclaredNames.unknown());
    }

    /** The slots of a bind's own knot. */
    DeclaredNames slotsOf(Node bind) {
        return slotsByBindPath.getOrDefault(bind.path(), DeclaredNames.unknown());
    }

    /** The knot of a {@code when} bind. An id that two binds share is {@link BindCompiler}'s to report. */
    private JsonObject compileOwn(Node bind, Set<String> owners) {
        WindCompiler winds = new WindCompiler(DETERMINISTIC, false);
        JsonObject wind = winds.compileOwn(bind);
        slotsByBindPath.put(bind.path(), winds.slots());
        String id = bind.get("id").name();
        checkNotKept(bind.get("id"));
        if (id == null) {
            ids.markIncomplete();
        } else if (owners.add(id) && ids.checkFree(id, bind.get("id"), "the knot that \"when\" makes")) {
            ids.declare(id, bind.get("id"));
            understandings.put(id, winds.slots());
        }
        String condition = bind.means("condition")
                ? Expressions.readTest(bind.get("condition"), winds.slots())
                : BindKeys.onlyExpires(bind) ? "false" : allFilled(bind.get("when"), winds.slots());
        return definition(id, DETERMINISTIC, JsonObject.of("wind", wind, "condition", condition));
    }

    private static String allFilled(Node when, DeclaredNames slots) {
        StringJoiner condition = new StringJoiner(" && ");
        for (String slot : slots.all()) {
            if (!TESTABLE.matcher(slot).matches()) {
                when.errorAtKey(
                        slot, "a slot's name has only ASCII letters, digits, _ and -, and starts with a letter or _");
            }
            condition.add(slot + " != null");
        }
        if (condition.length() > Expression.LENGTH_MAX) {
            when.error("the test that every slot is filled would have over " + Expression.LENGTH_MAX
                    + " characters; give the bind a \"condition\"");
        }
        return condition.toString();
    }

    private static void checkNotKept(Node id) {
        if (id.is(CLOSES_ON)) {
            id.error("the id " + quote(CLOSES_ON) + " is kept for the programme's own closes_on");
        }
    }

    private JsonObject compile(Node knot, boolean isTemplate) {
        knot.allow("id", "was", "strategy", "wind", "condition", "listen_on");
        knot.get("listen_on").only("main");
        String id = isTemplate ? knot.require("id").name() : ids.declare(knot.require("id"));
        checkNotKept(knot.get("id"));
        String strategy = isTemplate || knot.means("strategy") ? strategy(knot, isTemplate) : defaultStrategy(knot);
        boolean isSemantic = SEMANTIC.equals(strategy);
        if (AGENT.equals(strategy) && AgentCompiler.isAgent(knot, host)) {
            return definition(id, strategy, agentConfig(id, knot));
        } else if (!isSemantic && !DETERMINISTIC.equals(strategy)) {
            if (AGENT.equals(strategy) && !host.hasOwnAgentStrategy()) {
                knot.get("condition")
                        .warn("an agent's condition has an \"instruction\"; this one is left unchecked,"
                                + " as for a strategy of the host's with that name");
            }
            return definition(id, strategy, customConfig(knot));
        }

        WindCompiler winds = new WindCompiler(isSemantic ? SEMANTIC : DETERMINISTIC, isTemplate);
        JsonObject wind = winds.compile(knot.require("wind"));
        Node condition = knot.require("condition");
        if (id != null && !isTemplate) {
            understandings.put(id, isSemantic ? DeclaredNames.of("field", condition, "state", "grade") : winds.slots());
        }
        Json compiled = isSemantic
                ? semanticCondition(condition, isTemplate)
                : Json.of(Expressions.readTest(condition, winds.slots()));
        return definition(id, strategy, JsonObject.of("wind", wind, "condition", compiled));
    }

    private JsonObject agentConfig(@Nullable String id, Node knot) {
        JsonObject wind = new WindCompiler(AGENT, false).compile(knot.require("wind"));
        Node condition = knot.require("condition");
        if (id != null) {
            understandings.put(id, DeclaredNames.of("field", condition, "answer", "usage"));
        }
        return JsonObject.of("wind", wind, "condition", new AgentCompiler(folder, host).compile(condition));
    }

    private static @Nullable String defaultStrategy(Node knot) {
        if (knot.get("condition").has("questions")) {
            knot.error("a knot with questions needs strategy: " + SEMANTIC);
            return null;
        } else if (knot.get("condition").has("instruction")) {
            knot.error("a knot with an instruction needs strategy: " + AGENT);
            return null;
        }
        return DETERMINISTIC;
    }

    private @Nullable String strategy(Node knot, boolean isTemplate) {
        Node place = knot.require("strategy");
        String name = place.name();
        if (name == null) {
            return null;
        }
        Set<String> known = new TreeSet<>(Set.of(DETERMINISTIC, SEMANTIC));
        Optional<Set<String>> hosted = host.strategies();
        hosted.ifPresent(known::addAll);
        // A host's strategy may well be named "agents", so a near miss counts only in a knot that looks like an agent.
        if (hosted.isPresent() || knot.get("condition").has("instruction")) {
            known.add(AGENT);
        }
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

    static JsonObject definition(@Nullable String id, @Nullable String strategy, JsonObject config) {
        return JsonObject.builder()
                .put("id", id)
                .put("strategy", strategy)
                .put("config", config)
                .build();
    }
}
