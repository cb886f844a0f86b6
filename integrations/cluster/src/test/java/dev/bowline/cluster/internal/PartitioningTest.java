package dev.bowline.cluster.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.config.Programme;
import dev.bowline.core.Emission;
import java.util.List;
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
        assertThat(new Partitioning(1000).of("123456789")).isEqualTo(0xE3069283L % 1000);
        assertThat(new Partitioning(1000).of(null)).isZero();
        assertThat(IntStream.range(0, 64_000)
                        .boxed()
                        .collect(Collectors.groupingBy(
                                n -> new Partitioning(64).of("order-" + n), Collectors.counting()))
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
    void aBindThatPublishesAcrossKeysNeedsOnePartition(String bind) {
        List<Emission> definitions = Programme.parse(KNOT + "  - " + bind).definitions();

        assertThat(new Partitioning(2).problemWith(definitions).orElseThrow()).contains("[b]", "other keys");
        assertThat(new Partitioning(1).problemWith(definitions)).isEmpty();
    }
}
