package dev.bowline.app.postgres;

import static dev.bowline.app.postgres.Orders.await;
import static dev.bowline.app.postgres.Orders.paid;
import static dev.bowline.app.postgres.Orders.placed;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import dev.bowline.actors.Bowline;
import dev.bowline.actors.Command;
import dev.bowline.actors.Machine;
import dev.bowline.actors.Receipt;
import dev.bowline.actors.Reply;
import dev.bowline.actors.SubmissionException;
import dev.bowline.app.Cli;
import dev.bowline.config.Programme;
import dev.bowline.core.Emission;
import dev.bowline.core.Kind;
import dev.bowline.core.Tuple;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.KeyState;
import dev.bowline.core.reading.Overview;
import dev.bowline.core.reading.Reading;
import dev.bowline.core.reading.Waiting;
import dev.bowline.membrane.ManualClock;
import dev.bowline.membrane.Request;
import dev.bowline.membrane.StandIn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.IntStream;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.javadsl.AskPattern;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.cluster.typed.Cluster;
import org.apache.pekko.cluster.typed.Join;
import org.apache.pekko.cluster.typed.SelfUp;
import org.apache.pekko.cluster.typed.Subscribe;
import org.apache.pekko.stream.javadsl.Sink;
import org.apache.pekko.stream.javadsl.Source;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Nodes as actor systems of this JVM, which talk over loopback. {@code examples/cluster} kills real ones. */
class ClusterIT {
    private static final Config QUICK = ConfigFactory.parseString("""
            bowline { clustered = on, cluster.resend-after = 100ms }
            pekko {
              remote.artery.canonical.port = 0
              cluster {
                jmx.multi-mbeans-in-same-jvm = on
                gossip-interval = 100ms
                leader-actions-interval = 100ms
                sharding.retry-interval = 200ms
                failure-detector.acceptable-heartbeat-pause = 60s
              }
            }
            """);

    private final String url = Server.newUrl();
    private final ManualClock clock = new ManualClock(Instant.EPOCH);
    private final BlockingQueue<Request> sent = new LinkedBlockingQueue<>();
    private final List<ActorSystem<Void>> systems = new ArrayList<>();

    private ActorSystem<Void> node(String... settings) {
        ActorSystem<Void> system = ActorSystem.create(
                Behaviors.empty(),
                "bowline",
                Bowline.systemSettings(ConfigFactory.parseString(String.join("\n", settings))
                        .withFallback(QUICK)
                        .withFallback(Server.settings(url))));
        systems.add(system);
        CompletionStage<SelfUp> up = AskPattern.ask(
                Cluster.get(system).subscriptions(),
                (ActorRef<SelfUp> replyTo) -> Subscribe.create(replyTo, SelfUp.class),
                Orders.PATIENCE,
                system.scheduler());
        Cluster.get(system)
                .manager()
                .tell(Join.create(Cluster.get(systems.get(0)).selfMember().address()));
        await(up);
        return system;
    }

    private Machine start(ActorSystem<?> system, int partitions, String programme, String... settings) {
        return Orders.machine(
                        ConfigFactory.parseString(
                                "bowline.cluster.partitions = " + partitions + "\n" + String.join("\n", settings)),
                        programme,
                        sent)
                .clock(clock)
                .start(system);
    }

    @AfterEach
    void shutDown() {
        for (int i = systems.size() - 1; i >= 0; i--) {
            systems.get(i).terminate();
            await(systems.get(i).getWhenTerminated());
        }
    }

