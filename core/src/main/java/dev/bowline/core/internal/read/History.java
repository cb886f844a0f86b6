package dev.bowline.core.internal.read;

import dev.bowline.core.reading.Entry;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The entries of a log, found by offset or by key. */
public interface History {
    /** It is an {@link IllegalArgumentException} if the log is shorter. */
    Entry at(long offset);

    /** Those on a key, from one offset up to but without another, in log order. */
    Stream<Entry> onKey(@Nullable String key, long from, long until);

    static IllegalArgumentException noOffset(long offset) {
        return new IllegalArgumentException("the log has no offset " + offset);
    }

    /** A log that is held in memory, from offset 0. */
    static History of(List<Entry> log) {
        return new History() {
            @Override
            public Entry at(long offset) {
                if (offset < 0 || offset >= log.size()) {
                    throw noOffset(offset);
                }
                return log.get((int) offset);
            }

            @Override
            public Stream<Entry> onKey(@Nullable String key, long from, long until) {
                return log.subList((int) from, (int) Math.min(until, log.size())).stream()
                        .filter(entry -> Objects.equals(key, entry.tuple().key()));
            }
        };
    }
}
