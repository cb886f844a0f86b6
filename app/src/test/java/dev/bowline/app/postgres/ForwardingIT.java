package dev.bowline.app.postgres;

import static dev.bowline.app.postgres.Orders.await;
import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.ConfigFactory;
import dev.bowline.actors.Bowline;
import dev.bowline.actors.Machine;
import dev.bowline.app.Cli;
import dev.bowline.config.Programme;
import dev.bowline.core.Emission;
import dev.bowline.core.Kind;
import dev.bowline.core.Tuple;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.CauseFinder;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.stream.javadsl.Sink;
import org.junit.jupiter.api.Test;

/** Binds that write on the keys of other partitions. */
class ForwardingIT extends OnACluster {
    /** A baton goes from key to key along its route. */
    private static final String RELAY = """
            pipeline: orders
            knots:
              - { id: start, strategy: deterministic, wind: { collect: [{ as: run, match: start }] }, condition: run != null }
              - { id: second, strategy: deterministic, wind: { collect: [{ as: run, match: one, field: understanding }] }, condition: run != null }
              - { id: third, strategy: deterministic, wind: { collect: [{ as: run, match: two, field: result }] }, condition: run != null }
            descriptors:
              - { id: one, action: emit, on: start, writes: one, key: 'run.route[0]' }
              - { id: two, action: operator, on: second, service: { compute: activation.run.run, emit: { writes: two, key: 'activation.run.run.route[1]' } } }
              - { id: home, action: emit, on: third, writes: home, key: 'run.route[2]' }
            """;

    private Machine orders(ActorSystem<?> system) {
        return Bowline.machine("orders")
                .programme(Programme.load(Cli.ROOT.resolve("examples/orders")))
                .function("ship", JsonObject.class, scope -> Map.of())
                .function("refund", JsonObject.class, scope -> Map.of())
                .settings(ConfigFactory.parseString("bowline.cluster.partitions = 8"))
                .start(system);
    }

    private static List<Emission> order(int n) {
        return List.of(
                Emission.fact("order-" + n, "order.placed", Map.of("customer", "c" + n % 5, "amount", n + 1)),
                Emission.fact("order-" + n, "payment.received", Map.of("id", "p", "amount", n + 1)));
    }

    @Test
    void theOrdersExampleGivesExactTotalsThroughAHandover() {
        Machine first = orders(node());
        await(first.started());
        Machine second = orders(node());
        IntStream.range(0, 200).mapToObj(n -> second.emit(order(n))).toList().forEach(Orders::await);
        first.stop();
        IntStream.range(200, 400).mapToObj(n -> second.emit(order(n))).toList().forEach(Orders::await);

        await(second.quiescence());

        for (int customer = 0; customer < 5; customer++) {
            int own = customer;
            int total = IntStream.range(0, 400)
                    .filter(n -> n % 5 == own)
                    .map(n -> n + 1)
                    .sum();
            assertThat(await(second.state("customer/c" + customer)).clews().get("account"))
                    .isEqualTo(JsonObject.of("orders", 80, "total", total));
        }
        assertThat(Orders.keysOf(second, "customer.charged")).hasSize(400);
        assertThat(Orders.keysOf(second, "sys.forwarded")).hasSizeBetween(200, 399);
        Cli.run("verify", "--data", url).succeeded();
    }

    @Test
    void quiescenceCausesAndOutcomesFollowAFactThroughThreePartitionsAndBack() {
        Machine relay = start(node(), 3, RELAY);
        List<String> keys = relay.partitions().stream()
                .map(log -> IntStream.range(0, 100)
                        .mapToObj(n -> "k" + n)
                        .filter(key -> relay.partitionOf(key).equals(log))
                        .findFirst()
                        .orElseThrow())
                .toList();
        String home = keys.get(0);
        Emission start = Emission.fact(home, "start", Map.of("route", List.of(keys.get(1), keys.get(2), home)));

        relay.emit(start);
        await(relay.quiescence());
        assertThat(Orders.keysOf(relay.partitionOf(home), "home")).containsExactly(home);
        assertThat(await(relay.emitAndAwait(start, Orders.PATIENCE, "home")).type())
                .isEqualTo("home");

        Tuple last = await(relay.history(0, home).runWith(Sink.last(), relay.system()));
        List<CauseFinder.Step> chain = await(relay.partitionOf(home).causes(last.offset()));
        assertThat(chain)
                .filteredOn(step -> step.tuple().kind() == Kind.FACT)
                .extracting(step -> step.log() + " " + step.tuple().fact().type())
                .containsExactly(
                        "orders~0 start",
                        "orders~0 sys.forwarded",
                        "orders~1 sys.arrived",
                        "orders~1 one",
                        "orders~1 service.request",
                        "orders~1 sys.forwarded",
                        "orders~2 sys.arrived",
                        "orders~2 two",
                        "orders~2 sys.forwarded",
                        "orders~0 sys.arrived",
                        "orders~0 home");
        assertThat(Cli.run("explain", "--data", url, "--key", home, "--offset", last.offset())
                        .succeeded()
                        .out())
                .containsSubsequence(
                        "orders~0:",
                        "start",
                        "orders~1:",
                        " in orders~0",
                        "orders~2:",
                        "orders~0:",
                        " in orders~2",
                        "home");
        CauseFinder.Step arrival = chain.get(chain.size() - 2);
        assertThat(arrival.source())
                .isEqualTo(new CauseFinder.Place(
                        "orders~2", chain.get(chain.size() - 3).tuple().offset()));
        assertThat(await(relay.partitionOf(home).causes(last.offset(), 4)))
                .isEqualTo(chain.subList(chain.size() - 4, chain.size()));
    }
}
