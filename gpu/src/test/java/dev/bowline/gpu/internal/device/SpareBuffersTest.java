package dev.bowline.gpu.internal.device;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.gpu.internal.device.Device.Buffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SpareBuffersTest {
    private final List<Runnable> due = new ArrayList<>();
    private final List<Buffer> freed = new ArrayList<>();
    private final SpareBuffers spares = new SpareBuffers(1000, due::add, freed::add);
    private final Buffer small = new Buffer(1, 100);
    private final Buffer large = new Buffer(2, 900);

    @Test
    void aBufferIsTakenOnceAndAnyOtherSizeFreesTheRest() {
        spares.give(small);
        spares.give(large);

        assertThat(spares.take(900)).isEqualTo(large);
        assertThat(freed).isEmpty();
        assertThat(spares.take(900)).isNull();
        assertThat(freed).containsExactly(small);
    }

    @Test
    void whatIsNotTakenInTimeIsFreed() {
        spares.give(small);
        spares.give(large);
        assertThat(spares.take(100)).isEqualTo(small);

        assertThat(due).hasSize(1);
        due.remove(0).run();
        assertThat(freed).containsExactly(large);

        spares.give(small);
        due.remove(0).run();
        assertThat(freed).containsExactly(large, small);
    }

    @Test
    void whatIsOverEitherLimitIsFreedAtOnce() {
        Buffer over = new Buffer(3, 101);
        spares.give(large);
        spares.give(over);
        assertThat(freed).containsExactly(over);

        IntStream.range(0, SpareBuffers.COUNT_MAX).forEach(i -> spares.give(new Buffer(4 + i, 1)));
        assertThat(freed).containsExactly(over, new Buffer(3 + SpareBuffers.COUNT_MAX, 1));
    }
}
