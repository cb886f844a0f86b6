package dev.bowline.actors;

import static dev.bowline.actors.Probes.ping;
import static dev.bowline.actors.Rig.fact;
import static dev.bowline.actors.SteppedSystem.DISK;
import static dev.bowline.actors.SteppedSystem.READING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bowline.actors.MemoryDisk.Fault;
import dev.bowline.config.Programme;
import dev.bowline.core.Emission;
import dev.bowline.core.Tuple;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.KeyState;
import dev.bowline.core.reading.Reading;
import dev.bowline.membrane.Answer;
import dev.bowline.persistence.internal.CommitStore;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.pekko.Done;
import org.apache.pekko.actor.testkit.typed.javadsl.TestInbox;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Props;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A machine in the middle of its writes: what has been wound, what has been let out, and what a failure or a stop does then. */
class WritePathTest {
    /** So small that one submission is worth winding ahead. */
    private static final String SMALL_GROUPS = "journal.group-tuples = 32";

    private final SteppedSystem stepped = SteppedSystem.seeded(0);
    private final Rig rig = new Rig();
    private final TestInbox<Probes.Call> controller = TestInbox.create();
    private final AtomicInteger wound = new AtomicInteger();
    private Machine machine;

    @AfterEach
    void end() {
        stepped.kill(machine);
    }

    private void start(MachineBuilder builder) {
        machine = builder.start(stepped.system);
        stepped.await(machine.started());
        stepped.runUntilIdle();
    }

    /** Its programme is two tuples, and each ping is three. */
    private void startPings(String... settings) {
        start(rig.machine(Probes.PINGS, settings).controller(Probes.controller("probe", controller.getRef())));
    }

    /** Its programme is two tuples, and each tick is one. */
    private void startCounting(String... settings) {
        start(rig.machine(Counting.PROGRAMME, settings)
                .strategy("counting", (id, config) -> new Counting(1000, true, wound::incrementAndGet)));
    }

    /** Submits, and runs until idle. */
    private CompletionStage<Reply> submit(Emission emission) {
        CompletionStage<Reply> reply = Rig.reply(machine.emit(emission));
        stepped.runUntilIdle();
        return reply;
    }

    private List<CompletableFuture<Reply>> ticks(String... keys) {
        return Stream.of(keys)
                .map(key -> submit(fact(key, "tick")).toCompletableFuture())
                .toList();
    }

    private List<Reply> released(List<CompletableFuture<Reply>> replies) {
        stepped.release(DISK);
        return replies.stream().map(stepped::await).toList();
    }

    @Test
    void nothingReachesASenderSubscriberOrControllerBeforeItIsDurable() {
        List<Tuple> heard = new ArrayList<>();
        TestInbox<Reply> sender = TestInbox.create();
        TestInbox<Quiescence> waiter = TestInbox.create();
        startPings();
        ActorRef<Tuple> subscriber = stepped.system.systemActorOf(
                Behaviors.<Tuple>receiveMessage(tuple -> {
                    heard.add(tuple);
                    return Behaviors.same();
                }),
                "subscriber",
                Props.empty());
        machine.ref().tell(new Command.Subscribe(2, subscriber));
        stepped.hold(DISK);

        machine.ref().tell(new Command.Submit(List.of(ping("a", 1)), sender.getRef()));

        assertThat(stepped.heldWrites()).isOne();
        assertThat(sender.getAllReceived()).isEmpty();
        assertThat(heard).isEmpty();
        assertThat(controller.getAllReceived()).isEmpty();
        stepped.letOneThrough();
        sender.expectMessage(new Receipt(2, 1));
        assertThat(heard).extracting(Tuple::offset).containsExactly(2L, 3L, 4L);

        machine.ref().tell(new Command.AwaitQuiescence(waiter.getRef()));
        controller.receiveMessage().answer().complete(Answer.result("done"));

        assertThat(stepped.heldWrites()).isOne();
        assertThat(waiter.getAllReceived()).isEmpty();
        assertThat(heard).hasSize(3);
        stepped.letOneThrough();
        waiter.expectMessage(new Quiescence(List.of()));
        assertThat(heard.subList(3, heard.size())).singleElement().matches(tuple -> tuple.isFact("pong"));
    }

    @Test
    void aKeyFallsQuietWhileAnotherWaits() {
        TestInbox<Quiescence> oneKey = TestInbox.create();
        TestInbox<Quiescence> wholeMachine = TestInbox.create();
        startPings();
        submit(ping("slow", 1));
        submit(ping("quick", 2));
        List<Probes.Call> calls = controller.getAllReceived();
        machine.ref().tell(new Command.AwaitQuiescence(wholeMachine.getRef()));
        machine.ref().tell(new Command.AwaitQuiescence("quick", oneKey.getRef()));
        stepped.runUntilIdle();
        assertThat(oneKey.getAllReceived()).isEmpty();

        calls.get(1).answer().complete(Answer.result(1));
        stepped.runUntilIdle();

        oneKey.expectMessage(new Quiescence(List.of()));
        assertThat(wholeMachine.getAllReceived()).isEmpty();
        calls.get(0).answer().complete(Answer.result(1));
        stepped.runUntilIdle();
        wholeMachine.expectMessage(new Quiescence(List.of()));
    }

