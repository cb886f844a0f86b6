package dev.bowline.config;

import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import java.util.List;

/**
 * The places of one collect rule, whether it stands under {@code wind.collect} or under {@code when}.
 *
 * @param keys its mapping, which is empty if the rule is written as its fact types alone
 */
record WrittenRule(Node slot, Node match, Node keys) {
    static WrittenRule inCollect(Node rule) {
        return new WrittenRule(rule.get("as"), rule.get("match"), rule);
    }

    static List<WrittenRule> allIn(Node when) {
        return when.fields().entrySet().stream()
                .map(entry -> inWhen(when.nameOf(entry.getKey()), entry.getValue()))
                .toList();
    }

    private static WrittenRule inWhen(Node slot, Node rule) {
        return rule.isMapping()
                ? new WrittenRule(slot, rule.get("match"), rule)
                : new WrittenRule(slot, rule, rule.holding(JsonObject.EMPTY));
    }

    boolean matchesAList() {
        return match.value() instanceof JsonArray;
    }

    List<Node> types() {
        return matchesAList() ? match.items() : List.of(match);
    }
}
