package dev.bowline.cluster.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.typesafe.config.ConfigFactory;
import dev.bowline.actors.Intervention;
import dev.bowline.actors.MachineException;
import dev.bowline.actors.Quiescence;
import dev.bowline.actors.Receipt;
import dev.bowline.actors.Reply;
import dev.bowline.actors.internal.Operation;
import dev.bowline.actors.internal.Settings;
import dev.bowline.core.DamagedJournalException;
import dev.bowline.core.Emission;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.KeyState;
import dev.bowline.core.reading.Reading;
import dev.bowline.core.reading.Waiting;
import dev.bowline.membrane.ManualClock;
import java.io.NotSerializableException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.stream.IntStream;
import org.apache.pekko.util.ByteString;
import org.junit.jupiter.api.Test;

/** WriteQueue, caller and frames together, with the test in the place of the network and the partition. */
class CallingTest {
    private static final int GIVE_UP_TICKS = 5;

    /** The calls that were sent whole, and not just asked after. */
    private final List<Call> sent = new ArrayList<>();

    private final ManualClock clock = new ManualClock(Instant.EPOCH);
    private final Caller caller = new Caller(
            "node",
            List.of("orders"),
            new ClusterSettings(1, Optional.empty(), "", Duration.ofSeconds(1), Duration.ofSeconds(GIVE_UP_TICKS)),
            (partition, message) -> Optional.of(Call.fromJson(message))
                    .filter(call -> call.operation() != null)
                    .ifPresent(sent::add),
            Runnable::run);
    private final WriteQueueRoom room = new WriteQueueRoom(10_000, 10);
    private final WriteQueue queue = new WriteQueue(
            Settings.of(ConfigFactory.parseString("bowline.limits.inbox-submissions = 2")
                    .withFallback(ConfigFactory.load())),
            room,
            clock,
            7,
            batch -> caller.call(0, new Operation.WriteBatch("node", batch), Caller.Persistence.PATIENT));

    private CompletableFuture<Reply> submit(String key) {
        return submit(key, WriteQueue.CLEAR);
    }

    private CompletableFuture<Reply> submit(String key, CompletableFuture<Optional<Reply>> clearance) {
        Submission.Emissions fact =
                new Submission.Emissions(List.of(Emission.fact(key, "seen", JsonObject.EMPTY)), null, null);
        return queue.add(new Operation.Append(fact), false, clearance).toCompletableFuture();
    }

    private void answer(int message, Verdict verdict) {
        caller.hear(0, sent.get(message).number(), verdict);
    }

    private void reply(int message, Reply... replies) {
        answer(message, new Verdict.Done(Wire.writeResult(List.of(replies))));
    }

    private void tick(int times) {
        IntStream.range(0, times).forEach(n -> caller.tick());
    }

    private List<Operation.Taken> batch(int message) {
        return ((Operation.WriteBatch) Wire.operation(sent.get(message).operation())).writes();
    }

    private List<String> keys(int message) {
        return batch(message).stream()
                .flatMap(
                        taken -> ((Operation.Append) taken.write()).submission().keys())
                .toList();
    }

    @Test
    void aWriteThatIsPutOffGetsAReplyWhenItsNodeEnds() {
        CompletableFuture<Reply> late = submit("a");
        reply(0, Operation.WriteBatch.POSTPONED);

        caller.end(new MachineException(MachineException.Problem.STOPPED, "stopped", null));
        queue.end();

        assertThat(late).isCompletedWithValue(new Reply.Unknown("stopped"));
    }

    @Test
    void aBatchIsResentOnlyWhenItsPartitionLacksItAndTheNextWaitsForIt() {
        CompletableFuture<Reply> first = submit("a");
        List<CompletableFuture<Reply>> later = List.of(submit("b"), submit("c"), submit("d"));
        tick(2);
        answer(0, new Verdict.Failed(MachineException.Problem.FENCED, "moved"));
        tick(1);
        assertThat(sent).hasSize(1);

        answer(0, new Verdict.Lacking(""));
        answer(0, new Verdict.Lacking(""));

        assertThat(sent).hasSize(2).containsOnly(sent.get(0));
        assertThat(batch(0).get(0).write().id()).isNotEmpty();
        assertThat(later.get(2)).isCompletedWithValue(new Reply.Overloaded());
        reply(1, new Receipt(4, 1));
        assertThat(first).isCompletedWithValue(new Receipt(4, 1));
        assertThat(keys(2)).containsExactly("b", "c");
    }

