package dev.bowline.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bowline.core.json.Json;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class RoomTest {
    private static final int MIB = 1 << 20;

    private final AtomicLong nanos = new AtomicLong();
    private final Room room = new Room("body", "buy more", 10 * MIB, 20 * MIB, nanos::get);
    private final List<String> dropped = new ArrayList<>();

    private Room.Claim arriving(String name, long bytes) {
        Room.Claim claim = room.claim();
        claim.awaitClient(() -> dropped.add(name));
        claim.add(bytes);
        return claim;
    }

    private void pass(long millis) {
        nanos.addAndGet(Duration.ofMillis(millis).toNanos());
    }

    static void assertRefused(int status, ThrowingCallable action) {
        assertThatThrownBy(action)
                .isInstanceOfSatisfying(
                        HttpError.class, refusal -> assertThat(refusal.status()).isEqualTo(status));
    }

    @Test
    void whatCanNeverFitIs413AndWhatDoesNotFitNowIs429() {
        Room.Claim alone = arriving("alone", 15 * MIB);

        assertRefused(413, () -> alone.add(6 * MIB));
        assertRefused(429, () -> room.claim().add(MIB));
        room.claim().add(Room.FREE_BYTES);
        alone.close();
        room.claim().add(MIB);
        room.claim().add(9 * MIB);
        assertRefused(429, () -> room.claim().add(MIB));
    }

    @Test
    void onlyAsManyStalledClaimsGiveWayAsMustTheLongestStalledFirst() {
        Room.Claim moving = arriving("moving", 2 * MIB);
        arriving("at work", 2 * MIB).keep();
        Room.Claim trickling = arriving("trickling", 3 * MIB);
        pass(500);
        arriving("later", 2 * MIB);
        pass(1000);
        trickling.add(100);
        moving.add(MIB);

        assertRefused(429, () -> room.claim().add(6 * MIB));
        assertThat(dropped).as("none gives way in vain").isEmpty();
        room.claim().add(2 * MIB);
        assertThat(dropped).containsExactly("trickling");
        assertRefused(408, () -> trickling.add(1));
    }

    @Test
    void aSpoolGivesBackWhatIsReadAndFailsRatherThanSkipsOnceItHasGivenWay() {
        Json text = Json.of("é".repeat(4 * MIB));
        Spool read = new Spool(room).print("", text, "").awaitClient();
        assertRefused(429, () -> room.claim().add(3 * MIB));
        read.forEach(page -> assertThat(page.size()).isLessThanOrEqualTo(Spool.PAGE_BYTES));

        Spool stalled = new Spool(room).print("", text, "").awaitClient();
        pass(1000);
        room.claim().add(3 * MIB);

        assertRefused(408, () -> stalled.iterator().next());
    }
}
