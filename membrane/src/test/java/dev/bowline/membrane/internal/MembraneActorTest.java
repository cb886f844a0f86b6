package dev.bowline.membrane.internal;

import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.ConfigFactory;
import dev.bowline.core.BlobStore;
import dev.bowline.core.Cause;
import dev.bowline.core.DamagedJournalException;
import dev.bowline.core.Emission;
import dev.bowline.core.Fact;
import dev.bowline.core.StorageUnavailableException;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.Limits;
import dev.bowline.core.internal.log.Change;
import dev.bowline.core.internal.log.CommitStamp;
import dev.bowline.core.internal.log.LogState;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.internal.log.Wave;
import dev.bowline.core.internal.waiting.WaitIndex;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Entry;
import dev.bowline.membrane.AlarmClock;
import dev.bowline.membrane.Answer;
import dev.bowline.membrane.Controller;
import dev.bowline.membrane.ManualClock;
import dev.bowline.membrane.Policy;
import dev.bowline.membrane.Request;
import dev.bowline.membrane.Tracing;
import io.micrometer.core.instrument.Metrics;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.pekko.actor.testkit.typed.javadsl.ActorTestKit;
import org.apache.pekko.actor.testkit.typed.javadsl.TestProbe;
import org.apache.pekko.actor.typed.ActorRef;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The membrane and its controller actors, between a probe for the machine's inbox and a probe for a controller. */
class MembraneActorTest {
    private static final ActorTestKit KIT =
            ActorTestKit.create(ConfigFactory.parseString("pekko.actor.testkit.typed.single-expect-default = 30s"));
    private static final CommitStamp STAMP = new CommitStamp(1, "epoch", false);

    record Call(Request request, CompletableFuture<Answer> answer) {}

    private final ManualClock clock = new ManualClock(Instant.EPOCH);
    private final TestProbe<Submission> inbox = KIT.createTestProbe();
    private final TestProbe<Call> controller = KIT.createTestProbe();
    private final TestProbe<List<String>> quiet = KIT.createTestProbe();
    private final LogState state = new LogState(new WaitIndex(), 1, request -> JsonObject.EMPTY);
    private final List<Tuple> log = new CopyOnWriteArrayList<>();
    private final AtomicInteger readBack = new AtomicInteger();
    private final AtomicInteger calls = new AtomicInteger();
    private final CompletableFuture<Void> turn = new CompletableFuture<>();
    private final BlobWaits blobWaits = new BlobWaits(clock);
    private AlarmClock steady = clock;

    /** Reading a request back waits for this. */
    private CompletableFuture<Void> journal = CompletableFuture.completedFuture(null);

    private long damagedOffset = -1;

    private ActorRef<MembraneActor.Command> membrane;

    @AfterAll
    static void shutDown() {
        KIT.shutdownTestKit();
    }

    private void start(Policy policy) {
        Controller probe = new Controller() {
            @Override
            public String name() {
                return "probe";
            }

            @Override
            public boolean claims(Request request) {
                return request.instruction().isPresent();
            }

            @Override
            public CompletionStage<Answer> discharge(Request request) {
                Call call = new Call(request, new CompletableFuture<>());
                calls.incrementAndGet();
                controller.ref().tell(call);
                return call.answer();
            }

            @Override
            public CompletionStage<Answer> discharge(Request request, Consumer<CompletionStage<?>> queued) {
                if (request.data().has("queued")) {
                    queued.accept(turn);
                }
                return discharge(request);
            }
        };
        Wiring wiring = new Wiring(
                "test",
                steady,
                new Random(1),
                Metrics.globalRegistry,
                Tracing.OFF,
                submissions -> submissions.forEach(inbox.ref()::tell),
                asked -> journal.thenApply(open -> asked.from(request -> {
                    readBack.incrementAndGet();
                    if (request.offset() == damagedOffset) {
                        throw new DamagedJournalException("a bad checksum");
                    }
                    return log.get((int) request.offset()).fact().data();
                })),
                blobWaits,
                new Drafts(clock, Runnable::run, 0),
                new Limits(4 << 20, 10, 100, 100, 8 << 20, 64 << 20, 100),
                100,
                false);
        membrane = KIT.spawn(MembraneActor.create(
                wiring, new Router(List.of(probe)), Map.of("probe", policy, "compute", Policy.DEFAULT)));
    }

