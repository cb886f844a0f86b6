package dev.bowline.core.internal.log;

import static java.util.Objects.requireNonNull;

import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.Rows;
import dev.bowline.core.internal.StateSize;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Counts and saves each {@link SharedScope} once, for as long as some open or failed request has it. */
final class SharedScopes {
    private record Held(SharedScope shared, int requests) {}

    private final Map<Long, Held> byOffset = new HashMap<>();
    private final Map<@Nullable String, Long> bytesByKey = new HashMap<>();
    private final StateSize size;

    SharedScopes(StateSize size) {
        this.size = size;
    }

    void hold(@Nullable OpenRequest request) {
        count(request, 1);
    }

    void release(@Nullable OpenRequest request) {
        count(request, -1);
    }

    private void count(@Nullable OpenRequest request, int more) {
        SharedScope shared = request == null ? null : request.shared();
        if (request == null || shared == null) {
            return;
        }
        Held held = byOffset.remove(shared.offset());
        int before = held == null ? 0 : held.requests();
        if (before + more > 0) {
            byOffset.put(shared.offset(), new Held(shared, before + more));
        }
        if (before == 0 || before + more == 0) {
            long bytes = more * shared.scope().footprint();
            size.add(bytes);
            bytesByKey.merge(request.key(), bytes, (one, other) -> one + other == 0 ? null : one + other);
        }
    }

    long footprintOn(@Nullable String key) {
        return bytesByKey.getOrDefault(key, 0L);
    }

    /** One that has been restored. */
    SharedScope at(long offset) {
        return requireNonNull(byOffset.get(offset)).shared();
    }

    Rows cut() {
        return Rows.of(
                byOffset,
                (offset, held) -> Row.of(
                        "scope", offset, held.shared().scope(), held.shared().origin()));
    }

    void restore(Row row) {
        byOffset.put(
                row.number(1),
                new Held(new SharedScope(row.number(1), row.get(2).asObject(), row.number(3)), 0));
    }
}
