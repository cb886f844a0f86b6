package dev.bowline.core.reading;

import dev.bowline.core.DefinitionId;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What loading a programme would do to a machine's state.
 *
 * @param changes one for each knot or bind that would be added, changed or removed, and for each other knot on which a retest
 *     would have an effect
 * @param unmatched a sentence for each {@code was}, on a new knot, bind or slot, that names nothing in force
 * @param lacksState whether the log was imported with no checkpoint, so that a start must be allowed to drop any state
 */
public record LoadPlan(List<Change> changes, List<String> unmatched, boolean lacksState) {
    /** How many keys or requests are given as examples. */
    public static final int EXAMPLES_MAX = 3;

    /** What becomes of a definition. */
    public enum Action {
        ADDED,
        CHANGED,
        REMOVED,
        UNCHANGED
    }

    /**
     * One knot or bind.
     *
     * @param was the id under which it has its state now, if that is another
     * @param kept how many it keeps of each sort of state: {@code clews}, {@code deadlines}, {@code barriers},
     *     {@code once marks}, {@code simulations} and {@code open requests}. A sort of which it keeps none is left out
     * @param readyOnRetest how many clews a retest would make ready
     * @param dueOnRetest how many others would expire at once, since their {@code until} has passed
     * @param oldScope the open requests whose scope has other names than its new ones will have, each as "uid on key"
     */
    public record Change(
            DefinitionId id,
            Action action,
            @Nullable String was,
            Map<String, Long> kept,
            List<Loss> losses,
            long readyOnRetest,
            long dueOnRetest,
            Some oldScope) {

        /** Whether leave to drop the state of these ids covers it. */
        public boolean isAllowedBy(Set<String> ids) {
            return losses.isEmpty() || ids.contains(id.id()) || (was != null && ids.contains(was));
        }

        private Change plus(Change other) {
            Map<String, Long> all = new LinkedHashMap<>(kept);
            other.kept.forEach((sort, count) -> all.merge(sort, count, Long::sum));
            return new Change(
                    id,
                    action == Action.UNCHANGED ? other.action : action,
                    was == null ? other.was : was,
                    Collections.unmodifiableMap(all),
                    merge(
                            losses,
                            other.losses,
                            Loss::what,
                            (one, next) -> new Loss(id, one.what(), one.keys().plus(next.keys()))),
                    readyOnRetest + other.readyOnRetest,
                    dueOnRetest + other.dueOnRetest,
                    oldScope.plus(other.oldScope));
        }
    }

    /** State that would be dropped. Its {@code toString} is a sentence, in which {@code what} follows the id. */
    public record Loss(DefinitionId id, String what, Some keys) {
        @Override
        public String toString() {
            String examples = String.join(", ", keys.examples())
                    + (keys.count() > keys.examples().size() ? ", …" : "");
            return id + " " + what + " " + keys.count() + (keys.count() == 1 ? " key" : " keys")
                    + (keys.examples().isEmpty() ? "" : " (" + examples + ")");
        }
    }

    /** How many there are, and a few of them. */
    public record Some(long count, List<String> examples) {
        public static final Some NONE = new Some(0, List.of());

        Some plus(Some other) {
            return new Some(
                    count + other.count,
                    Stream.concat(examples.stream(), other.examples.stream())
                            .limit(EXAMPLES_MAX)
                            .toList());
        }
    }

    /** All that would be dropped. A load is refused unless that is allowed. */
    public List<Loss> losses() {
        return changes.stream().flatMap(change -> change.losses().stream()).toList();
    }

    /** For two partitions together. */
    public LoadPlan plus(LoadPlan other) {
        return new LoadPlan(
                merge(changes, other.changes, Change::id, Change::plus),
                Stream.concat(unmatched.stream(), other.unmatched.stream())
                        .distinct()
                        .toList(),
                lacksState || other.lacksState);
    }

    private static <T> List<T> merge(List<T> some, List<T> others, Function<T, Object> name, BinaryOperator<T> sum) {
        Map<Object, T> all = new LinkedHashMap<>();
        Stream.concat(some.stream(), others.stream()).forEachOrdered(item -> all.merge(name.apply(item), item, sum));
        return List.copyOf(all.values());
    }
}
