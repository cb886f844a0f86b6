package dev.bowline.core.internal.processor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.core.internal.StateSize;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class MarksTest {
    private static final int KEYS = 8000;

    /** The clock is the offset, in milliseconds. */
    @Test
    void theyAgreeWithAMapThroughGrowthRemovalLapsesChangesOfSpanAndSnapshots() {
        Random random = new Random(1);
        StateSize size = new StateSize();
        Marks marks = new Marks("tag", size);
        Map<String, Long> made = new HashMap<>();
        Long[] spans = {null, 9000L, 3000L, null, 5000L, 50L};
        long now = 0;
        for (int phase = 0; phase < spans.length; phase++) {
            Long span = spans[phase];
            long begun = ++now;
            if (phase > 0 && spans[phase - 1] == null) {
                made.replaceAll((key, time) -> begun);
            }
            marks.lastFor(span == null ? null : Duration.ofMillis(span), now, Instant.ofEpochMilli(now));
            while (++now < begun + 15_000) {
                String key = "key " + random.nextInt(KEYS);
                if (random.nextInt(4) == 0) {
                    marks.remove(key);
                    made.remove(key);
                } else {
                    marks.add(key, now, Instant.ofEpochMilli(now));
                    made.putIfAbsent(key, now);
                }
                if (now % 100 == 0 && marks.nextDue() <= now) {
                    long through = now - span;
                    marks.lapse(marks.lastDueBy(now));
                    made.values().removeIf(time -> time <= through);
                }
            }
            StateSize restoredSize = new StateSize();
            Marks restored = new Marks("tag", restoredSize);
            marks.cut().writeTo(restored::restore);
            assertThat(restoredSize.bytes()).isEqualTo(size.bytes());
            assertThat(restored.nextDue()).isEqualTo(marks.nextDue());
            for (Marks each : new Marks[] {marks, restored}) {
                assertThat(each.size()).isEqualTo(made.size()).isPositive();
                for (int n = 0; n < KEYS; n++) {
                    assertThat(each.contains("key " + n)).isEqualTo(made.containsKey("key " + n));
                }
            }
            marks = restored;
            size = restoredSize;
        }
    }

    @Test
    void theNullKeyIsNotTheEmptyOne() {
        Marks marks = new Marks("tag", new StateSize());
        marks.add(null, 1, Instant.EPOCH);
        assertThat(marks.contains("")).isFalse();
        assertThat(marks.contains(null)).isTrue();
    }
}
