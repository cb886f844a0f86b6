package dev.bowline.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class RipsTest {
    @Test
    void itAgreesWithTheTextbookReductionOnRandomMatricesWithTies() {
        int loops = 0;
        for (int seed = 0; seed < 150; seed++) {
            Random random = new Random(seed);
            int count = 1 + seed % 18;
            float[] distances = new float[count * count];
            for (int i = 0; i < distances.length; i++) {
                distances[i] = random.nextInt(seed % 2 == 0 ? 8 : 1000);
            }
            float[] given = new float[distances.length];
            for (int a = 0; a < count; a++) {
                for (int b = a + 1; b < count; b++) { // The upper triangle, the lower, or both.
                    given[a * count + b] = seed % 5 == 0 ? 0 : distances[a * count + b];
                    given[b * count + a] = seed % 5 == 1 ? 0 : distances[a * count + b];
                }
            }
            int maxScale = seed % 3 == 0 ? (seed % 2 == 0 ? 2 : 300) : 0;

            Table diagram = Way.CPU.pull(new Graph().matrix(count, count, given).vietorisRipsPersistence(maxScale));

            assertThat(Arrays.stream(Oracles.rows(diagram)).map(Arrays::toString))
                    .as("seed %d", seed)
                    .containsExactlyInAnyOrderElementsOf(textbook(distances, count, maxScale == 0 ? 1000 : maxScale));
            assertThat(diagram.column("death")).isSorted();
            loops += (int) Arrays.stream(diagram.column("dim")).sum();
        }
        assertThat(loops).isGreaterThan(500);
    }

    /** More points and more living loops than a word has bits. Some matrices are cut off while loops live. */
    @Test
    void itAgreesWithTheTextbookReductionWhereHundredsOfLoopsLiveAtOnce() {
        for (int seed = 0; seed < 6; seed++) {
            Random random = new Random(seed);
            int count = 70 + 12 * seed;
            int levels = seed % 2 == 0 ? 100 : 100_000;
            float[] distances = new float[count * count];
            for (int a = 0; a < count; a++) {
                for (int b = a + 1; b < count; b++) {
                    distances[a * count + b] = 1 + random.nextInt(levels);
                }
            }
            int maxScale = levels * (seed % 3 == 2 ? 14 : 28) / 100;

            Table diagram =
                    Way.CPU.pull(new Graph().matrix(count, count, distances).vietorisRipsPersistence(maxScale));

            assertThat(Arrays.stream(Oracles.rows(diagram))
                            .map(Arrays::toString)
                            .sorted())
                    .as("seed %d", seed)
                    .hasSizeGreaterThan(count + 128)
                    .isEqualTo(textbook(distances, count, maxScale).stream()
                            .sorted()
                            .toList());
        }
    }

    @Test
    void aNegativeDistanceIsRefused() {
        Field diagram = new Graph().matrix(2, 2, new float[] {0, -1, -1, 0}).vietorisRipsPersistence();

        assertThatThrownBy(() -> Way.CPU.pull(diagram))
                .hasMessage(
                        "node 'vietorisRipsPersistence1': row 1, column 2 is -1.0, but a distance cannot be negative");
    }

    @Test
    void trianglesMayDifferByRoundingAndNoMore() {
        Field rounded = new Graph().matrix(2, 2, new float[] {0, 3, Math.nextUp(3f), 0});
        Field huge = new Graph().matrix(3, 3, new float[] {0, 1e30f, 1, 1e30f, 0, 2, 1, 2.5f, 0});
        Field halfFilled = new Graph().matrix(3, 3, new float[] {0, 1, 0, 1, 0, 2, 3, 2, 0});

        assertThat(Way.CPU.<Table>pull(rounded.vietorisRipsPersistence()).column("death"))
                .containsExactly(3, Double.POSITIVE_INFINITY);
        assertThatThrownBy(() -> Way.CPU.pull(huge.vietorisRipsPersistence()))
                .hasMessageContaining("row 2, column 3 is 2.0, but row 3, column 2 is 2.5");
        assertThatThrownBy(() -> Way.CPU.pull(halfFilled.vietorisRipsPersistence()))
                .hasMessageContaining("row 1, column 3 is 0.0, but row 3, column 1 is 3.0");
    }

    private record Simplex(double enters, List<Integer> vertices) {}

    /** Lists every simplex and reduces the boundary matrix column by column. */
    private static List<String> textbook(float[] distances, int count, double maxScale) {
        List<Simplex> simplices = new ArrayList<>();
        for (int a = 0; a < count; a++) {
            simplices.add(new Simplex(0, List.of(a)));
            for (int b = a + 1; b < count; b++) {
                simplices.add(new Simplex(distances[a * count + b], List.of(a, b)));
                for (int c = b + 1; c < count; c++) {
                    float longest = Math.max(
                            distances[a * count + b], Math.max(distances[a * count + c], distances[b * count + c]));
                    simplices.add(new Simplex(longest, List.of(a, b, c)));
                }
            }
        }
        simplices.removeIf(simplex -> simplex.enters() > maxScale);
        simplices.sort(Comparator.comparingDouble(Simplex::enters)
                .thenComparingInt(simplex -> simplex.vertices().size()));
        Map<List<Integer>, Integer> places = new HashMap<>();
        Map<Integer, BitSet> reduced = new HashMap<>();
        Map<Integer, Double> deaths = new HashMap<>();
        for (Simplex simplex : simplices) {
            BitSet column = new BitSet();
            for (int omitted : simplex.vertices().size() == 1 ? List.<Integer>of() : simplex.vertices()) {
                column.set(places.get(simplex.vertices().stream()
                        .filter(vertex -> vertex != omitted)
                        .toList()));
            }
            while (reduced.containsKey(column.length() - 1)) {
                column.xor(reduced.get(column.length() - 1));
            }
            if (!column.isEmpty()) {
                reduced.put(column.length() - 1, column);
                deaths.put(column.length() - 1, simplex.enters());
            } else if (simplex.vertices().size() < 3) {
                deaths.put(places.size(), Double.POSITIVE_INFINITY);
            }
            places.put(simplex.vertices(), places.size());
        }
        return deaths.entrySet().stream()
                .map(bar -> new double[] {
                    simplices.get(bar.getKey()).vertices().size() - 1,
                    simplices.get(bar.getKey()).enters(),
                    bar.getValue()
                })
                .filter(bar -> bar[1] < bar[2])
                .map(Arrays::toString)
                .toList();
    }
}
