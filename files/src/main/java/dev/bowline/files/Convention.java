package dev.bowline.files;

import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Which of two ways a file is written in, such as with a decimal point or comma. Cells that can be read in only one way
 * decide for those that can be read in both.
 */
final class Convention<T> {
    /** The cells of a file that follow the convention. */
    interface Cells {
        Cells NONE = test -> Optional.empty();

        Optional<String> first(Predicate<String> test);
    }

    private final Cells cells;
    private final Function<String, Optional<T>> evidence;
    private final String remedy;
    private final Set<T> shown = new HashSet<>();
    private @Nullable String firstDoubtful;

    /** {@code evidence} gives the way that a cell shows, if it shows one. {@code remedy} names the setting. */
    Convention(Cells cells, Function<String, Optional<T>> evidence, String remedy) {
        this.cells = cells;
        this.evidence = evidence;
        this.remedy = remedy;
    }

    /** Notes that a cell is written in this way. */
    void note(T way) {
        if (shown.add(way)) {
            requireOneWay();
        }
    }

    /** The way to read a doubtful cell: as the file shows, or else as assumed. With neither, the cell is refused. */
    T decide(String cell, Optional<T> assumed) {
        if (firstDoubtful == null) {
            firstDoubtful = cell;
            if (shown.isEmpty()) {
                cells.first(other -> evidence.apply(other).isPresent())
                        .flatMap(evidence)
                        .ifPresent(shown::add);
            }
            requireOneWay();
        }
        return shown.stream()
                .findFirst()
                .or(() -> assumed)
                .orElseThrow(() -> ambiguous(cell, "no other cell shows which"));
    }

    private void requireOneWay() {
        if (firstDoubtful != null && shown.size() > 1) {
            throw ambiguous(firstDoubtful, "the file uses both");
        }
    }

    private IllegalArgumentException ambiguous(String cell, String why) {
        return new IllegalArgumentException(
                BadInput.quote(cell) + " can be read in two ways, and " + why + "; " + remedy);
    }
}