    @Test
    void theWholeApiWorksFromANodeThatRunsNoPartition() throws InterruptedException {
        String role = "bowline.cluster.role = worker";
        start(node("pekko.cluster.roles = [worker]"), 4, Orders.PROGRAMME, role);
        Machine orders = start(node(), 4, Orders.PROGRAMME, role);
        List<String> keys = IntStream.range(0, 200).mapToObj(n -> "k" + n).toList();
        var live = orders.facts(0, "order.shipped")
                .take(keys.size())
                .map(Tuple::key)
                .runWith(Sink.seq(), orders.system());

        assertThat(await(orders.emit(keys.stream().map(Orders::placed).toList()))
                        .count())
                .isEqualTo(keys.size());
        List<Receipt> receipts =
                await(Source.from(keys).map(Orders::paid).via(orders.ingress()).runWith(Sink.seq(), orders.system()));
        await(orders.quiescence());

        assertThat(await(live)).containsExactlyInAnyOrderElementsOf(keys);
        assertThat(orders.partitions())
                .extracting(Machine::id)
                .containsExactly("orders~0", "orders~1", "orders~2", "orders~3");
        for (Machine partition : orders.partitions()) {
            assertThat(Orders.keysOf(partition, "payment.received"))
                    .isNotEmpty()
                    .isEqualTo(keys.stream()
                            .filter(key -> orders.partitionOf(key).equals(partition))
                            .toList());
        }
        assertThat(await(orders.partitionOf("k7").causes(receipts.get(7).firstOffset()))
                        .get(0)
                        .tuple()
                        .emission())
                .isEqualTo(paid("k7"));
        assertThatThrownBy(() -> await(orders.causes(5))).hasMessageContaining("partitionOf");
        assertThatThrownBy(() -> await(orders.emit(placed("x"), Emission.fact("y", "sys.forged", JsonObject.EMPTY))))
                .hasMessageContaining("sys.forged");
        assertThat(await(orders.explain()).finished()).isTrue();

        // Eight times Pekko's frame size.
        JsonObject large = JsonObject.of("scan", "é".repeat(1 << 20));
        await(orders.emit(placed("large")));
        assertThat(await(orders.emitAndAwait(
                                Emission.fact("large", "payment.received", large), Orders.PATIENCE, "order.shipped"))
                        .data()
                        .path("result"))
                .isEqualTo(large);

        await(orders.emit(Emission.fact("d", "order.doubted", JsonObject.EMPTY)));
        await(orders.respond("d", await(orders.explain("d")).unanswered().get(0).uid(), Map.of("ok", true)));
        assertThat(Orders.keysOf(orders, "order.approved")).containsExactly("d");

        sent.clear();
        assertThat(await(AskPattern.ask(
                        orders.ref(),
                        (ActorRef<Reply> replyTo) ->
                                new Command.Submit(List.of(placed("stuck"), paid("stuck")), replyTo),
                        Orders.PATIENCE,
                        orders.system().scheduler())))
                .isInstanceOf(Receipt.class);
        Request stuck = Orders.next(sent);
        assertThat(await(orders.cancel("stuck")).count()).isEqualTo(1);
        await(orders.retry("stuck", stuck.uid()));
        assertThat(Orders.next(sent).idempotencyKey()).isEqualTo(stuck.idempotencyKey());
        assertThat(Cli.run("verify", "--data", url, "--machine", "orders~3")
                        .succeeded()
                        .out())
                .contains("is sound");
    }

