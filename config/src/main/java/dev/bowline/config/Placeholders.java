package dev.bowline.config;

import static dev.bowline.config.Spelling.quote;

import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.json.JsonString;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Checks that the placeholders of one unfold will find something: in an item, or in the bind's scope. */
final class Placeholders {
    static final String INDEX = "{index}";

    private static final List<String> ROOTS = List.of("index", "item", "scope");
    private static final Pattern KNOWN = Pattern.compile("\\{(?:index|(?:item|scope)(?:\\.[^{}]*+)?)}");
    private static final Pattern BRACED = Pattern.compile("\\{ *+(\\w++)(?:\\.([^{}]*+))? *+}");

    private final @Nullable SchemaShape item;
    private final DeclaredNames scope;

    Placeholders(@Nullable SchemaShape item, DeclaredNames scope) {
        this.item = item;
        this.scope = scope;
    }

    static boolean occurIn(String text) {
        return KNOWN.matcher(text).find();
    }

    static boolean occurIn(Node place) {
        return place.value() instanceof JsonString text && occurIn(text.value());
    }

    /** Whether the value is one placeholder and nothing else, and so may become a value of any type. */
    static boolean isOne(Node place) {
        return place.value() instanceof JsonString text
                && KNOWN.matcher(text.value()).matches();
    }

    static void refuse(Node place) {
        if (occurIn(place)) {
            place.error("placeholders are filled in only in the knot, head.data and demands_from_items");
        }
    }

    /** Checks every string in the value. */
    void check(Node place) {
        if (place.value() instanceof JsonString text) {
            Matcher braced = BRACED.matcher(text.value());
            while (braced.find()) {
                check(braced, place);
            }
        } else if (place.value() instanceof JsonArray) {
            place.items().forEach(this::check);
        } else if (place.value() instanceof JsonObject object) {
            if (object.size() == 1 && object.value(0).isNull() && occurIn("{" + object.name(0) + "}")) {
                place.error("YAML reads a bare placeholder as a mapping; write " + quote("{" + object.name(0) + "}"));
            }
            place.fields().values().forEach(this::check);
        }
    }

    private void check(Matcher braced, Node place) {
        String written = quote(braced.group());
        String root = braced.group(1);
        List<String> steps =
                braced.group(2) == null ? List.of() : List.of(braced.group(2).split("\\.", -1));
        if (!ROOTS.contains(root)) {
            // Other words in braces are plain text.
            Spelling.nearest(root, ROOTS)
                    .ifPresent(meant -> place.error(written + " is not a placeholder" + Spelling.hint(root, ROOTS)));
        } else if (braced.group().chars().anyMatch(Character::isWhitespace)) {
            place.error(written + " is not a placeholder; leave out the spaces");
        } else if (steps.contains("") || (root.equals("index") && !steps.isEmpty())) {
            place.error(written + " is not a placeholder; write {index}, {item.field} or {scope.name.field}");
        } else if (root.equals("scope") && steps.isEmpty()) {
            place.error(written + " needs a name, as in {scope.name.field}");
        } else if (root.equals("scope")) {
            scope.check(steps.get(0), place);
        } else if (root.equals("item") && item != null) {
            SchemaShape shape = item;
            for (String step : steps) {
                if (!shape.properties().contains(step)) {
                    place.error("the schema has no " + quote(step) + " for " + written
                            + Spelling.hint(step, shape.properties()));
                    return;
                }
                shape = shape.property(step);
            }
        }
    }
}