    @Test
    void whatArrivesWhileThreeGroupsAreUnderWaySharesACommitUntilTheInboxIsFull() {
        startCounting(SMALL_GROUPS, "limits.inbox-submissions = 6");
        stepped.hold(DISK);

        List<CompletableFuture<Reply>> admitted = ticks("a", "b", "c", "d", "e", "f");

        assertThat(submit(fact("g", "tick"))).isCompletedWithValue(new Reply.Overloaded());
        assertThat(released(admitted))
                .isEqualTo(LongStream.range(2, 8)
                        .mapToObj(offset -> new Receipt(offset, 1))
                        .toList());
        assertThat(rig.disk.commits())
                .extracting(commit -> commit.waves().size())
                .containsExactly(1, 1, 1, 1, 3);
        assertThat(submit(fact("g", "tick"))).isCompletedWithValue(new Receipt(8, 1));
    }

    @Test
    void aFewThatArriveDuringAWriteShareTheNextCommit() {
        startCounting();
        stepped.hold(DISK);

        released(ticks("a", "b", "c", "d", "e", "f"));

        assertThat(rig.disk.commits())
                .extracting(commit -> commit.waves().size())
                .containsExactly(1, 1, 5);
    }

    @Test
    void submissionsOfManyBytesAreWoundAheadThoughTheyAreFew() {
        startCounting();
        stepped.hold(DISK);
        for (String key : List.of("a", "b", "c")) {
            submit(Emission.fact(key, "tick", Map.of("text", "x".repeat(200_000))));
        }

        stepped.letOneThrough();

        assertThat(rig.facts("tick")).hasSize(1);
        assertThat(wound).hasValue(3);
    }

    @Test
    void aGroupIsWoundWhileTheOneBeforeItIsWritten() {
        startCounting(SMALL_GROUPS);
        stepped.hold(DISK);
        List<CompletableFuture<Reply>> replies = ticks("a", "b", "c", "d");

        stepped.letOneThrough();

        assertThat(stepped.heldWrites()).isOne();
        assertThat(rig.facts("tick")).extracting(Tuple::key).containsExactly("a");
        assertThat(wound).as("a is durable, b is being written, and c is wound").hasValue(3);
        assertThat(replies).extracting(CompletableFuture::isDone).containsExactly(true, false, false, false);
    }

    @Test
    void aFailedWriteIsUnknownOnlyToItsOwnSenders() {
        startCounting(SMALL_GROUPS);
        for (Fault fault : List.of(Fault.WRITE_LOST, Fault.WRITE_LANDED)) {
            long first = rig.disk.size();
            long afterFault = first + (fault == Fault.WRITE_LOST ? 1 : 2);
            stepped.hold(DISK);
            List<CompletableFuture<Reply>> replies = ticks("before", "failed", "wound", "handed", "waiting");
            stepped.letOneThrough();

            rig.disk.arm(fault, 1);

            assertThat(released(replies))
                    .containsExactly(
                            new Receipt(first, 1),
                            new Reply.Unknown("the disk failed: " + fault),
                            new Receipt(afterFault, 1),
                            new Receipt(afterFault + 1, 1),
                            new Receipt(afterFault + 2, 1));
        }
        assertThat(stepped.await(machine.state("wound")).clews().get("counter"))
                .as("what was wound on a lost state counts once")
                .isEqualTo(JsonObject.of("ticks", 2));
    }

    @Test
    void theInboxGaugeDropsAFailedWriteBeforeTheMachineHasRecovered() {
        SimpleMeterRegistry meters = new SimpleMeterRegistry();
        start(rig.machine(Probes.PINGS, "journal.restart-backoff = 1h").metrics(meters));
        rig.disk.arm(Fault.WRITE_LOST, 1);

        assertThat(submit(ping("a", 1))).isCompletedWithValueMatching(Reply.Unknown.class::isInstance);

        assertThat(meters.get("bowline.inbox.depth").gauge().value()).isZero();
    }

    @Test
    void anAnswerWaitsForTheCommitsBeforeItAndForgetsOneThatWasLost() {
        startCounting(SMALL_GROUPS);
        stepped.hold(DISK);
        ticks("a", "a");
        CompletableFuture<KeyState> state = machine.state("a").toCompletableFuture();
        stepped.letOneThrough();

        assertThat(wound).hasValue(2);
        assertThat(stepped.heldWrites()).isOne();
        assertThat(state).isNotDone();

        rig.disk.arm(Fault.WRITE_LOST, 1);
        stepped.release(DISK);

        assertThat(stepped.await(state).clews().get("counter")).isEqualTo(JsonObject.of("ticks", 1));
    }