    @Test
    void questionsAreAnsweredOnANodeThatRunsNoPartition() {
        String role = "bowline.cluster.role = worker";
        start(node("pekko.cluster.roles = [worker]"), 3, Orders.PROGRAMME, role);
        Machine orders = start(node(), 3, Orders.PROGRAMME, role);
        List<String> keys = IntStream.range(0, 20).mapToObj(n -> "k" + n).toList();
        for (String key : keys) {
            await(orders.emit(paid(key)));
            clock.advance(Duration.ofSeconds(1));
        }
        assertThat(keys.stream().map(orders::partitionOf).distinct()).hasSize(3);

        KeyState state = await(orders.state("k3"));
        assertThat(state.clews().get("paid").path("payment"))
                .hasToString(paid("k3").fact().data().toString());
        assertThat(state.timers()).containsExactly(new KeyState.Timer("paid", Instant.ofEpochSecond(3603)));

        List<String> listed = new ArrayList<>();
        String after = null;
        for (int pages = 0; pages < 3; pages++) {
            Waiting page = await(orders.waiting(Waiting.Query.ALL.limit(7).after(after)));
            page.items().forEach(item -> listed.add(item.key()));
            after = page.next();
        }
        assertThat(listed).isEqualTo(keys);
        assertThat(after).isNull();
        assertThat(await(orders.waiting(Waiting.Query.ALL.olderThan(Duration.ofSeconds(18))))
                        .items())
                .extracting(Waiting.Item::key)
                .containsExactly("k0", "k1", "k2");
        for (String bad : List.of("1.2", "1.x.3")) {
            assertThatThrownBy(() -> await(orders.waiting(Waiting.Query.ALL.after(bad))))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContaining("an earlier page");
        }

        Reading reading = await(orders.explain("k3"));
        assertThat(reading.clews())
                .singleElement()
                .extracting(Reading.Clew::lacking)
                .isEqualTo(List.of(new Reading.Slot("order", "order.placed")));
        assertThat(await(orders.explain()).clews()).hasSameSizeAs(keys);

        Receipt placed = await(orders.emit(placed("k3")));
        await(orders.quiescence());
        Overview now = await(orders.overview("k3"));
        assertThat(now.types()).containsEntry("order.shipped", 1L);
        assertThat(now.state().clews()).isEmpty();
        assertThat(await(orders.overview("k3", placed.firstOffset() - 1)).state())
                .isEqualTo(state);
        assertThatThrownBy(() -> await(orders.overview(null))).hasMessageContaining("partitionOf");
        Tuple shipped = await(orders.history(0, "k3")
                .filter(tuple -> tuple.isFact("order.shipped"))
                .runWith(Sink.head(), orders.system()));
        assertThat(await(orders.partitionOf("k3").causes(shipped.offset())))
                .extracting(step -> step.tuple().emission())
                .contains(paid("k3"), placed("k3"), shipped.emission());

        await(orders.emit(placed("broken"), paid("broken")));
        await(orders.quiescence());
        Waiting.Query failures = Waiting.Query.ALL.kind(Waiting.Kind.FAILURE);
        Reading.Failure failure = await(orders.state("broken")).failures().get(0);
        assertThat(failure.reason()).contains("no van");
        assertThat(await(orders.waiting(failures)).items())
                .extracting(Waiting.Item::detail)
                .containsExactly(failure);
        await(orders.dismiss("broken", failure.offset()));
        assertThat(await(orders.waiting(failures)).items()).isEmpty();
        assertThatThrownBy(() -> await(orders.dismiss("broken", failure.offset())))
                .isInstanceOf(SubmissionException.class);
    }

    @Test
    void thePartitionsOfTheFirstReleaseCarryOn() throws IOException {
        ReleasedDatabaseIT.restore(url);
        Path folder = ReleasedDatabaseIT.FOLDER.resolve("visits");
        List<List<Tuple>> logs = List.of(
                Cli.tuples(Files.readString(folder.resolve("log-0.jsonl"))),
                Cli.tuples(Files.readString(folder.resolve("log-1.jsonl"))));
        for (int n = 0; n < logs.size(); n++) {
            assertThat(Cli.run("log", "--data", url, "--machine", "visits~" + n).tuples())
                    .isEqualTo(logs.get(n));
        }

        Machine visits = Bowline.machine("visits")
                .programme(Programme.load(folder.resolve("pipeline.yaml")))
                .settings(ConfigFactory.parseString("bowline.cluster.partitions = 2"))
                .clock(clock)
                .start(node());

        assertThat(visits.partitions().stream().map(Orders::log)).isEqualTo(logs);
        List<String> staying = List.of("g2", "g3", "g4", "g5", "g6");
        assertThat(await(visits.waiting(Waiting.Query.ALL)).items())
                .extracting(Waiting.Item::key)
                .isEqualTo(staying);
        await(visits.emit(staying.stream()
                .map(key -> Emission.fact(key, "guest.left", JsonObject.EMPTY))
                .toList()));
        assertThat(Orders.keysOf(visits, "guest.billed")).containsExactlyInAnyOrder("g1", "g2", "g3", "g4", "g5", "g6");
        visits.partitions()
                .forEach(log ->
                        Cli.run("verify", "--data", url, "--machine", log.id()).succeeded());
    }

    @Test
    void openRequestsAndDeadlinesFollowTheirPartitionUnasked() throws InterruptedException {
        Machine first = start(node(), 1, Orders.PROGRAMME);
        await(first.emit(placed("stuck"), paid("stuck"), placed("late")));
        Request before = Orders.next(sent);
        Machine second = start(node(), 1, Orders.PROGRAMME);
        await(second.started());

        first.close();
        Request after = Orders.next(sent);
        clock.advance(Duration.ofHours(2));

        assertThat(after.idempotencyKey()).isEqualTo(before.idempotencyKey());
        assertThat(await(second.facts(0, "knot.expired").runWith(Sink.head(), second.system()))
                        .key())
                .isEqualTo("late");
        assertThatThrownBy(() -> await(first.emit(placed("b")))).hasMessageContaining("stopping on this node");
    }

