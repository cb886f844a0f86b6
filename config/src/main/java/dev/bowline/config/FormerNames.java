package dev.bowline.config;

import static dev.bowline.config.Spelling.quote;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What {@code was} says among the knots, the binds or one knot's slots. The state under an old name can go only one way. */
final class FormerNames {
    static final String NOT_IN_UNFOLD = "has no place in an unfold, since what is sown keeps its own definition";

    private final DeclaredNames current;
    private final Map<String, Node> claims = new LinkedHashMap<>();

    FormerNames(DeclaredNames current) {
        this.current = current;
    }

    /** The name written there, which nothing else may claim. */
    @Nullable
    String claim(Node was) {
        String name = was.name();
        if (name == null) {
            return null;
        }
        Node first = claims.putIfAbsent(name, was);
        if (first != null) {
            was.error(quote(name) + " is already claimed at " + first.path() + ", and its state can go to only one");
        }
        return name;
    }

    /** Reports those that are still in use, once all the current names are declared. */
    void checkGone() {
        claims.keySet().forEach(name -> checkGone(name, current.pathOf(name)));
    }

    /** Reports a claim to this name, if {@code path} declares it. */
    void checkGone(String name, @Nullable String path) {
        Node was = claims.get(name);
        if (was != null && path != null) {
            was.error(quote(name) + " is still declared at " + path + "; \"was\" is for a name that is gone");
        }
    }
}
