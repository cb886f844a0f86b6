package dev.bowline.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/**
 * Keeps how far an output has come in one log, in a compacted topic beside its own. A consumer group's offsets would not do: they
 * expire, and the last transaction before a long stop would then be repeated.
 */
final class PositionTopic {
    /** Small segments, since the newest is never compacted and each start reads it. */
    private static final Map<String, String> SETTINGS = Map.of("cleanup.policy", "compact", "segment.bytes", "8388608");

    private static final byte[] PROBE_KEY = "probe".getBytes(UTF_8);
    private static final Duration POLL = Duration.ofMillis(100);

    private final Clients clients;
    private final String outputTopic;
    private final TopicPartition partition;
    private final byte[] key;

    PositionTopic(Clients clients, String topic, String output, String log) {
        this.clients = clients;
        this.outputTopic = topic;
        this.partition = new TopicPartition(topic + ".bowline-positions", 0);
        this.key = (output + "/" + log).getBytes(UTF_8);
    }

    ProducerRecord<byte[], byte[]> record(String position) {
        return new ProducerRecord<>(partition.topic(), partition.partition(), key, position.getBytes(UTF_8));
    }

    /** A record that says nothing, and that compaction removes. To write and read it shows at once if a right is missing. */
    ProducerRecord<byte[], byte[]> probe() {
        return new ProducerRecord<>(partition.topic(), partition.partition(), PROBE_KEY, null);
    }

    /** A position that was less safe than the records before it would repeat them, so it has as many replicas. */
    void createIfMissing(Producer<?, ?> producer) throws InterruptedException {
        // The brokers may make the output's topic when it is first asked for.
        producer.partitionsFor(outputTopic);
        try (TopicAdmin admin = new TopicAdmin(clients, partition.topic())) {
            admin.createIfMissing(SETTINGS, outputTopic);
        }
    }

    /** The last that was committed. It waits for transactions that are open in the topic. */
    Optional<String> read() throws InterruptedException, ExecutionException {
        try (TopicAdmin admin = new TopicAdmin(clients, partition.topic());
                Consumer<byte[], byte[]> consumer = clients.consumer(null, 1 << 20)) {
            long end =
                    requireNonNull(admin.ends(Set.of(partition)).get(partition)).get();
            consumer.assign(List.of(partition));
            consumer.seekToBeginning(List.of(partition));
            Optional<byte[]> last = Optional.empty();
            while (consumer.position(partition) < end) {
                for (var record : consumer.poll(POLL)) {
                    last = Arrays.equals(record.key(), key) ? Optional.ofNullable(record.value()) : last;
                }
            }
            return last.map(position -> new String(position, UTF_8));
        }
    }
}