    @Test
    void anOlderNodeKeepsANewerProgrammeUntilItIsReleasedAgain() {
        String newer = Orders.PROGRAMME.replace("Approve it", "Look twice");
        ActorSystem<Void> oldest = node();
        Machine old = start(oldest, 1, Orders.PROGRAMME);
        await(old.started());
        Machine upgraded = start(node(), 1, newer);
        await(upgraded.started());
        old.close();
        assertThat(instructions(upgraded)).containsExactly("Approve it", "Look twice");

        Machine straggler = start(node(), 1, Orders.PROGRAMME);
        await(straggler.started());
        upgraded.close();
        assertThat(instructions(straggler)).containsExactly("Approve it", "Look twice");

        Machine rolledBack = start(node(), 1, Orders.PROGRAMME, "bowline.cluster.release = rollback");
        await(rolledBack.started());
        straggler.close();
        assertThat(instructions(rolledBack)).containsExactly("Approve it", "Look twice", "Approve it");
    }

    private static List<String> instructions(Machine machine) {
        return Orders.log(machine).stream()
                .filter(tuple -> tuple.kind() == Kind.DESCRIPTOR_DEFINED
                        && "ask".equals(tuple.payload().text("id")))
                .map(tuple -> tuple.payload()
                        .path("operator")
                        .path("service")
                        .path("instruction")
                        .asString())
                .toList();
    }

    @Test
    void serveJoinsAClusterFromItsSettings(@TempDir Path folder) throws IOException {
        Path review = Cli.ROOT.resolve("examples/review");
        ActorSystem<Void> seed = node();
        Machine embedded = Bowline.machine("review")
                .programme(Programme.load(review))
                .controller(StandIn.scripted(Json.parse(Files.readString(review.resolve("answers.json")))
                        .asObject()))
                .settings(ConfigFactory.parseString("bowline.cluster.partitions = 2"))
                .start(seed);
        Config settings = QUICK.withFallback(Server.settings(url))
                .withFallback(ConfigFactory.parseMap(Map.of(
                        "bowline.cluster.partitions",
                        2,
                        "pekko.cluster.seed-nodes",
                        List.of(Cluster.get(seed).selfMember().address().toString()))));
        Path file = Files.writeString(
                folder.resolve("cluster.conf"), settings.root().render());

        try (var served = new dev.bowline.app.serve.Serving(
                folder, review, "--answers", review.resolve("answers.json"), "--config", file)) {
            JsonObject receipt = served.post(
                            "/api/machines/review/facts",
                            "{'key': 'a', 'factType': 'brief.received', 'data': {'text': 'Knots'}}")
                    .json();

            assertThat(receipt.text("partition"))
                    .isEqualTo(embedded.partitionOf("a").id());
            assertThat(Orders.keysOf(embedded, "brief.received")).containsExactly("a");
        }
    }

    @Test
    void whatWouldMisplaceKeysIsRefusedAtTheStart() {
        ActorSystem<Void> system = node();
        String across =
                Orders.PROGRAMME + "  - { id: total, action: emit, on: paid, writes: spent, key: order.customer }\n";
        assertThatThrownBy(() -> start(system, 2, across))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("[total] publish on other keys");
        assertThatThrownBy(() -> start(system, 2, Orders.PROGRAMME, "bowline.journal.url = \"\""))
                .hasMessageContaining("a cluster needs a jdbc:postgresql: URL");

        await(start(system, 2, Orders.PROGRAMME).started());
        ActorSystem<Void> other = node();
        assertThatThrownBy(() -> start(other, 3, Orders.PROGRAMME)).hasMessageContaining("has 2 partitions");
        assertThatThrownBy(() -> start(other, 1, Orders.PROGRAMME, "bowline.clustered = off"))
                .hasMessageContaining("has 2 partitions");
    }
}
