package dev.bowline.outbox;

import dev.bowline.actors.Machine;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Metrics;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletionStage;
import javax.sql.DataSource;
import org.apache.pekko.Done;
import org.jspecify.annotations.Nullable;

/**
 * Emits in the application's own transaction: what commits reaches the log exactly once, and what rolls back never does. Each
 * process that runs the machine may start one. Thread-safe.
 *
 * <pre>
 * Outbox outbox = Outbox.of(orders, dataSource).start();
 *
 * outbox.emit(connection, Emission.fact("order-17", "order.placed", order));
 * connection.commit();
 * </pre>
 */
public final class Outbox extends OutboxWriter implements AutoCloseable {
    /**
     * What the relay last found.
     *
     * @param backlogAge how long the oldest committed row has waited, or may have if the relay is held up
     * @param refused how many rows the machine has refused, counted up to 10,000
     * @param problem why the relay cannot go on, or null if it can
     */
    public record Status(
            Duration backlogAge, long refused, @Nullable String problem) {}

    /** A row that the machine has refused, and when it was written. */
    public record Refusal(long id, Instant time, String cause) {}

    /** An outbox that has yet to start. */
    public static final class Builder {
        private final Machine machine;
        private final DataSource dataSource;
        private String storedAs;
        private Duration poll = Duration.ofMillis(250);
        private MeterRegistry registry = Metrics.globalRegistry;

        private Builder(Machine machine, DataSource dataSource) {
            this.machine = machine;
            this.dataSource = dataSource;
            this.storedAs = machine.id();
        }

        /** What the tables' {@code machine} column holds for it, in place of the machine's id. It keeps a test's rows apart. */
        public Builder storedAs(String name) {
            this.storedAs = name;
            return this;
        }

        /** How often the relay looks for rows that it was not {@linkplain Outbox#nudge nudged} for. */
        public Builder pollEvery(Duration poll) {
            if (poll.toMillis() < 1) {
                throw new IllegalArgumentException("an outbox polls every millisecond at most, and not every " + poll);
            }
            this.poll = poll;
            return this;
        }

        /** Where its gauges go, in place of Micrometer's global registry. */
        public Builder metrics(MeterRegistry registry) {
            this.registry = registry;
            return this;
        }

        /** Creates the tables unless they are there, and starts the relay. */
        public Outbox start() throws SQLException {
            return new Outbox(this);
        }

        /** Creates the tables unless they are there, and starts no relay. The machine need not have started. */
        public OutboxWriter writer() throws SQLException {
            return new OutboxWriter(machine, tables());
        }

        private OutboxTables tables() throws SQLException {
            return OutboxTables.open(dataSource, storedAs);
        }
    }

    private final Relay relay;
    private final MeterRegistry registry;
    private final List<Gauge> gauges;

    private Outbox(Builder builder) throws SQLException {
        super(builder.machine, builder.tables());
        registry = builder.registry;
        relay = new Relay(machine, tables);
        relay.start(builder.poll);
        gauges = List.of(
                Gauge.builder("bowline.outbox.age", () -> status().backlogAge().toMillis() / 1000.0)
                        .description("How long the oldest committed row has waited")
                        .baseUnit("seconds")
                        .tag("machine", machine.id())
                        .register(registry),
                Gauge.builder("bowline.outbox.refused", () -> status().refused())
                        .description("Rows that the machine has refused")
                        .tag("machine", machine.id())
                        .register(registry));
    }

    /** The outbox of this machine in this database, which need not be the journal's. */
    public static Builder of(Machine machine, DataSource dataSource) {
        return new Builder(machine, dataSource);
    }

    /** Has the relay look now, and not at its next poll. Call it after a commit. It does not block. */
    public void nudge() {
        relay.nudge();
    }

    /**
     * Completes once all that was committed before is on the log, or is {@linkplain #refused refused}. It waits out an outage. It
     * fails if the outbox or the machine stops first, or if the tables and the log disagree.
     */
    public CompletionStage<Done> flush() {
        return relay.flush();
    }

    /** It does not block, and does not ask the database. */
    public Status status() {
        return relay.status();
    }

    /** The oldest 1,000 rows that the machine has refused. */
    public CompletionStage<List<Refusal>> refused() {
        return relay.inBackground(tables::refused);
    }

    /** Puts a refused row back in the queue. It gives false if there is no such row. */
    public CompletionStage<Boolean> retry(long id) {
        return relay.inBackground(() -> tables.retry(id)).whenComplete((found, problem) -> nudge());
    }

    /** Stops the relay, and waits a few seconds at most for it to leave the database. Rows that remain wait for the next relay. */
    @Override
    public void close() {
        relay.close();
        gauges.forEach(registry::remove);
    }
}
