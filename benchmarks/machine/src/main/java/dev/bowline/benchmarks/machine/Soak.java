package dev.bowline.benchmarks.machine;

import com.typesafe.config.ConfigFactory;
import dev.bowline.actors.Bowline;
import dev.bowline.actors.Machine;
import dev.bowline.actors.MachineBuilder;
import dev.bowline.config.Programme;
import dev.bowline.core.Emission;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.KeyState;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Orders that come and go, beside work that stays open from start to end. Each order is joined with its payment and closed, and one
 * in ten is shipped by a function first.
 */
final class Soak implements AutoCloseable {
    static final Duration REMEMBER_FOR = Duration.ofSeconds(5);
    static final Duration KEEP = Duration.ofSeconds(10);

    /** So many orders wait for their payment throughout. A tenth as many wait for a caller, and as many again for a retry. */
    static final int WAITING = 1000;

    private static final int SHIPPED_ONE_IN = 10;
    private static final int IN_FLIGHT_MAX = 10;
    private static final String PROGRAMME = """
            pipeline: soak
            closes_on: [order.done]
            descriptors:
              - id: join
                when:
                  order: order.placed
                  cents: { match: payment.received, field: cents, reduce: sum, unique_by: data.id }
                wind: { timeout: 1d }
                writes: order.paid
                data: { parcel: order.parcel, cents: cents }
              - { id: send, when: { paid: { match: order.paid, if: "!data.parcel" } }, writes: order.done }
              - id: ship
                when: { paid: { match: order.paid, if: data.parcel } }
                service: { function: ship }
                writes: order.done
              - id: review
                when: { paid: order.held }
                service: { instruction: Approve it, via: caller }
                writes: order.done
              - { id: refund, when: { paid: order.returned }, service: { function: refund }, writes: order.done }
            """;

    /**
     * The figures of one stretch of orders.
     *
     * @param keys since the start
     * @param diskBytes the most that the folder held
     * @param worstMillis the longest wait for a receipt
     */
    record Step(int keys, long diskBytes, long stateBytes, double keysPerSecond, double worstMillis) {}

    record Paid(long cents) {}

    record Scope(Paid paid) {}

    private final MeterRegistry meters = new SimpleMeterRegistry();
    private final AtomicLong shippedCents = new AtomicLong();
    private final AtomicLong refundedCents = new AtomicLong();
    private final Path data;
    private final Machine machine;
    private volatile boolean bankIsOpen;
    private int keys;

    /** Without {@code bounded}, it has neither {@code remember_for} nor {@code bowline.journal.keep}. */
    Soak(Path data, boolean bounded, UnaryOperator<MachineBuilder> setUp) {
        this.data = data;
        this.machine = setUp.apply(Bowline.machine("soak"))
                .programme(
                        Programme.parse(PROGRAMME + (bounded ? "remember_for: " + REMEMBER_FOR.toSeconds() + "s" : "")))
                .settings(ConfigFactory.parseMap(
                        Map.of("bowline.journal.keep", bounded ? KEEP.toSeconds() + "s" : "off")))
                .function(
                        "ship",
                        Scope.class,
                        scope -> shippedCents.addAndGet(scope.paid().cents()) > 0)
                .function("refund", Scope.class, this::refund)
                .metrics(meters)
                .dataDirectory(data)
                .start();
        emit(WAITING, n -> order("waiting-" + n, false));
        emit(WAITING / 10, n -> Emission.fact("held-" + n, "order.held", JsonObject.of("cents", n)));
        emit(WAITING / 10, n -> Emission.fact("returned-" + n, "order.returned", JsonObject.of("cents", n)));
        await(machine.quiescence());
    }

    private long refund(Scope scope) {
        if (!bankIsOpen) {
            throw new IllegalStateException("the bank is closed");
        }
        return refundedCents.addAndGet(scope.paid().cents());
    }

