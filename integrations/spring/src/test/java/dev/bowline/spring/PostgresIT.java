package dev.bowline.spring;

import static dev.bowline.spring.Shop.PREFIX;
import static dev.bowline.spring.Shop.join;
import static dev.bowline.spring.Shop.order;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.bowline.actors.Machine;
import dev.bowline.core.Emission;
import dev.bowline.core.Fact;
import dev.bowline.spring.Shop.Charged;
import dev.bowline.spring.Shop.Order;
import dev.bowline.spring.Shop.Till;
import dev.bowline.spring.internal.BowlineAutoConfiguration;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.availability.ApplicationAvailability;
import org.springframework.boot.availability.ReadinessState;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.AbstractDataSource;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** Journals on the application's DataSource. */
class PostgresIT {
    private static List<String> folderAndUrl;

    @TempDir
    Path data;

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

    private SpringApplicationBuilder application(String schema, Class<?>... beans) throws Exception {
        String password =
                Files.readString(Path.of(folderAndUrl.get(0), "password")).strip();
        String url = folderAndUrl.get(1) + "&password=" + password;
        new JdbcTemplate(new DriverManagerDataSource(url)).execute("create schema " + schema);
        return Shop.application(data, beans)
                .properties(
                        "spring.datasource.url=" + url + "&currentSchema=" + schema, PREFIX + "data-source=dataSource");
    }

    /** Its call lasts until the machine is stopping, and then uses the database. */
    static class SlowTill {
        final CompletableFuture<Void> called = new CompletableFuture<>();
        private final Machine machine;
        private final JdbcTemplate jdbc;

        SlowTill(Machine machine, JdbcTemplate jdbc) {
            this.machine = machine;
            this.jdbc = jdbc;
        }

        @BowlineFunction("charge")
        Charged charge() {
            called.complete(null);
            await().until(() -> !join(machine.health()).ready());
            return new Charged(jdbc.queryForObject("select 'while stopping'", String.class));
        }
    }

    @Test
    void theDataSourceOutlastsTheMachine() throws Exception {
        CompletableFuture<Fact> answer;
        try (var context = application("single", SlowTill.class)
                .properties(PREFIX + "settings.stop-grace=1m")
                .run()) {
            Emission placed = Emission.fact("k", "order.placed", new Order(1));
            answer = context.getBean(Machine.class)
                    .emitAndAwait(placed, Duration.ofMinutes(1), "order.charged", "service.failed")
                    .toCompletableFuture();
            join(context.getBean(SlowTill.class).called);
        }

        assertThat(join(answer).result(Charged.class)).isEqualTo(new Charged("while stopping"));
        assertThat(data).isEmptyDirectory();
    }

    @Test
    void aNodeOfAClusterStartsAndLeaves() throws Exception {
        int port;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        Machine machine;
        try (var context = application("clustered", Till.class)
                .properties(
                        PREFIX + "settings.clustered=true",
                        PREFIX + "settings.cluster.partitions=2",
                        PREFIX + "pekko.remote.artery.canonical.port=" + port,
                        PREFIX + "pekko.cluster.seed-nodes[0]=pekko://bowline@127.0.0.1:" + port)
                .run()) {
            machine = context.getBean(Machine.class);

            assertThat(machine.partitions()).hasSize(2);
            assertThat(order(machine, "k", 1).type()).isEqualTo("order.charged");
            assertThat(context.getBean(ApplicationAvailability.class).getReadinessState())
                    .isEqualTo(ReadinessState.ACCEPTING_TRAFFIC);
        }
        assertThat(machine.system().getWhenTerminated().toCompletableFuture()).isDone();
    }

    static class Away extends AbstractDataSource {
        @Override
        public Connection getConnection() throws SQLException {
            throw new SQLException("the database is away", "08001");
        }

        @Override
        public Connection getConnection(String user, String password) throws SQLException {
            return getConnection();
        }
    }

    @Test
    void aDatabaseThatStaysAwayFailsTheStart() {
        new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(BowlineAutoConfiguration.class))
                .withPropertyValues(Shop.properties(data))
                .withPropertyValues(PREFIX + "data-source=away", "bowline.storage-timeout=1ms")
                .withBean(Till.class)
                .withBean("away", Away.class)
                .run(context -> assertThat(context)
                        .getFailure()
                        .rootCause()
                        .hasMessageContainingAll("bowline.storage-timeout", "the database is away"));
    }
}
