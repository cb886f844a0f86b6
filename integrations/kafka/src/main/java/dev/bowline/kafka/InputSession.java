package dev.bowline.kafka;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.bowline.actors.Feed;
import dev.bowline.actors.Machine;
import dev.bowline.core.Emission;
import dev.bowline.core.HeapShare;
import dev.bowline.core.Trace;
import dev.bowline.core.internal.log.Positions;
import dev.bowline.membrane.Stages;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/** One consumer's life in an input's group: it polls, decodes, and hands each partition's records to its feed. One thread runs it. */
final class InputSession implements ConsumerRebalanceListener {
    /** What a session tells its input. Any thread may call it. */
    interface Watcher {
        /** The broker has answered, or else has not for this reason. */
        void probed(long lag, @Nullable Throwable problem);

        void deadLettered();
    }

    private static final long HEAP_BYTES = HeapShare.SUBMISSIONS.atMost(64 << 20);
    private static final Duration POLL = Duration.ofMillis(100);
    private static final Duration BRIEFLY = Duration.ofMillis(10);
    private static final Duration PROBE_EVERY = Duration.ofMillis(500);
    private static final Duration LEAVE_WITHIN = Duration.ofSeconds(2);

    private final KafkaInput.Options options;
    private final Machine machine;
    private final Watcher watcher;

    /** It completes to end the session, and fails with what went wrong on another thread. */
    private final CompletableFuture<Boolean> ended = new CompletableFuture<>();

    private final TopicAdmin broker;
    private final Map<TopicPartition, CompletableFuture<Feed>> opening = new HashMap<>();
    private final Map<TopicPartition, PartitionFeed> open = new HashMap<>();
    private final Set<TopicPartition> fetched = new HashSet<>();
    private Map<TopicPartition, OffsetAndMetadata> committed = Map.of();
    private CompletableFuture<?> probe = CompletableFuture.completedFuture(true);
    private long probedAt = System.nanoTime();
    private String topicId = "";
    private @Nullable Consumer<byte[], byte[]> consumer;

    InputSession(KafkaInput.Options options, Machine machine, Watcher watcher) {
        this.options = options;
        this.machine = machine;
        this.watcher = watcher;
        this.broker = new TopicAdmin(options.clients(), options.topic());
    }

    /** Any thread may call it. */
    void end() {
        ended.cancel(false);
    }

    /** It ends only by throwing: a Kafka exception if another session may do better, or a cancellation after {@link #end}. */
    @SuppressWarnings("deprecation") // The close that replaces this one is not in Kafka 3.9.
    void run() {
        DeadLetters deadLetters = null;
        try {
            TopicDescription topic = await(broker.describe());
            deadLetters = new DeadLetters(options.clients(), options.deadLetters(), watcher::deadLettered);
            topicId = topic.topicId().toString();
            if (options.fromLatest()) {
                markEnds(topic);
            }
            String group = options.clients().property("group.id", "bowline." + machine.id() + "." + options.name());
            consumer = options.clients()
                    .consumer(group, new Room(HEAP_BYTES, topic.partitions().size()).fetchBytes());
            consumer.subscribe(List.of(options.topic()), this);
            while (ended.getNow(true)) {
                adopt(deadLetters);
                poll();
                if (probe.isDone() && System.nanoTime() - probedAt > PROBE_EVERY.toNanos()) {
                    notePositions();
                    probe();
                }
            }
        } catch (OffsetOutOfRangeException e) {
            throw outOfRange(e);
        } finally {
            end();
            open.values().forEach(PartitionFeed::close);
            broker.close();
            if (deadLetters != null) {
                deadLetters.close();
            }
            if (consumer != null) {
                consumer.close(LEAVE_WITHIN);
            }
        }
    }

