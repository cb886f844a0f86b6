package dev.bowline.outbox;

import static dev.bowline.outbox.Shop.await;
import static dev.bowline.outbox.Shop.order;
import static dev.bowline.outbox.Shop.orders;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.actors.Machine;
import dev.bowline.config.Programme;
import dev.bowline.core.Emission;
import dev.bowline.core.Tuple;
import dev.bowline.core.json.Json;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What holds on every database. */
abstract class OnEachDatabase {
    @TempDir
    Path folder;

    Shop shop;

    abstract String newDatabase() throws Exception;

    @BeforeEach
    void open() throws Exception {
        shop = new Shop(newDatabase(), folder);
    }

    @AfterEach
    void close() {
        shop.close();
    }

    /** Starts so many at the same moment, and waits for all. */
    static void together(int threads, Task task) throws Exception {
        CyclicBarrier start = new CyclicBarrier(threads);
        List<Callable<Integer>> tasks = IntStream.range(0, threads)
                .<Callable<Integer>>mapToObj(index -> () -> {
                    start.await();
                    task.run(index);
                    return index;
                })
                .toList();
        ExecutorService pool = Executors.newCachedThreadPool();
        try {
            for (Future<Integer> done : pool.invokeAll(tasks)) {
                done.get();
            }
        } finally {
            pool.shutdown();
        }
    }

    interface Task {
        void run(int index) throws Exception;
    }

    @Test
    void whatCommitsArrivesAsItWasWrittenAndWhatRollsBackNever() throws Exception {
        Machine machine = shop.machine();
        Outbox outbox = shop.outbox(machine);
        Emission odd = Emission.fact(
                "'; --\0😀", "order.placed", Json.parse("{\"n\":1,\"key\":\"\\u0000é😀\\\\\",\"price\":19.90}"));
        Emission large = Emission.fact(null, "order.placed", Map.of("n", 2, "text", "x".repeat(1 << 20)));

        try (Connection transaction = shop.begin()) {
            outbox.emit(transaction, order("a", 0));
            transaction.rollback();
            outbox.emit(transaction, odd, large);
            outbox.emit(transaction);
            transaction.commit();
        }
        await(outbox.flush());

        List<Emission> logged = Shop.facts(machine, "order.placed").stream()
                .map(Tuple::emission)
                .toList();
        assertThat(logged).containsExactly(odd, large);
        assertThat(logged.get(0)).hasToString(odd.toString());
        assertThat(shop.rows()).isZero();
    }

    @Test
    void aRefusedRowStaysWithItsCauseHoldsUpNoOtherAndCanBeRetried() throws Exception {
        Machine lenient = shop.machine();
        shop.commit(shop.writer(lenient), order("a", 1), order("a", 200), order("a", 3), order("a", 4));
        shop.update("UPDATE bowline_outbox SET body = '{' WHERE id = 3");
        lenient.close();

        Machine strict =
                shop.start(shop.builder("shop").programme(Programme.parse(Shop.PROGRAMME.replace("10000000", "100"))));
        SimpleMeterRegistry meters = new SimpleMeterRegistry();
        Outbox refusing =
                shop.start(Outbox.of(strict, Shop.source(shop::connect)).metrics(meters));
        await(refusing.flush());

        assertThat(orders(strict)).containsExactly(1, 4);
        assertThat(meters.get("bowline.outbox.refused").gauge().value()).isEqualTo(2);
        assertThat(await(refusing.refused()))
                .satisfiesExactly(
                        row -> assertThat(row.cause()).contains("data/n", "100"),
                        row -> assertThat(row.cause()).contains("cannot be read"));
        refusing.close();
        strict.close();
        assertThat(meters.getMeters()).isEmpty();

        Machine mended = shop.machine();
        Outbox outbox = shop.outbox(mended);
        assertThat(await(outbox.retry(2))).isTrue();
        assertThat(await(outbox.retry(2))).isFalse();
        await(outbox.flush());
        assertThat(orders(mended)).containsExactly(1, 4, 200);
        assertThat(outbox.status().refused()).isOne();
    }

    @Test
    void machinesThatStartTogetherShareTheTablesAndGetOnlyTheirOwnRows() throws Exception {
        List<Machine> machines = List.of(shop.machine(), shop.start(shop.builder("Shop's")));
        Outbox[] outboxes = new Outbox[4];
        together(4, index -> {
            Outbox.Builder builder = Outbox.of(machines.get(index % 2), Shop.source(shop::connect));
            outboxes[index] = builder.start();
        });

        try (Outbox a = outboxes[0];
                Outbox b = outboxes[1];
                Outbox c = outboxes[2];
                Outbox d = outboxes[3]) {
            for (int i = 0; i < outboxes.length; i++) {
                shop.commit(outboxes[i], order("a", i));
            }
            await(a.flush());
            await(b.flush());
            assertThat(orders(machines.get(0))).containsExactly(0, 2);
            assertThat(orders(machines.get(1))).containsExactly(1, 3);
        }
    }
}
