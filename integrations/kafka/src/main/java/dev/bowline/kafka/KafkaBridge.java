package dev.bowline.kafka;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigObject;
import com.typesafe.config.ConfigUtil;
import com.typesafe.config.ConfigValueType;
import dev.bowline.actors.Health;
import dev.bowline.actors.Machine;
import dev.bowline.actors.NamedReader;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/**
 * The inputs and outputs that the settings under {@code bowline.kafka} describe, for one machine. Thread-safe.
 *
 * <pre>{@code
 * KafkaBridge kafka = KafkaBridge.of(settings);
 * kafka.outputs().forEach(builder::reader);
 * Machine orders = builder.start(system);
 * kafka.start(orders, registry);
 * }</pre>
 */
public final class KafkaBridge implements AutoCloseable {
    private static final String ROOT = "bowline.kafka";
    private static final List<String> TYPE_KEYS = List.of("type", "type-header", "type-field");

    private final Config shared;
    private final List<KafkaInput.Builder> inputs;
    private final List<NamedReader> outputs;
    private final List<KafkaInput> running = new CopyOnWriteArrayList<>();

    private KafkaBridge(Config kafka) {
        requireOnly(kafka, ROOT, "client", "inputs", "outputs");
        shared = kafka.getConfig("client");
        if (properties(shared).containsKey("group.id")) {
            throw new ConfigException.BadValue(
                    shared.origin(),
                    ROOT + ".client.group.id",
                    "each input needs a group of its own, so set it in the input's client");
        }
        inputs = each(kafka, "inputs", this::input);
        outputs = each(kafka, "outputs", this::output);
    }

    /** Checks the settings, and connects to nothing. Bad ones are a {@link ConfigException}. */
    public static KafkaBridge of(Config settings) {
        Config none = ConfigFactory.parseString(ROOT + " { client {}, inputs {}, outputs {} }");
        return new KafkaBridge(settings.withFallback(none).resolve().getConfig(ROOT));
    }

    /** Give each to {@code MachineBuilder.reader}. */
    public List<NamedReader> outputs() {
        return outputs;
    }

    /** Starts the inputs, and returns at once; see {@link KafkaInput.Builder#start}. */
    public synchronized void start(Machine machine, MeterRegistry meters) {
        inputs.forEach(input -> running.add(input.metrics(meters).start(machine)));
    }

    /** With one entry for each input that has been started; see {@link KafkaInput#health}. */
    public Health health() {
        return new Health(running.stream().map(KafkaInput::health).toList());
    }

    /** Closes the inputs. The outputs stop with their machine. */
    @Override
    public void close() {
        running.forEach(KafkaInput::close);
    }

    private KafkaInput.Builder input(String name, Config own) {
        requireOnly(
                own,
                ROOT + ".inputs." + name,
                "topic",
                "type",
                "type-header",
                "type-field",
                "start",
                "dead-letter-topic",
                "client");
        KafkaInput.Builder input = KafkaInput.of(name, own.getString("topic"), client(own));
        if (TYPE_KEYS.stream().filter(own::hasPath).count() > 1) {
            throw new IllegalArgumentException("it may have only one of " + TYPE_KEYS);
        } else if (own.hasPath("type")) {
            input.type(own.getString("type"));
        } else if (own.hasPath("type-header")) {
            input.typeHeader(own.getString("type-header"));
        } else if (own.hasPath("type-field")) {
            input.typeField(own.getString("type-field"));
        }
        if (own.hasPath("dead-letter-topic")) {
            input.deadLetterTopic(own.getString("dead-letter-topic"));
        }
        return startsAt(own, "latest") ? input.fromLatest() : input;
    }

    private NamedReader output(String name, Config own) {
        requireOnly(
                own,
                ROOT + ".outputs." + name,
                "topic",
                "types",
                "exactly-once",
                "start",
                "dead-letter-topic",
                "client");
        // A system property, or one of Spring's, gives a list as text.
        String[] types = own.getValue("types").valueType() == ConfigValueType.STRING
                ? own.getString("types").strip().split("\\s*,\\s*", -1)
                : own.getStringList("types").toArray(String[]::new);
        KafkaOutput output =
                KafkaOutput.of(name, own.getString("topic"), client(own)).types(types);
        if (own.hasPath("exactly-once") && own.getBoolean("exactly-once")) {
            output.exactlyOnce();
        }
        if (own.hasPath("dead-letter-topic")) {
            output.deadLetterTopic(own.getString("dead-letter-topic"));
        }
        return (startsAt(own, "earliest") ? output.fromFirst() : output).reader();
    }

    private static boolean startsAt(Config own, String place) {
        if (own.hasPath("start") && !own.getString("start").matches("earliest|latest")) {
            throw new IllegalArgumentException("its start must be earliest or latest");
        }
        return own.hasPath("start") && own.getString("start").equals(place);
    }

    private Map<String, Object> client(Config own) {
        Map<String, Object> properties = properties(shared);
        if (own.hasPath("client")) {
            properties.putAll(properties(own.getConfig("client")));
        }
        return properties;
    }

    /** A dotted name is the same property whether or not it was quoted. Kafka reads all but a list from text. */
    static Map<String, Object> properties(Config client) {
        Map<String, Object> properties = new HashMap<>();
        client.entrySet()
                .forEach(entry -> properties.put(
                        String.join(".", ConfigUtil.splitPath(entry.getKey())),
                        entry.getValue().valueType() == ConfigValueType.LIST
                                ? String.join(",", client.getStringList(entry.getKey()))
                                : client.getString(entry.getKey())));
        return properties;
    }

    private static <T> List<T> each(Config kafka, String section, BiFunction<String, Config, T> make) {
        List<T> made = new ArrayList<>();
        new TreeMap<>(kafka.getObject(section)).forEach((name, value) -> {
            try {
                if (!(value instanceof ConfigObject own)) {
                    throw new IllegalArgumentException("it must be a section, with a topic");
                }
                made.add(make.apply(name, own.toConfig()));
            } catch (IllegalArgumentException | ConfigException.Missing | ConfigException.WrongType e) {
                throw new ConfigException.BadValue(
                        value.origin(), ROOT + "." + section + "." + name, e.getMessage(), e);
            }
        });
        return List.copyOf(made);
    }

    private static void requireOnly(Config section, String path, String... keys) {
        section.root().forEach((key, value) -> {
            if (Stream.of(keys).noneMatch(key::equals)) {
                throw new ConfigException.BadValue(
                        value.origin(), path + "." + key, "no such setting; there are " + List.of(keys));
            }
        });
    }
}
