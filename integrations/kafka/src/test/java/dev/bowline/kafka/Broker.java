package dev.bowline.kafka;

import static dev.bowline.kafka.Shop.await;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicInteger;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.tools.StorageTool;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.utils.Time;

/** A throwaway broker from Kafka's own jars, in a JVM of its own on free loopback ports. All tests of a JVM share it. */
final class Broker {
    private static final String SETTINGS = """
            process.roles=broker,controller
            node.id=1
            listeners=PLAINTEXT://127.0.0.1:%1$d,CONTROLLER://127.0.0.1:%2$d
            controller.listener.names=CONTROLLER
            controller.quorum.voters=1@127.0.0.1:%2$d
            log.dirs=%3$s
            auto.create.topics.enable=false
            authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
            allow.everyone.if.no.acl.found=true
            broker.heartbeat.interval.ms=200
            broker.session.timeout.ms=3000
            group.initial.rebalance.delay.ms=0
            offsets.topic.num.partitions=1
            offsets.topic.replication.factor=1
            transaction.state.log.num.partitions=1
            transaction.state.log.replication.factor=1
            transaction.state.log.min.isr=1
            log.cleaner.dedupe.buffer.size=8388608
            """;

    static final Broker SHARED = new Broker();

    final Admin admin;
    private final String address;
    private final Path folder;
    private final Producer<String, String> producer;
    private final AtomicInteger topics = new AtomicInteger();
    private Jvm jvm;

    private Broker() {
        try (ServerSocket clients = freePort();
                ServerSocket controller = freePort()) {
            folder = Files.createTempDirectory(Path.of("target").toAbsolutePath(), "broker");
            address = "127.0.0.1:" + clients.getLocalPort();
            Files.writeString(
                    folder.resolve("settings"),
                    SETTINGS.formatted(clients.getLocalPort(), controller.getLocalPort(), folder.resolve("data")));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        // It starts only if it gets its ports, so what answers there is this broker.
        start();
        admin = Admin.create(client());
        producer = producer("max.request.size", "4000000");
    }

    private static ServerSocket freePort() throws IOException {
        return new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
    }

    /** The broker's JVM. */
    static final class Main {
        private Main() {}

        public static void main(String[] settings) throws IOException {
            StorageTool.execute(
                    new String[] {"format", "--ignore-formatted", "-t", "Ym93bGluZS10ZXN0cy0wMQ", "-c", settings[0]},
                    System.err);
            Properties properties = new Properties();
            try (Reader text = Files.newBufferedReader(Path.of(settings[0]), UTF_8)) {
                properties.load(text);
            }
            new KafkaRaftServer(KafkaConfig.fromProps(properties), Time.SYSTEM).startup();
            Jvm.started();
        }
    }

    void start() {
        jvm = Jvm.start(
                Main.class,
                folder.resolve("log"),
                "512m",
                folder.resolve("settings").toString());
    }

    void kill() {
        jvm.close();
    }

    String address() {
        return address;
    }

    /** The properties of a client, with these names and values. */
    Map<String, Object> client(String... more) {
        Map<String, Object> client = new HashMap<>(Map.of("bootstrap.servers", address));
        for (int i = 0; i < more.length; i += 2) {
            client.put(more[i], more[i + 1]);
        }
        return client;
    }

    String newName() {
        return "topic-" + topics.incrementAndGet();
    }

    String newTopic(int partitions) {
        return create(newName(), partitions, Map.of());
    }

    String create(String topic, int partitions, Map<String, String> settings) {
        await(admin.createTopics(List.of(new NewTopic(topic, partitions, (short) 1).configs(settings)))
                .all()
                .toCompletionStage());
        producer.partitionsFor(topic);
        return topic;
    }

    /** Takes one right on a topic from all clients, until the result is run. */
    Runnable deny(AclOperation right, String topic) {
        var resource = new ResourcePattern(ResourceType.TOPIC, topic, PatternType.LITERAL);
        var rest = new AclBinding(
                resource, new AccessControlEntry("User:*", "*", AclOperation.ALL, AclPermissionType.ALLOW));
        var denial = new AclBinding(resource, new AccessControlEntry("User:*", "*", right, AclPermissionType.DENY));
        Shop.get(admin.createAcls(List.of(rest, denial)).all());
        Shop.until(() -> !await(admin.describeAcls(denial.toFilter()).values().toCompletionStage())
                .isEmpty());
        return () -> Shop.get(admin.deleteAcls(List.of(denial.toFilter())).all());
    }

    Producer<String, String> producer(String... more) {
        return new KafkaProducer<>(client(more), new StringSerializer(), new StringSerializer());
    }

    /** Returns once the broker has them. */
    void send(List<ProducerRecord<String, String>> records) {
        var acks = records.stream().map(producer::send).toList();
        producer.flush();
        acks.forEach(Shop::get);
    }

    void send(ProducerRecord<String, String> record) {
        send(List.of(record));
    }

    Tail tail(String topic) {
        return new Tail(topic);
    }

    /** The topic's committed records, once there are so many at least. */
    List<ConsumerRecord<String, String>> read(String topic, int count) {
        try (Tail tail = tail(topic)) {
            return tail.await(count);
        }
    }

    /** Follows a topic's committed records from its start. */
    final class Tail implements AutoCloseable {
        private final List<ConsumerRecord<String, String>> seen = new ArrayList<>();
        private final KafkaConsumer<String, String> consumer = new KafkaConsumer<>(
                client("isolation.level", "read_committed", "auto.offset.reset", "earliest", "fetch.max.wait.ms", "20"),
                new StringDeserializer(),
                new StringDeserializer());

        private Tail(String topic) {
            consumer.assign(consumer.partitionsFor(topic).stream()
                    .map(info -> new TopicPartition(topic, info.partition()))
                    .toList());
        }

        /** All that the topic has when it has so many at least. */
        List<ConsumerRecord<String, String>> await(int count) {
            Shop.until(() -> poll() >= count);
            var ends = consumer.endOffsets(consumer.assignment());
            Shop.until(() -> poll() >= 0
                    && ends.keySet().stream()
                            .allMatch(partition -> consumer.position(partition) >= ends.get(partition)));
            return List.copyOf(seen);
        }

        private int poll() {
            for (var records = consumer.poll(Duration.ofMillis(10));
                    !records.isEmpty();
                    records = consumer.poll(Duration.ZERO)) {
                records.forEach(seen::add);
            }
            return seen.size();
        }

        @Override
        public void close() {
            consumer.close();
        }
    }
}
