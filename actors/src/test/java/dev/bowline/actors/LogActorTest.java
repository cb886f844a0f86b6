package dev.bowline.actors;

import static dev.bowline.actors.Probes.ping;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.actors.internal.Head;
import dev.bowline.core.internal.log.Outcome;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.internal.step.MachineState;
import dev.bowline.persistence.internal.Plugins;
import dev.bowline.persistence.internal.Stores;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.pekko.actor.testkit.typed.javadsl.TestInbox;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Props;
import org.apache.pekko.actor.typed.javadsl.Adapter;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The log actor between a test that plays its processor and its machine, over a disk that is held. */
class LogActorTest {
    private static final MachineState.Writer FOUR_TUPLES =
            new MachineState.Writer("log", List.of(), PureCore.DEFAULTS.limits(), 4, 1 << 20, 64 << 20);

    private final SteppedSystem stepped = SteppedSystem.seeded(0);
    private final MemoryDisk disk = new MemoryDisk();
    private final MachineState state = PureCore.emptyState();
    private final TestInbox<ProcessorActor.Wind> processor = TestInbox.create();
    private final List<Internal.Committed> committed = new ArrayList<>();
    private final WriteUnderWay write = new WriteUnderWay();
    private ActorRef<LogActor.Command> log;

    /** The programme is commit 1, of two tuples. Each ping is then a wave of three. */
    @BeforeEach
    void start() {
        Plugins plugins = Plugins.overStore(Stores.of(stepped.system).register("log", disk.open()), false);
        log = stepped.system.systemActorOf(
                LogActor.create(plugins, new Head(0, 0), processor.getRef(), write, committed::add),
                "log",
                Props.empty());
        log.tell(new LogActor.Append(List.of(PureCore.stamped(Probes.PINGS.definitions(), Instant.EPOCH))));
        wind();
        committed.clear();
        stepped.hold(SteppedSystem.DISK);
    }

    @AfterEach
    void stop() {
        Adapter.toClassic(stepped.system).stop(Adapter.toClassic(log));
        stepped.runUntilIdle();
    }

    private static List<MachineState.Stamped> pings(int... numbers) {
        return IntStream.of(numbers)
                .mapToObj(n -> PureCore.stamped(List.of(ping("a", n)), Instant.EPOCH))
                .toList();
    }

    /** Answers the one message that the processor has. */
    private ProcessorActor.Wind wind() {
        stepped.runUntilIdle();
        ProcessorActor.Wind wind = processor.receiveMessage();
        assertThat(processor.hasMessages()).isFalse();
        wind.replyTo().tell(new LogActor.Wound(state.step(wind.group(), FOUR_TUPLES)));
        stepped.runUntilIdle();
        return wind;
    }

    @Test
    void storesACommitAsOneEventAfterOneRoundTripAndOnlyThenSaysSo() {
        log.tell(new LogActor.Append(pings(1, 2)));

        assertThat(wind()).isEqualTo(new ProcessorActor.Wind(pings(1, 2), 2, log));
        assertThat(stepped.heldWrites()).isOne();
        assertThat(write.submissions()).isEqualTo(2);
        assertThat(committed).isEmpty();

        stepped.letOneThrough();

        assertThat(disk.commits().get(1).waves())
                .extracting(wave -> wave.entries().size())
                .containsExactly(3, 3);
        assertThat(committed).extracting(Internal.Committed::head).containsExactly(new Head(2, 8));
        assertThat(committed.get(0).step().outcomes())
                .containsExactly(new Outcome.Appended(2, 1), new Outcome.Appended(5, 1));
        assertThat(write.submissions()).isZero();
        assertThat(processor.hasMessages()).isFalse();
    }

    @Test
    void theRestOfACutGroupGoesFirstAndIsWoundWhileTheCommitIsWritten() {
        log.tell(new LogActor.Append(pings(1, 2, 3)));
        log.tell(new LogActor.Append(pings(4)));

        wind();

        assertThat(wind()).isEqualTo(new ProcessorActor.Wind(pings(3, 4), 8, log));
        assertThat(disk.commits()).hasSize(1);
        assertThat(committed).isEmpty();

        stepped.letOneThrough();
        assertThat(committed).extracting(Internal.Committed::head).containsExactly(new Head(2, 8));
        stepped.letOneThrough();

        assertThat(committed).extracting(Internal.Committed::head).containsExactly(new Head(2, 8), new Head(3, 14));
        assertThat(processor.hasMessages()).isFalse();
    }

    @Test
    void writesNothingForASubmissionThatIsRejected() {
        log.tell(new LogActor.Append(
                List.of(new MachineState.Stamped(new Submission.Dismissal("a", 0), Instant.EPOCH))));

        wind();

        assertThat(stepped.heldWrites()).isZero();
        assertThat(committed).extracting(Internal.Committed::head).containsExactly(new Head(1, 2));
        assertThat(committed.get(0).step().outcomes()).singleElement().isInstanceOf(Outcome.Rejected.class);
    }
}
