package dev.bowline.kafka;

import dev.bowline.membrane.Stages;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Where an input's bad records go. Thread-safe. */
final class DeadLetters implements AutoCloseable {
    /** The topic cannot take a letter for now. */
    static final class Unreachable extends KafkaException {
        private static final long serialVersionUID = 1;

        Unreachable(String topic, Throwable cause) {
            super("a bad record waits for the dead-letter topic " + topic, cause);
        }
    }

    private static final Logger LOG = LoggerFactory.getLogger(KafkaInput.class);
    private static final Duration WARN_EVERY = Duration.ofSeconds(10);

    private final @Nullable String topic;
    private final @Nullable Producer<byte[], byte[]> producer;
    private final Runnable count;
    private long warnedAt = System.nanoTime() - WARN_EVERY.toNanos();

    /** A producer blocks while it looks for its topic, which neither the consumer's thread nor a machine's may do. */
    private final ExecutorService sender = Executors.newSingleThreadExecutor();

    DeadLetters(Clients clients, @Nullable String topic, Runnable count) {
        this.topic = topic;
        this.count = count;
        // A letter is larger than its record. The topic's own limit is the one to judge it.
        this.producer = topic == null
                ? null
                : clients.orElse("max.request.size", 32 << 20).producer(null);
    }

    /** Completes when the broker has the letter. It fails with an {@link IllegalArgumentException} if the input must stop at this record. */
    CompletableFuture<?> send(ConsumerRecord<byte[], byte[]> record, String cause) {
        String bad = "the record at offset " + record.offset() + " is bad: " + Records.cut(cause);
        if (topic == null || producer == null) {
            return CompletableFuture.failedFuture(
                    new IllegalArgumentException(bad + ". To go past it, give the input a dead-letter topic"));
        }
        var letter = Records.deadLetter(topic, record, cause);
        CompletableFuture<Boolean> stored = new CompletableFuture<>();
        Callback acknowledged = (place, problem) -> {
            var unused = problem == null ? stored.complete(true) : stored.completeExceptionally(problem);
        };
        Runnable send = () -> {
            var unused = producer.send(letter, acknowledged);
        };
        return CompletableFuture.runAsync(send, sender)
                .thenCompose(sent -> stored)
                .thenRun(() -> note(record))
                .exceptionally(wrapped -> {
                    Throwable problem = Stages.causeOf(wrapped);
                    throw problem instanceof RetriableException
                                    || problem instanceof AuthorizationException
                                    || problem instanceof AuthenticationException
                            ? new Unreachable(topic, problem)
                            : new IllegalArgumentException(
                                    bad + ". Nor will " + topic + " take it: " + problem.getMessage(), problem);
                });
    }

    /** The warning leaves out the cause, which may quote the record. */
    private synchronized void note(ConsumerRecord<?, ?> record) {
        count.run();
        if (System.nanoTime() - warnedAt >= WARN_EVERY.toNanos()) {
            warnedAt = System.nanoTime();
            LOG.warn(
                    "The record at offset {} in partition {} of {} is bad, and has gone to {} with its cause. Any more in the next {} s are only counted",
                    record.offset(),
                    record.partition(),
                    record.topic(),
                    topic,
                    WARN_EVERY.toSeconds());
        }
    }

    @Override
    public void close() {
        sender.shutdownNow();
        if (producer != null) {
            producer.close(Duration.ZERO);
        }
    }
}
