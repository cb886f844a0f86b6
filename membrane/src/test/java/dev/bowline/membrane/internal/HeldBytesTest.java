package dev.bowline.membrane.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class HeldBytesTest {
    /** So large that what other tests' controllers hold makes no difference. */
    private static final long UNIT = 1L << 40;

    @Test
    void controllersThatNeverAnswerShareOneLimitAndEachCanStillSendOne() {
        List<HeldBytes> controllers = Stream.generate(() -> new HeldBytes(8 * UNIT + UNIT / 2))
                .limit(6)
                .toList();
        try {
            assertThat(controllers).map(HeldBytesTest::fill).containsExactly(4, 2, 1, 1, 1, 1);

            controllers.forEach(HeldBytes::releaseAll);
            assertThat(fill(controllers.get(5))).isEqualTo(4);
        } finally {
            controllers.forEach(HeldBytes::releaseAll);
        }
    }

    private static int fill(HeldBytes held) {
        int sent = 0;
        while (held.hasRoomFor(UNIT)) {
            held.hold(sent++, UNIT);
        }
        return sent;
    }
}