    /** Sends so many batches of so many orders, each with their payments. {@code pace} is called after each. */
    Step step(int batches, int batchKeys, Consumer<Machine> pace) {
        Deque<CompletionStage<?>> inFlight = new ArrayDeque<>();
        AtomicLong worstNanos = new AtomicLong();
        long diskBytes = 0;
        long start = System.nanoTime();
        for (int batch = 0; batch < batches; batch++) {
            List<Emission> facts = nextBatch(batchKeys);
            long sent = System.nanoTime();
            inFlight.add(machine.emit(facts)
                    .thenRun(() -> worstNanos.accumulateAndGet(System.nanoTime() - sent, Math::max)));
            if (inFlight.size() == IN_FLIGHT_MAX) {
                await(inFlight.remove());
            }
            pace.accept(machine);
            diskBytes = Math.max(diskBytes, bytesIn(data.toFile()));
        }
        inFlight.forEach(Soak::await);
        await(machine.quiescence());
        return new Step(
                keys,
                diskBytes,
                (long) meters.get("bowline.state.size").gauge().value(),
                batches * batchKeys * 1000.0 / Rounds.millisSince(start),
                worstNanos.get() / 1e6);
    }

    private List<Emission> nextBatch(int batchKeys) {
        List<Emission> facts = new ArrayList<>();
        IntStream.range(keys, keys + batchKeys).forEach(n -> facts.add(order(Shop.key(n), n % SHIPPED_ONE_IN == 0)));
        IntStream.range(keys, keys + batchKeys).forEach(n -> facts.add(payment(Shop.key(n), n)));
        keys += batchKeys;
        return facts;
    }

    private static Emission order(String key, boolean isParcel) {
        return Emission.fact(key, "order.placed", JsonObject.of("parcel", isParcel));
    }

    private static Emission payment(String key, int number) {
        return Emission.fact(
                key,
                "payment.received",
                JsonObject.of("id", number, "cents", Shop.payment(number).cents()));
    }

    /** A trim may delete a file meanwhile, which then counts as empty. */
    private static long bytesIn(File file) {
        File[] inside = file.listFiles();
        return inside == null
                ? file.length()
                : Stream.of(inside).mapToLong(Soak::bytesIn).sum();
    }

    /** Finishes the work that has been open all along, and throws unless every order has had its one right result. */
    void finish() {
        check("orders done", keys, count("order.done"));
        bankIsOpen = true;
        emit(WAITING, n -> payment("waiting-" + n, n));
        for (int n = 0; n < WAITING / 10; n++) {
            KeyState held = await(machine.state("held-" + n));
            await(machine.respond("held-" + n, held.requests().get(0).uid(), true));
            KeyState returned = await(machine.state("returned-" + n));
            await(machine.retry(
                    "returned-" + n, String.valueOf(returned.failures().get(0).subject())));
        }
        await(machine.quiescence());
        check("orders done in the end", keys + WAITING + 2 * WAITING / 10, count("order.done"));
        check(
                "cents shipped",
                IntStream.range(0, keys)
                        .filter(n -> n % SHIPPED_ONE_IN == 0)
                        .mapToLong(n -> Shop.payment(n).cents())
                        .sum(),
                shippedCents.get());
        check("cents refunded", IntStream.range(0, WAITING / 10).sum(), refundedCents.get());
        check(
                "items waiting",
                0,
                await(machine.overview(null)).waiting().items().size());
        check("trims that failed", 0, (long)
                meters.get("bowline.trim.failures").counter().count());
    }

    private long count(String factType) {
        return await(machine.overview(null)).types().getOrDefault(factType, 0L);
    }

    private void emit(int count, IntFunction<Emission> fact) {
        await(machine.emit(IntStream.range(0, count).mapToObj(fact).toList()));
    }

    private static void check(String what, long expected, long found) {
        if (found != expected) {
            throw new IllegalStateException(what + ": expected " + expected + ", but got " + found);
        }
    }

    static <T> T await(CompletionStage<T> stage) {
        return stage.toCompletableFuture().join();
    }

    @Override
    public void close() {
        machine.close();
    }
}
