package dev.bowline.spring.internal;

import static org.springframework.transaction.support.TransactionSynchronizationManager.getCurrentTransactionName;
import static org.springframework.transaction.support.TransactionSynchronizationManager.isActualTransactionActive;
import static org.springframework.transaction.support.TransactionSynchronizationManager.isCurrentTransactionReadOnly;
import static org.springframework.transaction.support.TransactionSynchronizationManager.isSynchronizationActive;
import static org.springframework.transaction.support.TransactionSynchronizationManager.registerSynchronization;

import dev.bowline.core.Emission;
import dev.bowline.outbox.Outbox;
import dev.bowline.outbox.OutboxWriter;
import dev.bowline.spring.TransactionalOutbox;
import io.micrometer.core.instrument.MeterRegistry;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.UncategorizedSQLException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.IllegalTransactionStateException;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** One machine's outbox. It takes rows before its relay starts and after that stops, since the machine's functions run then. */
final class ManagedOutbox implements TransactionalOutbox {
    /** Only a subclass may ask a manager whether it has a transaction. */
    private static final class Transactions extends DataSourceTransactionManager {
        Transactions(DataSource dataSource) {
            super(dataSource);
        }

        /**
         * A {@code JdbcTemplate} also binds a connection to the thread in a transaction on another database, and marks it as
         * synchronized. JPA's manager binds one with no mark.
         */
        boolean isInOne() {
            return TransactionSynchronizationManager.getResource(obtainDataSource()) instanceof ConnectionHolder bound
                    && (!bound.isSynchronizedWithTransaction() || isExistingTransaction(doGetTransaction()));
        }
    }

    private final ManagedMachine managed;
    private final String storedAs;
    private final Outbox.Builder builder;
    private final OutboxWriter writer;
    private final Transactions transactions;
    private final JdbcTemplate jdbc;
    private volatile @Nullable Outbox current;

    /** A transaction keeps it once, however often it is registered. */
    private final TransactionSynchronization nudge = new TransactionSynchronization() {
        @Override
        public void afterCommit() {
            started().ifPresent(Outbox::nudge);
        }
    };

    ManagedOutbox(ManagedMachine managed, String storedAs, DataSource dataSource, MeterRegistry meters)
            throws SQLException {
        this.managed = managed;
        this.storedAs = storedAs;
        this.builder = Outbox.of(managed.machine(), dataSource)
                .storedAs(storedAs)
                .pollEvery(managed.properties().outbox().poll())
                .metrics(meters);
        this.writer = builder.writer();
        this.transactions = new Transactions(dataSource);
        this.jdbc = new JdbcTemplate(dataSource);
    }

    @Override
    public void emit(List<Emission> facts) {
        if (!isActualTransactionActive()) {
            throw unfit("there is none; call it from a @Transactional method");
        } else if (!isSynchronizationActive()) {
            throw unfit(transaction() + " has ended; start another with REQUIRES_NEW");
        } else if (isCurrentTransactionReadOnly()) {
            throw unfit(transaction() + " is read-only");
        } else if (!transactions.isInOne()) {
            throw unfit(transaction() + " is not on its DataSource; see " + managed.property("outbox.data-source"));
        }
        jdbc.execute((Connection connection) -> {
            writer.emit(connection, facts);
            return facts;
        });
        registerSynchronization(nudge);
    }

    private static String transaction() {
        return Optional.ofNullable(getCurrentTransactionName()).orElse("this one");
    }

    private IllegalTransactionStateException unfit(String problem) {
        return new IllegalTransactionStateException(
                "the outbox of " + managed.id() + " emits in a transaction, but " + problem);
    }

    @Override
    public Outbox current() {
        return started()
                .orElseThrow(
                        () -> new IllegalStateException("the outbox of " + managed.id() + " starts after its machine"));
    }

    /** The one that was started last, which may be closed. */
    Optional<Outbox> started() {
        return Optional.ofNullable(current);
    }

    void start() {
        try {
            current = builder.start();
        } catch (SQLException e) {
            throw new UncategorizedSQLException("starting the outbox of " + managed.id(), null, e);
        }
    }

    /** For a test's empty log, which would not agree with the counter. */
    void clear() {
        new TransactionTemplate(transactions).executeWithoutResult(status -> {
            jdbc.update("DELETE FROM bowline_outbox WHERE machine = ?", storedAs);
            jdbc.update("DELETE FROM bowline_outbox_counter WHERE machine = ?", storedAs);
        });
    }
}
