package dev.bowline.config;

import dev.bowline.core.internal.knot.BuiltIns;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import java.util.stream.Stream;

/** Compiles the {@code wind} of one built-in knot: what it collects, and when it forgets. */
final class WindCompiler {
    private static final String[] KEYS = {
        "collect", "reset", "reset_on", "timeout", "idle", "until", "expires_as", "integrate", "lane", "budget"
    };
    private static final String[] DEADLINES = {"timeout", "idle", "until"};

    private final boolean isSemantic;
    private final boolean isAgent;
    private final boolean isTemplate;
    private final RuleCompiler rules;

    WindCompiler(String strategy, boolean isTemplate) {
        this.isSemantic = strategy.equals(BuiltIns.SEMANTIC);
        this.isAgent = strategy.equals(BuiltIns.AGENT);
        this.isTemplate = isTemplate;
        this.rules = new RuleCompiler(strategy, isTemplate);
    }

    static boolean hasDeadline(Node wind) {
        return Stream.of(DEADLINES).anyMatch(wind::means);
    }

    /** The slots that it has found. */
    DeclaredNames slots() {
        return rules.slots();
    }

    JsonObject compile(Node wind) {
        return isAgent ? compileAgent(wind) : compile(wind.allow(KEYS), rules.compileCollect(wind.require("collect")));
    }

    /** The wind of a bind's own knot, whose rules are under {@code when}. */
    JsonObject compileOwn(Node bind) {
        Node wind = bind.get("wind").allow(KEYS);
        wind.refuse("cannot go with \"when\", which holds the collect rules", "collect");
        return compile(wind, rules.compileWhen(bind.get("when")));
    }

    private JsonObject compileAgent(Node wind) {
        wind.allow(Stream.concat(Stream.of(KEYS), Stream.of("keep")).toArray(String[]::new));
        wind.refuse("is not for an agent, which may be amid a turn; \"idle\" ends a conversation", "timeout", "until");
        wind.refuse("is not for an agent, whose conversation lasts; \"keep\" and \"reset_on\" bound it", "reset");
        wind.refuse(
                "is only for a " + BuiltIns.SEMANTIC + "; condition.via names an agent's model", "integrate", "lane");
        if (!hasDeadline(wind)) {
            wind.refuse("needs a deadline: \"idle\"", "expires_as");
        }
        return JsonObject.builder()
                .put("collect", rules.compileCollect(wind.require("collect")))
                .putIfPresent("budget", wind.get("budget").count())
                .putIfPresent("keep", wind.get("keep").countFrom(0))
                .putIfPresent("reset_on", wind.get("reset_on").factTypes())
                .putIfPresent("idle", wind.get("idle").span())
                .putIfPresent("expires_as", wind.get("expires_as").writableType())
                .build();
    }

    private JsonObject compile(Node wind, JsonArray collect) {
        wind.atMostOne(DEADLINES);
        if (!hasDeadline(wind)) {
            wind.refuse("needs a deadline: \"timeout\", \"idle\" or \"until\"", "expires_as");
        } else if (isTemplate && Placeholders.occurIn(wind.get("expires_as"))) {
            wind.refuse("may hold no placeholder, so that a result never chooses a fact type", "expires_as");
        }
        JsonObject.Builder wire = JsonObject.builder()
                .put("collect", collect)
                .putIfPresent("reset", wind.get("reset").oneOf("on_ready", "never"))
                .putIfPresent("reset_on", wind.get("reset_on").factTypes())
                .putIfPresent("timeout", rules.span(wind.get("timeout")))
                .putIfPresent("idle", rules.span(wind.get("idle")))
                .putIfPresent("until", isSemantic ? null : Expressions.read(wind.get("until"), slots()))
                .putIfPresent("expires_as", wind.get("expires_as").writableType());
        if (isSemantic) {
            wind.refuse(RuleCompiler.ONLY_DETERMINISTIC, "until");
            wire.putIfPresent("integrate", wind.get("integrate").oneOf("local", "through_world"))
                    .putIfPresent("lane", wind.get("lane").name())
                    .putIfPresent("budget", rules.count(wind.get("budget")));
        } else {
            wind.refuse("is only for a " + BuiltIns.SEMANTIC, "integrate", "lane");
            wind.refuse("is only for a " + BuiltIns.SEMANTIC + " or an " + BuiltIns.AGENT, "budget");
        }
        return wire.build();
    }
}
