package dev.bowline.kafka;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.bowline.actors.Feed;
import dev.bowline.actors.Machine;
import dev.bowline.core.Bookmark;
import dev.bowline.core.Emission;
import dev.bowline.core.Trace;
import dev.bowline.core.internal.log.Positions;
import dev.bowline.membrane.Stages;
import dev.bowline.membrane.Tracing;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.stream.IntStream;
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

/** One consumer's life in an input: it polls, decodes, and hands each partition's records to its feed. One thread runs it. */
final class InputSession implements ConsumerRebalanceListener {
    /** What a session tells its input. Any thread may call it. */
    interface Watcher {
        /** The broker has answered, or else has not for this reason. */
        void probed(long lag, @Nullable Throwable problem);

        void deadLettered();
    }

    private static final int PASS_RECORDS = 500;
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

    /** The partitions whose records were dropped to make room and have yet to be read again, with the time of the earliest. */
    private final Map<TopicPartition, Instant> givenBack = new HashMap<>();

    private volatile int partitionCount;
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
            partitionCount = topic.partitions().size();
            markEnds();
            String group = options.clients().property("group.id", "bowline." + machine.id() + "." + options.name());
            InputRoom room = new InputRoom(options.roomBytes(), partitionCount);
            consumer = options.clients()
                    .orElse("max.poll.records", room.pollRecords())
                    .consumer(group, room.fetchBytes());
            // A cluster's logs have ids of their own, even if there is only one.
            boolean isClustered = !machine.partitions().get(0).id().equals(machine.id());
            if (isClustered) {
                consumer.subscribe(List.of(options.topic()), this);
            }
            while (ended.getNow(true)) {
                if (!isClustered) {
                    assignAll();
                }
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

    /**
     * Only a new input starts at the ends. A partition that is added later is read from its first record. Until each has its bookmark, a
     * marker says how many partitions there were, so that another session can finish the job.
     */
    private void markEnds() {
        String own = Positions.FEED + options.feedPrefix();
        // It is not among the feeds that the input attends, or one that a dead node left would hold deadlines for good.
        String name = "kafka/" + options.name() + ":latest";
        Map<String, Bookmark> bookmarks = await(machine.partitions().get(0).bookmarks());
        boolean isNew = bookmarks.keySet().stream().noneMatch(source -> source.startsWith(own));
        if (bookmarks.containsKey(Positions.FEED + name) || (isNew && options.fromLatest())) {
            Feed marker = await(machine.feed(name, topicId, partitionCount));
            partitions((int) marker.position()).stream()
                    .map(partition -> feedOf(partition, OffsetSpec.latest()))
                    .toList()
                    .forEach(this::await);
            await(machine.dropBookmark(Positions.FEED + name));
        }
    }

    private List<TopicPartition> partitions(int count) {
        return IntStream.range(0, count)
                .mapToObj(partition -> new TopicPartition(options.topic(), partition))
                .toList();
    }

    private CompletableFuture<Feed> feedOf(TopicPartition partition, OffsetSpec start) {
        return broker.offset(partition, start)
                .thenCompose(offset -> machine.feed(options.feedPrefix() + partition.partition(), topicId, offset))
                .exceptionally(problem -> {
                    throw placed(partition, problem);
                });
    }

    /** A machine with one writer needs every partition, whoever else is in its group. */
    private void assignAll() {
        int assigned = open.size() + opening.size();
        if (assigned < partitionCount) {
            List<TopicPartition> all = partitions(partitionCount);
            consumer().assign(all);
            onPartitionsAssigned(all.subList(assigned, all.size()));
        }
    }

    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
        consumer().pause(partitions);
        for (TopicPartition partition : partitions) {
            // The consumer must have some position, or it would look for the group's. Nothing is fetched from here.
            consumer().seek(partition, 0);
            opening.put(partition, feedOf(partition, OffsetSpec.earliest()));
        }
    }

    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
        for (TopicPartition partition : partitions) {
            opening.remove(partition);
            fetched.remove(partition);
            givenBack.remove(partition);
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
                        givenBack.getOrDefault(partition, Instant.EPOCH),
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
        InputRoom room = new InputRoom(options.roomBytes(), Math.max(1, open.size() + opening.size()));
        TopicPartition laggard = room.isTight(heldBytes()) ? makeRoomForLaggard(room) : null;
        long held = heldBytes();
        for (var entry : open.entrySet()) {
            TopicPartition partition = entry.getKey();
            PartitionFeed feed = entry.getValue();
            boolean wanted = partition.equals(laggard)
                    || (room.wantsMore(feed.waitingBytes(), feed.heldBytes(), held)
                            && !(room.isTight(held) && givenBack.containsKey(partition)));
            if (wanted && fetched.add(partition)) {
                consumer().resume(List.of(partition));
            } else if (!wanted && fetched.remove(partition)) {
                consumer().pause(List.of(partition));
            }
        }
        Set<PartitionFeed> fed = new HashSet<>();
        Duration patience = fetched.size() < open.size() + opening.size() ? BRIEFLY : POLL;
        boolean mayHaveMore = true;
        for (int count = 0; mayHaveMore && count < PASS_RECORDS; patience = Duration.ZERO) {
            ConsumerRecords<byte[], byte[]> records = consumer().poll(patience);
            count += records.count();
            mayHaveMore = !records.isEmpty();
            Instant now = machine.clock().now();
            for (TopicPartition partition : records.partitions()) {
                PartitionFeed feed = requireNonNull(open.get(partition));
                fed.add(feed);
                for (ConsumerRecord<byte[], byte[]> record : records.records(partition)) {
                    long own = feed.heldBytes();
                    if (!room.keeps(own, held) && !(own == 0 && partition.equals(laggard))) {
                        consumer().seek(partition, record.offset());
                        mayHaveMore = false;
                        break;
                    }
                    held += decode(record, feed, now);
                    givenBack.remove(partition);
                }
            }
        }
        fed.forEach(PartitionFeed::send);
    }

