package dev.bowline.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.typesafe.config.ConfigFactory;
import dev.bowline.gpu.ExecutorActor.Cancel;
import dev.bowline.gpu.ExecutorActor.Cancelled;
import dev.bowline.gpu.ExecutorActor.Command;
import dev.bowline.gpu.ExecutorActor.Done;
import dev.bowline.gpu.ExecutorActor.Event;
import dev.bowline.gpu.ExecutorActor.Failed;
import dev.bowline.gpu.ExecutorActor.Overloaded;
import dev.bowline.gpu.ExecutorActor.Progress;
import dev.bowline.gpu.ExecutorActor.Run;
import dev.bowline.gpu.ExecutorActor.Stop;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.pekko.actor.testkit.typed.javadsl.ActorTestKit;
import org.apache.pekko.actor.testkit.typed.javadsl.TestProbe;
import org.apache.pekko.actor.typed.ActorRef;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

class ExecutorActorTest {
    private static final ActorTestKit KIT = ActorTestKit.create(ConfigFactory.parseString("""
            pekko.loglevel = WARNING
            pekko.actor.testkit.typed.single-expect-default = 60s
            """));

    private final TestProbe<Event> probe = KIT.createTestProbe();
    private final ActorRef<Command> actor =
            KIT.spawn(ExecutorActor.create(Way.CPU.settings().withQueueMax(2)));
    private final Gate gate = new Gate();

    @AfterAll
    static void stop() {
        KIT.shutdownTestKit();
    }

    @Test
    void aRunIsAnsweredWithProgressAndThenItsResult() {
        Field doubled = new Graph().grid(2, 1, new float[] {1, 2}).times(2);

        actor.tell(new Run(5, Job.of(doubled), probe.ref()));

        probe.expectMessage(new Progress(5, 0));
        Done done = (Done) ending();
        assertThat(done.id()).isEqualTo(5);
        assertThat(done.result().<Grid>get(doubled).toArray()).containsExactly(2, 4);
    }

    @Test
    void jobsRunOneAtATimeInOrderOnTheExecutorsOwnThread() throws InterruptedException {
        actor.tell(new Run(1, gate.job(), probe.ref()));
        actor.tell(new Run(2, quick(), probe.ref()));
        actor.tell(new Run(3, quick(), probe.ref()));
        actor.tell(new Run(4, quick(), probe.ref()));

        probe.expectMessage(new Progress(1, 0));
        probe.expectMessage(new Overloaded(4));
        assertThat(gate.awaitEntry().getName()).isEqualTo("bowline-graph-executor");
        gate.open();
        for (long id = 1; id <= 3; id++) {
            assertThat(ending()).isInstanceOf(Done.class).extracting(Event::id).isEqualTo(id);
        }
    }

    @Test
    void theQueueCountsTheDataOfItsJobsAndWhatTheyShareOnce() {
        ActorRef<Command> small =
                KIT.spawn(ExecutorActor.create(Way.CPU.settings().withHeapBytesMax(4 * 60_000)));
        Job shared = Job.of(new Graph().grid(100, 100, new float[10_000]));

        small.tell(new Run(1, gate.job(), probe.ref()));
        small.tell(new Run(2, shared, probe.ref()));
        small.tell(new Run(3, shared, probe.ref()));
        small.tell(new Run(4, Job.of(new Graph().grid(100, 100, new float[10_000])), probe.ref()));

        assertThat(ending()).isEqualTo(new Overloaded(4));
        gate.open();
        assertThat(List.of(ending(), ending(), ending())).hasOnlyElementsOfType(Done.class);
    }

    @Test
    void aWaitingJobAndARunningJobCanBothBeCancelled() throws InterruptedException {
        actor.tell(new Run(1, gate.job(), probe.ref()));
        actor.tell(new Run(2, quick(), probe.ref()));
        actor.tell(new Run(3, quick(), probe.ref()));
        gate.awaitEntry();

        actor.tell(new Cancel(2, probe.ref()));
        assertThat(ending()).isEqualTo(new Cancelled(2));
        actor.tell(new Cancel(1, probe.ref()));
        assertThat(ending()).isEqualTo(new Cancelled(1));
        assertThat(ending()).isInstanceOf(Done.class).extracting(Event::id).isEqualTo(3L);
    }

