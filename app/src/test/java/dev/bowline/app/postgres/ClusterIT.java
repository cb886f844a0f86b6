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
import dev.bowline.actors.Health;
import dev.bowline.actors.Machine;
import dev.bowline.actors.Receipt;
import dev.bowline.actors.Reply;
import dev.bowline.actors.SubmissionException;
import dev.bowline.app.Cli;
import dev.bowline.config.Programme;
import dev.bowline.core.Emission;
import dev.bowline.core.JournalInUseException;
import dev.bowline.core.Tuple;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.KeyState;
import dev.bowline.core.reading.Overview;
import dev.bowline.core.reading.Reading;
import dev.bowline.core.reading.Waiting;
import dev.bowline.membrane.Request;
import dev.bowline.membrane.StandIn;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.javadsl.AskPattern;
import org.apache.pekko.cluster.typed.Cluster;
import org.apache.pekko.stream.javadsl.Sink;
import org.apache.pekko.stream.javadsl.Source;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The API of a clustered machine. */
class ClusterIT extends OnACluster {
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

        for (int n = 0; n < logs.size(); n++) {
            List<Tuple> log = Orders.log(visits.partitions().get(n));
            assertThat(log.subList(0, log.size() - 1)).isEqualTo(logs.get(n));
            assertThat(log.get(log.size() - 1).isFact("sys.partition")).isTrue();
        }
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
        assertThatThrownBy(() -> start(system, 2, Orders.PROGRAMME, "bowline.journal.url = \"\""))
                .hasMessageContaining("a cluster needs a jdbc:postgresql: URL");

        Machine orders = start(system, 2, Orders.PROGRAMME);
        await(orders.started());
        Machine wrong = orders.partitions().get(1 - orders.partitions().indexOf(orders.partitionOf("a")));
        assertThatThrownBy(() -> await(wrong.emit(placed("a")))).hasMessageContaining("the key a belongs to partition");
        ActorSystem<Void> other = node();
        assertThatThrownBy(() -> start(other, 3, Orders.PROGRAMME)).hasMessageContaining("has 2 partitions");
        orders.close();
        assertThatThrownBy(() -> start(other, 1, Orders.PROGRAMME, "bowline.clustered = off"))
                .hasMessageContaining("has 2 partitions");
    }

    @Test
    void aClusterKeepsOutASingleProcessAndAnotherCluster() {
        Machine orders = start(node(), 1, Orders.PROGRAMME);
        await(orders.started());
        ActorSystem<Void> apart = nodeApart();

        assertThatThrownBy(() -> start(apart, 1, Orders.PROGRAMME, "bowline.clustered = off"))
                .isInstanceOf(JournalInUseException.class);
        assertThatThrownBy(() -> await(start(apart, 1, Orders.PROGRAMME, "bowline.journal.restart-backoff = 1ms")
                        .started()))
                .hasMessageContaining("another cluster");
        assertThat(await(orders.emit(placed("a"))).count()).isOne();
    }

    @Test
    void aNodeThatTheDatabaseNoLongerLetsInEnds() {
        Server.execute(
                url,
                "CREATE ROLE expiring LOGIN PASSWORD '" + System.getenv("BOWLINE_DB_PASSWORD")
                        + "'; GRANT ALL ON SCHEMA "
                        + Server.query(url, "SELECT current_schema()").get(0) + " TO expiring");
        String own = url.replace("user=bowline", "user=expiring");
        Machine orders = start(node(), 2, Orders.PROGRAMME, "bowline.journal.url = \"" + own + "\"");
        await(orders.started());

        Server.execute(url, "ALTER ROLE expiring NOLOGIN");
        Server.query(url, "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'expiring'");

        assertThatThrownBy(() -> await(orders.termination())).hasMessageContainingAll("cannot go on", "expiring");
    }

    @Test
    void anIdThatIsUsedAgainForOtherContentIsRefusedInEveryPartition() {
        Machine orders = start(node(), 4, Orders.PROGRAMME);
        List<Emission> five =
                Stream.of("a", "b", "c", "d", "e").map(Orders::paid).toList();
        await(orders.emit("one", List.of(placed("a"))));

        assertThatThrownBy(() -> await(orders.emit("one", five)))
                .isInstanceOfSatisfying(
                        SubmissionException.class, e -> assertThat(e.reply()).isInstanceOf(Reply.Refused.class));
        assertThat(Orders.keysOf(orders, "payment.received")).isEmpty();
        assertThat(await(orders.emit("two", five))).isEqualTo(await(orders.emit("two", five)));
        assertThat(Orders.keysOf(orders, "payment.received")).hasSize(5);
    }

    @Test
    void healthIsToldForEachPartition() {
        String role = "bowline.cluster.role = worker";
        Machine worker = start(node("pekko.cluster.roles = [worker]"), 2, Orders.PROGRAMME, role);
        Machine orders = start(node(), 2, Orders.PROGRAMME, role);
        await(orders.started());
        while (!await(orders.health()).ready()) {
            // A busy machine may miss the fifth of a second that these settings allow.
        }
        assertThat(await(worker.health()).logs()).extracting(Health.Log::id).containsExactly("orders~0", "orders~1");

        worker.close();

        assertThat(await(orders.health()).logs())
                .extracting(Health.Log::status)
                .containsOnly(Health.Status.UNAVAILABLE);
        try (var http = dev.bowline.server.Server.of(orders).port(0).start()) {
            assertThat(Stream.of("health", "health/ready"))
                    .map(path -> await(HttpClient.newHttpClient()
                                    .sendAsync(
                                            HttpRequest.newBuilder(http.uri().resolve(path))
                                                    .build(),
                                            HttpResponse.BodyHandlers.discarding()))
                            .statusCode())
                    .containsExactly(503, 200);
        }
        assertThat(await(worker.health()).logs()).extracting(Health.Log::status).containsOnly(Health.Status.STOPPED);
    }

    @Test
    void whileAPartitionIsAwayItsDeadlinesAreDecidedByWhenFactsWereTaken() {
        String role = "bowline.cluster.role = worker";
        Machine worker = start(node("pekko.cluster.roles = [worker]"), 1, Orders.PROGRAMME, role);
        Machine one = start(node(), 1, Orders.PROGRAMME, role);
        Machine other = start(node(), 1, Orders.PROGRAMME, role);
        await(one.emit(
                placed("early"),
                placed("early too"),
                placed("late"),
                Emission.fact("d", "order.doubted", JsonObject.EMPTY)));
        await(other.started());
        worker.close();

        List<CompletionStage<Receipt>> receipts =
                new ArrayList<>(List.of(one.emit(paid("early")), other.emit(paid("early too"))));
        CompletionStage<Receipt> answered = one.respond("d", "ask#1", true);
        clock.advance(Duration.ofDays(2));
        receipts.add(other.emit(paid("late")));
        start(node("pekko.cluster.roles = [worker]"), 1, Orders.PROGRAMME, role);
        receipts.forEach(Orders::await);
        await(one.quiescence());

        assertThat(await(answered).count()).isOne();
        assertThat(Orders.keysOf(one, "order.shipped")).containsExactlyInAnyOrder("early", "early too");
        assertThat(Orders.keysOf(one, "knot.expired")).containsExactly("late");
    }
}