    @Test
    void aLateAnswerFromAnEarlierLifeIsNotBelieved() {
        CompletableFuture<Reply> first = submit("a");
        answer(0, new Verdict.Lacking("second"));
        reply(0, new Reply.Overloaded());
        reply(1, new Receipt(4, 1));

        assertThat(sent.get(1).life()).isEqualTo("second");
        assertThat(first).isCompletedWithValue(new Receipt(4, 1));
    }

    @Test
    void aPartitionCarriesOutEachBatchOnceAndOnlyInTheLifeThatItWasMeantFor() {
        assertThat(submit("a")).isNotDone();
        CallBook book = new CallBook("now");
        JsonObject batch = sent.get(0).operation();
        Verdict done = new Verdict.Done(JsonObject.EMPTY);

        assertThat(book.receive(new Call("node", 1, "before", batch))).contains(new Verdict.Lacking("now"));
        Call call = new Call("node", 2, "now", batch);
        assertThat(book.receive(call)).isEmpty();
        assertThat(book.receive(call)).contains(new Verdict.Working());
        book.finished(call, done);
        assertThat(book.receive(call)).contains(done);
        assertThat(book.receive(new Call("node", 3, "now", batch))).isEmpty();
        assertThat(book.receive(call)).contains(new Verdict.Lacking("now"));
    }

    @Test
    void aLateCopyOfABatchIsNotCarriedOutWhenItsNodeHasLeft() {
        assertThat(submit("a")).isNotDone();
        CallBook book = new CallBook("");
        assertThat(book.receive(sent.get(0))).isEmpty();
        book.finished(sent.get(0), new Verdict.Done(JsonObject.EMPTY));

        book.left("node");

        assertThat(book.receive(sent.get(0))).containsInstanceOf(Verdict.Failed.class);
    }

    @Test
    void aWriteWaitsForItsPartitionWithTheTimeThatItWasTakenAndAQuestionIsGivenUp() {
        CompletableFuture<Reply> cancelled = queue.add(
                        new Operation.Intervene(null, new Intervention.Cancel("a")), false, WriteQueue.CLEAR)
                .toCompletableFuture();
        CompletableFuture<KeyState> state = caller.call(0, new Operation.ReadState("a"), Caller.Persistence.BOUNDED);
        answer(1, new Verdict.Failed(MachineException.Problem.FAILED, "the database is down"));
        clock.advance(Duration.ofDays(1));
        tick(GIVE_UP_TICKS);
        assertThat(state).isNotDone();
        tick(100);
        answer(0, new Verdict.Lacking("next"));

        assertThatThrownBy(state::join).hasMessageContainingAll("orders", "give-up-after", "the database is down");
        assertThat(cancelled).isNotDone();
        assertThat(queue.backlogSince()).contains(Instant.EPOCH);
        assertThat(batch(2)).isEqualTo(batch(0)).allMatch(taken -> taken.write().id() != null);
    }

    @Test
    void aQuestionBehindAWriteIsGivenUpThoughTheWriteIsNot() {
        CompletableFuture<Reply> write = submit("a");
        CompletableFuture<?> turn = queue.flushed("b", 2).toCompletableFuture();
        IntStream.range(0, 2).forEach(n -> queue.tick());
        assertThat(turn).isNotDone();

        queue.tick();

        assertThatThrownBy(turn::join).hasMessageContaining("give-up-after");
        assertThat(write).isNotDone();
    }

    @Test
    void whenOtherOutboxesHaveTakenTheHeapThisOneStillHasItsPart() {
        room.add(1_000_000);
        List<CompletableFuture<Reply>> replies = List.of(submit("a"), submit("b"), submit("c"));
        assertThat(replies).map(reply -> reply.getNow(null)).containsExactly(null, null, new Reply.Overloaded());

        reply(0, new Receipt(1, 1));

        assertThat(submit("d")).isNotDone();
    }

    @Test
    void aDamagedPartitionLeavesWhatWasSentUnknownAndTheRestUnsent() {
        CompletableFuture<Reply> first = submit("a");
        CompletableFuture<Reply> second = submit("b");
        answer(0, new Verdict.Failed(MachineException.Problem.DAMAGED, "commit 2 is damaged"));

        assertThat(first).isCompletedWithValue(new Reply.Unknown("commit 2 is damaged"));
        assertThat(second).isCompletedWithValue(new Reply.Overloaded());
        assertThat(queue.backlogSince()).isEmpty();
    }

