package dev.bowline.actors;

import static dev.bowline.actors.Probes.await;
import static dev.bowline.actors.Probes.ping;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.typesafe.config.ConfigFactory;
import dev.bowline.config.Programme;
import dev.bowline.core.Emission;
import dev.bowline.core.Kind;
import dev.bowline.core.Tuple;
import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.Answer;
import dev.bowline.membrane.Request;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.pekko.actor.testkit.typed.javadsl.ActorTestKit;
import org.apache.pekko.actor.testkit.typed.javadsl.TestProbe;
import org.apache.pekko.stream.javadsl.Source;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The machine actor through its messages, over the real journal. */
class MachineProtocolTest {
    private static final ActorTestKit KIT = Probes.kit();

    private final TestProbe<Reply> sender = KIT.createTestProbe();
    private final TestProbe<Tuple> subscriber = KIT.createTestProbe();
    private final TestProbe<Probes.Call> controller = KIT.createTestProbe();
    private final TestProbe<Quiescence> waiter = KIT.createTestProbe();
    private Machine machine;

    @BeforeEach
    void start(@TempDir Path data) {
        machine = Bowline.machine("pings")
                .programme(Probes.PINGS)
                .controller(Probes.controller("probe", controller.ref()))
                .dataDirectory(data)
                .start(KIT.system());
        await(machine.started());
    }

    @AfterEach
    void stop() {
        await(machine.stop());
    }

    @AfterAll
    static void shutDown() {
        KIT.shutdownTestKit();
    }

    private void submit(Emission... emissions) {
        machine.ref().tell(new Command.Submit(List.of(emissions), sender.ref()));
    }

    @Test
    void answersInReverseOrderFindTheirRequests() {
        machine.ref().tell(new Command.Subscribe(11, subscriber.ref()));
        submit(ping("a", 1), ping("b", 2), ping("a", 3));
        List<Probes.Call> calls = controller.receiveSeveralMessages(3);

        for (int n = 3; n >= 1; n--) {
            Probes.Call call = calls.get(n - 1);
            call.answer()
                    .complete(Answer.result(
                            call.request().scope().path("activation").path("n")));

            Tuple answer = subscriber.receiveMessage();
            assertThat(answer.key()).isEqualTo(n == 2 ? "b" : "a");
            assertThat(answer.fact().data())
                    .isEqualTo(
                            JsonObject.of("bindId", "echo", "uid", "echo#" + n).with("result", n));
        }
    }

    @Test
    void aRefusedSubmissionLeavesNoTrace() {
        submit(ping("a", 1), Emission.fact("a", "service.request", Map.of()));
        submit(new Emission(Kind.KNOT_READY, "a", JsonObject.EMPTY));
        submit(new Emission(
                Kind.KNOT_DEFINED,
                null,
                JsonObject.of("id", "k", "strategy", "guess").with("config", Map.of())));
        submit(Emission.fact("a", "big", Map.of("text", "x".repeat(9 << 20))));
        submit(ping("a", 2));

        for (String cause : List.of("emission 1: only the machine", "sys.knot.ready", "guess", "payload-bytes")) {
            assertThat(sender.expectMessageClass(Reply.Refused.class).reason()).contains(cause);
        }
        sender.expectMessage(new Receipt(2, 1));
    }

    @Test
    void aDefectIsToldAndLeavesTheRequestOpenForARetry() {
        submit(ping("a", 1));
        Probes.Call first = controller.receiveMessage();
        first.answer().complete(Answer.defect("no credential"));
        machine.ref().tell(new Command.AwaitQuiescence(waiter.ref()));

        assertThat(waiter.receiveMessage().defects()).singleElement().asString().contains("echo#1", "no credential");
        assertThat(Probes.logOf(machine)).hasSize(5);

        machine.ref().tell(new Command.Retry("a", "echo#1", sender.ref()));

        Request again = controller.receiveMessage().request();
        assertThat(again.attempt()).isEqualTo(2);
        assertThat(again.idempotencyKey()).isEqualTo(first.request().idempotencyKey());
        assertThat(Probes.logOf(machine).subList(5, 7))
                .extracting(tuple -> tuple.fact().type())
                .containsExactly("membrane.retry", "membrane.redelivered");
    }

