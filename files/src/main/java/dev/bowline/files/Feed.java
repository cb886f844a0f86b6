package dev.bowline.files;

import dev.bowline.core.Emission;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Facts from a file or an argument. They can be read again and again: first to check them, then to feed them. */
public interface Feed {
    /** One submission. */
    record Row(Emission fact, @Nullable String id, long line) {}

    /** What messages call it. */
    String name();

    /** The arguments, besides the file, that decide which facts it gives. */
    String reading();

    /** What tells it from other feeds in later runs; nothing for standard input. */
    Optional<Path> identity();

    /** Gives each row. Bad input ends it with {@link BadInput}, as does an {@link IllegalArgumentException} from the action. */
    void forEach(Consumer<Row> action);
}
