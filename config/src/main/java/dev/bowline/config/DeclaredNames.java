package dev.bowline.config;

import static dev.bowline.config.Spelling.quote;

import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A set of names that are each declared once, such as the ids of knots. It reports repeats and unknown references. */
final class DeclaredNames {
    private final String what;
    private final Map<String, String> paths = new LinkedHashMap<>();
    private final @Nullable DeclaredNames outer;
    private boolean complete = true;

    DeclaredNames(String what) {
        this(what, null);
    }

    private DeclaredNames(String what, @Nullable DeclaredNames outer) {
        this.what = what;
        this.outer = outer;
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

    /** A wider set: these names, the {@code given} ones, which may hide them, and any that are declared in it later. */
    DeclaredNames and(String widerWhat, String... given) {
        DeclaredNames wider = new DeclaredNames(widerWhat, this);
        for (String name : given) {
            wider.paths.put(name, "");
        }
        return wider;
    }

    /** Those that have been declared in this set itself, without the ones that it widens. */
    DeclaredNames own(String ownWhat) {
        DeclaredNames own = new DeclaredNames(ownWhat);
        own.paths.putAll(paths);
        own.complete = complete;
        return own;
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
        String first = pathOf(name);
        if (first == null) {
            paths.put(name, place.path());
        } else {
            place.error("the " + what + " " + quote(name) + " is already declared at " + first);
        }
    }

    /** Whether the name is not among these. If it is, that is an error for the {@code claimant}, which needs it. */
    boolean checkFree(String name, Node place, String claimant) {
        String first = pathOf(name);
        if (first != null) {
            place.error(claimant + " needs the name " + quote(name) + ", which is already declared at " + first);
        }
        return first == null;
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
        check(name, place, "");
    }

    void check(String name, Node place, String advice) {
        if (isComplete() && pathOf(name) == null) {
            place.error("unknown " + what + " " + quote(name) + Spelling.hint(name, all()) + advice);
        }
    }

    Set<String> all() {
        if (outer == null) {
            return paths.keySet();
        }
        Set<String> all = new LinkedHashSet<>(paths.keySet());
        all.addAll(outer.all());
        return all;
    }

    private boolean isComplete() {
        return complete && (outer == null || outer.isComplete());
    }

    /** Where the name is declared, if it is. */
    @Nullable
    String pathOf(String name) {
        String path = paths.get(name);
        return path == null && outer != null ? outer.pathOf(name) : path;
    }
}
