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
import dev.bowline.core.reading.Reading;
import dev.bowline.core.reading.Waiting;
import java.io.NotSerializableException;
import java.time.Duration;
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

/** Outbox, caller and frames together, with the test in the place of the network and the partition. */
class CallingTest {
    private static final int GIVE_UP_TICKS = 5;

    private final List<JsonObject> sent = new ArrayList<>();
    private final Caller caller = new Caller(
            List.of("orders"),
            new ClusterSettings(1, Optional.empty(), "", Duration.ofSeconds(1), Duration.ofSeconds(GIVE_UP_TICKS)),
            (partition, message) -> {
                if (!(Wire.operation(message) instanceof Operation.ReadHead)) {
                    sent.add(message);
                }
            },
            Runnable::run);
    private final Outbox outbox = new Outbox(
            Settings.of(ConfigFactory.parseString("bowline.limits.inbox-submissions = 2")
                    .withFallback(ConfigFactory.load())),
            batch -> caller.call(0, batch, false));

    private CompletableFuture<Reply> submit(String key) {
        return outbox.add(
                        new Submission.Emissions(List.of(Emission.fact(key, "seen", JsonObject.EMPTY)), null, null),
                        false)
                .toCompletableFuture();
    }

    private void answer(int message, Verdict verdict) {
        Frame.split(0, verdict.toJson(sent.get(message).text("call")), 7, null).forEach(caller::receive);
    }

    private void tick(int times) {
        IntStream.range(0, times).forEach(n -> caller.tick());
    }

    private List<Submission.Emissions> batch(int message) {
        return ((Operation.AppendEach) Wire.operation(sent.get(message))).submissions();
    }

    @Test
    void aBatchIsResentUnderItsIdsAndTheNextWaitsForIt() {
        CompletableFuture<Reply> first = submit("a");
        List<CompletableFuture<Reply>> later = List.of(submit("b"), submit("c"), submit("d"));
        tick(2);
        answer(1, new Verdict.Failed(MachineException.Problem.FENCED, "moved"));
        tick(1);

        assertThat(sent).hasSize(3).containsOnly(sent.get(0));
        assertThat(batch(0).get(0).id()).isNotEmpty();
        assertThat(later.get(2)).isCompletedWithValue(new Reply.Overloaded());

        answer(2, new Verdict.Done(Wire.writeResult(List.of(new Receipt(4, 1)))));
        assertThat(first).isCompletedWithValue(new Receipt(4, 1));
        assertThat(batch(3))
                .extracting(submission -> submission.emissions().get(0).key())
                .containsExactly("b", "c");
    }

    @Test
    void aSilentPartitionLeavesWhatWasSentUnknownAndTheRestUnsent() {
        CompletableFuture<Reply> first = submit("a");
        CompletableFuture<Reply> second = submit("b");
        answer(0, new Verdict.Failed(MachineException.Problem.FAILED, "the database is down"));
        tick(GIVE_UP_TICKS);
        assertThat(first).isNotDone();
        tick(1);

        assertThat(((Reply.Unknown) first.getNow(null)).reason())
                .contains("orders", "give-up-after", "the database is down");
        assertThat(second).isCompletedWithValue(new Reply.Overloaded());
    }

    @Test
    void aCallThatIsBeingWorkedOnIsNeverGivenUp() {
        CompletionStage<Quiescence> quiet = caller.call(0, new Operation.AwaitQuiescence(null), false);
        for (int round = 0; round < 3; round++) {
            tick(GIVE_UP_TICKS);
            answer(0, new Verdict.Working());
        }
        assertThat(quiet).isNotDone();

        answer(0, new Verdict.Failed(MachineException.Problem.DEFECT, "no credential"));
        assertThat(quiet).isCompletedExceptionally();
    }

    @Test
    void aCancellationIsSentOnceOnly() {
        CompletionStage<Reply> cancelled =
                caller.call(0, new Operation.Intervene(null, new Intervention.Cancel("a")), false);
        tick(GIVE_UP_TICKS + 1);

        assertThat(sent).hasSize(1);
        assertThat(cancelled).isCompletedExceptionally();
    }

    @Test
    void aBadCursorFailsAtOnceAndIsNotResent() {
        CompletionStage<Waiting> page = caller.call(0, new Operation.ListWaiting(Waiting.Query.ALL.after("x")), false);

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
        CompletionStage<Reading> reading = caller.call(0, new Operation.Explain("a", 9), false);

        answer(0, Verdict.on(null, new CompletionException(new DamagedJournalException("commit 2 is damaged"))));

        assertThatThrownBy(() -> reading.toCompletableFuture().getNow(null))
                .cause()
                .hasMessage("commit 2 is damaged")
                .hasFieldOrPropertyWithValue("problem", MachineException.Problem.DAMAGED);
        tick(GIVE_UP_TICKS);
        assertThat(sent).hasSize(1);
    }

    @Test
    void aMessageThatIsNoCallIsDropped() {
        assertThat(List.of("", "{\"call\": ", "[]", "{\"call\": 1}"))
                .map(text -> new Frame(0, UUID.randomUUID(), 0, 1, ByteString.fromString(text), null))
                .allMatch(frame -> new Assembler().add(frame).isEmpty());
    }

    @Test
    void aFrameWithADamagedIdIsRefused() {
        assertThatThrownBy(() -> new FrameSerializer(null).fromBinary(new byte[] {0, 0, 0, 0, 0, 1, 'x'}, "2"))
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
