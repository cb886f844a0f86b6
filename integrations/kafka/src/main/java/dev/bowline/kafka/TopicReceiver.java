package dev.bowline.kafka;

import static java.util.Objects.requireNonNull;

import dev.bowline.actors.Delivery;
import dev.bowline.actors.Receiver;
import dev.bowline.core.Tuple;
import dev.bowline.membrane.Stages;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.RecordBatchTooLargeException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes one log's facts to an output's topic, and its position to the {@link PositionTopic}: after them, or in one transaction. */
final class TopicReceiver implements Receiver {
    private static final Logger LOG = LoggerFactory.getLogger(KafkaOutput.class);

    private record Failure(int index, Throwable cause) {
        /** Whether it is about the record, and will come again. */
        boolean isRefusal() {
            return cause instanceof RecordTooLargeException
                    || cause instanceof RecordBatchTooLargeException
                    || cause instanceof InvalidRecordException;
        }
    }

    private final KafkaOutput.Options options;
    private final String log;
    private final Map<String, Tuple> refused;
    private final PositionTopic positions;
    private final Producer<byte[], byte[]> producer;

    /** @param refused by log, the fact that holds it up. It outlasts receivers, so that each try does not repeat the facts before that one */
    TopicReceiver(KafkaOutput.Options options, String log, Map<String, Tuple> refused) {
        this.options = options;
        this.log = log;
        this.refused = refused;
        this.positions = new PositionTopic(options.clients(), options.topic(), options.name(), log);
        String prefix = options.clients().property("transactional.id", "bowline");
        this.producer = options.clients()
                .producer(
                        options.exactlyOnce() ? String.join("/", prefix, options.topic(), options.name(), log) : null);
    }

    @Override
    public Optional<String> position() throws InterruptedException, ExecutionException {
        positions.createIfMissing(producer);
        if (options.exactlyOnce()) {
            // It fences the log's last writer, and settles the transaction that that left.
            producer.initTransactions();
            producer.beginTransaction();
        }
        producer.send(positions.probe()).get();
        if (options.exactlyOnce()) {
            producer.commitTransaction();
        }
        return positions.read();
    }

    /** One refusal fails the records around it too. So from the first failure on they go one by one, which shows the one to blame. */
    @Override
    public void take(List<Delivery> batch, String position) throws InterruptedException, ExecutionException {
        List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>(batch.size());
        batch.forEach(delivery -> records.add(Records.of(options.topic(), delivery, encode(delivery))));
        Tuple suspect = refused.get(log);
        int failedAt = suspect == null
                ? -1
                : batch.stream().map(Delivery::tuple).toList().indexOf(suspect);
        for (Failure failure; (failure = write(records, failedAt, position)) != null; failedAt = failure.index()) {
            int index = failure.index();
            boolean wasAlone = failedAt >= 0 && index >= failedAt;
            if (failure.cause() instanceof RetriableException || (wasAlone && !failure.isRefusal())) {
                throw new KafkaException(
                        "cannot write to " + records.get(index).topic() + ": " + failure.cause(), failure.cause());
            } else if (wasAlone) {
                records.set(
                        index, deadLetter(batch.get(index), records.get(index).topic(), failure.cause()));
            }
        }
        refused.remove(log);
    }

    private byte[] encode(Delivery delivery) {
        try {
            return requireNonNull(options.encoder().encode(delivery), "it gave null");
        } catch (Exception e) {
            throw new IllegalArgumentException(
                    "the encoder failed on the fact at offset " + delivery.offset() + " of " + log + ": " + e, e);
        }
    }

    private ProducerRecord<byte[], byte[]> deadLetter(Delivery delivery, String refusedBy, Throwable cause) {
        String deadLetters = options.deadLetters();
        String refusal = refusedBy + " will not take the fact at offset " + delivery.offset() + " of " + log + ": "
                + cause.getMessage();
        if (deadLetters == null || deadLetters.equals(refusedBy)) {
            refused.put(log, delivery.tuple());
            throw new IllegalArgumentException(
                    refusal + (deadLetters == null ? " To go past it, give the output a dead-letter topic" : ""),
                    cause);
        }
        LOG.warn("{} A dead letter stands for it in {}", refusal, deadLetters);
        return Records.deadLetter(deadLetters, delivery, options.topic(), String.valueOf(cause.getMessage()));
    }

    /** One try, of which the last failed at that index; -1 for the first. Gives the first failure, if there is one. */
    private @Nullable Failure write(List<ProducerRecord<byte[], byte[]>> records, int failedAt, String position)
            throws InterruptedException, ExecutionException {
        int alone = failedAt < 0 ? records.size() : failedAt;
        if (options.exactlyOnce()) {
            producer.beginTransaction();
            var unused = producer.send(positions.record(position));
        }
        // With no transaction to undo them, those before the failure are in the topic.
        Failure failure = failedAt < 0 || options.exactlyOnce() ? send(records, 0, alone) : null;
        for (int i = alone; failure == null && i < records.size(); i++) {
            failure = send(records, i, i + 1);
        }
        if (options.exactlyOnce() && failure == null) {
            producer.commitTransaction();
        } else if (options.exactlyOnce()) {
            producer.abortTransaction();
        } else if (failure == null) {
            Future<?> stored = producer.send(positions.record(position));
            producer.flush();
            stored.get();
        }
        return failure;
    }

    /** It sends no more once one has failed, since they would overtake that one. */
    private @Nullable Failure send(List<ProducerRecord<byte[], byte[]>> records, int from, int to)
            throws InterruptedException {
        List<Future<?>> acks = new ArrayList<>(to - from);
        AtomicBoolean hasFailed = new AtomicBoolean();
        Failure thrown = null;
        try {
            for (int i = from; i < to && !hasFailed.get(); i++) {
                acks.add(producer.send(
                        records.get(i), (place, problem) -> hasFailed.compareAndSet(false, problem != null)));
            }
        } catch (KafkaException e) {
            // A transaction takes no more once it has failed.
            thrown = new Failure(from + acks.size(), e);
        }
        producer.flush();
        for (int i = 0; i < acks.size(); i++) {
            try {
                acks.get(i).get();
            } catch (ExecutionException e) {
                return new Failure(from + i, Stages.causeOf(e));
            }
        }
        return thrown;
    }

    @Override
    public void close() {
        producer.close(Duration.ZERO);
    }
}
