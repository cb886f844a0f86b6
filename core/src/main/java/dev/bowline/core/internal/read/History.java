package dev.bowline.core.internal.read;

import dev.bowline.core.TrimmedException;
import dev.bowline.core.reading.Entry;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The entries of a log, found by offset or by key. */
public interface History {
    /** It is an {@link IllegalArgumentException} if the log is shorter, or a trim has removed the offset. */
    Entry at(long offset);

    /** Those on a key, from one offset that is kept up to but without another, in log order. */
    Stream<Entry> onKey(@Nullable String key, long from, long until);

    /** The first offset that no trim has removed. */
    long firstOffset();

    /** The request at an offset before the first, if the trim kept it because it could still be answered. */
    Optional<Entry> request(long offset);

    static IllegalArgumentException noOffset(long offset) {
        return new IllegalArgumentException("the log has no offset " + offset);
    }

    /** A log that is held in memory, from offset 0. */
    static History of(List<Entry> log) {
        return of(0, log, Map.of());
    }

    /** One from a later offset, with the requests that were kept from before. */
    static History of(long first, List<Entry> log, Map<Long, Entry> requests) {
        return new History() {
            @Override
            public Entry at(long offset) {
                if (offset < 0 || offset - first >= log.size()) {
                    throw noOffset(offset);
                }
                return offset < first
                        ? request(offset).orElseThrow(() -> TrimmedException.at(offset, first))
                        : log.get((int) (offset - first));
            }

            @Override
            public Stream<Entry> onKey(@Nullable String key, long from, long until) {
                return log.subList((int) (from - first), (int) Math.min(until - first, log.size())).stream()
                        .filter(entry -> Objects.equals(key, entry.tuple().key()));
            }

            @Override
            public long firstOffset() {
                return first;
            }

            @Override
            public Optional<Entry> request(long offset) {
                return Optional.ofNullable(requests.get(offset));
            }
        };
    }
}