    @Test
    void aCancellationThatFoundNothingCancelsNothingWhenRepeatedAfterARestart(@TempDir Path data) {
        Intervention cancel = new Intervention.Cancel("a");
        MachineBuilder builder = Bowline.machine("again")
                .programme(Probes.PINGS)
                .controller(Probes.controller("probe", controller.ref()))
                .dataDirectory(data)
                .settings(ConfigFactory.parseString("bowline.stop-grace = 0s"));
        try (Machine first = builder.start(KIT.system())) {
            assertThat(await(first.intervene("once", cancel))).isEqualTo(new Receipt(2, 0));
        }
        try (Machine second = builder.start(KIT.system())) {
            await(second.emit(ping("a", 1)));
            second.ref().tell(new Command.Intervene("once", cancel, sender.ref()));
            second.ref().tell(new Command.Intervene("once", new Intervention.Cancel("b"), sender.ref()));

            sender.expectMessage(new Receipt(2, 0));
            assertThat(sender.expectMessageClass(Reply.Refused.class).reason()).contains("once", "other content");
            assertThat(await(second.intervene("twice", cancel))).isEqualTo(new Receipt(5, 1));
        }
    }

    @Test
    void cancellingFailsAKeysRequestsAndWithdrawsThem() {
        submit(ping("a", 1), ping("b", 2));
        List<Probes.Call> calls = controller.receiveSeveralMessages(2);
        sender.receiveMessage();

        machine.ref().tell(new Command.Cancel("a", sender.ref()));

        sender.expectMessage(new Receipt(8, 1));
        assertThatThrownBy(() -> await(calls.get(0).answer())).isInstanceOf(CancellationException.class);
        assertThat(calls.get(1).answer()).isNotDone();
        assertThat(Probes.logOf(machine).get(8).fact().data().text("cause")).isEqualTo("cancelled");
    }

    @Test
    void everyWayInChecksTheDeclaredInputs() {
        Programme typed = Programme.parse("""
                pipeline: typed
                inputs:
                  - {id: order, writes: order, ends: done, schema: {type: object, required: [amount]}}
                knots:
                  - {id: k, strategy: deterministic, wind: {collect: [{as: it, match: order}]}, condition: it != null}
                descriptors:
                  - {id: e, action: emit, on: k, writes: seen}
                """);
        Rig rig = new Rig();
        try (Machine machine = rig.machine(typed).start(Rig.SYSTEM)) {
            Map.of("odrer", "no input of the programme writes odrer", "order", "amount")
                    .forEach((type, cause) -> {
                        Emission bad = Rig.fact("a", type);
                        assertThatThrownBy(() -> Rig.await(machine.emit(bad))).hasMessageContaining(cause);
                        assertThatThrownBy(() -> Rig.await(machine.emitAndAwait(bad, Duration.ofMinutes(1), "seen")))
                                .hasMessageContaining(cause);
                        assertThatThrownBy(() -> Rig.await(Source.single(bad)
                                        .via(machine.ingress())
                                        .run(Rig.SYSTEM)))
                                .hasMessageContaining(cause);
                    });
            Rig.await(machine.emit(Emission.fact("a", "order", Map.of("amount", 1)), Rig.fact("a", "done")));
        }

        assertThat(rig.facts("order")).hasSize(1);
    }

    @Test
    void aMachineWhoseStateIsFullSaysSo() {
        Rig rig = new Rig();
        try (Machine machine =
                rig.machine(Probes.PINGS, "limits.state-bytes = 100k").start(Rig.SYSTEM)) {
            Reply last = Stream.iterate(0, n -> n + 1)
                    .map(n -> Rig.await(Rig.reply(machine.emit(IntStream.range(0, 20)
                            .mapToObj(i -> Probes.ping(n + "/" + i, i))
                            .toList()))))
                    .limit(100)
                    .dropWhile(Receipt.class::isInstance)
                    .findFirst()
                    .orElseThrow();

            assertThat(last)
                    .isInstanceOfSatisfying(
                            Reply.Overloaded.class,
                            full -> assertThat(full.reason()).contains("state-bytes"));
        }
    }
}
