package dev.bowline.benchmarks.machine;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import dev.bowline.actors.Bowline;
import dev.bowline.actors.Machine;
import dev.bowline.actors.MachineBuilder;
import dev.bowline.actors.Receipt;
import dev.bowline.benchmarks.machine.Shop.Shipment;
import dev.bowline.config.Programme;
import dev.bowline.core.Emission;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.concurrent.CompletionStage;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The order join as one knot, one bind and one function, with default settings: SQLite, every commit synced. */
final class BowlineJoin implements AutoCloseable {
    private static final String PROGRAMME = """
            pipeline: shop
            descriptors:
              - { id: ship, action: operator, on: complete, service: { function: ship, emit: { writes: order.shipped } } }
            knots:
              - id: complete
                strategy: deterministic
                wind:
                  collect:
                    - { as: order, match: order.placed }
                    - { as: payment, match: payment.received }
                    - { as: stock, match: stock.reserved }
                condition: order != null && payment != null && stock != null
            """;

    private static final String OTHER_KNOT =
            "  - { id: other-N, strategy: deterministic, wind: { collect: [{ as: a, match: other.N }] }, condition: a != null }\n";

    /** How many facts the sender has under way: four windows. */
    private static final int FACTS_IN_FLIGHT = 12 * Shop.WINDOW;

    private final Machine machine;
    private final List<IntFunction<Emission>> allFacts;

    BowlineJoin(Path data) {
        this(data, Payloads.JSON, 0, ConfigFactory.empty());
    }

    BowlineJoin(Path data, Payloads payloads, int otherKnots, Config settings) {
        allFacts = payloads.facts();
        machine = builder(data, payloads, otherKnots).settings(settings).start();
        await(machine.started());
    }

    static MachineBuilder builder(Path data, Payloads payloads, int otherKnots) {
        String others = IntStream.range(0, otherKnots)
                .mapToObj(n -> OTHER_KNOT.replace("N", "" + n))
                .collect(Collectors.joining());
        return Bowline.machine("shop")
                .programme(Programme.parse(PROGRAMME + others))
                .controller(payloads.ship())
                .dataDirectory(data);
    }

    Machine machine() {
        return machine;
    }

    /** Sends all three facts of these keys, so many to a submission, and returns when every result is durable. */
    void join(int from, int to, int perSubmission) {
        send(from, to, allFacts, perSubmission);
    }

    /** Sends only the first so many facts of these keys. */
    void open(int from, int to, int facts) {
        send(from, to, allFacts.subList(0, facts), Shop.WINDOW);
    }

    /** Sends the facts that {@link #open} left out. */
    void finish(int from, int to, int factsSent) {
        send(from, to, allFacts.subList(factsSent, allFacts.size()), Shop.WINDOW);
    }

    private void send(int from, int to, List<IntFunction<Emission>> facts, int perSubmission) {
        Deque<CompletionStage<Receipt>> inFlight = new ArrayDeque<>();
        for (int window = from; window < to; window += Shop.WINDOW) {
            int end = Math.min(window + Shop.WINDOW, to);
            for (IntFunction<Emission> fact : facts) {
                for (int first = window; first < end; first += perSubmission) {
                    Emission[] submission = new Emission[Math.min(perSubmission, end - first)];
                    for (int i = 0; i < submission.length; i++) {
                        submission[i] = fact.apply(first + i);
                    }
                    inFlight.add(machine.emit(submission));
                    if (inFlight.size() * perSubmission >= FACTS_IN_FLIGHT) {
                        await(inFlight.remove());
                    }
                }
            }
        }
        inFlight.forEach(BowlineJoin::await);
        await(machine.quiescence());
    }

    /** Milliseconds from sending a lone key's last fact until its result is durable. */
    double loneKey(int number) {
        open(number, number + 1, 2);
        long start = System.nanoTime();
        await(machine.emitAndAwait(allFacts.get(2).apply(number), Duration.ofMinutes(1), "order.shipped"));
        return Rounds.millisSince(start);
    }

    /** Reads the log back, and checks that it holds the results of exactly these keys. */
    void check(int from, int to) {
        LongSummaryStatistics cents = new LongSummaryStatistics();
        await(machine.history(0)
                .filter(tuple -> tuple.isFact("order.shipped"))
                .runForeach(
                        tuple ->
                                cents.accept(tuple.fact().result(Shipment.class).cents()),
                        machine.system()));
        Shop.check(from, to, cents.getCount(), cents.getSum());
    }

    private static <T> T await(CompletionStage<T> stage) {
        return stage.toCompletableFuture().join();
    }

    @Override
    public void close() {
        machine.close();
    }
}
