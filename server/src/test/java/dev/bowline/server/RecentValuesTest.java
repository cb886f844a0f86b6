package dev.bowline.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RecentValuesTest {
    private static final long KIB = 1024;

    private final RecentValues<Long> values = new RecentValues<>("value", 100 << 10, size -> size);

    private List<String> held(String... ids) {
        return Stream.of(ids)
                .filter(id -> {
                    try {
                        return values.get(id) > 0;
                    } catch (HttpError gone) {
                        return false;
                    }
                })
                .toList();
    }

    @Test
    void theLeastRecentlyUsedGoesFirstHoweverOftenItWasUsed() {
        Stream.of("a", "b", "c").forEach(id -> values.put(id, 30 * KIB));
        held("b", "b", "b", "b", "b", "b", "c", "a");
        values.put("d", 30 * KIB);

        assertThat(held("a", "b", "c", "d")).containsExactly("a", "c", "d");
    }

    @Test
    void aFullStoreKeepsTheLatestAndCountsEachAsAtLeastFourKiB() {
        String[] ids =
                IntStream.range(0, 500).mapToObj(i -> values.put("n" + i, 1L)).toArray(String[]::new);

        assertThat(held(ids)).containsExactly(Arrays.copyOfRange(ids, 475, 500));
    }

    @Test
    void theNewestIsKeptWhateverItWeighs() {
        values.put("small", KIB);
        values.put("huge", 1L << 40);
        assertThat(held("small", "huge")).containsExactly("huge");

        values.put("next", KIB);
        assertThat(held("huge", "next")).containsExactly("next");
    }
}
