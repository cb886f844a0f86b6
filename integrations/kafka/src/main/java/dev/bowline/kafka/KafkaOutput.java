package dev.bowline.kafka;

import static java.util.Objects.requireNonNull;

import dev.bowline.actors.Delivery;
import dev.bowline.actors.NamedReader;
import dev.bowline.core.Tuple;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Sets up a named reader that writes facts of chosen types to a topic, in order for each key. Each option refuses a bad value at once,
 * with an {@link IllegalArgumentException}. Not thread-safe.
 *
 * <pre>{@code
 * builder.reader(KafkaOutput.of("shipments", "shop.shipments", client).types("order.shipped").exactlyOnce().reader());
 * }</pre>
 */
public final class KafkaOutput {
    /** Makes a record's value. It may be given a fact again, and in a cluster several threads may call it at once. */
    @FunctionalInterface
    public interface Encoder {
        /** After an exception the output waits at this fact, and tries again. */
        byte[] encode(Delivery delivery) throws Exception;
    }

    record Options(
            String name,
            String topic,
            Clients clients,
            Encoder encoder,
            boolean exactlyOnce,
            @Nullable String deadLetters) {}

    private final String name;
    private final String topic;
    private final Clients clients;
    private String[] types = {};
    private Encoder encoder = delivery -> Records.value(delivery.fact());
    private boolean exactlyOnce;
    private boolean fromFirst;
    private @Nullable String deadLetters;

    private KafkaOutput(String name, String topic, Map<String, ?> client) {
        this.name = Names.name(name);
        this.topic = Names.topic(topic);
        this.clients = new Clients(client);
    }

    /**
     * Begins to set up an output.
     *
     * @param name that of its reader, under which the machine and Kafka keep its position
     * @param client the properties of Kafka's clients, with {@code bootstrap.servers}
     */
    public static KafkaOutput of(String name, String topic, Map<String, ?> client) {
        return new KafkaOutput(name, topic, client);
    }

    /** The facts to write. It needs one type or more. */
    public KafkaOutput types(String... factTypes) {
        types = factTypes.clone();
        return this;
    }

    /** In place of the rule that a record's value is the fact's data as JSON, or a service's result if that is an object. */
    public KafkaOutput encoder(Encoder own) {
        encoder = requireNonNull(own, "encoder");
        return this;
    }

    /** Writes in transactions, so that a consumer of committed records finds each fact once. Otherwise a crash may repeat some. */
    public KafkaOutput exactlyOnce() {
        exactlyOnce = true;
        return this;
    }

    /** If its name is new, it starts at the first fact that the log has kept, and not at the end. */
    public KafkaOutput fromFirst() {
        fromFirst = true;
        return this;
    }

    /** A note of each fact that the broker will never take goes there. Otherwise such a fact holds the output up. */
    public KafkaOutput deadLetterTopic(String deadLetterTopic) {
        deadLetters = Names.deadLetterTopic(deadLetterTopic, topic);
        return this;
    }

    /** What to give {@code MachineBuilder.reader}. */
    public NamedReader reader() {
        Options options = new Options(name, topic, clients, encoder, exactlyOnce, deadLetters);
        Map<String, Tuple> refused = new ConcurrentHashMap<>();
        NamedReader reader = NamedReader.inBatches(name, log -> new TopicReceiver(options, log, refused))
                .types(types);
        return fromFirst ? reader.fromFirst() : reader;
    }
}
