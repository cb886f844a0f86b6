package dev.bowline.outbox;

import dev.bowline.actors.Machine;
import dev.bowline.core.Emission;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** The half of an {@link Outbox} that writes rows. It works while the machine is away, and with no relay. Thread-safe. */
public sealed class OutboxWriter permits Outbox {
    final Machine machine;
    final OutboxTables tables;

    OutboxWriter(Machine machine, OutboxTables tables) {
        this.machine = machine;
        this.tables = tables;
    }

    /** As {@link #emit(Connection, List)}. */
    public void emit(Connection transaction, Emission... facts) throws SQLException {
        emit(transaction, List.of(facts));
    }

    /**
     * Inserts one row, which becomes one submission if the transaction commits.
     *
     * @param transaction a connection to the outbox's database
     * @throws IllegalArgumentException if the machine would refuse these facts
     * @throws IllegalStateException if the connection is in no transaction
     */
    public void emit(Connection transaction, List<Emission> facts) throws SQLException {
        if (transaction.getAutoCommit()) {
            throw new IllegalStateException("the outbox of " + machine.id()
                    + " emits in a transaction, but this connection has auto-commit on");
        }
        Optional<String> refusal = machine.refusal(facts);
        if (refusal.isPresent()) {
            throw new IllegalArgumentException(machine.id() + " refuses this emission: " + refusal.get());
        } else if (!facts.isEmpty()) {
            Body body = new Body(facts, machine.tracing().send("bowline.outbox"));
            tables.insert(transaction, machine.clock().now(), body);
        }
    }
}
