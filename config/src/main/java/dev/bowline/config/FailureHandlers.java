package dev.bowline.config;

import static dev.bowline.config.SignalParts.text;
import static dev.bowline.config.Spelling.quote;

import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.definition.Work;
import dev.bowline.core.json.JsonString;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds the requests whose failure nothing in a programme takes. A filter that it cannot read counts as letting all in. */
final class FailureHandlers {
    private static final String BIND_ID = "bindId";
    private static final Pattern ID_TEST = Pattern.compile("data\\.bindId\\s*+([=!])=\\s*+(['\"])([^'\"\\\\]*+)\\2");

    /** Without these, an expression holds only if each of its parts between {@code &&} does. */
    private static final Pattern NO_CONJUNCTION = Pattern.compile("\\|\\||\\?|!\\s*+\\(");

    private final Set<String> taken = new HashSet<>();
    private final Set<String> singledOut = new HashSet<>();

    /** The binds that are left out by every rule that singles out none; null if there is no such rule. */
    private @Nullable Set<String> leftOut;

    FailureHandlers(List<WrittenKnot> knots, List<Node> closers) {
        for (WrittenKnot knot : knots) {
            for (WrittenRule rule : knot.rules) {
                rule.types().forEach(type -> take(type, rule.keys(), knot.isBuiltIn()));
            }
        }
        closers.forEach(type -> take(type, type, false));
    }

    /**
     * Warns if nothing takes this bind's failures. A {@code compute} fails only by a mistake in the programme, and a
     * caller's request only when someone says so, so those two pass unless they have a {@code fails_as}.
     */
    void check(Node bind) {
        String id = SignalParts.id(bind);
        Node service = bind.get("service");
        Node failsAs = bind.get("fails_as");
        if (singledOut.contains(id)
                || (leftOut != null && !leftOut.contains(id))
                || (failsAs.isPresent() && taken.contains(text(failsAs)))
                || (service.has("each") && taken.contains(text(SignalParts.writesOf(bind))))) {
            return;
        }
        String warning = "nothing handles a failure of " + quote(id);
        if (failsAs.isPresent()) {
            failsAs.warn(warning + ": no knot collects " + quote(text(failsAs)));
        } else if (!service.has("compute") && !service.get("via").is(Work.CALLER)) {
            String remedy = service.has("each")
                    ? "collect " + quote(text(SignalParts.writesOf(bind))) + ", which lists the failures"
                    : bind.has("demands_from_items")
                            ? "collect " + FactTypes.SERVICE_FAILED
                            : "give the bind a fails_as, and collect that fact type";
            service.warn(warning + "; " + remedy);
        }
    }

    private void take(Node type, Node rule, boolean readsFilters) {
        if (type.value() instanceof JsonString name) {
            taken.add(name.value());
        }
        if (!type.is(FactTypes.SERVICE_FAILED)) {
            return;
        }
        Set<String> wanted = new HashSet<>();
        Set<String> unwanted = new HashSet<>();
        if (readsFilters) {
            readFilters(rule, wanted, unwanted);
        }
        if (wanted.size() == 1) {
            wanted.stream().filter(id -> !unwanted.contains(id)).forEach(singledOut::add);
        } else if (wanted.isEmpty()) {
            if (leftOut != null) {
                unwanted.retainAll(leftOut);
            }
            leftOut = unwanted;
        }
    }

    private static void readFilters(Node rule, Set<String> wanted, Set<String> unwanted) {
        for (Node clause : rule.get("where").items()) {
            boolean isEqual = clause.has("equals");
            Node id = clause.get(isEqual ? "equals" : "not_equals");
            if (clause.get("field").is(BIND_ID) && id.value() instanceof JsonString && !Placeholders.occurIn(id)) {
                (isEqual ? wanted : unwanted).add(text(id));
            }
        }
        if (rule.get("if").value() instanceof JsonString source
                && !NO_CONJUNCTION.matcher(source.value()).find()) {
            for (String part : source.value().split("&&", -1)) {
                Matcher test = ID_TEST.matcher(part.strip());
                if (test.matches()) {
                    (test.group(1).equals("=") ? wanted : unwanted).add(test.group(3));
                }
            }
        }
    }
}
