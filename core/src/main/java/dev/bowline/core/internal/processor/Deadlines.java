package dev.bowline.core.internal.processor;

import dev.bowline.core.Tuple;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.Rows;
import dev.bowline.core.internal.log.Timer;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One knot's running deadlines, by key. Each changes only with the {@code timer.*} fact that says so. */
final class Deadlines {
    /** Derives a fact of the knot's, and says whether the log has it. */
    interface Log {
        boolean write(String factType, JsonObject data);
    }

    /**
     * @param startedAt the offset of the fact that started it, which makes its uid unique
     * @param at its time, if an {@code until} gave that
     */
    private record Running(long startedAt, @Nullable Instant at) {}

    private final String knotId;
    private final Map<@Nullable String, Running> byKey = new HashMap<>();

    Deadlines(String knotId) {
        this.knotId = knotId;
    }

    boolean runsOn(@Nullable String key) {
        return byKey.containsKey(key);
    }

    /** Starts it or moves it, for the fact at this offset. */
    void setAfter(@Nullable String key, String span, long offset, Log log) {
        set(key, new Running(startedAt(key, offset), null), "after", span, log);
    }

    /** The same for a time, which it never fires before. One that is there already needs no fact. */
    void setAt(@Nullable String key, Instant time, long offset, Log log) {
        Instant at = time.truncatedTo(ChronoUnit.MILLIS);
        Running next = new Running(startedAt(key, offset), at.equals(time) ? at : at.plusMillis(1));
        if (!next.equals(byKey.get(key))) {
            set(key, next, "at", String.valueOf(next.at()), log);
        }
    }

    private long startedAt(@Nullable String key, long otherwise) {
        Running running = byKey.get(key);
        return running == null ? otherwise : running.startedAt();
    }

    private void set(@Nullable String key, Running next, String field, String when, Log log) {
        if (log.write(FactTypes.TIMER_SET, about(next).with(field, when))) {
            byKey.put(key, next);
        }
    }

    void cancel(@Nullable String key, Log log) {
        Running running = byKey.get(key);
        if (running != null && log.write(FactTypes.TIMER_CANCELLED, about(running))) {
            byKey.remove(key);
        }
    }

    /** Ends the key's deadline if it has this uid, and says whether it had. */
    boolean end(@Nullable String key, Json uid) {
        Running running = byKey.get(key);
        return running != null && about(running).path("uid").equals(uid) && byKey.remove(key, running);
    }

    /** Takes a logged {@code timer.set} or {@code timer.cancelled} that replay did not give. */
    void follow(Tuple logged) {
        JsonObject data = logged.fact().data();
        if (logged.isFact(FactTypes.TIMER_CANCELLED)) {
            end(logged.key(), data.path("uid"));
        } else {
            ActiveDefinition.numberIn(logged, '@')
                    .ifPresent(startedAt -> byKey.put(logged.key(), new Running(startedAt, Timer.timeIn(data))));
        }
    }

    /** In the order they were started: a hash map's order would differ after a snapshot. */
    List<@Nullable String> keys() {
        List<@Nullable String> keys = new ArrayList<>(byKey.keySet());
        keys.sort(Comparator.comparingLong(key -> startedAt(key, 0)));
        return keys;
    }

    int size() {
        return byKey.size();
    }

    private JsonObject about(Running running) {
        return JsonObject.of("knotId", knotId, "uid", knotId + "@" + running.startedAt());
    }

    Rows cut() {
        return Rows.of(
                byKey,
                (key, running) -> running.at() == null
                        ? Row.of("deadline", key, running.startedAt())
                        : Row.of(
                                "deadline",
                                key,
                                running.startedAt(),
                                running.at().toEpochMilli()));
    }

    void restore(Row row) {
        Instant at = row.cells().size() > 3 ? Instant.ofEpochMilli(row.number(3)) : null;
        byKey.put(row.textOrNull(1), new Running(row.number(2), at));
    }
}