    @Test
    void aWriteThatIsPutOffGoesFirstAgainAndHoldsUpOnlyItsKey() {
        CompletableFuture<Reply> late = submit("late");
        reply(0, Operation.WriteBatch.POSTPONED);
        assertThat(sent).hasSize(1);
        CompletableFuture<Reply> other = submit("other");
        CompletionStage<?> onOther = queue.flushed("other", 9);
        CompletionStage<?> onLate = queue.flushed("late", 9);
        reply(1, Operation.WriteBatch.POSTPONED, new Receipt(1, 1));

        assertThat(keys(1)).containsExactly("late", "other");
        assertThat(other).isCompleted();
        assertThat(onOther).isCompleted();
        assertThat(onLate).isNotDone();

        queue.tick();
        reply(2, new Receipt(2, 1));
        assertThat(late).isCompletedWithValue(new Receipt(2, 1));
        assertThat(onLate).isCompleted();
    }

    @Test
    void aWriteThatIsNotClearedIsNeverSentAndNothingOvertakesIt() {
        CompletableFuture<Optional<Reply>> clearance = new CompletableFuture<>();
        CompletableFuture<Reply> reused = submit("a", clearance);
        assertThat(submit("b")).isNotDone();
        assertThat(sent).isEmpty();

        clearance.complete(Optional.of(new Reply.Refused("the id was used")));

        assertThat(reused).isCompletedWithValue(new Reply.Refused("the id was used"));
        assertThat(keys(0)).containsExactly("b");
    }

    @Test
    void aCallThatIsBeingWorkedOnIsNeverGivenUp() {
        CompletionStage<Quiescence> quiet =
                caller.call(0, new Operation.AwaitQuiescence(null), Caller.Persistence.BOUNDED);
        for (int round = 0; round < 3; round++) {
            tick(GIVE_UP_TICKS);
            answer(0, new Verdict.Working());
        }
        assertThat(quiet).isNotDone();

        answer(0, new Verdict.Failed(MachineException.Problem.DEFECT, "no credential"));
        assertThat(quiet).isCompletedExceptionally();
    }

    @Test
    void aBadCursorFailsAtOnceAndIsNotResent() {
        CompletionStage<Waiting> page =
                caller.call(0, new Operation.ListWaiting(Waiting.Query.ALL.after("x")), Caller.Persistence.BOUNDED);

        answer(0, Verdict.on(null, new CompletionException(new IllegalArgumentException("no such cursor"))));

        assertThatThrownBy(() -> page.toCompletableFuture().getNow(null))
                .cause()
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessage("no such cursor");
        tick(GIVE_UP_TICKS);
        assertThat(sent).hasSize(1);
    }

    @Test
    void aQuestionThatMeetsDamageFailsAtOnceAndIsNotResent() {
        CompletionStage<Reading> reading = caller.call(0, new Operation.Explain("a", 9), Caller.Persistence.BOUNDED);

        answer(0, Verdict.on(null, new CompletionException(new DamagedJournalException("commit 2 is damaged"))));

        assertThatThrownBy(() -> reading.toCompletableFuture().getNow(null))
                .cause()
                .hasMessage("commit 2 is damaged")
                .hasFieldOrPropertyWithValue("problem", MachineException.Problem.DAMAGED);
        tick(GIVE_UP_TICKS);
        assertThat(sent).hasSize(1);
    }

    @Test
    void aMessageThatIsNoObjectIsDropped() {
        assertThat(List.of("", "{\"call\": ", "[]"))
                .map(text -> new Frame(0, UUID.randomUUID(), 0, 1, ByteString.fromString(text), null))
                .allMatch(frame -> new Assembler().add(frame).isEmpty());
    }

    @Test
    void aFrameWithADamagedIdIsRefused() {
        assertThatThrownBy(() -> new FrameSerializer(null).fromBinary(new byte[] {0, 0, 0, 0, 0, 1, 'x'}, "3"))
                .isInstanceOf(NotSerializableException.class);
    }

    @Test
    void framesOfTwoMessagesDoNotMixAndOneThatLostAPieceIsDropped() {
        JsonObject message = JsonObject.of("call", "⚓ knots, € and 𝄞 across the cuts");
        List<Frame> whole = Frame.split(0, message, 5, null);
        List<Frame> holed = Frame.split(0, message, 5, null);
        Assembler assembler = new Assembler();
        List<JsonObject> arrived = new ArrayList<>();
        for (int i = 0; i < whole.size(); i++) {
            assembler.add(whole.get(i)).ifPresent(arrived::add);
            if (i != 3) {
                assembler.add(holed.get(i)).ifPresent(arrived::add);
            }
            assembler.sweep();
        }

        assertThat(whole).allMatch(frame -> frame.bytes().size() <= 5);
        assertThat(arrived).containsExactly(message);
    }
}
