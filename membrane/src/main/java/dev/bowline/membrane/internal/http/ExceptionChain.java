package dev.bowline.membrane.internal.http;

import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds an exception of a given type among the causes of another, whatever library has wrapped it. */
public final class ExceptionChain {
    private static final int DEPTH_MAX = 16;

    private ExceptionChain() {}

    public static <T extends Throwable> Optional<T> find(Throwable problem, Class<T> type) {
        return Stream.iterate(problem, Objects::nonNull, Throwable::getCause)
                .limit(DEPTH_MAX)
                .filter(type::isInstance)
                .map(type::cast)
                .findFirst();
    }
}
