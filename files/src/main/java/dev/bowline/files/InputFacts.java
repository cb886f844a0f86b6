package dev.bowline.files;

import dev.bowline.core.Emission;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Facts from a file or an argument. They can be read again and again: first to check them, then to feed them. */
public interface InputFacts {
    /**
     * One submission.
     *
     * @param text what its fact was read from, if a schema or an option may change that reading
     */
    record Row(
            Emission fact,
            @Nullable String id,
            long line,
            @Nullable String text) {}

    /** The rows as a bookmark of version 1 digests them. */
    interface FirstReading {
        /** Gives the first rows, or fewer if there are not so many. */
        void forFirst(long count, Consumer<Row> action);
    }

    /** What messages call it. */
    String name();

    /** The arguments, besides the file, that decide which facts it gives. */
    String reading();

    /** The same with a digest in place of any key, for a bookmark's name, which outlives the erasure of that key. */
    default String keylessReading() {
        return reading();
    }

    /** What tells it from other feeds in later runs; nothing for standard input. */
    Optional<Path> identity();

    /** Each way in which a bookmark of version 1 may have read it, if its rows have a {@code text}. */
    default List<FirstReading> firstReadings() {
        return List.of();
    }

    /** Gives each row. Bad input ends it with {@link BadInput}, as does an {@link IllegalArgumentException} from the action. */
    void forEach(Consumer<Row> action);
}