    @Test
    void anotherSendersIdCancelsNothing() {
        actor.tell(new Run(1, gate.job(), probe.ref()));
        actor.tell(new Run(2, quick(), probe.ref()));
        actor.tell(new Cancel(2, KIT.<Event>createTestProbe().ref()));
        actor.tell(new Cancel(1, probe.ref()));

        assertThat(ending()).isEqualTo(new Cancelled(1));
        assertThat(ending()).isInstanceOf(Done.class);
    }

    @Test
    void aFailureIsAnsweredAndTheNextJobRuns() {
        actor.tell(new Run(1, Job.of(new Graph().input("pts", Kind.POINTS)), probe.ref()));
        actor.tell(new Run(2, quick(), probe.ref()));

        assertThat(((Failed) ending()).cause())
                .isInstanceOf(GraphException.class)
                .hasMessageContaining("'pts'");
        assertThat(ending()).isInstanceOf(Done.class);
    }

    @Test
    void aLongRunTellsItsProgressAndCanBeCancelled() {
        Reagents state = new Graph().grayScottSeed(32, 32).feedback();
        state.close(state.reactionDiffusionStep(20, 0.06, 0.062, Edge.WRAP));

        actor.tell(new Run(1, Job.of(state.v()).steps(Job.STEPS_MAX), probe.ref()));

        probe.expectMessage(new Progress(1, 0));
        assertThat(probe.expectMessageClass(Progress.class).fraction()).isStrictlyBetween(0.0, 1.0);
        actor.tell(new Cancel(1, probe.ref()));
        assertThat(ending()).isEqualTo(new Cancelled(1));
    }

    @Test
    void stopCancelsEveryJobAndEndsTheThread() throws InterruptedException {
        actor.tell(new Run(1, gate.job(), probe.ref()));
        actor.tell(new Run(2, quick(), probe.ref()));
        Thread thread = gate.awaitEntry();

        actor.tell(new Stop());

        assertThat(List.of(ending(), ending())).containsExactly(new Cancelled(2), new Cancelled(1));
        probe.expectTerminated(actor);
        thread.join(60_000);
        assertThat(thread.isAlive()).isFalse();
    }

    @Test
    void beingStoppedFromOutsideDoesTheSame() throws InterruptedException {
        actor.tell(new Run(1, gate.job(), probe.ref()));
        Thread thread = gate.awaitEntry();

        KIT.stop(actor);

        assertThat(ending()).isEqualTo(new Cancelled(1));
        thread.join(60_000);
        assertThat(thread.isAlive()).isFalse();
    }

    @Test
    void theFuturesOfAnExecutorFollowTheProtocol() throws InterruptedException {
        GraphExecutor executor =
                GraphExecutor.start(KIT.system(), Way.CPU.settings().withQueueMax(1));
        CompletableFuture<Result> running = executor.submit(gate.job());
        CompletableFuture<Result> waiting = executor.submit(quick());
        gate.awaitEntry();

        assertThatThrownBy(() -> executor.run(quick())).hasMessageContaining("queue-max");
        running.cancel(false);
        assertThat(waiting.join().report().nodes()).hasSize(1);

        CompletableFuture<Result> abandoned = executor.submit(new Gate().job());
        executor.close();
        assertThatThrownBy(abandoned::join).isInstanceOf(CancellationException.class);
        assertThatThrownBy(() -> executor.run(quick())).isInstanceOf(IllegalStateException.class);
    }

    private static Job quick() {
        return Job.of(new Graph().grid(1, 1, new float[] {1}).invert());
    }

    /** The next event that ends a job. */
    private Event ending() {
        return Stream.generate(probe::receiveMessage)
                .filter(event -> !(event instanceof Progress))
                .findFirst()
                .orElseThrow();
    }
}
