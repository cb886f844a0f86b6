package dev.bowline.config;

import static dev.bowline.config.Spelling.quote;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A set of names that are each declared once, such as the ids of knots. It reports repeats and unknown references. */
final class DeclaredNames {
    private final String what;
    private final Map<String, String> paths = new LinkedHashMap<>();
    private boolean complete = true;

    DeclaredNames(String what) {
        this.what = what;
    }

    static DeclaredNames of(String what, Node place, String... fixed) {
        DeclaredNames names = new DeclaredNames(what);
        for (String name : fixed) {
            names.declare(name, place);
        }
        return names;
    }

    /** Names of which nothing is known, so that any reference passes. */
    static DeclaredNames unknown() {
        DeclaredNames names = new DeclaredNames("name");
        names.markIncomplete();
        return names;
    }

    /** Declares the name written there. */
    @Nullable
    String declare(Node place) {
        String name = place.name();
        if (name == null) {
            markIncomplete();
        } else {
            declare(name, place);
        }
        return name;
    }

    void declare(String name, Node place) {
        String first = paths.putIfAbsent(name, place.path());
        if (first != null) {
            place.error("the " + what + " " + quote(name) + " is already declared at " + first);
        }
    }

    /** Says that some names cannot be known. References are then taken on trust, so that errors do not cascade. */
    void markIncomplete() {
        complete = false;
    }

    /** The name written there, which must be one of these. */
    @Nullable
    String refer(Node place) {
        String name = place.name();
        if (name != null) {
            check(name, place);
        }
        return name;
    }

    void check(String name, Node place) {
        if (complete && !paths.containsKey(name)) {
            place.error("unknown " + what + " " + quote(name) + Spelling.hint(name, all()));
        }
    }

    Set<String> all() {
        return paths.keySet();
    }
}
