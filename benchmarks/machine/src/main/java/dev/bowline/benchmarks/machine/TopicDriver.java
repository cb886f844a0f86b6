package dev.bowline.benchmarks.machine;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import dev.bowline.benchmarks.machine.Shop.Shipment;
import java.io.IOException;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** Writes the order join's facts to one topic, and checks each committed result in another, whichever engine is between them. */
final class TopicDriver implements AutoCloseable {
    static final String IN = "facts";
    static final String OUT = "shipments";
    static final String TYPE_HEADER = "type";
    static final List<String> TYPES = List.of("order.placed", "payment.received", "stock.reserved");

    private static final Duration SILENCE_MAX = Duration.ofMinutes(2);
    private static final int PAUSE_NANOS_MAX = 20_000_000;

    private final ObjectMapper json = new ObjectMapper();
    private final ObjectReader results = json.readerFor(Shipment.class);
    private final List<byte[]> types =
            TYPES.stream().map(type -> type.getBytes(UTF_8)).toList();
    private final Producer<String, byte[]> producer;
    private final Consumer<String, byte[]> consumer;
    private final Random pauses = new Random(1);

    /** The keys that are complete and have no result yet. */
    private final BitSet due = new BitSet();

    TopicDriver(String broker, int partitions) {
        producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", broker, "batch.size", 256 << 10, "linger.ms", 5),
                new StringSerializer(),
                new ByteArraySerializer());
        consumer = new KafkaConsumer<>(
                Map.of("bootstrap.servers", broker, "isolation.level", "read_committed", "max.poll.records", 10_000),
                new StringDeserializer(),
                new ByteArrayDeserializer());
        consumer.assign(IntStream.range(0, partitions)
                .mapToObj(partition -> new TopicPartition(OUT, partition))
                .toList());
        consumer.seekToBeginning(consumer.assignment());
    }

    /** Sends all three facts of these keys, and returns when it has read every result. */
    void join(int from, int to) throws IOException {
        for (int window = from; window < to; window += Shop.WINDOW) {
            for (int part = 0; part < TYPES.size(); part++) {
                for (int number = window; number < Math.min(to, window + Shop.WINDOW); number++) {
                    send(part, number);
                }
            }
        }
        await(from, to);
    }

    /** Milliseconds from sending a lone key's last fact until its result is read. The pause keeps it out of step with any timer. */
    double loneKey(int number) throws IOException {
        send(0, number);
        send(1, number);
        producer.flush();
        LockSupport.parkNanos(pauses.nextInt(PAUSE_NANOS_MAX));
        long start = System.nanoTime();
        send(2, number);
        await(number, number + 1);
        return Rounds.millisSince(start);
    }

    private void send(int part, int number) throws IOException {
        Object data = part == 0 ? Shop.order(number) : part == 1 ? Shop.payment(number) : Shop.stock(number);
        ProducerRecord<String, byte[]> fact = new ProducerRecord<>(IN, Shop.key(number), json.writeValueAsBytes(data));
        fact.headers().add(TYPE_HEADER, types.get(part));
        // One that is lost shows as a result that never comes.
        var unused = producer.send(fact);
    }

    private void await(int from, int to) throws IOException {
        producer.flush();
        due.set(from, to);
        long heard = System.nanoTime();
        while (!due.isEmpty()) {
            if (read(Duration.ofSeconds(1)) > 0) {
                heard = System.nanoTime();
            } else if (Rounds.millisSince(heard) > SILENCE_MAX.toMillis()) {
                throw new IllegalStateException(due.cardinality() + " results never came");
            }
        }
    }

    /** Once the engine has ended: checks that it wrote nothing more. */
    void requireNoMore() throws IOException {
        for (var end : consumer.endOffsets(consumer.assignment()).entrySet()) {
            while (consumer.position(end.getKey()) < end.getValue()) {
                read(Duration.ofMillis(100));
            }
        }
    }

    private int read(Duration patience) throws IOException {
        int count = 0;
        for (ConsumerRecord<String, byte[]> record : consumer.poll(patience)) {
            int number = Integer.parseInt(
                    record.key(), record.key().indexOf('-') + 1, record.key().length(), 10);
            Shipment wanted = Shop.ship(Shop.order(number), Shop.payment(number), Shop.stock(number));
            if (!due.get(number) || !wanted.equals(results.<Shipment>readValue(record.value()))) {
                throw new IllegalStateException(
                        record.key() + " has a wrong or repeated result: " + new String(record.value(), UTF_8));
            }
            due.clear(number);
            count++;
        }
        return count;
    }

    @Override
    public void close() {
        producer.close(Duration.ZERO);
        consumer.close();
    }
}
