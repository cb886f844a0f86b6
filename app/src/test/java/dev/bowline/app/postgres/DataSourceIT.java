package dev.bowline.app.postgres;

import static dev.bowline.app.postgres.Orders.await;
import static dev.bowline.app.postgres.Orders.keysOf;
import static dev.bowline.app.postgres.Orders.paid;
import static dev.bowline.app.postgres.Orders.placed;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.typesafe.config.ConfigFactory;
import com.zaxxer.hikari.HikariDataSource;
import dev.bowline.actors.Health.Status;
import dev.bowline.actors.Machine;
import dev.bowline.actors.MachineBuilder;
import dev.bowline.actors.Receipt;
import dev.bowline.actors.Reply;
import dev.bowline.actors.SubmissionException;
import dev.bowline.core.JournalInUseException;
import dev.bowline.core.StorageUnavailableException;
import dev.bowline.persistence.internal.Sql;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.postgresql.PGConnection;
import org.postgresql.ds.PGSimpleDataSource;
import org.sqlite.SQLiteDataSource;

/** A journal on the application's own connections. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class DataSourceIT extends OnACluster {
    private static final int HELD = 4;

    private final Deque<AutoCloseable> opened = new ArrayDeque<>();

    @AfterEach
    void close() throws Exception {
        for (AutoCloseable next : opened) {
            next.close();
        }
    }

    private <T extends AutoCloseable> T opened(T resource) {
        opened.push(resource);
        return resource;
    }

    private HikariDataSource pool(String at, int size) {
        HikariDataSource pool = opened(new HikariDataSource());
        pool.setJdbcUrl(at);
        pool.setPassword(System.getenv("BOWLINE_DB_PASSWORD"));
        pool.setMaximumPoolSize(size);
        return pool;
    }

    private static MachineBuilder orders(String id, DataSource pool, String... settings) {
        String all = "journal { restarts-max = 0, lock-timeout = 2s }\n" + String.join("\n", settings);
        return Orders.machine(id, ConfigFactory.parseString(all).atKey("bowline"), Orders.PROGRAMME, new ArrayList<>())
                .dataSource(pool);
    }

    private Machine start(DataSource pool, String... settings) {
        return opened(orders("orders", pool, settings).start());
    }

    private static int lent(HikariDataSource pool) {
        return pool.getHikariPoolMXBean().getActiveConnections();
    }

    /** What the application would find on each connection of the pool. */
    private static List<String> sessions(HikariDataSource pool) throws SQLException {
        List<Connection> all = new ArrayList<>();
        List<String> found = new ArrayList<>();
        while (all.size() < pool.getMaximumPoolSize()) {
            Connection next = pool.getConnection();
            all.add(next);
            Connection session = (Connection) next.unwrap(PGConnection.class);
            found.add(List.of(session.getAutoCommit(), session.isReadOnly(), session.getNetworkTimeout())
                    + new Sql(next, IllegalStateException::new)
                            .query(
                                    "SELECT concat_ws(' ', pg_backend_pid(), (SELECT count(*) FROM pg_locks"
                                            + " WHERE locktype = 'advisory' AND pid = pg_backend_pid()),"
                                            + " string_agg(concat(name, '=', setting), ' ' ORDER BY name)) FROM pg_settings"
                                            + " WHERE name NOT LIKE 'plpgsql.%'",
                                    row -> row.getString(1))
                            .get(0));
        }
        for (Connection connection : all) {
            connection.close();
        }
        return found;
    }

    @Test
    void everyConnectionGoesBackAsItCameHoweverThePoolSetsItUp() throws SQLException {
        HikariDataSource pool = pool(url + "&socketTimeout=77", HELD + 2);
        pool.setAutoCommit(false);
        pool.setIsolateInternalQueries(true);
        pool.setTransactionIsolation("TRANSACTION_SERIALIZABLE");
        pool.setConnectionInitSql("SET synchronous_commit = off; SET application_name = shop");
        List<String> before = sessions(pool);

        try (Machine machine = start(pool)) {
            await(machine.started());
            assertThat(lent(pool)).isEqualTo(HELD);
            Server.execute(url, """
                    ALTER TABLE bowline_journal ADD CHECK (current_setting('synchronous_commit') = 'on'
                        AND current_setting('transaction_isolation') = 'read committed') NOT VALID""");
            await(machine.emit(paid("a")));
            assertThat(machine.blobs().get(machine.blobs().put(new byte[] {7}))).containsExactly(7);
            assertThat(await(machine.trim(Duration.ZERO))).isNotNull();
            assertThat(orders("orders", pool).plan()).isNotNull();
        }
        try (Machine machine = start(pool)) {
            await(machine.emitAndAwait(placed("a"), Orders.PATIENCE, "order.shipped"));
        }

        assertThat(lent(pool)).isZero();
        assertThat(sessions(pool)).containsExactlyInAnyOrderElementsOf(before);
        assertThat(Server.query(url, "SELECT count(*) FROM bowline_snapshot")).containsExactly("1");
    }

    @Test
    void callersThatHoldEveryOtherConnectionAreServed() throws SQLException {
        HikariDataSource pool = pool(url, HELD + 2);
        Machine orders = start(pool);
        Machine other = opened(orders("other", pool).start(orders.system()));
        opened(pool.getConnection());
        assertThat(lent(pool)).isEqualTo(pool.getMaximumPoolSize());

        for (Machine machine : List.of(other, orders)) {
            await(machine.emit(placed("a")));
            await(machine.emitAndAwait(paid("a"), Orders.PATIENCE, "order.shipped"));
            assertThat(keysOf(machine, "order.shipped")).containsExactly("a");
            machine.close();
        }
        assertThat(Server.query(url, "SELECT persistence_id FROM bowline_snapshot"))
                .containsExactlyInAnyOrder("orders", "other");
    }

    @Test
    void callersThatTookItsConnectionsDuringAnOutageAreTurnedAwayUntilTheyGiveThemBack() throws Exception {
        HikariDataSource pool = pool(url, HELD + 1);
        Machine machine = start(pool);
        await(machine.emit(placed("a")));
        opened(pool.getConnection());
        BlockingQueue<Connection> taken = new LinkedBlockingQueue<>();
        new Thread(() -> {
                    try {
                        taken.add(pool.getConnection());
                    } catch (SQLException e) {
                        throw new IllegalStateException(e);
                    }
                })
                .start();
        while (pool.getHikariPoolMXBean().getThreadsAwaitingConnection() == 0) {
            Thread.onSpinWait();
        }
        // Until the application has the lock's place in the pool, which it may lose to Bowline.
        while (taken.isEmpty()) {
            Server.dropLocks(url);
        }
        awaitStatus(machine, Status.UNAVAILABLE);

        CompletionStage<Receipt> waiting = machine.emit(paid("a"));
        CompletionStage<?> question = machine.state("a");

        assertThat(assertThrows(SubmissionException.class, () -> await(waiting)).reply())
                .isInstanceOf(Reply.Overloaded.class)
                .asString()
                .contains("free connection");
        assertThrows(StorageUnavailableException.class, () -> await(question));
        taken.take().close();
        awaitStatus(machine, Status.READY);
        await(machine.emitAndAwait(paid("a"), Orders.PATIENCE, "order.shipped"));
    }

    private static void awaitStatus(Machine machine, Status wanted) {
        for (Status status; (status = await(machine.health()).logs().get(0).status()) != wanted; ) {
            assertThat(status).isNotIn(Status.FAILED, Status.STOPPED);
        }
    }

    @Test
    void aSilentServerIsOutlastedAndItsLockGoesToAStandby() {
        Relay relay = opened(new Relay(url));
        HikariDataSource pool = pool(relay.url(), HELD + 1);
        pool.setValidationTimeout(250);
        Machine writer = start(pool);
        await(writer.emit(placed("a")));
        HikariDataSource spare = pool(url, 2 * HELD + 1);
        assertThatThrownBy(() -> start(spare)).isInstanceOf(JournalInUseException.class);

        relay.freeze();
        awaitStatus(writer, Status.UNAVAILABLE);
        relay.mend();
        awaitStatus(writer, Status.READY);
        await(writer.emit(paid("a")));
        Machine standby = start(spare, "journal.when-locked = standby");
        relay.freeze();

        await(standby.started());
        await(standby.quiescence());
        assertThat(keysOf(standby, "order.shipped")).containsExactly("a");
        writer.close();
        relay.mend();
    }

    @Test
    void aNodeOfAClusterHoldsOneMore() throws SQLException {
        HikariDataSource pool = pool(url, HELD + 2);
        try (Machine machine =
                orders("orders", pool, "cluster.partitions = 3").start(node("bowline.journal.url = \"\""))) {
            await(machine.started());
            opened(pool.getConnection());

            for (String key : List.of("a", "b", "c")) {
                await(machine.emit(placed(key)));
                await(machine.emitAndAwait(paid(key), Orders.PATIENCE, "order.shipped"));
            }
            assertThat(lent(pool)).isEqualTo(HELD + 2);
        }
        assertThat(lent(pool)).isOne();
    }

    /** Spring binds a transaction to its thread. */
    @Test
    void noConnectionIsAskedForOnACallersThread() {
        Set<Thread> askers = ConcurrentHashMap.newKeySet();
        PGSimpleDataSource plain = new PGSimpleDataSource() {
            @Override
            public Connection getConnection() throws SQLException {
                askers.add(Thread.currentThread());
                return Server.connect(url);
            }
        };
        Machine machine = start(plain);
        await(machine.started());
        machine.blobs().put(new byte[] {7});
        orders("orders", plain).plan();

        assertThat(askers).isNotEmpty().doesNotContain(Thread.currentThread());
    }

    @Test
    void aFailedWriteQuotesNoPayload() {
        Machine machine = start(pool(url, HELD + 1));
        await(machine.started());
        Server.execute(url, "ALTER TABLE bowline_journal ADD CHECK (false) NOT VALID");

        assertThrows(SubmissionException.class, () -> await(machine.emit(placed("a"))));

        assertThat(traceOf(assertThrows(RuntimeException.class, () -> await(machine.termination()))))
                .contains("violates check constraint")
                .doesNotContain("Failing row", "\\x");
        opened.remove(machine);
        machine.stop();
    }

    private static String traceOf(Throwable problem) {
        StringWriter trace = new StringWriter();
        problem.printStackTrace(new PrintWriter(trace));
        return trace.toString();
    }

    @Test
    void aDataSourceThatCannotServeIsRefusedWithItsCause() {
        HikariDataSource small = pool(url, HELD);
        assertThatThrownBy(() -> start(small))
                .hasMessageContaining("a pool of 4 connections, and Bowline would hold 4");
        assertThat(lent(small)).isZero();

        assertThatThrownBy(() -> start(small, "journal.url = \"" + url + "\""))
                .hasMessageContainingAll("bowline.journal.url", "DataSource too");

        SQLiteDataSource sqlite = new SQLiteDataSource();
        sqlite.setUrl("jdbc:sqlite::memory:");
        assertThatThrownBy(() -> start(sqlite)).hasMessageContaining("leads to SQLite, and a journal needs PostgreSQL");

        HikariDataSource locked = pool(url, HELD + 1);
        locked.setPassword("hunter2");
        assertThatThrownBy(() -> start(locked)).hasMessageContaining("password authentication failed");

        PGSimpleDataSource quoting = new PGSimpleDataSource() {
            @Override
            public Connection getConnection() throws SQLException {
                throw new SQLException("cannot use " + url + "&password=hunter2");
            }
        };
        assertThat(traceOf(assertThrows(RuntimeException.class, () -> start(quoting))))
                .contains("cannot use jdbc:postgresql:")
                .doesNotContain("hunter2");
    }
}
