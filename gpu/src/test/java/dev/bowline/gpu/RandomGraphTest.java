package dev.bowline.gpu;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class RandomGraphTest {
    static IntStream seeds() {
        return IntStream.range(0, 4);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void tierTwoEqualsTierOneBitForBit(int seed) {
        assertTiersAgree(RandomGraphs.job(seed).steps(4).from(new State()));
    }

    @Test
    void onTheCpuFusedGraphsEqualUnfusedOnes() {
        long leaps = IntStream.range(0, 60)
                .filter(seed -> assertFusingChangesNoBit(Way.CPU, seed))
                .count();

        assertThat(leaps).isGreaterThan(25);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void onADeviceFusedGraphsEqualUnfusedOnes(int seed) {
        assertFusingChangesNoBit(Way.TIER_2, seed);
    }

    /** Says whether several ticks were taken in a pass. */
    static boolean assertFusingChangesNoBit(Way way, int seed) {
        Result fused = way.run(RandomGraphs.simulation(seed, false));
        Result unfused = way.run(RandomGraphs.simulation(seed, true));

        assertThat(unfused.report().fused()).isEmpty();
        assertThat(List.copyOf(fused.values().values()))
                .as("seed %d", seed)
                .isEqualTo(List.copyOf(unfused.values().values()));
        assertThat(fused.state().save())
                .as("seed %d", seed)
                .isEqualTo(unfused.state().save());
        return fused.report().fused().stream().anyMatch(group -> group.ticks() > 1);
    }

    static void assertTiersAgree(Job job) {

        Result resident = Way.TIER_2.run(job);
        Result reference = Way.TIER_1.run(job);

        assertThat(resident.values()).isEqualTo(reference.values());
        assertThat(resident.state().save()).isEqualTo(reference.state().save());
    }
}
