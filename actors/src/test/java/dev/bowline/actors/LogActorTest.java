package dev.bowline.actors;

import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.ConfigFactory;
import dev.bowline.actors.internal.Head;
import dev.bowline.actors.internal.Settings;
import dev.bowline.core.Strategies;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.log.Commit;
import dev.bowline.core.internal.log.LogState;
import dev.bowline.core.internal.log.Outcome;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.internal.processor.Derived;
import dev.bowline.core.internal.processor.Load;
import dev.bowline.membrane.ManualClock;
import dev.bowline.persistence.internal.MachineFolder;
import dev.bowline.persistence.internal.Plugins;
import dev.bowline.persistence.internal.SqliteStore;
import dev.bowline.persistence.internal.Stores;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.apache.pekko.actor.testkit.typed.javadsl.ActorTestKit;
import org.apache.pekko.actor.testkit.typed.javadsl.TestProbe;
import org.apache.pekko.actor.typed.ActorRef;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The log actor between a probe for its processor and a probe for its machine. */
class LogActorTest {
    private static final ActorTestKit KIT = Probes.kit();

    private final TestProbe<ProcessorActor.Command> processor = KIT.createTestProbe();
    private final TestProbe<Internal.Committed> machine = KIT.createTestProbe();
    private GatedStore store;
    private ActorRef<LogActor.Command> log;

    @BeforeEach
    void start(@TempDir Path data) {
        store = new GatedStore(SqliteStore.forWriting(MachineFolder.of(data, "log")));
        store.shut();
        Plugins plugins = Plugins.overStore(Stores.of(KIT.system()).register("log", store));
        Settings settings = Settings.of(
                ConfigFactory.parseString("bowline.journal.group-tuples = 4").withFallback(ConfigFactory.load()));
        Setup setup = new Setup(
                "log",
                settings,
                Strategies.standard(),
                Optional.empty(),
                false,
                Set.of(),
                null,
                Map.of(),
                new ManualClock(Instant.EPOCH),
                plugins,
                new WriterEpoch(false, OptionalLong.empty()),
                null,
                null,
                null,
                null,
                null,
                new Lifetime());
        log = KIT.spawn(
                LogActor.create(setup, new LogState(10), processor.ref(), machine.ref()::tell, (commit, weight) -> {}));
    }

    @AfterEach
    void stop() {
        store.open();
        KIT.stop(log);
        store.close();
    }

    @AfterAll
    static void shutDown() {
        KIT.shutdownTestKit();
    }

    private static Submission pinging(int n) {
        return new Submission.Emissions(List.of(Probes.ping("a", n)), null, null);
    }

    private void expectGeneration(List<Long> offsets, int derived) {
        ProcessorActor.Generation generation = processor.expectMessageClass(ProcessorActor.Generation.class);
        assertThat(generation.tuples()).extracting(Tuple::offset).isEqualTo(offsets);
        generation
                .replyTo()
                .tell(new LogActor.Processed(
                        Collections.nCopies(derived, new Derived(Probes.ping("derived", 0), offsets.get(0)))));
    }

    @Test
    void endsEachWaveBeforeTheNextAndStoresAGroupAsOneEvent() throws InterruptedException {
        log.tell(new LogActor.Append(List.of(pinging(1), pinging(2), pinging(3))));

        expectGeneration(List.of(0L), 2);
        expectGeneration(List.of(1L, 2L), 0);
        expectGeneration(List.of(3L), 0);

        assertThat(store.awaitWrite().waves()).extracting(Commit.Span::size).containsExactly(3, 1);
        machine.expectNoMessage();
        store.letOneThrough();
        Internal.Committed committed = machine.receiveMessage();
        assertThat(committed.head()).isEqualTo(new Head(1, 4));
        assertThat(committed.outcomes())
                .as("the commit was full before the third submission")
                .containsExactly(new Outcome.Appended(0, 1), new Outcome.Appended(3, 1));
    }

    @Test
    void writesNothingForAProgrammeThatWouldDropState() {
        log.tell(new LogActor.Append(List.of(new Submission.Programme(List.of(), false, Set.of(), null))));

        processor
                .expectMessageClass(ProcessorActor.Plan.class)
                .replyTo()
                .tell(new LogActor.Planned(new Load(Probes.PINGS.definitions(), List.of("a clew"))));

        Internal.Committed committed = machine.receiveMessage();
        assertThat(committed.outcomes()).singleElement().isInstanceOf(Outcome.Rejected.class);
        assertThat(committed.head()).isEqualTo(new Head(0, 0));
    }
}