    private long heldBytes() {
        return open.values().stream().mapToLong(PartitionFeed::heldBytes).sum();
    }

    /**
     * A late record waits until all other partitions have come as far, so the one that is furthest behind must always be read. If the room
     * is full, those that may be waiting for it give their records back, the latest first. Gives it, if it may take a record.
     */
    private @Nullable TopicPartition makeRoomForLaggard(InputRoom room) {
        var laggard = open.entrySet().stream()
                .filter(entry -> entry.getValue().isHungry())
                .map(entry -> Map.entry(entry.getKey(), entry.getValue().earliest()))
                .min(Map.Entry.comparingByValue())
                .orElse(null);
        while (laggard != null && room.isFull(heldBytes())) {
            var last = Collections.max(
                    open.entrySet(),
                    Comparator.comparing(entry -> entry.getValue().latest()));
            if (!last.getValue().latest().isAfter(laggard.getValue())) {
                return null;
            }
            TopicPartition partition = last.getKey();
            Instant upTo = last.getValue().earliest();
            onPartitionsRevoked(List.of(partition));
            onPartitionsAssigned(List.of(partition));
            givenBack.put(partition, upTo);
        }
        return laggard == null ? null : laggard.getKey();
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
        // Bad records go to the dead-letter topic together, while the feed would wait for the broker at each.
        String refusal = emissions.isEmpty() ? null : machine.refusal(emissions).orElse(null);
        return refusal != null || emissions.isEmpty()
                ? feed.add(record, List.of(), Trace.NONE, refusal, now)
                : feed.add(record, emissions, traceOf(record), null, now);
    }

    private Trace traceOf(ConsumerRecord<byte[], byte[]> record) {
        Tracing tracing = machine.tracing();
        if (!tracing.isOn()) {
            return Trace.NONE;
        }
        return requireNonNull(tracing.receive("bowline.kafka.receive", name -> Records.header(record, name))
                .lowCardinalityKeyValue("input", options.name())
                .lowCardinalityKeyValue("topic", record.topic())
                .highCardinalityKeyValue("partition", Integer.toString(record.partition()))
                .highCardinalityKeyValue("offset", Long.toString(record.offset()))
                .observe(() -> tracing.send("bowline.emit")));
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
            } else {
                partitionCount = topic.partitions().size();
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
