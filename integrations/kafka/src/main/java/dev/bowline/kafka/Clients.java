package dev.bowline.kafka;

import static java.util.Objects.requireNonNullElse;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** Makes Kafka's clients from one map of a user's properties, of which each client gets those that it knows. */
final class Clients {
    /** What the guarantees rest on. */
    private static final Map<String, String> FIXED = Map.of(
            "enable.auto.commit", "false",
            "isolation.level", "read_committed",
            "auto.offset.reset", "none",
            "key.deserializer", ByteArrayDeserializer.class.getName(),
            "value.deserializer", ByteArrayDeserializer.class.getName(),
            "acks", "all",
            "enable.idempotence", "true",
            "partitioner.ignore.keys", "false",
            "key.serializer", ByteArraySerializer.class.getName(),
            "value.serializer", ByteArraySerializer.class.getName());

    private static final Map<String, Object> DEFAULTS = Map.of(
            "allow.auto.create.topics", false,
            // How soon an added partition is seen.
            "metadata.max.age.ms", 10_000,
            // A partition that is resumed waits for the fetch that was sent without it.
            "fetch.max.wait.ms", 50,
            "fetch.max.bytes", 8 << 20,
            "max.block.ms", 10_000,
            "batch.size", 64 << 10,
            "linger.ms", 5);

    /** These name classes, which may have properties of their own. */
    private static final Pattern PLUG_IN = Pattern.compile(".*\\.class(es)?|metric\\.reporters|.*\\.providers");

    private static final Pattern SERVER = Pattern.compile("(?:[\\w.%-]+://)?\\[?[\\w.%:-]+]?:(\\d{1,5})");

    private static final int CAUSES_MAX = 10;

    private static final Set<String> CONSUMER = ConsumerConfig.configNames();
    private static final Set<String> PRODUCER = ProducerConfig.configNames();
    private static final Set<String> ADMIN = AdminClientConfig.configNames();

    private final Map<String, Object> given;

