package dev.bowline.kafka;

import static java.util.stream.Collectors.toMap;

import dev.bowline.membrane.Stages;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/** Asks the brokers about one topic. Thread-safe. */
final class TopicAdmin implements AutoCloseable {
    private static final int ANSWER_MILLIS_MAX = 5000;

    private final Admin admin;
    private final String topic;

    TopicAdmin(Clients clients, String topic) {
        this.admin = clients.admin();
        this.topic = topic;
    }

    CompletableFuture<TopicDescription> describe() {
        return describe(topic);
    }

    private CompletableFuture<TopicDescription> describe(String name) {
        var options = new DescribeTopicsOptions().timeoutMs(ANSWER_MILLIS_MAX);
        return future(admin.describeTopics(List.of(name), options).allTopicNames())
                .thenApply(all -> all.get(name));
    }

    /** With one partition, and as many replicas as the other topic. It looks first, so that a topic that exists needs no right to make one. */
    void createIfMissing(Map<String, String> settings, String other) throws InterruptedException {
        Throwable problem = problemOf(describe());
        if (problem instanceof UnknownTopicOrPartitionException) {
            problem = problemOf(describe(other).thenCompose(model -> {
                short replicas = (short) model.partitions().get(0).replicas().size();
                return future(admin.createTopics(List.of(new NewTopic(topic, 1, replicas).configs(settings)))
                        .all());
            }));
        }
        if (problem != null && !(problem instanceof TopicExistsException)) {
            throw new KafkaException("cannot find or make the topic " + topic + ": " + problem, problem);
        }
    }

    private static @Nullable Throwable problemOf(Future<?> answer) throws InterruptedException {
        try {
            answer.get();
            return null;
        } catch (ExecutionException e) {
            return Stages.causeOf(e);
        }
    }

    /** The earliest or latest offset of a reader of committed records. */
    CompletableFuture<Long> offset(TopicPartition partition, OffsetSpec which) {
        var options = new ListOffsetsOptions(IsolationLevel.READ_COMMITTED);
        return offsetIn(admin.listOffsets(Map.of(partition, which), options), partition);
    }

    /** These ends lie beyond open transactions, whose records may still come. */
    Map<TopicPartition, CompletableFuture<Long>> ends(Set<TopicPartition> partitions) {
        ListOffsetsResult ends = admin.listOffsets(
                partitions.stream().collect(toMap(partition -> partition, partition -> OffsetSpec.latest())),
                new ListOffsetsOptions(IsolationLevel.READ_UNCOMMITTED).timeoutMs(ANSWER_MILLIS_MAX));
        return partitions.stream().collect(toMap(partition -> partition, partition -> offsetIn(ends, partition)));
    }

    private static CompletableFuture<Long> offsetIn(ListOffsetsResult result, TopicPartition partition) {
        return future(result.partitionResult(partition)).thenApply(found -> found.offset());
    }

    private static <T> CompletableFuture<T> future(KafkaFuture<T> answer) {
        return answer.toCompletionStage().toCompletableFuture();
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
    }
}
