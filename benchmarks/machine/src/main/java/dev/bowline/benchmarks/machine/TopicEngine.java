package dev.bowline.benchmarks.machine;

import dev.bowline.actors.Machine;
import dev.bowline.kafka.KafkaInput;
import dev.bowline.kafka.KafkaOutput;
import java.nio.file.Path;
import java.util.Map;

/** The JVM of one engine between the two topics. It ends with its standard input. */
public final class TopicEngine {
    static final String BOWLINE = "bowline";

    /** Its commit interval in milliseconds follows. */
    static final String STREAMS = "streams-";

    private TopicEngine() {}

    /** The engine's name, the broker's address, a folder, and the topics' number of partitions. */
    @SuppressWarnings("try")
    public static void main(String[] arguments) throws Exception {
        String name = arguments[0];
        Path data = Path.of(arguments[2]);
        try (AutoCloseable engine = name.equals(BOWLINE)
                ? bowline(arguments[1], data)
                : StreamsJoin.start(
                        arguments[1],
                        data,
                        Integer.parseInt(arguments[3]),
                        Integer.parseInt(name.substring(STREAMS.length())))) {
            System.in.readAllBytes();
        }
    }

    private static Machine bowline(String broker, Path data) {
        Map<String, String> client = Map.of("bootstrap.servers", broker);
        Machine machine = BowlineJoin.builder(data, Payloads.RECORDS, 0)
                .reader(KafkaOutput.of("shipments", TopicDriver.OUT, client)
                        .types("order.shipped")
                        .exactlyOnce()
                        .reader())
                .start();
        KafkaInput.of("facts", TopicDriver.IN, client)
                .typeHeader(TopicDriver.TYPE_HEADER)
                .start(machine);
        return machine;
    }
}
