package dev.bowline.core.internal.waiting;

import static java.util.Objects.requireNonNull;

import dev.bowline.core.DefinitionId;
import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.Rows;
import dev.bowline.core.json.Json;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One clew, barrier, request or failure, and since when it has been there. Only its value and its owner change. */
public final class Wait<V> {
    /** Whether it is held but waits for nothing, and why. Each but the first is stored as a negative order. */
    public enum Rest {
        NONE(0),
        AT_REST(-1),
        /** A clew that has had no fact since it was ready. */
        SINCE_READINESS(-2),
        /** A clew that has had no fact since it expired. */
        SINCE_EXPIRY(-3);

        private static final List<Rest> BY_ORDER = List.of(values());

        final long order;

        Rest(long order) {
            this.order = order;
        }

        public static Rest of(boolean rests) {
            return rests ? AT_REST : NONE;
        }
    }

    private DefinitionId owner;
    private final @Nullable String key;
    private final long offset;
    private final long millis;
    private final long order;
    private @Nullable V value;

    Wait(DefinitionId owner, @Nullable String key, long offset, long millis, long order, V value) {
        this.owner = owner;
        this.key = key;
        this.offset = offset;
        this.millis = millis;
        this.order = order;
        this.value = value;
    }

    public DefinitionId owner() {
        return owner;
    }

    public @Nullable String key() {
        return key;
    }

    /** Where on the log it began. */
    public long offset() {
        return offset;
    }

    /** When it began to wait. */
    public Instant time() {
        return Instant.ofEpochMilli(millis);
    }

    /** Its place among all the waits of its log. No other has had it. */
    public long order() {
        return order;
    }

    public boolean rests() {
        return order < 0;
    }

    public Rest rest() {
        return Rest.BY_ORDER.get((int) Math.max(0, -order));
    }

    void passTo(DefinitionId next) {
        owner = next;
    }

    public V value() {
        return requireNonNull(value);
    }

    public void update(V next) {
        value = next;
    }

    void end() {
        value = null;
    }

    boolean hasEnded() {
        return value == null;
    }

    /** A row for each of these as it is now, in their order. {@link WaitIndex#restore} reads one. */
    public static <V> Rows cut(String tag, Collection<Wait<V>> waits, Function<V, Json> save) {
        List<Wait<V>> copy = new ArrayList<>(waits);
        List<V> values = copy.stream().map(Wait::value).toList();
        return sink -> {
            for (int i = 0; i < copy.size(); i++) {
                Wait<V> wait = copy.get(i);
                sink.accept(Row.of(tag, save.apply(values.get(i)), wait.key, wait.offset, wait.millis, wait.order));
            }
        };
    }
}
