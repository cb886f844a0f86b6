package dev.bowline.actors;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.internal.step.DeadlineHolds;
import dev.bowline.core.internal.step.MachineState;
import dev.bowline.membrane.ManualClock;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class InboxTest {
    @Test
    void aHoldThatRanOutWhileAWriteHungBeginsAgainWhenThatFails() {
        ManualClock clock = new ManualClock(Instant.EPOCH);
        DeadlineHolds holds = new DeadlineHolds(Duration.ofSeconds(100));
        Inbox inbox = new Inbox(PureCore.DEFAULTS, clock, holds);
        holds.up(clock.now());
        holds.report("node", Instant.ofEpochSecond(5));
        clock.advance(Duration.ofMinutes(5));
        inbox.enqueue(new Submission.Tick(), outcome -> {});
        assertThat(inbox.nextGroup()).map(MachineState.Stamped::horizon).containsExactly(Instant.ofEpochSecond(200));

        holds.down();
        inbox.takeBack(1, "the write failed");

        assertThat(inbox.nextGroup()).map(MachineState.Stamped::horizon).containsExactly(Instant.ofEpochSecond(5));
    }
}
