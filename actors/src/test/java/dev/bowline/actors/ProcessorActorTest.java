package dev.bowline.actors;

import static dev.bowline.actors.Probes.ping;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bowline.core.Emission;
import dev.bowline.core.internal.log.LoadOptions;
import dev.bowline.core.internal.log.Outcome;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.internal.step.MachineState;
import dev.bowline.core.reading.Entry;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.pekko.actor.testkit.typed.javadsl.BehaviorTestKit;
import org.apache.pekko.actor.testkit.typed.javadsl.TestInbox;
import org.junit.jupiter.api.Test;

class ProcessorActorTest {
    private static final List<Emission> DEFINITIONS = Probes.PINGS.definitions();

    private final TestInbox<LogActor.Command> log = TestInbox.create();
    private final BehaviorTestKit<ProcessorActor.Wind> processor =
            BehaviorTestKit.create(ProcessorActor.create(PureCore.emptyState(), () -> PureCore.WRITER, () -> true));

    private MachineState.Stepped wind(long firstOffset, Submission... group) {
        processor.run(new ProcessorActor.Wind(
                Stream.of(group)
                        .map(next -> new MachineState.Stamped(next, Instant.EPOCH))
                        .toList(),
                firstOffset,
                log.getRef()));
        LogActor.Wound wound = (LogActor.Wound) log.receiveMessage();
        assertThat(log.hasMessages()).isFalse();
        return wound.step();
    }

    private static Submission emitting(Emission... emissions) {
        return new Submission.Emissions(List.of(emissions), null, null);
    }

    @Test
    void loadsOnlyWhatIsNotInForce() {
        wind(0, emitting(DEFINITIONS.get(0)));

        MachineState.Stepped load = wind(1, new Submission.Programme(DEFINITIONS, LoadOptions.NONE, Set.of(), null));

        assertThat(load.commit().orElseThrow().tuples())
                .containsExactly(DEFINITIONS.get(1).at(1));
    }

    @Test
    void answersAWholeGenerationInOrder() {
        wind(0, emitting(DEFINITIONS.get(0)));

        List<Entry> derived = wind(1, emitting(ping("a", 1), ping("b", 2)))
                .commit()
                .orElseThrow()
                .entries()
                .skip(2)
                .toList();

        assertThat(derived).extracting(Entry::cause).containsExactly(1L, 2L);
        assertThat(derived).extracting(next -> next.tuple().key()).containsExactly("a", "b");
    }

    @Test
    void aCutIsUntouchedByLaterTuples() {
        Outcome.Cut cut = (Outcome.Cut) wind(0, emitting(DEFINITIONS.get(0)), new Submission.Snapshot())
                .outcomes()
                .get(1);
        wind(1, emitting(DEFINITIONS.get(1)));

        MachineState restored = PureCore.emptyState();
        restored.restore(cut.state().orElseThrow());

        assertThat(restored.readModel()
                        .overview(null)
                        .complete(request -> false, null)
                        .definitions())
                .extracting(defined -> defined.id().id())
                .containsExactly("pinged");
    }

    @Test
    void refusesAnOffsetThatIsNotWhereItsStateEnds() {
        assertThatThrownBy(() -> wind(1, emitting(ping("a", 1))))
                .hasMessage("the log gives offset 1 to a state that ends at 0");
    }
}
