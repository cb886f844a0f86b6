package dev.bowline.core.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class WindowTest {
    @Test
    void itHoldsWhatASortedListWould() {
        for (int seed = 0; seed < 20; seed++) {
            Random random = new Random(seed);
            int span = 1 + random.nextInt(200);
            int keep = random.nextBoolean() ? Integer.MAX_VALUE : 1 + random.nextInt(30);
            List<Map.Entry<Integer, Json>> expected = new ArrayList<>();
            Window window = Window.EMPTY;
            for (int i = 0; i < 300; i++) {
                int time = i + random.nextInt(100);
                Json item = i % 7 == 0 ? JsonArray.of(i) : Json.of(i);
                window = window.plus(Instant.ofEpochSecond(time), item, Duration.ofSeconds(span), keep);
                expected.add(Map.entry(time, item));
                expected.sort(Map.Entry.comparingByKey());
                int newest = expected.get(expected.size() - 1).getKey();
                expected.removeIf(entry -> entry.getKey() < newest - span);
                expected.subList(0, Math.max(0, expected.size() - keep)).clear();

                JsonArray list = JsonArray.copyOf(
                        expected.stream().map(Map.Entry::getValue).toList());
                JsonArray held = JsonArray.copyOf(window);
                assertThat((Json) held).as("seed " + seed).isEqualTo(list);
                assertThat(List.of(held.weight(), held.depth())).isEqualTo(List.of(list.weight(), list.depth()));
            }
            assertThat(Window.load(window.save()).save()).isEqualTo(window.save());
        }
    }

    /** A tree that leaned would overflow the stack. */
    @Test
    void itTakesManyItemsInTheWorstOrders() {
        Window rising = Window.EMPTY;
        Window falling = Window.EMPTY;
        for (int i = 0; i < 50_000; i++) {
            rising = rising.plus(Instant.ofEpochSecond(i), Json.of(i), null, Integer.MAX_VALUE);
            falling = falling.plus(Instant.ofEpochSecond(49_999 - i), Json.of(49_999 - i), null, Integer.MAX_VALUE);
        }
        assertThat(falling.equals(rising)).isTrue();
        Window last = rising.plus(Instant.ofEpochSecond(50_000), Json.parse("0.25"), Duration.ofSeconds(2), 9);
        assertThat(last.sum()).isEqualTo("99997.25");
        assertThat(last.plus(Instant.ofEpochSecond(50_000), Json.of("x"), null, 9)
                        .sum())
                .isNull();
    }
}
