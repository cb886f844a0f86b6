package dev.bowline.membrane.internal;

import dev.bowline.membrane.AlarmClock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;

/** Things that fall due, by key, behind a single alarm. For use within one actor. */
final class DeadlineQueue<K, V> {
    private record Deadline<K, V>(Instant due, long order, K key, V value) {}

    private final AlarmClock clock;
    private final Runnable ring;
    private final Map<K, Deadline<K, V>> byKey = new HashMap<>();
    private final TreeSet<Deadline<K, V>> byTime = new TreeSet<>(
            Comparator.<Deadline<K, V>, Instant>comparing(Deadline::due).thenComparingLong(Deadline::order));
    private long added;
    private Instant alarmTime = Instant.MAX;
    private AlarmClock.Alarm alarm = () -> {};

    /** {@code ring} must bring the actor to call {@link #takeDue}. It may also ring when nothing is due. */
    DeadlineQueue(AlarmClock clock, Runnable ring) {
        this.clock = clock;
        this.ring = ring;
    }

    void put(K key, Instant due, V value) {
        remove(key);
        Deadline<K, V> entry = new Deadline<>(due, added++, key, value);
        byKey.put(key, entry);
        byTime.add(entry);
        arm();
    }

    void remove(K key) {
        Deadline<K, V> entry = byKey.remove(key);
        if (entry != null) {
            byTime.remove(entry);
        }
    }

    /** Removes and returns what is due, earliest first. */
    List<V> takeDue() {
        Instant now = clock.now();
        List<V> due = new ArrayList<>();
        while (!byTime.isEmpty() && !byTime.first().due().isAfter(now)) {
            due.add(byTime.first().value());
            remove(byTime.first().key());
        }
        // Set afresh even if its time has not come: it may have rung before the wall clock was put back.
        silence();
        arm();
        return due;
    }

    private void arm() {
        if (!byTime.isEmpty() && byTime.first().due().isBefore(alarmTime)) {
            alarm.cancel();
            alarmTime = byTime.first().due();
            alarm = clock.set(alarmTime, ring);
        }
    }

    void silence() {
        alarm.cancel();
        alarmTime = Instant.MAX;
    }
}
