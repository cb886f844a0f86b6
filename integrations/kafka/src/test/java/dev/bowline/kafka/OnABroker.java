package dev.bowline.kafka;

import dev.bowline.actors.Health;
import dev.bowline.actors.Machine;
import dev.bowline.actors.MachineBuilder;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** Machines and inputs that end with their test. */
abstract class OnABroker {
    final Broker broker = Broker.SHARED;
    final SimpleMeterRegistry meters = new SimpleMeterRegistry();
    private final Deque<AutoCloseable> open = new ArrayDeque<>();

    @TempDir
    Path data;

    <T extends AutoCloseable> T closing(T resource) {
        open.push(resource);
        return resource;
    }

    Machine start(MachineBuilder builder) {
        return closing(builder.metrics(meters).start());
    }

    /** It has its topic's name, and so a group of its own. */
    KafkaInput.Builder input(String topic) {
        return KafkaInput.of(topic, topic, broker.client("heartbeat.interval.ms", "100", "metadata.max.age.ms", "300"))
                .metrics(meters);
    }

    static String reasonOnce(KafkaInput input, Health.Status status) {
        Shop.until(() -> input.health().status() == status);
        return input.health().reason();
    }

    static List<String> headers(List<ConsumerRecord<String, String>> records, String name) {
        return records.stream().map(record -> Records.header(record, name)).toList();
    }

    @AfterEach
    void closeAll() throws Exception {
        for (AutoCloseable resource : open) {
            resource.close();
        }
    }
}