    private List<Change> append(List<Emission> emissions) {
        List<Change> changes = new ArrayList<>();
        List<Entry> entries = new ArrayList<>();
        for (Emission emission : emissions) {
            Tuple tuple = emission.at(log.size());
            log.add(tuple);
            entries.add(Entry.bare(tuple, clock.now()));
        }
        state.enter(new Wave(entries, entries.size()), List.of(), STAMP, changes::add);
        return changes;
    }

    private void commit(Emission... emissions) {
        membrane.tell(new MembraneActor.Durable(append(List.of(emissions))));
    }

    /** Plays the log's part for the membrane's next submission, and returns the last fact of it. */
    private Fact commit(Submission submission) {
        commit(((LogState.Append) state.decide(submission)).emissions().toArray(Emission[]::new));
        return log.get(log.size() - 1).fact();
    }

    private static Emission request(int n, String extra) {
        return Emission.fact(
                "a",
                "service.request",
                Json.parse("{\"bindId\":\"b\",\"uid\":\"b#" + n + "\",\"emit\":{\"writes\":\"done\"}," + extra + "}"));
    }

    private static Emission request(int n) {
        return request(n, "\"instruction\":\"go\"");
    }

    /** Returns once the membrane has dealt with all that it was told, and fails if that has ended a wait. */
    private void assertNotQuietYet() {
        membrane.tell(new MembraneActor.FindUnclaimed(unused -> quiet.ref().tell(List.of("marker"))));
        quiet.expectMessage(List.of("marker"));
    }

    /** A controller's actor sends before it tells the inbox anything, so this is exact once the inbox has a message. */
    private int callsMade() {
        return calls.get();
    }

    @Test
    void requestsPastTheCapWaitAndTheirTimeoutStartsAtDispatch() {
        start(Policy.DEFAULT.withInFlightMax(1).withTimeout(Duration.ofSeconds(10)));
        commit(request(1), request(2));
        Call first = controller.receiveMessage();

        clock.advance(Duration.ofSeconds(10));

        assertThat(commit(inbox.receiveMessage()).data().text("cause")).isEqualTo("timeout");
        assertThat(first.answer()).isCancelled();
        Call second = controller.receiveMessage();
        clock.advance(Duration.ofSeconds(9));
        second.answer().complete(Answer.result(2));
        assertThat(commit(inbox.receiveMessage()).type()).isEqualTo("done");
    }

