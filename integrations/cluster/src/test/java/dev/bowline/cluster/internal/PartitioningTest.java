package dev.bowline.cluster.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.config.Programme;
import dev.bowline.core.Emission;
import dev.bowline.core.internal.log.Submission;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PartitioningTest {
    private static final String KNOT = """
            pipeline: p
            knots:
              - { id: k, strategy: deterministic, wind: { collect: [{ as: a, match: seen }] }, condition: a != null }
            descriptors:
            """;

    @Test
    void theHashIsCrc32cAndSpreadsKeysEvenly() {
        // 0xE3069283 is CRC-32C's published check value for this text.
        assertThat(new Partitioning(1000, false).of("123456789")).isEqualTo(0xE3069283L % 1000);
        assertThat(new Partitioning(1000, false).of(null)).isZero();
        assertThat(IntStream.range(0, 64_000)
                        .boxed()
                        .collect(Collectors.groupingBy(
                                n -> new Partitioning(64, false).of("order-" + n), Collectors.counting()))
                        .values())
                .hasSize(64)
                .allMatch(keys -> keys > 850 && keys < 1150);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{ id: b, action: emit, on: k, writes: t, key: a.customer }",
                "{ id: b, action: operator, on: k, service: { compute: '1', emit: { writes: t, key: activation.a.customer } } }"
            })
    void aBindThatPublishesAcrossKeysMakesPartitionsSourcesOfEachOther(String bind) {
        Optional<Programme> across = Optional.of(Programme.parse(KNOT + "  - " + bind));
        Optional<Programme> plain =
                Optional.of(Programme.parse(KNOT + "  - { id: b, action: emit, on: k, writes: t }"));

        assertThat(Partitioning.of(2, across).forwards()).isTrue();
        assertThat(Partitioning.of(1, across).forwards()).isFalse();
        assertThat(Partitioning.of(2, plain).forwards()).isFalse();
    }

    @Test
    void aFactThatIsGivenToTheWrongPartitionIsRefused() {
        Partitioning four = new Partitioning(4, false);
        Submission.Emissions fact = new Submission.Emissions(List.of(Emission.fact("a", "seen", Map.of())), null, null);

        assertThat(four.problemWith(fact, four.of("a"))).isEmpty();
        assertThat(four.problemWith(fact, (four.of("a") + 1) % 4).orElseThrow())
                .contains("the key a belongs to partition " + four.of("a"));
    }
}
