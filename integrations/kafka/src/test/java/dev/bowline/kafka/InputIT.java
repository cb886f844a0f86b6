package dev.bowline.kafka;

import static dev.bowline.actors.Health.Status.FAILED;
import static dev.bowline.actors.Health.Status.READY;
import static dev.bowline.actors.Health.Status.STOPPED;
import static dev.bowline.actors.Health.Status.UNAVAILABLE;
import static dev.bowline.kafka.Shop.await;
import static dev.bowline.kafka.Shop.keys;
import static dev.bowline.kafka.Shop.record;
import static dev.bowline.kafka.Shop.said;
import static dev.bowline.kafka.Shop.typed;
import static dev.bowline.kafka.Shop.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.typesafe.config.ConfigFactory;
import dev.bowline.actors.Bowline;
import dev.bowline.actors.Machine;
import dev.bowline.config.Programme;
import dev.bowline.core.Emission;
import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.ManualClock;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.lang.reflect.Proxy;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerInterceptor;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.pekko.actor.Cancellable;
import org.junit.jupiter.api.Test;

class InputIT extends OnABroker {
    private final String topic = broker.newName();
    private final String bookmark = "bowline:feed/kafka/" + topic + "/0";

    private Machine machine(int partitions) {
        broker.create(topic, partitions, Map.of());
        return start(Shop.machine(data).settings(ConfigFactory.parseString("bowline.limits.payload-bytes = 100k")));
    }

    private long position(Machine machine) {
        return await(machine.bookmarks()).get(bookmark).sequence();
    }

    private String topicId() {
        return await(broker.admin.describeTopics(List.of(topic)).allTopicNames().toCompletionStage())
                .get(topic)
                .topicId()
                .toString();
    }

    private static String logOf(Runnable action) {
        PrintStream before = System.err;
        ByteArrayOutputStream log = new ByteArrayOutputStream();
        System.setErr(new PrintStream(log, true, StandardCharsets.UTF_8));
        try {
            action.run();
        } finally {
            System.setErr(before);
        }
        return log.toString(StandardCharsets.UTF_8);
    }

    @Test
    void takesOnlyCommittedRecordsAndPassesTheMarkers() {
        Machine machine = machine(1);
        try (var producer = broker.producer("transactional.id", topic)) {
            producer.initTransactions();
            for (String key : List.of("aborted", "kept", "aborted too")) {
                producer.beginTransaction();
                Shop.get(producer.send(said(topic, key)));
                (key.equals("kept") ? (Runnable) producer::commitTransaction : (Runnable) producer::abortTransaction)
                        .run();
            }
        }
        KafkaInput input = input(topic).start(machine);

        until(() -> await(broker.admin
                        .listConsumerGroupOffsets("bowline.shop." + topic)
                        .partitionsToOffsetAndMetadata()
                        .toCompletionStage())
                .values()
                .stream()
                .anyMatch(committed -> committed.offset() == 6));
        assertThat(position(machine)).isEqualTo(6);
        assertThat(keys(machine, "said", 1)).containsExactly("kept");
        machine.close();
        reasonOnce(input, STOPPED);
    }

