package dev.bowline.core.internal.knot;

import dev.bowline.core.internal.Renames;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The collect rules of a knot that has slots, to be compared with those of another definition. */
public final class SlotRules {
    /** A quoted text, or a name that is no field of another. */
    private static final Pattern TOKEN = Pattern.compile("'[^']*'|\"[^\"]*\"|(?<![\\w.?])[A-Za-z_]\\w*");

    private final Map<String, List<Rule>> bySlot = new LinkedHashMap<>();

    SlotRules(List<Rule> rules) {
        rules.forEach(rule ->
                bySlot.computeIfAbsent(rule.slot(), unused -> new ArrayList<>()).add(rule));
    }

    public Set<String> names() {
        return bySlot.keySet();
    }

    /** The later name of each of its slots whose content means the same under those rules. */
    public Map<String, String> keptBy(SlotRules later) {
        Map<String, String> earlierNames = Renames.earlierNames(was(), later.was());
        Map<String, String> kept = new LinkedHashMap<>();
        earlierNames.forEach((name, old) -> {
            if (rulesOf(old)
                    .anyMatch(rule -> later.rulesOf(name).anyMatch(next -> fillsAlike(rule, next, earlierNames)))) {
                kept.put(old, name);
            }
        });
        return kept;
    }

    /** Its slot that stands where one of an earlier definition did, however it is filled; null if that has gone. */
    public @Nullable String heirOf(String old, Map<String, String> keeps) {
        if (keeps.containsKey(old) || bySlot.containsKey(old)) {
            return keeps.getOrDefault(old, old);
        }
        return was().entrySet().stream()
                .filter(slot -> slot.getValue().equals(old) && !keeps.containsValue(slot.getKey()))
                .map(Map.Entry::getKey)
                .findFirst()
                .orElse(null);
    }

    /** The {@code was} of each slot that those rules have under neither name. */
    public Stream<String> wasUnknownTo(SlotRules earlier) {
        return was().entrySet().stream()
                .filter(slot -> !slot.getKey().equals(slot.getValue())
                        && !earlier.names().contains(slot.getKey())
                        && !earlier.names().contains(slot.getValue()))
                .map(Map.Entry::getValue);
    }

    private Map<String, String> was() {
        Map<String, String> names = new LinkedHashMap<>();
        bySlot.forEach((slot, rules) -> names.put(
                slot,
                rules.stream()
                        .flatMap(rule -> Stream.ofNullable(rule.was()))
                        .findFirst()
                        .orElse(slot)));
        return names;
    }

    private Stream<Rule> rulesOf(String slot) {
        return bySlot.getOrDefault(slot, List.of()).stream();
    }

    /** A list cannot be put in order of times that it never kept. */
    private static boolean fillsAlike(Rule earlier, Rule later, Map<String, String> earlierNames) {
        return earlier.reducer() == later.reducer()
                && (earlier.by() != null || later.by() == null)
                && sourceOf(earlier, Map.of()).equals(sourceOf(later, earlierNames));
    }

    /** What the rule takes from a fact, as an expression over slots of these other names. */
    private static String sourceOf(Rule rule, Map<String, String> names) {
        if (rule.value() == null) {
            return rule.field() == null
                    ? "data"
                    : rule.field().matches("\\w+") ? "data." + rule.field() : "." + rule.field();
        }
        return TOKEN.matcher(rule.value().toString().strip())
                .replaceAll(token -> Matcher.quoteReplacement(names.getOrDefault(token.group(), token.group())));
    }
}