    /** Only a new input starts at the ends. A partition that is added later is read from its first record. */
    private void markEnds(TopicDescription topic) {
        String own = Positions.FEED + options.feedPrefix();
        if (await(machine.bookmarks()).keySet().stream().noneMatch(source -> source.startsWith(own))) {
            Map<Integer, Long> ends = new HashMap<>();
            topic.partitions()
                    .forEach(info -> ends.put(
                            info.partition(),
                            await(broker.offset(
                                    new TopicPartition(topic.name(), info.partition()), OffsetSpec.latest()))));
            List<CompletionStage<Feed>> feeds = new ArrayList<>();
            ends.forEach((partition, end) -> feeds.add(machine.feed(options.feedPrefix() + partition, topicId, end)));
            feeds.forEach(this::await);
        }
    }

    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
        consumer().pause(partitions);
        for (TopicPartition partition : partitions) {
            // The consumer must have some position, or it would look for the group's. Nothing is fetched from here.
            consumer().seek(partition, 0);
            opening.put(
                    partition,
                    broker.offset(partition, OffsetSpec.earliest())
                            .thenCompose(
                                    first -> machine.feed(options.feedPrefix() + partition.partition(), topicId, first))
                            .exceptionally(problem -> {
                                throw placed(partition, problem);
                            }));
        }
    }

    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
        for (TopicPartition partition : partitions) {
            opening.remove(partition);
            fetched.remove(partition);
            PartitionFeed feed = open.remove(partition);
            if (feed != null) {
                feed.close();
            }
        }
    }

    /** Starts on the partitions whose feeds have opened. */
    private void adopt(DeadLetters deadLetters) {
        opening.entrySet().removeIf(entry -> {
            TopicPartition partition = entry.getKey();
            Feed feed = entry.getValue().getNow(null);
            if (feed != null) {
                PartitionFeed opened = new PartitionFeed(
                        feed,
                        deadLetters,
                        machine.system().executionContext(),
                        problem -> ended.completeExceptionally(placed(partition, problem)));
                consumer().seek(partition, opened.position());
                open.put(partition, opened);
                opened.send();
            }
            return feed != null;
        });
    }

    /** It polls however busy the machine is, so as to stay in the group. */
    private void poll() {
        Room room = new Room(HEAP_BYTES, Math.max(1, open.size()));
        long held = open.values().stream().mapToLong(PartitionFeed::heldBytes).sum();
        for (var entry : open.entrySet()) {
            boolean wanted = room.wantsMore(entry.getValue().waitingBytes(), held);
            if (wanted && fetched.add(entry.getKey())) {
                consumer().resume(List.of(entry.getKey()));
            } else if (!wanted && fetched.remove(entry.getKey())) {
                consumer().pause(List.of(entry.getKey()));
            }
        }
        ConsumerRecords<byte[], byte[]> records =
                consumer().poll(fetched.size() < open.size() + opening.size() ? BRIEFLY : POLL);
        Instant now = machine.clock().now();
        for (TopicPartition partition : records.partitions()) {
            PartitionFeed feed = requireNonNull(open.get(partition));
            for (ConsumerRecord<byte[], byte[]> record : records.records(partition)) {
                if (!room.keeps(feed.waitingBytes(), held)) {
                    consumer().seek(partition, record.offset());
                    break;
                }
                held += decode(record, feed, now);
            }
            feed.send();
        }
    }

    private long decode(ConsumerRecord<byte[], byte[]> record, PartitionFeed feed, Instant now) {
        List<Emission> emissions;
        try {
            emissions = List.copyOf(options.decoder().decode(record));
        } catch (RetriableException e) {
            throw e;
        } catch (Exception e) {
            return feed.add(record, List.of(), Trace.NONE, requireNonNullElse(e.getMessage(), e.toString()), now);
        }
        Trace trace = machine.tracing().isOn() && !emissions.isEmpty()
                ? machine.tracing().relay("bowline.kafka.receive", name -> Records.header(record, name))
                : Trace.NONE;
        return feed.add(record, emissions, trace, null, now);
    }

    /** Passes over what is no record, and tells lag monitors how far the bookmarks are. */
    private void notePositions() {
        Map<TopicPartition, OffsetAndMetadata> durable = new HashMap<>();
        open.forEach((partition, feed) -> {
            durable.put(partition, new OffsetAndMetadata(feed.position()));
            try {
                feed.reach(consumer().position(partition, BRIEFLY));
            } catch (TimeoutException e) {
                // The partition has a new leader, which has yet to confirm the position.
            }
        });
        if (!durable.isEmpty() && !durable.equals(committed)) {
            committed = durable;
            consumer().commitAsync(durable, (offsets, problem) -> committed = problem == null ? committed : Map.of());
        }
    }

    /**
     * Asks the broker where each partition ends. Only an answer shows that there is no more, since the consumer is as silent about a broker
     * that is away as about an idle topic.
     */
    private void probe() {
        probedAt = System.nanoTime();
        Instant asked = machine.clock().now();
        List<PartitionFeed> feeds = List.copyOf(open.values());
        List<CompletableFuture<?>> answers = new ArrayList<>();
        answers.add(broker.describe().thenAccept(topic -> {
            if (isReplaced(topic)) {
                ended.completeExceptionally(replaced());
            }
        }));
        broker.ends(open.keySet()).forEach((partition, end) -> {
            PartitionFeed feed = requireNonNull(open.get(partition));
            answers.add(end.thenAccept(offset -> feed.endsAt(offset, asked)));
        });
        probe = CompletableFuture.allOf(answers.toArray(CompletableFuture<?>[]::new))
                .whenComplete((done, problem) -> {
                    if (!ended.isDone()) {
                        watcher.probed(
                                feeds.stream().mapToLong(PartitionFeed::lag).sum(), problem);
                    }
                });
    }

    private boolean isReplaced(TopicDescription topic) {
        return !topic.topicId().toString().equals(topicId);
    }

    private RuntimeException replaced() {
        return new IllegalArgumentException(
                "the topic has been deleted and made again. To read the new one, drop the bookmarks " + Positions.FEED
                        + options.feedPrefix() + "*");
    }

    private RuntimeException outOfRange(OffsetOutOfRangeException e) {
        var found = e.offsetOutOfRangePartitions().entrySet().iterator().next();
        TopicPartition partition = found.getKey();
        if (isReplaced(await(broker.describe()))) {
            return replaced();
        }
        long first = await(broker.offset(partition, OffsetSpec.earliest()));
        String fault = found.getValue() < first
                ? "retention has removed the records from offset " + found.getValue() + " to " + (first - 1)
                        + " before they were read"
                : "the topic has lost records, and now ends before the bookmark's offset " + found.getValue();
        return placed(
                partition,
                new IllegalArgumentException(fault + ". To start it afresh, drop the bookmark " + Positions.FEED
                        + options.feedPrefix() + partition.partition()));
    }

    /** What stops an input names its partition. */
    private static RuntimeException placed(TopicPartition partition, Throwable wrapped) {
        Throwable problem = Stages.causeOf(wrapped);
        return problem instanceof IllegalArgumentException
                ? new IllegalArgumentException(
                        "in partition " + partition.partition() + ", " + problem.getMessage(), problem)
                : new CompletionException(problem);
    }

    private <T> T await(CompletionStage<T> stage) {
        CompletableFuture.anyOf(ended, stage.toCompletableFuture()).join();
        return stage.toCompletableFuture().join();
    }

    private Consumer<byte[], byte[]> consumer() {
        return requireNonNull(consumer);
    }
}