    @Test
    void sendsEachKindOfBadRecordToTheDeadLetterTopic() {
        Machine machine = machine(1);
        String dead = broker.newTopic(1);
        List<ProducerRecord<String, String>> bad = List.of(
                record(topic, "tombstone", "said", null),
                record(topic, null, "said", "{}"),
                record(topic, "torn", "said", "{\"n\":"),
                record(topic, "reserved", "service.failed", "{}"),
                record(topic, "large", "said", "{\"text\": \"" + "x".repeat(200_000) + "\"}"));
        broker.send(said(topic, "before"));
        broker.send(bad);
        broker.send(said(topic, "after"));
        String log = logOf(() -> {
            closing(input(topic).deadLetterTopic(dead).start(machine));
            assertThat(keys(machine, "said", 2)).containsExactly("before", "after");
        });

        assertThat(log).contains("in partition 0 of " + topic + " is bad, and has gone to " + dead);
        var letters = broker.read(dead, 0);
        assertThat(letters)
                .map(ConsumerRecord::key)
                .isEqualTo(bad.stream().map(ProducerRecord::key).toList());
        assertThat(letters)
                .map(ConsumerRecord::value)
                .isEqualTo(bad.stream().map(ProducerRecord::value).toList());
        assertThat(headers(letters, "bowline.type")).containsExactly("said", "said", "said", "service.failed", "said");
        assertThat(headers(letters, "bowline.dead.offset")).containsExactly("1", "2", "3", "4", "5");
        assertThat(headers(letters, "bowline.dead.partition")).containsOnly("0");
        assertThat(headers(letters, "bowline.dead.topic")).containsOnly(topic);
        assertThat(String.join("\n", headers(letters, "bowline.dead.cause")))
                .containsSubsequence("tombstone", "no key", "not a JSON object", "service.failed", "payload-bytes");
        assertThat(meters.get("bowline.kafka.input.dead.letters").counter().count())
                .isEqualTo(5);
    }

    @Test
    void stopsAtABadRecordUntilADeadLetterTopicTakesIt() {
        Machine machine = machine(1);
        broker.send(List.of(
                said(topic, "before"),
                record(topic, "bad", "said", "[" + "1,".repeat(2000) + "1]"),
                said(topic, "after")));

        try (KafkaInput input = input(topic).start(machine)) {
            assertThat(reasonOnce(input, FAILED))
                    .containsSubsequence(topic, "partition 0", "offset 1", "not a JSON object", "dead-letter topic");
            assertThat(meters.get("bowline.kafka.input.ready").gauge().value()).isZero();
        }
        String narrow = broker.create(broker.newName(), 1, Map.of("max.message.bytes", "1000"));
        try (KafkaInput input = input(topic).deadLetterTopic(narrow).start(machine)) {
            assertThat(reasonOnce(input, FAILED)).contains("offset 1", "Nor will " + narrow);
        }
        assertThat(keys(machine, "said", 1)).containsExactly("before");
        assertThat(position(machine)).isEqualTo(1);

        closing(input(topic).deadLetterTopic(broker.newTopic(1)).start(machine));
        assertThat(keys(machine, "said", 2)).containsExactly("before", "after");
    }

    @Test
    void waitsForTheRightToWriteItsDeadLetters() {
        Machine machine = machine(1);
        String dead = broker.newTopic(1);
        Runnable grant = broker.deny(AclOperation.WRITE, dead);
        broker.send(List.of(record(topic, "bad", "said", "["), said(topic, "after")));
        KafkaInput input = closing(input(topic).deadLetterTopic(dead).start(machine));
        assertThat(reasonOnce(input, UNAVAILABLE)).contains("waits for the dead-letter topic " + dead, "authorized");

        grant.run();
        assertThat(keys(machine, "said", 1)).containsExactly("after");
        assertThat(reasonOnce(input, READY)).isNull();
    }