    /** Throws {@link IllegalArgumentException} for properties that are unknown, or would break a guarantee. */
    Clients(Map<String, ?> properties) {
        // Kafka would quote a password that is other text than a String, as it refused it.
        given = properties.entrySet().stream()
                .collect(Collectors.toUnmodifiableMap(
                        Map.Entry::getKey,
                        entry -> entry.getValue() instanceof CharSequence text ? text.toString() : entry.getValue()));
        if (String.valueOf(given.getOrDefault("bootstrap.servers", "")).matches("[\\s\\[\\]]*")) {
            throw new IllegalArgumentException("its client needs bootstrap.servers");
        }
        boolean hasPlugIn = given.keySet().stream().anyMatch(PLUG_IN.asMatchPredicate());
        given.forEach((name, value) -> {
            String text = value instanceof Class<?> type
                    ? type.getName()
                    : value.toString().strip();
            String fixed = FIXED.get(name);
            if (!isKnown(name) && !hasPlugIn) {
                throw new IllegalArgumentException("Kafka's clients have no property " + name);
            } else if (fixed != null && !fixed.equalsIgnoreCase(text.equals("-1") ? "all" : text)) {
                throw new IllegalArgumentException("its guarantees need " + name + " to be " + fixed + ", not " + text);
            } else if (name.equals("partitioner.class") && text.endsWith(".RoundRobinPartitioner")) {
                throw new IllegalArgumentException("that partitioner.class would not keep a key's records in order");
            }
        });
        try {
            var unused = new AbstractConfig(ConsumerConfig.configDef(), properties(CONSUMER), false);
            var producer = new AbstractConfig(ProducerConfig.configDef(), properties(PRODUCER), false);
            if (!producer.getList("bootstrap.servers").stream().allMatch(Clients::isServer)) {
                throw new IllegalArgumentException(
                        "its bootstrap.servers must be HOST:PORT, or several with commas between them");
            } else if (producer.getInt("retries") == 0
                    || producer.getInt("max.in.flight.requests.per.connection") > 5) {
                throw new IllegalArgumentException(
                        "its guarantees need retries, and max.in.flight.requests.per.connection of 5 at most");
            }
        } catch (ConfigException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
    }

    /** By its form alone, since a name that is unknown now may be known later. Kafka passes over an empty one. */
    private static boolean isServer(String address) {
        Matcher server = SERVER.matcher(address);
        return address.isEmpty() || (server.matches() && Integer.parseInt(server.group(1)) <= 65_535);
    }

    /** The user's value of a property, or else this one. */
    String property(String name, String otherwise) {
        return given.getOrDefault(name, otherwise).toString();
    }

    Admin admin() {
        return made(() -> Admin.create(properties(ADMIN)));
    }

    Consumer<byte[], byte[]> consumer(@Nullable String group, int partitionFetchBytes) {
        return made(() -> new KafkaConsumer<>(consumerProperties(group, partitionFetchBytes)));
    }

    Producer<byte[], byte[]> producer(@Nullable String transactionalId) {
        return made(() -> new KafkaProducer<>(producerProperties(transactionalId)));
    }

    Map<String, Object> consumerProperties(@Nullable String group, int partitionFetchBytes) {
        Map<String, Object> properties = properties(CONSUMER);
        properties.putIfAbsent("max.partition.fetch.bytes", partitionFetchBytes);
        if (group == null) {
            properties.keySet().removeIf(name -> name.startsWith("group."));
        } else {
            properties.put("group.id", group);
            // How long a killed process keeps its partitions. Under the newer protocol, the broker says.
            if (property("group.protocol", "classic").equalsIgnoreCase("classic")) {
                properties.putIfAbsent("session.timeout.ms", 10_000);
            }
        }
        return properties;
    }

    Map<String, Object> producerProperties(@Nullable String transactionalId) {
        Map<String, Object> properties = properties(PRODUCER);
        properties.compute("transactional.id", (name, prefix) -> transactionalId);
        return properties;
    }

    /** The same, with one more default. */
    Clients orElse(String name, Object value) {
        Map<String, Object> properties = new HashMap<>(given);
        properties.putIfAbsent(name, value);
        return new Clients(properties);
    }

    private Map<String, Object> properties(Set<String> names) {
        Map<String, Object> properties = new HashMap<>();
        List.of(DEFAULTS, given, FIXED).forEach(properties::putAll);
        properties.keySet().removeIf(name -> isKnown(name) && !names.contains(name));
        return properties;
    }

    private static boolean isKnown(String name) {
        return CONSUMER.contains(name) || PRODUCER.contains(name) || ADMIN.contains(name);
    }

    /** Kafka's complaint about a JAAS line quotes words of it, which may be a password. So the causes are not passed on. */
    private static <T> T made(Supplier<T> client) {
        try {
            return client.get();
        } catch (KafkaException e) {
            boolean isJaas = causesOf(e)
                    .flatMap(cause -> Stream.of(cause.getStackTrace()))
                    .anyMatch(frame -> frame.getClassName().contains(".JaasConfig"));
            String reason = isJaas ? "sasl.jaas.config is malformed" : explain(requireNonNullElse(e.getCause(), e));
            throw new KafkaException("cannot make a Kafka client: " + reason);
        }
    }

    /** Kafka's own message seldom says enough, as with "SSL handshake failed". This adds what each cause says that is new. */
    static String explain(Throwable problem) {
        return causesOf(problem)
                .map(cause -> requireNonNullElse(cause.getMessage(), cause.toString()))
                .reduce((said, more) -> said.contains(more) ? said : said + ": " + more)
                .orElseThrow();
    }

    private static Stream<Throwable> causesOf(Throwable problem) {
        return Stream.iterate(problem, Objects::nonNull, Throwable::getCause).limit(CAUSES_MAX);
    }
}
