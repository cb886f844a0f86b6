package dev.bowline.outbox;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.typesafe.config.ConfigFactory;
import dev.bowline.actors.Bowline;
import dev.bowline.actors.Machine;
import dev.bowline.actors.MachineBuilder;
import dev.bowline.config.Programme;
import dev.bowline.core.Emission;
import dev.bowline.core.Tuple;
import dev.bowline.membrane.ManualClock;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionStage;
import javax.sql.DataSource;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.stream.javadsl.Sink;

/** An application's database and machines, for one test. */
final class Shop implements AutoCloseable {
    static final String PROGRAMME = """
            pipeline: shop
            inputs:
              - { id: order, writes: order.placed, schema: { properties: { n: { maximum: 10000000 } } } }
              - { id: payment, writes: payment.received }
            descriptors:
              - id: paid
                when:
                  order: { match: order.placed, if: key == 'timed' }
                  payment: { match: payment.received }
                wind: { timeout: 30m, expires_as: order.expired }
                writes: order.paid
            """;

    private static final ActorSystem<Void> SYSTEM =
            ActorSystem.create(Behaviors.empty(), "shop", ConfigFactory.parseString("pekko.daemonic = on"));

    final ManualClock clock = new ManualClock(Instant.parse("2030-01-01T00:00:00Z"));
    final String url;
    private final Path folder;
    private final Deque<Runnable> closers = new ArrayDeque<>();

    Shop(String url, Path folder) {
        this.url = url;
        this.folder = folder;
    }

    static <T> T await(CompletionStage<T> stage) throws Exception {
        return stage.toCompletableFuture().get(300, SECONDS);
    }

    static int freePort() throws IOException {
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return free.getLocalPort();
        }
    }

    static Emission order(String key, int n) {
        return Emission.fact(key, "order.placed", Map.of("n", n));
    }

    static DataSource source(Callable<Connection> connections) {
        return (DataSource) Proxy.newProxyInstance(
                Shop.class.getClassLoader(),
                new Class<?>[] {DataSource.class},
                (self, method, arguments) -> connections.call());
    }

    static List<Tuple> facts(Machine machine, String type) throws Exception {
        return await(machine.history(0).filter(tuple -> tuple.isFact(type)).runWith(Sink.seq(), machine.system()));
    }

    /** The number of each order on the log. */
    static List<Integer> orders(Machine machine) throws Exception {
        return facts(machine, "order.placed").stream()
                .map(tuple -> tuple.fact().data().path("n").as(Integer.class))
                .toList();
    }

    MachineBuilder builder(String id) {
        return Bowline.machine(id)
                .programme(Programme.parse(PROGRAMME))
                .dataDirectory(folder)
                .clock(clock);
    }

    Machine machine() throws Exception {
        Machine machine = start(builder("shop"));
        await(machine.started());
        return machine;
    }

    Machine start(MachineBuilder builder) {
        Machine machine = builder.start(SYSTEM);
        closers.push(machine::close);
        return machine;
    }

    Outbox outbox(Machine machine) throws SQLException {
        return outbox(machine, this::connect);
    }

    /** It does not poll, so the test says when rounds run. */
    Outbox outbox(Machine machine, Callable<Connection> connections) throws SQLException {
        return start(Outbox.of(machine, source(connections)).pollEvery(Duration.ofDays(1)));
    }

    Outbox start(Outbox.Builder builder) throws SQLException {
        Outbox outbox = builder.start();
        closers.push(outbox::close);
        return outbox;
    }

    OutboxWriter writer(Machine machine) throws SQLException {
        return Outbox.of(machine, source(this::connect)).writer();
    }

    Connection connect() throws SQLException {
        return DriverManager.getConnection(url);
    }

    Connection begin() throws SQLException {
        Connection connection = connect();
        connection.setAutoCommit(false);
        return connection;
    }

    /** Commits a row for each. */
    void commit(OutboxWriter outbox, Emission... facts) throws SQLException {
        try (Connection transaction = begin()) {
            for (Emission fact : facts) {
                outbox.emit(transaction, fact);
            }
            transaction.commit();
        }
    }

    void update(String sql) throws SQLException {
        try (Connection connection = connect()) {
            new Statements(connection).update(sql);
        }
    }

    long number(String query) throws SQLException {
        try (Connection connection = connect()) {
            return new Statements(connection)
                    .query(query, row -> row.getLong(1))
                    .get(0);
        }
    }

    long rows() throws SQLException {
        return number("SELECT COUNT(*) FROM bowline_outbox");
    }

    @Override
    public void close() {
        closers.forEach(Runnable::run);
    }
}
