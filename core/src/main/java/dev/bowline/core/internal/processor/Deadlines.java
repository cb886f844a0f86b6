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
import java.util.Objects;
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
     * @param isOutdated whether it was set under another timeout than the knot has now
     */
    private record Running(long startedAt, @Nullable Instant at, boolean isOutdated) {
        Running(long startedAt, @Nullable Instant at) {
            this(startedAt, at, false);
        }
    }

    private final String knotId;
    private final Map<@Nullable String, Running> byKey = new HashMap<>();

    Deadlines(String knotId) {
        this.knotId = knotId;
    }

    /** Starts it or moves it, for the fact at this offset. */
    void setAfter(@Nullable String key, String span, long offset, Log log) {
        Running next = new Running(startedAt(key, offset), null);
        set(key, next, about(next).with("after", span), log);
    }

    /** Starts it unless it runs. One of an earlier definition gets this span, from where it began. */
    void setTimeout(@Nullable String key, String span, long offset, Log log) {
        Running running = byKey.get(key);
        if (running == null) {
            setAfter(key, span, offset, log);
        } else if (running.isOutdated()) {
            Running next = new Running(running.startedAt(), null);
            set(key, next, about(next).with("after", span).with(Timer.FROM_START, true), log);
        }
    }

    /** Sets it for a time, which it never fires before. One that is there already needs no fact. */
    void setAt(@Nullable String key, Instant time, long offset, Log log) {
        Instant at = time.truncatedTo(ChronoUnit.MILLIS);
        Running next = new Running(startedAt(key, offset), at.equals(time) ? at : at.plusMillis(1));
        Running running = byKey.get(key);
        if (running == null || !Objects.equals(running.at(), next.at())) {
            set(key, next, about(next).with("at", String.valueOf(next.at())), log);
        }
    }

    private long startedAt(@Nullable String key, long otherwise) {
        Running running = byKey.get(key);
        return running == null ? otherwise : running.startedAt();
    }

    private void set(@Nullable String key, Running next, JsonObject data, Log log) {
        if (log.write(FactTypes.TIMER_SET, data)) {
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

    /** Takes those of an earlier definition. They keep their times. */
    void takeFrom(Deadlines earlier, boolean areOutdated) {
        earlier.byKey.forEach((key, running) ->
                byKey.put(key, areOutdated ? new Running(running.startedAt(), running.at(), true) : running));
        earlier.byKey.clear();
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
                (key, running) -> Row.of(
                        "deadline",
                        key,
                        running.startedAt(),
                        running.at() == null ? null : running.at().toEpochMilli(),
                        running.isOutdated()));
    }

    void restore(Row row) {
        Instant at = row.get(3).isNull() ? null : Instant.ofEpochMilli(row.number(3));
        byKey.put(row.textOrNull(1), new Running(row.number(2), at, row.get(4).asBoolean()));
    }
}
