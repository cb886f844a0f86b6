package dev.bowline.actors;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.core.Emission;
import dev.bowline.core.Strategies;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.Rows;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.internal.processor.ActiveDefinition;
import dev.bowline.core.internal.processor.Derived;
import dev.bowline.core.internal.processor.Processor;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.pekko.actor.testkit.typed.javadsl.ActorTestKit;
import org.apache.pekko.actor.testkit.typed.javadsl.TestProbe;
import org.apache.pekko.actor.typed.ActorRef;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

class ProcessorActorTest {
    private static final ActorTestKit KIT = Probes.kit();

    private final TestProbe<LogActor.Command> log = KIT.createTestProbe();
    private final ActorRef<ProcessorActor.Command> processor =
            KIT.spawn(ProcessorActor.create(new Processor(Strategies.standard())));

    @AfterAll
    static void shutDown() {
        KIT.shutdownTestKit();
    }

    private List<Derived> process(Tuple... generation) {
        processor.tell(new ProcessorActor.Generation(List.of(generation), log.ref()));
        return log.expectMessageClass(LogActor.Processed.class).derived();
    }

    private List<Emission> plan() {
        processor.tell(new ProcessorActor.Plan(
                new Submission.Programme(Probes.PINGS.definitions(), false, Set.of(), null), log.ref()));
        return log.expectMessageClass(LogActor.Planned.class).load().emissions();
    }

    @Test
    void plansOnlyWhatIsNotInForce() {
        List<Emission> definitions = Probes.PINGS.definitions();
        assertThat(plan()).isEqualTo(definitions);

        process(definitions.get(0).at(0));

        assertThat(plan()).containsExactly(definitions.get(1));
    }

    @Test
    void answersAWholeGenerationInOrder() {
        process(Probes.PINGS.definitions().get(0).at(0));

        List<Derived> derived =
                process(Probes.ping("a", 1).at(1), Probes.ping("b", 2).at(2));

        assertThat(derived).extracting(Derived::cause).containsExactly(1L, 2L);
        assertThat(derived).extracting(next -> next.emission().key()).containsExactly("a", "b");
    }

    @Test
    void aCutIsUntouchedByLaterTuples() {
        TestProbe<Optional<Rows>> cuts = KIT.createTestProbe();
        process(Probes.PINGS.definitions().get(0).at(0));

        processor.tell(new ProcessorActor.Cut(cuts.ref()::tell));
        process(Probes.PINGS.definitions().get(1).at(1));

        Processor restored = new Processor(Strategies.standard());
        cuts.receiveMessage().orElseThrow().writeTo(restored.restorer());
        assertThat(restored.members()).extracting(ActiveDefinition::id).containsExactly("pinged");
    }
}
