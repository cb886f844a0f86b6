package dev.bowline.outbox;

import static dev.bowline.outbox.Shop.await;
import static dev.bowline.outbox.Shop.order;
import static dev.bowline.outbox.Shop.orders;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.typesafe.config.ConfigFactory;
import dev.bowline.actors.Machine;
import dev.bowline.core.Emission;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class PostgresIT extends WithSeveralWriters {
    private static List<String> folderAndUrl;
    private static int schemas;

    @BeforeAll
    static void startServer() throws Exception {
        folderAndUrl = script("start");
    }

    @AfterAll
    static void stopServer() throws Exception {
        script("stop", folderAndUrl.get(0));
    }

    private static List<String> script(String... arguments) throws Exception {
        String script = System.getProperty("bowline.root") + "/integrations/postgres/scratch-server";
        Process process = new ProcessBuilder(
                        Stream.concat(Stream.of(script), Stream.of(arguments)).toList())
                .redirectErrorStream(true)
                .start();
        List<String> lines = process.inputReader(UTF_8).lines().toList();
        assertThat(process.waitFor()).as(lines.toString()).isZero();
        return lines;
    }

    @Override
    String newDatabase() throws SQLException {
        String url = folderAndUrl.get(1) + "&password=" + System.getenv("BOWLINE_DB_PASSWORD");
        try (Connection connection = DriverManager.getConnection(url)) {
            new Statements(connection).update("CREATE SCHEMA test_" + ++schemas);
        }
        return url + "&currentSchema=test_" + schemas;
    }

    /** Another JVM that sends all the rows, and then ends. It is killed when it is about to delete the batch that it is told. */
    static final class Replica {
        public static void main(String[] arguments) throws Exception {
            try (Shop shop = new Shop(arguments[0], Path.of(arguments[1]))) {
                Machine machine = shop.machine();
                long fatal = Long.parseLong(arguments[2]);
                await(shop.outbox(machine, () -> {
                            var bookmark = await(machine.bookmarks()).get("bowline:feed/outbox");
                            if (bookmark != null && bookmark.sequence() > fatal) {
                                Runtime.getRuntime().halt(9);
                            }
                            return shop.connect();
                        })
                        .flush());
            }
        }
    }

    private int runReplica(long killedAfter) throws Exception {
        Process replica = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx64m",
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Replica.class.getName(),
                        shop.url,
                        folder.toString(),
                        Long.toString(killedAfter))
                .redirectErrorStream(true)
                .start();
        replica.inputReader(UTF_8).lines().forEach(System.out::println);
        return replica.waitFor();
    }

    @Test
    void aKillBetweenTheWriteAndTheDeleteRepeatsNothing() throws Exception {
        Machine before = shop.machine();
        shop.commit(
                shop.writer(before),
                IntStream.range(0, 2500).mapToObj(n -> order("a", n)).toArray(Emission[]::new));
        before.close();

        assertThat(runReplica(1500)).isEqualTo(9);
        Machine machine = shop.machine();
        assertThat(orders(machine)).hasSize(2000);
        assertThat(shop.rows()).isEqualTo(1500);

        await(shop.outbox(machine).flush());
        assertThat(orders(machine)).isEqualTo(IntStream.range(0, 2500).boxed().toList());
        assertThat(shop.rows()).isZero();
    }

    @Test
    void aBacklogLargerThanTheHeapIsSentAndOnlyARowTooLargeForItIsRefused() throws Exception {
        Machine before = shop.machine();
        OutboxWriter writer = shop.writer(before);
        Emission large = Emission.fact("a", "order.placed", Map.of("n", 1, "text", "x".repeat(1 << 20)));
        try (Connection transaction = shop.begin()) {
            writer.emit(transaction, Stream.generate(() -> large).limit(5).toList());
            for (int i = 0; i < 70; i++) {
                writer.emit(transaction, large);
            }
            transaction.commit();
        }
        before.close();

        assertThat(runReplica(Long.MAX_VALUE)).isZero();

        assertThat(shop.rows()).isOne();
        assertThat(shop.number("SELECT id FROM bowline_outbox WHERE refusal LIKE '%-Xmx%'"))
                .isOne();
        assertThat(await(shop.machine().bookmarks()).get("bowline:feed/outbox").sequence())
                .isEqualTo(72);
    }

    @Test
    void theRelaysOfTwoNodesSendEachRowToItsPartitionsOnce() throws Exception {
        List<Integer> ports = List.of(Shop.freePort(), Shop.freePort());
        try (Machine first = node(ports.get(0), ports.get(0));
                Machine second = node(ports.get(1), ports.get(0))) {
            await(first.started());
            await(second.started());
            List<Outbox> outboxes = List.of(
                    shop.start(Outbox.of(first, Shop.source(shop::connect))),
                    shop.start(Outbox.of(second, Shop.source(shop::connect))));

            together(2, node -> {
                try (Connection transaction = shop.begin()) {
                    for (int n = 200 * node; n < 200 * (node + 1); n += 2) {
                        outboxes.get(node).emit(transaction, order("a" + n % 7, n), order("b" + n % 5, n + 1));
                        transaction.commit();
                        outboxes.forEach(Outbox::nudge);
                    }
                }
            });
            await(outboxes.get(1).flush());

            assertThat(orders(first))
                    .containsExactlyInAnyOrderElementsOf(
                            IntStream.range(0, 400).boxed().toList());
        }
    }

    private Machine node(int port, int seed) {
        return shop.builder("shop")
                .settings(ConfigFactory.parseMap(Map.of(
                        "bowline.journal.url",
                        shop.url.replaceFirst("&password=[^&]*", ""),
                        "bowline.clustered",
                        true,
                        "bowline.cluster.partitions",
                        4,
                        "pekko.remote.artery.canonical.port",
                        port,
                        "pekko.cluster.seed-nodes",
                        List.of("pekko://bowline@127.0.0.1:" + seed))))
                .start();
    }

    @Test
    void aRoleThatMayCreateNothingIsToldWhatToMigrateAndThenNeedsOnlyTheRows() throws Exception {
        Machine machine = shop.machine();
        shop.update("CREATE ROLE application");
        shop.update("GRANT USAGE ON SCHEMA test_" + schemas + " TO application");
        Outbox.Builder restricted = Outbox.of(machine, Shop.source(this::asApplication));
        assertThatThrownBy(restricted::start)
                .hasMessageContainingAll("dev/bowline/outbox/postgresql.sql", "permission denied");

        shop.update(
                new String(Outbox.class.getResourceAsStream("postgresql.sql").readAllBytes(), UTF_8));
        shop.update("GRANT SELECT, INSERT, UPDATE, DELETE ON bowline_outbox, bowline_outbox_counter TO application");
        Outbox outbox = shop.start(restricted);
        try (Connection transaction = asApplication()) {
            transaction.setAutoCommit(false);
            outbox.emit(transaction, order("a", 1));
            transaction.commit();
        }
        await(outbox.flush());

        assertThat(orders(machine)).containsExactly(1);
    }

    private Connection asApplication() throws SQLException {
        Connection connection = shop.connect();
        new Statements(connection).update("SET ROLE application");
        return connection;
    }
}
