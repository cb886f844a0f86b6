package dev.bowline.core.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class TrailTest {
    @Test
    void everyTrailKeepsItsItemsAndSizesHoweverOthersGrowFromIt() {
        Random random = new Random(1);
        List<Json> samples = List.of(Json.of(1), Json.of("text"), Json.parse("[[1]]"), Json.parse("{\"a\":2}"));
        List<Trail> trails = new ArrayList<>(List.of(Trail.EMPTY));
        List<List<Json>> expected = new ArrayList<>(List.of(List.of()));
        for (int i = 0; i < 1000; i++) {
            int parent = random.nextInt(4) == 0 ? random.nextInt(trails.size()) : trails.size() - 1;
            int keep = random.nextInt(4) == 0 ? random.nextInt(5) : Integer.MAX_VALUE;
            List<Json> items = new ArrayList<>(expected.get(parent));
            items.add(samples.get(random.nextInt(samples.size())));
            trails.add(trails.get(parent).plus(items.get(items.size() - 1), keep));
            expected.add(items.subList(Math.max(0, items.size() - keep), items.size()));
        }

        for (int i = 0; i < trails.size(); i++) {
            JsonArray shared = JsonArray.copyOf(trails.get(i));
            JsonArray copy = JsonArray.copyOf(expected.get(i));
            assertThat(List.of(shared, shared.depth(), shared.weight(), shared.footprint()))
                    .isEqualTo(List.of(copy, copy.depth(), copy.weight(), copy.footprint()));
        }
    }

    @Test
    void aLargeItemThatIsDroppedIsNotKeptAlive() {
        Trail large = Trail.EMPTY.plus(Json.of(1)).plus(Json.of("x".repeat(1000)), 1);
        Trail small = large.plus(Json.of(2), 1);

        assertThat((Json[]) small.family()).doesNotContain(large.get(0));
    }
}
