package dev.bowline.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.actors.Bowline;
import dev.bowline.actors.Machine;
import dev.bowline.actors.MachineBuilder;
import dev.bowline.config.Programme;
import dev.bowline.core.Tuple;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.pekko.stream.javadsl.Sink;

/** The programme of these tests, its records, and ways to wait. */
final class Shop {
    private static final Programme PROGRAMME = Programme.parse("""
            pipeline: shop
            descriptors:
              - { id: echo, when: { call: said }, writes: echoed }
              - id: deal
                when: { offer: offer.made, reply: { match: offer.accepted, if: offer != null } }
                wind: { timeout: 1h, expires_as: offer.lapsed }
                writes: deal.struck
            """);

    /** Only a hang takes this long. */
    static final Duration PATIENCE = Duration.ofMinutes(2);

    private Shop() {}

    static MachineBuilder machine(Path data) {
        return Bowline.machine("shop").programme(PROGRAMME).dataDirectory(data);
    }

    static ProducerRecord<String, String> record(String topic, String key, String type, String value) {
        return typed(new ProducerRecord<>(topic, key, value), type);
    }

    static ProducerRecord<String, String> typed(ProducerRecord<String, String> record, String type) {
        record.headers().add("bowline.type", type.getBytes(UTF_8));
        return record;
    }

    static ProducerRecord<String, String> said(String topic, String key) {
        return record(topic, key, "said", "{}");
    }

    /** Each has its number as {@code n}. They share 100 keys. */
    static List<ProducerRecord<String, String>> numbered(String topic, int from, int to) {
        return IntStream.range(from, to)
                .mapToObj(n -> record(topic, "k" + n % 100, "said", "{\"n\": " + n + "}"))
                .toList();
    }

    /** Each number below the count comes once, and those of a key in order. */
    static void assertOnceInOrder(List<Long> numbers, int count) {
        long[] last = IntStream.range(0, 100).mapToLong(key -> key - 100).toArray();
        for (long n : numbers) {
            assertThat(n).isEqualTo(last[(int) n % 100] += 100);
        }
        assertThat(numbers.size()).isEqualTo(count);
    }

    static List<Tuple> facts(Machine machine, String type) {
        return machine.partitions().stream()
                .flatMap(log ->
                        await(log.history(0).filter(tuple -> tuple.isFact(type)).runWith(Sink.seq(), machine.system()))
                                .stream())
                .toList();
    }

    /** Once there are so many at least. */
    static List<String> keys(Machine machine, String type, int count) {
        await(machine.facts(0, type).take(count).runWith(Sink.ignore(), machine.system()));
        return facts(machine, type).stream().map(Tuple::key).toList();
    }

    static List<Long> numbersSaid(Machine machine) {
        return facts(machine, "said").stream()
                .map(tuple -> tuple.fact().data().path("n").asLong())
                .toList();
    }

    static <T> T await(CompletionStage<T> stage) {
        return get(stage.toCompletableFuture());
    }

    static <T> T get(Future<T> future) {
        try {
            return future.get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
        } catch (ExecutionException | InterruptedException | TimeoutException e) {
            throw new AssertionError(e);
        }
    }

    static void until(BooleanSupplier condition) {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            assertThat(System.nanoTime() - start).as("the wait for a condition").isLessThan(PATIENCE.toNanos());
            LockSupport.parkNanos(20_000_000);
        }
    }
}