    @Test
    void aRetryObeysRetryAfterAndWaitsUntilItIsOnRecord() {
        start(Policy.DEFAULT.withRetries(1).withInFlightMax(1));
        commit(request(1), request(2));
        Call first = controller.receiveMessage();

        first.answer().complete(Answer.retryable(Cause.ERROR, "busy", Duration.ofSeconds(30)));
        Call other = controller.receiveMessage();
        clock.advance(Duration.ofSeconds(29));
        other.answer().complete(Answer.result(2));
        assertThat(commit(inbox.receiveMessage()).type()).isEqualTo("done");
        clock.advance(Duration.ofSeconds(1));

        Submission redelivery = inbox.expectMessageClass(Submission.Redelivery.class);
        assertThat(callsMade()).isEqualTo(2);
        assertThat(commit(redelivery).data()).isEqualTo(Json.parse("{\"uid\":\"b#1\",\"request\":0,\"attempt\":2}"));
        Call second = controller.receiveMessage();
        assertThat(second.request().idempotencyKey()).isEqualTo(first.request().idempotencyKey());
        second.answer().completeExceptionally(new IOException("still busy"));
        assertThat(commit(inbox.receiveMessage()).data().text("reason")).contains("still busy");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"\"text\" | invalid", "[[[[[[[[[[[1]]]]]]]]]]] | limit"})
    void anUnusableResultBecomesAFailureAndNothingElse(String result, String cause) {
        start(Policy.DEFAULT);
        commit(request(1, "\"instruction\":\"go\",\"schema\":{\"type\":\"array\"}"));

        controller
                .receiveMessage()
                .answer()
                .complete(Answer.result(Json.parse(result)).withReasoning("because"));

        assertThat(commit(inbox.receiveMessage()).data().text("cause")).isEqualTo(cause);
        assertThat(log).hasSize(2);
    }

    @Test
    void reasoningGoesBesideItsAnswer() {
        start(Policy.DEFAULT);
        commit(request(1));

        controller.receiveMessage().answer().complete(Answer.result(1).withReasoning("because"));

        commit(inbox.receiveMessage());
        assertThat(log)
                .extracting(tuple -> tuple.fact().type())
                .containsExactly("service.request", "service.reasoning", "done");
    }

    @Test
    void aComputeServiceAnswersOnTheKeyThatItChose() {
        start(Policy.DEFAULT);

        commit(request(1, "\"compute\":\"n * 1.5\",\"scope\":{\"n\":3},\"answerKey\":\"z\""));

        assertThat(commit(inbox.receiveMessage()).data())
                .isEqualTo(Json.parse("{\"bindId\":\"b\",\"uid\":\"b#1\",\"result\":4.5,\"requestKey\":\"a\"}"));
        assertThat(log.get(1).key()).isEqualTo("z");
        assertThat(state.ledger().openWork().requests()).isZero();
    }

    @Test
    void aLongBacklogWaitsWithoutItsPayloads() {
        start(Policy.DEFAULT.withInFlightMax(1));
        String large = "x".repeat(1 << 20);
        commit(IntStream.range(0, 10)
                .mapToObj(n -> request(n, "\"instruction\":\"" + n + large + "\""))
                .toArray(Emission[]::new));
        // Quiescence of another key says that the membrane has handed all ten over.
        membrane.tell(new MembraneActor.Await(new QuiescenceWaiter("other", quiet.ref()::tell)));
        quiet.receiveMessage();

        for (int n = 0; n < 10; n++) {
            Call call = controller.receiveMessage();
            assertThat(call.request().instruction()).contains(n + large);
            call.answer().complete(Answer.result(n));
        }

        assertThat(readBack).as("all but the three that fit in 8 MiB").hasValue(7);
    }

    @Test
    void aRequestThatCannotBeReadBackStaysOpenAndHoldsUpNoOther() {
        damagedOffset = 15;
        start(Policy.DEFAULT.withInFlightMax(1));
        String large = "x".repeat(1 << 19);
        commit(IntStream.range(0, 20)
                .mapToObj(n -> request(n, "\"instruction\":\"" + large + "\""))
                .toArray(Emission[]::new));

        IntStream.range(0, 20).filter(n -> n != 15).forEach(n -> {
            controller.receiveMessage().answer().complete(Answer.result(n));
            assertThat(commit(inbox.receiveMessage()).data().text("uid")).isEqualTo("b#" + n);
        });

        membrane.tell(new MembraneActor.Await(new QuiescenceWaiter(null, quiet.ref()::tell)));
        assertThat(quiet.receiveMessage())
                .singleElement()
                .asString()
                .contains("b#15", "cannot be read back", "a bad checksum");
    }

    @Test
    void anAtMostOnceControllersOpenRequestIsFailedAfterARestart() {
        append(List.of(request(1)));
        start(Policy.DEFAULT.withAtMostOnce(true).withInFlightMax(1));

        membrane.tell(new MembraneActor.Durable(state.ledger().afterRestart()));

        assertThat(commit(inbox.receiveMessage()).data().text("cause")).isEqualTo("interrupted");
        assertThat(callsMade()).isZero();
    }

    @Test
    void anAtMostOnceSendGoesOnlyOnceItIsOnRecord() {
        start(Policy.DEFAULT.withAtMostOnce(true));
        commit(request(1));

        Submission record = inbox.expectMessageClass(Submission.FirstSend.class);
        assertThat(callsMade()).isZero();
        assertThat(commit(record).type()).isEqualTo("membrane.sent");
        assertThat(controller.receiveMessage().request().attempt()).isEqualTo(1);
    }

    @Test
    void afterARestartOneControllersRequestsWaitForNoOthersToBeReadBack() {
        append(List.of(request(1), request(2), request(3)));
        journal = new CompletableFuture<>();
        start(Policy.DEFAULT.withInFlightMax(1));
        membrane.tell(new MembraneActor.Durable(state.ledger().afterRestart()));

        commit(request(4), request(5, "\"compute\":\"1\""));
        assertThat(commit(inbox.receiveMessage()).data().text("uid")).isEqualTo("b#5");

        journal.complete(null);
        for (int n = 1; n <= 4; n++) {
            if (n < 4) {
                assertThat(commit(inbox.receiveMessage()).data().text("uid"))
                        .as("on record in its turn")
                        .isEqualTo("b#" + n);
            }
            controller.receiveMessage().answer().complete(Answer.result(n));
            assertThat(commit(inbox.receiveMessage()).data().path("result")).isEqualTo(Json.of(n));
        }
    }

    @Test
    void aTimeoutStandsStillWhileTheControllerKeepsTheRequestWaiting() {
        start(Policy.DEFAULT.withTimeout(Duration.ofSeconds(10)));
        commit(request(1, "\"instruction\":\"go\",\"queued\":true"), request(2));
        controller.receiveSeveralMessages(2);
        clock.advance(Duration.ofHours(1));
        assertThat(commit(inbox.receiveMessage()).data().text("uid")).isEqualTo("b#2");

        turn.complete(null);
        commit(request(3));
        controller.receiveMessage();
        clock.advance(Duration.ofSeconds(10));
        assertThat(commit(inbox.receiveMessage()).data().text("uid")).isEqualTo("b#1");
    }

    @Test
    void anOutageOfTheBlobStoreIsWaitedOutAndIsNoTimeout() {
        start(Policy.DEFAULT.withTimeout(Duration.ofSeconds(10)));
        commit(request(1));
        Call call = controller.receiveMessage();
        AtomicInteger tries = new AtomicInteger();
        BlobStore store = new BlobStore() {
            @Override
            public String put(byte[] content) {
                if (tries.incrementAndGet() < 3) {
                    clock.advance(Duration.ofHours(1));
                    throw new StorageUnavailableException("the database is away", new IOException());
                }
                return "digest";
            }

            @Override
            public byte[] get(String digest) {
                throw new UnsupportedOperationException();
            }
        };

        call.answer().complete(Answer.result(blobWaits.watch("probe", store).put(new byte[0])));

        assertThat(commit(inbox.receiveMessage()).type()).isEqualTo("done");
    }

    @Test
    void aControllerThatThrowsAnOutageIsCalledAgainThoughItHasNoRetries() {
        start(Policy.DEFAULT.withInFlightMax(1));
        commit(request(1), request(2));

        controller
                .receiveMessage()
                .answer()
                .completeExceptionally(new StorageUnavailableException("the database is away", new IOException()));
        controller.receiveMessage().answer().complete(Answer.result(2));
        commit(inbox.receiveMessage());
        clock.advance(Duration.ofSeconds(1));

        commit(inbox.expectMessageClass(Submission.Redelivery.class));
        controller.receiveMessage().answer().complete(Answer.result(1));
        assertThat(commit(inbox.receiveMessage()).type()).isEqualTo("done");
    }

    @Test
    void aTimeoutIsNoLongerForAClockThatIsPutBack() {
        AtomicLong putBack = new AtomicLong();
        steady = new SteadyClock(new AlarmClock() {
            @Override
            public Instant now() {
                return clock.now().minusSeconds(putBack.get());
            }

            @Override
            public Alarm set(Instant time, Runnable ring) {
                return clock.set(time.plusSeconds(putBack.get()), ring);
            }
        });
        start(Policy.DEFAULT.withTimeout(Duration.ofSeconds(2)));
        commit(request(1));
        controller.receiveMessage();

        putBack.set(3600);
        clock.advance(Duration.ofSeconds(2));
        assertThat(commit(inbox.receiveMessage()).data().text("cause")).isEqualTo("timeout");
    }

    @Test
    void drainingWaitsForWhatIsInFlightAndSendsNoMore() {
        start(Policy.DEFAULT.withInFlightMax(1));
        commit(request(1), request(2));
        Call call = controller.receiveMessage();

        membrane.tell(new MembraneActor.Drain(() -> quiet.ref().tell(List.of())));

        assertNotQuietYet();
        call.answer().complete(Answer.result(1));
        quiet.expectMessage(List.of());
        inbox.expectMessageClass(Submission.FinalAnswer.class);
        // A second drain is answered by the same actor that would have sent request 2.
        Call marker = new Call(call.request(), new CompletableFuture<>());
        membrane.tell(new MembraneActor.Drain(() -> controller.ref().tell(marker)));
        controller.expectMessage(marker);
    }
}
