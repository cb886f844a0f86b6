package dev.bowline.core.internal.processor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.core.internal.StateSize;
import java.util.HashSet;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

class KeySetTest {
    @Test
    void itAgreesWithAHashSetThroughGrowthRemovalAndASnapshot() {
        Random random = new Random(1);
        KeySet keys = new KeySet(new StateSize());
        Set<String> expected = new HashSet<>();
        for (int i = 0; i < 30_000; i++) {
            String key = keyOf(random.nextInt(8000));
            if (random.nextInt(3) == 0) {
                keys.remove(key);
                expected.remove(key);
            } else {
                keys.add(key);
                expected.add(key);
            }
        }
        KeySet restored = new KeySet(new StateSize());
        keys.cut("tag").writeTo(restored::restore);

        for (KeySet each : new KeySet[] {keys, restored}) {
            assertThat(each.size()).isEqualTo(expected.size());
            for (int n = 0; n < 8000; n++) {
                assertThat(each.contains(keyOf(n))).as(keyOf(n)).isEqualTo(expected.contains(keyOf(n)));
            }
        }
    }

    @Test
    void theNullKeyIsNotTheEmptyOne() {
        KeySet keys = new KeySet(new StateSize());
        keys.add(null);
        assertThat(keys.contains("")).isFalse();
        assertThat(keys.contains(null)).isTrue();
    }

    private static String keyOf(int n) {
        return "key " + n;
    }
}
