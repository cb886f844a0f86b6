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

    private static final Duration POLL = Duration.ofMillis(100);

    private final Clients clients;
    private final TopicPartition partition;
    private final byte[] key;

    PositionTopic(Clients clients, String topic, String output, String log) {
        this.clients = clients;
        this.partition = new TopicPartition(topic + ".bowline-positions", 0);
        this.key = (output + "/" + log).getBytes(UTF_8);
    }

    ProducerRecord<byte[], byte[]> record(String position) {
        return new ProducerRecord<>(partition.topic(), partition.partition(), key, position.getBytes(UTF_8));
    }

    /** The last that was committed. It makes the topic if there is none, and waits for transactions that are open in it. */
    Optional<String> read(Producer<?, ?> producer) throws InterruptedException, ExecutionException {
        try (TopicAdmin admin = new TopicAdmin(clients, partition.topic());
                Consumer<byte[], byte[]> consumer = clients.consumer(null, 1 << 20)) {
            admin.createIfMissing(SETTINGS);
            // It waits until the brokers know of a new topic.
            producer.partitionsFor(partition.topic());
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