    @Test
    void stopsAtABookmarkThatRetentionHasPassed() {
        Machine machine = machine(1);
        broker.send(said(topic, "read"));
        try (KafkaInput input = input(topic).start(machine)) {
            keys(machine, "said", 1);
        }
        broker.send(List.of(said(topic, "lost"), said(topic, "lost too"), said(topic, "kept")));
        await(broker.admin
                .deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(3)))
                .all()
                .toCompletionStage());

        try (KafkaInput input = input(topic).start(machine)) {
            assertThat(reasonOnce(input, FAILED))
                    .contains("retention has removed the records from offset 1 to 2", bookmark);
        }
        await(machine.dropBookmark(bookmark));
        closing(input(topic).start(machine));
        assertThat(keys(machine, "said", 2)).containsExactly("read", "kept");
    }

    @Test
    void stopsAtABookmarkBeyondTheEnd() {
        Machine machine = machine(1);
        await(machine.feed("kafka/" + topic + "/0", topicId(), 7));

        assertThat(reasonOnce(closing(input(topic).start(machine)), FAILED))
                .contains("ends before the bookmark's offset 7");
    }

    @Test
    void waitsForItsTopicAndStopsIfThatIsMadeAgain() {
        Machine machine = start(Shop.machine(data));
        try (KafkaInput input = input(topic).start(machine)) {
            assertThat(reasonOnce(input, UNAVAILABLE)).isEqualTo("there is no topic " + topic);
            broker.send(said(broker.create(topic, 1, Map.of()), "old"));
            keys(machine, "said", 1);
            await(broker.admin.deleteTopics(List.of(topic)).all().toCompletionStage());
            broker.create(topic, 1, Map.of());
            assertThat(reasonOnce(input, FAILED)).contains("made again");
        }
        try (KafkaInput input = input(topic).start(machine)) {
            assertThat(reasonOnce(input, FAILED)).contains(bookmark, "drop");
        }
    }

    @Test
    void startsAtTheEndOnlyInThePartitionsThatItFirstFinds() {
        Machine machine = machine(1);
        broker.send(said(topic, "old"));
        reasonOnce(closing(input(topic).fromLatest().start(machine)), READY);
        assertThat(meters.get("bowline.kafka.input.ready").gauge().value()).isEqualTo(1);
        broker.send(said(topic, "new"));
        await(broker.admin
                .createPartitions(Map.of(topic, NewPartitions.increaseTo(2)))
                .all()
                .toCompletionStage());
        broker.send(typed(new ProducerRecord<>(topic, 1, "added", "{}"), "said"));

        assertThat(keys(machine, "said", 2)).containsExactlyInAnyOrder("new", "added");
    }

    @Test
    void aDecoderMayGiveAnyNumberOfFactsOrAskForARecordAgain() {
        Machine machine = machine(1);
        broker.send(List.of(
                new ProducerRecord<>(topic, "2"), new ProducerRecord<>(topic, "0"), new ProducerRecord<>(topic, "1")));
        AtomicBoolean isAway = new AtomicBoolean(true);
        closing(input(topic)
                .decoder(record -> {
                    if (record.offset() == 2 && isAway.getAndSet(false)) {
                        throw new TimeoutException("the registry is away");
                    }
                    return IntStream.range(0, record.value()[0] - '0')
                            .mapToObj(i -> Emission.fact(record.offset() + "." + i, "said", JsonObject.EMPTY))
                            .toList();
                })
                .start(machine));

        assertThat(keys(machine, "said", 3)).containsExactly("0.0", "0.1", "2.0");
    }

    @Test
    void finishesAStartAtTheEndsThatWasCutShort() {
        Machine machine = machine(3);
        for (int partition = 0; partition < 3; partition++) {
            broker.send(typed(new ProducerRecord<>(topic, partition, "old " + partition, "{}"), "said"));
        }
        await(machine.feed("kafka/" + topic + ":latest", topicId(), 2));
        await(machine.feed("kafka/" + topic + "/0", topicId(), 1));
        reasonOnce(closing(input(topic).fromLatest().start(machine)), READY);
        broker.send(typed(new ProducerRecord<>(topic, 1, "new", "{}"), "said"));

        assertThat(keys(machine, "said", 2)).containsExactlyInAnyOrder("old 2", "new");
        assertThat(await(machine.bookmarks())).doesNotContainKey("bowline:feed/kafka/" + topic + ":latest");
    }

    @Test
    void twoDeploymentsWithOneGroupEachReadEveryPartition() {
        List<Machine> machines = List.of(machine(6), start(Shop.machine(data.resolve("staging"))));
        machines.forEach(machine -> reasonOnce(closing(input(topic).start(machine)), READY));
        broker.send(Shop.numbered(topic, 0, 2000));

        for (Machine machine : machines) {
            keys(machine, "said", 2000);
            Shop.assertOnceInOrder(Shop.numbersSaid(machine), 2000);
        }
    }

    @Test
    void aFixedTypeIsCheckedAgainstTheProgramme() {
        Machine open = machine(1);
        assertThat(logOf(() -> List.of("said", "siad")
                        .forEach(type -> input(topic).type(type).start(open).close())))
                .contains("the type siad, which nothing in shop names")
                .doesNotContain("the type said");

        Machine strict = start(
                Bowline.machine("strict").dataDirectory(data.resolve("strict")).programme(Programme.parse("""
                pipeline: strict
                inputs: [{ id: words, writes: said }]
                descriptors: [{ id: echo, when: { call: said }, writes: echoed }]
                """)));
        input(topic).type("said").start(strict).close();
        assertThatThrownBy(() -> input(topic).type("siad").start(strict))
                .hasMessageContainingAll(topic, "siad", "takes only [said]");
    }

    @Test
    void aRecordsSpanSaysWhereItLay() {
        broker.send(said(broker.create(topic, 1, Map.of()), "k"));
        List<Observation.Context> spans = new CopyOnWriteArrayList<>();
        ObservationRegistry registry = ObservationRegistry.create();
        registry.observationConfig().observationHandler(spans::add);
        Machine machine = start(Shop.machine(data).observations(registry));
        closing(input(topic).start(machine));
        keys(machine, "said", 1);

        assertThat(spans)
                .filteredOn(span -> "bowline.kafka.receive".equals(span.getName()))
                .flatMap(span -> span.getAllKeyValues().stream()
                        .map(tag -> tag.getKey() + "=" + tag.getValue())
                        .toList())
                .contains("input=" + topic, "topic=" + topic, "partition=0", "offset=0");
    }

    /** Notes the most records that a poll has inflated. */
    public static final class Polls implements ConsumerInterceptor<byte[], byte[]> {
        static final AtomicInteger MOST = new AtomicInteger();

        @Override
        public ConsumerRecords<byte[], byte[]> onConsume(ConsumerRecords<byte[], byte[]> records) {
            MOST.accumulateAndGet(records.count(), Math::max);
            return records;
        }

        @Override
        public void onCommit(Map<TopicPartition, OffsetAndMetadata> offsets) {}

        @Override
        public void configure(Map<String, ?> properties) {}

        @Override
        public void close() {}
    }

    @Test
    void aPollInflatesNoMoreRecordsThanTheRoomHasMebibytes() {
        Machine machine = machine(1);
        broker.send(Shop.numbered(topic, 0, 1000));
        closing(KafkaInput.of(topic, topic, broker.client("interceptor.classes", Polls.class.getName()))
                .room(10 << 20)
                .start(machine));

        keys(machine, "said", 1000);
        assertThat(Polls.MOST).hasValue(10);
    }

    @Test
    void lateRecordsThatFillTheRoomMakeWayForThePartitionsThatTheyWaitFor() {
        int partitions = 12;
        broker.create(topic, partitions, Map.of());
        Instant noon = Instant.now().minus(Duration.ofDays(1));
        ManualClock clock = new ManualClock(noon);
        try (Machine machine = Shop.machine(data).clock(clock).start();
                KafkaInput input = input(topic).start(machine)) {
            broker.send(IntStream.range(0, partitions)
                    .mapToObj(n ->
                            typed(new ProducerRecord<>(topic, n, noon.toEpochMilli(), "k" + n, "{}"), "offer.made"))
                    .toList());
            keys(machine, "offer.made", partitions);
        }
        String large = "{\"text\": \"" + "x".repeat(40_000) + "\"}";
        long due = noon.plusSeconds(3600).toEpochMilli();
        // Only the first reply of the last partition is in time.
        broker.send(IntStream.range(0, 3 * partitions)
                .mapToObj(n -> typed(
                        new ProducerRecord<>(
                                topic, n % partitions, n == 11 ? due - 1 : due + 100 + n, "k" + n % partitions, large),
                        "offer.accepted"))
                .toList());
        clock.advance(Duration.ofHours(5));

        Machine machine = start(Shop.machine(data).clock(clock));
        closing(input(topic).room(250_000).start(machine));
        assertThat(keys(machine, "offer.accepted", 3 * partitions)).hasSize(3 * partitions);
        assertThat(keys(machine, "deal.struck", 1)).containsExactly("k11");
    }

    @Test
    void aPartitionThatAFullMachineTurnsAwayWaitsForAnotherToMakeRoom() {
        broker.create(topic, 2, Map.of());
        Machine machine =
                start(Shop.machine(data).settings(ConfigFactory.parseString("bowline.limits.state-bytes = 1M")));
        int offers = 4000;
        broker.send(IntStream.range(0, offers)
                .mapToObj(n -> typed(new ProducerRecord<>(topic, 0, "k" + n, "{}"), "offer.made"))
                .toList());
        KafkaInput input = closing(input(topic).start(machine));
        until(() -> await(
                machine.emit(Emission.fact("new", "noise", JsonObject.EMPTY)).handle((receipt, full) -> full != null)));
        until(() -> meters.get("bowline.kafka.input.lag").gauge().value() > 0);
        reasonOnce(input, READY);

        for (int accepted = 0; accepted < offers; ) {
            List<String> made = keys(machine, "offer.made", accepted + 1);
            broker.send(made.stream()
                    .skip(accepted)
                    .map(key -> typed(new ProducerRecord<>(topic, 1, key, "{}"), "offer.accepted"))
                    .toList());
            accepted = made.size();
        }
        assertThat(keys(machine, "deal.struck", offers)).hasSize(offers);
    }

    @Test
    void anInputThatHasStoppedAttendsItsFeedsUntilItIsClosed() {
        Machine machine = machine(1);
        Map<String, Cancellable> attended = new HashMap<>();
        Machine watched = (Machine) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Machine.class}, (proxy, method, arguments) -> {
                    Object result = method.invoke(machine, arguments);
                    if (result instanceof Cancellable attending) {
                        attended.put("bowline:feed/" + arguments[0] + "/0", attending);
                    }
                    return result;
                });
        broker.send(record(topic, "bad", "said", "?"));
        try (KafkaInput input = input(topic).start(watched)) {
            assertThat(reasonOnce(input, FAILED)).contains("offset 0");
            assertThat(attended.get(bookmark).isCancelled()).isFalse();
        }
        assertThat(attended.get(bookmark).isCancelled()).isTrue();
    }

    @Test
    void aBacklogMeetsTheDeadlinesAsTheyStood() {
        broker.create(topic, 2, Map.of());
        Instant noon = Instant.now().minus(Duration.ofDays(1));
        ManualClock clock = new ManualClock(noon);
        try (Machine machine = Shop.machine(data).clock(clock).start();
                KafkaInput input = input(topic).start(machine)) {
            for (String key : List.of("in time", "late", "silent")) {
                broker.send(typed(
                        new ProducerRecord<>(topic, key.length() % 2, noon.toEpochMilli(), key, "{}"), "offer.made"));
            }
            keys(machine, "offer.made", 3);
        }
        broker.send(IntStream.range(0, 5000)
                .mapToObj(n -> typed(new ProducerRecord<>(topic, 1, noon.toEpochMilli(), "noise", "{}"), "noise"))
                .toList());
        broker.send(typed(
                new ProducerRecord<>(topic, 1, noon.plusSeconds(3599).toEpochMilli(), "in time", "{}"),
                "offer.accepted"));
        broker.send(typed(
                new ProducerRecord<>(topic, 0, noon.plusSeconds(3601).toEpochMilli(), "late", "{}"), "offer.accepted"));
        clock.advance(Duration.ofHours(5));

        Machine machine = start(Shop.machine(data).clock(clock));
        closing(input(topic).start(machine));
        assertThat(keys(machine, "offer.lapsed", 2)).containsExactlyInAnyOrder("late", "silent");
        assertThat(keys(machine, "deal.struck", 0)).containsExactly("in time");

        // An idle topic holds no deadline back, though a clock that moves so little lets no hold run out.
        await(machine.emit(Emission.fact("idle", "offer.made", JsonObject.EMPTY)));
        clock.advance(Duration.ofMinutes(59));
        broker.send(said(topic, "heard"));
        keys(machine, "said", 1);
        clock.advance(Duration.ofMinutes(1));
        assertThat(keys(machine, "offer.lapsed", 3)).endsWith("idle");
    }
}
