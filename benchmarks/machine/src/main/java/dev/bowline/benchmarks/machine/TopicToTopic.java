package dev.bowline.benchmarks.machine;

import static java.util.Objects.requireNonNullElse;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The order join from one topic to another, on Bowline and on Kafka Streams. Each engine gets a new broker and a new JVM. */
public final class TopicToTopic {
    private static final List<String> BROKERS = List.of("synced", "unsynced");
    private static final List<String> ENGINES = List.of(TopicEngine.BOWLINE, "streams-100", "streams-10", "streams-1");
    private static final int WARM_UPS = 8;
    private static final int KEYS = Integer.parseInt(setting("KEYS", "100000"));
    private static final int PARTITIONS = Integer.parseInt(setting("PARTITIONS", "1"));
    private static final int LONE_KEYS = Math.min(KEYS, 300);

    private record Figures(String engine, double keysPerSecond, double loneMillis) {}

    private TopicToTopic() {}

    /** The arguments choose brokers and engines. With none of a kind, all of that kind are run. */
    public static void main(String[] arguments) throws Exception {
        List<String> brokers = Stream.of(arguments).filter(BROKERS::contains).toList();
        List<String> engines = Stream.of(arguments)
                .filter(name -> name.matches(TopicEngine.BOWLINE + "|" + TopicEngine.STREAMS + "\\d+"))
                .toList();
        if (brokers.size() + engines.size() < arguments.length) {
            System.err.println("usage: benchmarks/run machine kafka [synced | unsynced] [bowline] [streams-MILLIS...]");
            System.exit(2);
        }
        print(
                "%d cores, Java %s, %,d keys a round",
                Runtime.getRuntime().availableProcessors(), Runtime.version(), KEYS);
        for (String broker : brokers.isEmpty() ? BROKERS : brokers) {
            List<Figures> all = new ArrayList<>();
            for (String engine : engines.isEmpty() ? ENGINES : engines) {
                Figures found = measure(engine, broker.equals("synced"));
                print(
                        "%-9s %-12s %,9.0f keys/s, a lone key in %.1f ms",
                        broker, engine, found.keysPerSecond(), found.loneMillis());
                all.add(found);
            }
            compare(broker, all);
        }
    }

    /** Kafka Streams is given its best setting for each figure. */
    private static void compare(String broker, List<Figures> all) {
        List<Figures> peers = all.stream()
                .filter(found -> !found.engine().equals(TopicEngine.BOWLINE))
                .toList();
        all.stream()
                .filter(found -> !peers.isEmpty() && !peers.contains(found))
                .forEach(ours -> print(
                        "%-9s Bowline has %.2f times the best rate of Kafka Streams, and %.2f times its best latency",
                        broker,
                        ours.keysPerSecond()
                                / peers.stream()
                                        .mapToDouble(Figures::keysPerSecond)
                                        .max()
                                        .orElseThrow(),
                        ours.loneMillis()
                                / peers.stream()
                                        .mapToDouble(Figures::loneMillis)
                                        .min()
                                        .orElseThrow()));
    }

    private static Figures measure(String name, boolean syncs) throws Exception {
        Path folder = Files.createTempDirectory("bowline-benchmark-");
        try (Broker broker = Broker.start(folder, syncs)) {
            broker.create(PARTITIONS, TopicDriver.IN, TopicDriver.OUT);
            List<String> command = Stream.concat(
                            Stream.of(setting("ENGINE_OPTIONS", "").split(" ", -1))
                                    .filter(option -> !option.isEmpty()),
                            Stream.of(
                                    TopicEngine.class.getName(),
                                    name,
                                    broker.address(),
                                    folder.resolve("engine").toString(),
                                    String.valueOf(PARTITIONS)))
                    .toList();
            Process engine = Main.jvm("2g", command)
                    .redirectOutput(ProcessBuilder.Redirect.INHERIT)
                    .start();
            try (TopicDriver driver = new TopicDriver(broker.address(), PARTITIONS)) {
                double rate = Rounds.keysPerSecond(WARM_UPS, KEYS, driver::join);
                double[] millis = new double[LONE_KEYS];
                for (int i = 0; i < millis.length; i++) {
                    millis[i] = driver.loneKey((WARM_UPS + Rounds.MEASURED) * KEYS + i);
                }
                engine.getOutputStream().close();
                engine.waitFor();
                driver.requireNoMore();
                return new Figures(name, rate, Rounds.medianAfter(LONE_KEYS / 3, millis));
            } finally {
                engine.destroyForcibly().waitFor();
            }
        } finally {
            Main.delete(folder);
        }
    }

    private static String setting(String variable, String otherwise) {
        return requireNonNullElse(System.getenv(variable), otherwise);
    }

    @SuppressWarnings("AnnotateFormatMethod")
    private static void print(String format, Object... values) {
        System.out.println(String.format(Locale.ROOT, format, values));
    }
}
