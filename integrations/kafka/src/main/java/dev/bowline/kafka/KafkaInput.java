package dev.bowline.kafka;

import static java.util.Objects.requireNonNull;

import dev.bowline.actors.Health;
import dev.bowline.actors.Machine;
import dev.bowline.actors.MachineException;
import dev.bowline.config.Programme;
import dev.bowline.core.Emission;
import dev.bowline.core.HeapShare;
import dev.bowline.core.json.Json;
import dev.bowline.membrane.Stages;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Metrics;
import io.micrometer.core.instrument.Tags;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.GroupAuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.pekko.Done;
import org.apache.pekko.actor.Cancellable;
import org.apache.pekko.actor.CoordinatedShutdown;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes a topic's committed records into a machine, each exactly once. It runs on a thread of its own, from when the machine has started
 * until either is closed. Thread-safe.
 *
 * <pre>{@code
 * KafkaInput.of("payments", "shop.payments", Map.of("bootstrap.servers", brokers)).type("payment.received").start(orders);
 * }</pre>
 */
public final class KafkaInput implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(KafkaInput.class);
    /** A broker's answer does not show that trouble with the group or the dead-letter topic is over. That takes so long without it. */
    private static final Duration DOUBT = Duration.ofSeconds(15);

    private static final long RETRY_MILLIS = 1000;

    /** Makes a record's facts. Those for one log are written together or not at all. One thread calls it, and may give it a record again. */
    @FunctionalInterface
    public interface Decoder {
        /** Kafka's {@code RetriableException} has the record read again later. Any other exception makes it a bad record. */
        List<Emission> decode(ConsumerRecord<byte[], byte[]> record) throws Exception;
    }

    record Options(
            String name,
            String topic,
            Clients clients,
            Decoder decoder,
            @Nullable String deadLetters,
            boolean fromLatest,
            long roomBytes) {
        /** A partition's number follows it. */
        String feedPrefix() {
            return "kafka/" + name + "/";
        }
    }

    /** The options of an input. Each refuses a bad value at once, with an {@link IllegalArgumentException}. */
    public static final class Builder {
        private final String name;
        private final String topic;
        private final Clients clients;
        private Decoder decoder = Records.typedByHeader(Records.TYPE);
        private @Nullable String deadLetters;
        private @Nullable String fixedType;
        private boolean fromLatest;
        private long roomBytes = HeapShare.SUBMISSIONS.atMost(64 << 20);
        private MeterRegistry meters = Metrics.globalRegistry;

        private Builder(String name, String topic, Map<String, ?> client) {
            this.name = Names.name(name);
            this.topic = Names.topic(topic);
            this.clients = new Clients(client);
        }

        /** Every record is a fact of this type. Otherwise the header {@code bowline.type} says, as an output writes it. */
        public Builder type(String factType) {
            decoder = Records.ofType(Names.text(factType, "a type"));
            fixedType = factType;
            return this;
        }

        /** Each record's type is in this header. */
        public Builder typeHeader(String header) {
            return decoder(Records.typedByHeader(Names.text(header, "a header's name")));
        }

        /** Each record's type is in this field of its value. */
        public Builder typeField(String field) {
            return decoder(Records.typedByField(Names.text(field, "a field's name")));
        }

        /** In place of the rule that a record's key is the fact's key, and its value the data as JSON. */
        public Builder decoder(Decoder own) {
            decoder = requireNonNull(own, "decoder");
            fixedType = null;
            return this;
        }

        /** Bad records go there. Otherwise the first one stops the input. */
        public Builder deadLetterTopic(String deadLetterTopic) {
            deadLetters = Names.deadLetterTopic(deadLetterTopic, topic);
            return this;
        }

        /** If the machine has no bookmark of this input, it leaves out the records that the topic has already. */
        public Builder fromLatest() {
            fromLatest = true;
            return this;
        }

        /** In place of Micrometer's global registry. */
        public Builder metrics(MeterRegistry registry) {
            meters = registry;
            return this;
        }

        Builder room(long bytes) {
            roomBytes = bytes;
            return this;
        }

        private void check(String type, Programme programme) {
            List<String> declared = programme.inputs().stream()
                    .flatMap(input -> Stream.concat(Stream.of(input.writes()), input.ends().stream()))
                    .toList();
            String quoted = Json.of(type).toString();
            if (!declared.isEmpty() && !declared.contains(type)) {
                throw new IllegalArgumentException("the Kafka input " + name + " has the type " + type + ", but "
                        + programme.id() + " takes only " + declared);
            } else if (declared.isEmpty()
                    && programme.definitions().stream()
                            .noneMatch(definition ->
                                    definition.payload().toString().contains(quoted))) {
                LOG.warn("The Kafka input {} has the type {}, which nothing in {} names", name, type, programme.id());
            }
        }

        /**
         * Returns at once. The input waits in the background for the machine, the brokers and the topic.
         *
         * @throws IllegalArgumentException if the programme declares its inputs, and none has this one's {@link #type}
         */
        public KafkaInput start(Machine machine) {
            if (fixedType != null && machine.programme().isPresent()) {
                check(fixedType, machine.programme().get());
            }
            KafkaInput input = new KafkaInput(
                    new Options(name, topic, clients, decoder, deadLetters, fromLatest, roomBytes), machine, meters);
            // On SIGTERM it leaves its group before the JVM ends, so that its partitions move at once.
            Cancellable task = CoordinatedShutdown.get(machine.system())
                    .addCancellableTask(CoordinatedShutdown.PhaseServiceUnbind(), "bowline-kafka-" + name, input::stop);
            var unused = input.ended.thenRun(task::cancel);
            // Records that met their deadlines may be waiting in the topic while it cannot be read.
            Cancellable holds = machine.attendFeeds("kafka/" + name);
            var unusedToo = input.stopped.thenRun(holds::cancel);
            machine.termination().whenComplete((done, problem) -> input.stop());
            new Thread(input::run, "bowline-kafka-" + machine.id() + "-" + name).start();
            return input;
        }
    }

    /**
     * Begins to set up an input.
     *
     * @param name the machine keeps its bookmarks under this, so under another name the topic is read again
     * @param client the properties of Kafka's clients, with {@code bootstrap.servers}
     */
    public static Builder of(String name, String topic, Map<String, ?> client) {
        return new Builder(name, topic, client);
    }

    private final Options options;
    private final Machine machine;
    private final MeterRegistry meters;
    private final Counter deadLetters;
    private final List<Gauge> gauges;
    private final CompletableFuture<Boolean> stopped = new CompletableFuture<>();
    private final CompletableFuture<Done> ended = new CompletableFuture<>();
    private volatile Health.Log health;
    private volatile long lag;
    private volatile long doubtedUntil = System.nanoTime();
    private volatile @Nullable InputSession session;

    private KafkaInput(Options options, Machine machine, MeterRegistry meters) {
        this.options = options;
        this.machine = machine;
        this.meters = meters;
        this.health = new Health.Log("kafka/" + options.name(), Health.Status.STARTING, null);
        Tags tags = Tags.of("machine", machine.id(), "input", options.name());
        this.deadLetters = Counter.builder("bowline.kafka.input.dead.letters")
                .description("Bad records that went to the dead-letter topic")
                .tags(tags)
                .register(meters);
        this.gauges = List.of(
                Gauge.builder("bowline.kafka.input.lag", () -> lag)
                        .description(
                                "Offsets between the bookmarks and the ends of the partitions that this process reads")
                        .tags(tags)
                        .register(meters),
                Gauge.builder("bowline.kafka.input.ready", () -> health.status() == Health.Status.READY ? 1 : 0)
                        .description("1 while the input is reading")
                        .tags(tags)
                        .register(meters));
    }

    /**
     * What it is doing: {@code STARTING} until its machine has started and a broker has answered, then {@code READY}, {@code UNAVAILABLE}
     * while it waits for Kafka, {@code FAILED} if it cannot go on, or {@code STOPPED}. The reason may quote a record.
     */
    public Health.Log health() {
        return health;
    }

    private void run() {
        while (!stopped.isDone() && health.status() != Health.Status.FAILED) {
            try {
                runSession();
            } catch (RuntimeException | Error wrapped) {
                Throwable problem = Stages.causeOf(wrapped);
                if (stopped.isDone() || problem instanceof MachineException) {
                    var unused = stop();
                } else if (problem instanceof KafkaException) {
                    if (problem instanceof DeadLetters.Unreachable || problem instanceof GroupAuthorizationException) {
                        doubtedUntil = System.nanoTime() + DOUBT.toNanos();
                    }
                    unavailable(problem);
                    stopped.copy()
                            .completeOnTimeout(false, RETRY_MILLIS, TimeUnit.MILLISECONDS)
                            .join();
                } else {
                    fail(problem);
                }
            }
        }
        ended.complete(Done.done());
    }

    private void runSession() {
        CompletableFuture.anyOf(stopped, machine.started().toCompletableFuture())
                .join();
        if (stopped.isDone()) {
            return;
        }
        InputSession next = new InputSession(options, machine, new InputSession.Watcher() {
            @Override
            public void probed(long offsets, @Nullable Throwable problem) {
                lag = offsets;
                if (problem != null) {
                    unavailable(Stages.causeOf(problem));
                } else if (System.nanoTime() - doubtedUntil >= 0) {
                    become(Health.Status.READY, null);
                }
            }

            @Override
            public void deadLettered() {
                deadLetters.increment();
                doubtedUntil = System.nanoTime();
            }
        });
        session = next;
        if (stopped.isDone()) {
            next.end();
        }
        next.run();
    }

    private void unavailable(Throwable problem) {
        String reason = problem instanceof UnknownTopicOrPartitionException
                ? "there is no topic " + options.topic()
                : "cannot read " + options.topic() + ": " + Clients.explain(problem);
        if (become(Health.Status.UNAVAILABLE, reason)) {
            LOG.warn("The Kafka input {} of {} is waiting: {}", options.name(), machine.id(), reason);
        }
    }

    private void fail(Throwable problem) {
        boolean isExplained = problem instanceof IllegalArgumentException;
        String reason = "topic " + options.topic() + ": " + (isExplained ? problem.getMessage() : problem);
        become(Health.Status.FAILED, reason);
        LOG.atError()
                .setCause(isExplained ? null : problem)
                .log("The Kafka input {} of {} has stopped: {}", options.name(), machine.id(), reason);
    }

    /** Whether that is another status. A late answer from a broker does not undo an end. */
    private synchronized boolean become(Health.Status status, @Nullable String reason) {
        Health.Status before = health.status();
        if (before == Health.Status.FAILED || before == Health.Status.STOPPED) {
            return false;
        }
        health = new Health.Log(health.id(), status, reason);
        return before != status;
    }

    /** Completes once its thread has done. */
    private CompletionStage<Done> stop() {
        if (stopped.complete(true)) {
            become(Health.Status.STOPPED, null);
            gauges.forEach(meters::remove);
        }
        InputSession last = session;
        if (last != null) {
            last.end();
        }
        return ended;
    }

    /** Stops reading, and blocks until its consumer is closed. What it has read and not written is read again at the next start. */
    @Override
    public void close() {
        stop().toCompletableFuture().join();
    }
}