    @Test
    void aSnapshotWaitsForTheCommitsBeforeItAndForgetsOneThatWasLost() {
        startCounting(SMALL_GROUPS, "journal.snapshot-every = 2000");
        stepped.hold(DISK);
        submit(Emission.fact("a", "tick", Map.of("text", "x".repeat(2000))));
        ticks("a");
        // The first tick makes a snapshot due, which is then cut after the second.
        stepped.letOneThrough();

        assertThat(stepped.heldWrites()).as("the commit, and no snapshot").isOne();
        assertThat(rig.disk.snapshots()).isEmpty();

        rig.disk.arm(Fault.WRITE_LOST, 1);
        stepped.release(DISK);
        stepped.runUntilIdle();

        assertThat(rig.disk.snapshots())
                .extracting(CommitStore.Stored::sequence)
                .containsExactly(2L);
        stepped.kill(machine);
        wound.set(0);
        startCounting();
        assertThat(wound).hasValue(0);
        assertThat(stepped.await(machine.state("a")).clews().get("counter")).isEqualTo(JsonObject.of("ticks", 1));
    }

    @Test
    void aCleanStopLeavesASnapshotSoThatTheNextStartReplaysNothing() {
        startCounting();
        ticks("a", "a");
        stepped.await(machine.stop());
        wound.set(0);

        startCounting();

        assertThat(wound).hasValue(0);
        assertThat(stepped.await(machine.state("a")).clews().get("counter")).isEqualTo(JsonObject.of("ticks", 2));
        stepped.await(machine.stop());
        assertThat(rig.disk.snapshots())
                .as("a stop with nothing new saves nothing")
                .hasSize(1);
    }

    @Test
    void aCleanStopMakesUpForASnapshotThatFailed() {
        rig.disk.arm(Fault.SNAPSHOT_LOST, 1);
        startCounting("journal.snapshot-every = 1");
        assertThat(rig.disk.struck()).hasSize(1);

        stepped.await(machine.stop());

        assertThat(rig.disk.snapshots())
                .extracting(CommitStore.Stored::sequence)
                .containsExactly(1L);
    }

    @Test
    void aStopEndsThoughNoSnapshotCanBeSaved() {
        rig.disk.arm(Fault.SNAPSHOT_LOST, Integer.MAX_VALUE);
        startCounting();

        stepped.await(machine.stop());

        assertThat(rig.disk.struck()).hasSize(1);
    }

    @Test
    void aStopWaitsForASnapshotUnderWayAndThenSavesWhatCameAfter() {
        startCounting("journal.snapshot-every = 2000");
        stepped.hold(READING);
        submit(Emission.fact("a", "tick", Map.of("text", "x".repeat(2000))));
        ticks("a");

        CompletableFuture<Done> stopped = machine.stop().toCompletableFuture();
        stepped.runUntilIdle();

        assertThat(stopped).isNotDone();
        stepped.release(READING);
        stepped.await(stopped);
        assertThat(rig.disk.snapshots())
                .extracting(CommitStore.Stored::sequence)
                .containsExactly(2L, 3L);
    }

    @Test
    void deadlinesThatFallDueDuringTheLastSnapshotWaitForTheNextStart() {
        Programme pairs = Programme.parse("""
                pipeline: pairs
                knots:
                - id: pair
                  strategy: deterministic
                  wind: {timeout: 1m, collect: [{as: a, match: a}, {as: b, match: b}]}
                  condition: a != null && b != null
                """);
        start(rig.machine(pairs));
        submit(fact("k", "a"));
        stepped.hold(DISK);
        CompletionStage<Done> stopped = machine.stop();
        assertThat(stepped.heldWrites()).as("the snapshot").isOne();

        rig.clock.advance(Duration.ofMinutes(1));
        stepped.letOneThrough();

        assertThat(stopped.toCompletableFuture()).isCompleted();
        assertThat(rig.facts("knot.expired")).isEmpty();
        stepped.release(DISK);
        start(rig.machine(pairs));
        assertThat(rig.facts("knot.expired")).hasSize(1);
    }

    @Test
    void answersThatWaitForAReadingThreadCountAgainstTheLimit() {
        startCounting("limits.inbox-submissions = 2");
        stepped.hold(READING);
        CompletionStage<Reading> first = machine.explain("a");
        assertThat(stepped.await(machine.state("a")).clews())
                .as("state needs no reading thread")
                .isEmpty();
        List<CompletionStage<Reading>> admitted = List.of(first, machine.explain("b"));
        stepped.runUntilIdle();

        assertThatThrownBy(() -> stepped.await(machine.state("c")))
                .hasMessageContaining("too many callers are waiting");

        stepped.release(READING);
        admitted.forEach(stepped::await);
        assertThat(stepped.await(machine.state("c")).clews()).isEmpty();
    }
}
