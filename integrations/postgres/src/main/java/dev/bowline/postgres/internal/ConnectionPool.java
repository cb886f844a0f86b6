package dev.bowline.postgres.internal;

import com.zaxxer.hikari.HikariDataSource;
import dev.bowline.persistence.internal.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Function;
import org.postgresql.ds.PGSimpleDataSource;

/**
 * Connections for one kind of work. Those of the application are kept until it is closed: a caller that holds the last free one may
 * be waiting for this work.
 */
final class ConnectionPool implements Sql.Pool, AutoCloseable {
    private final Postgres database;
    private final HikariDataSource connections = new HikariDataSource();

    /**
     * It connects when it is first used.
     *
     * @param patience how long to wait for a connection
     * @param statementMax how long to wait for the server's answer
     */
    ConnectionPool(Postgres database, int size, Duration patience, Duration statementMax) {
        this.database = database;
        connections.setDataSource(new PGSimpleDataSource() {
            @Override
            public Connection getConnection() throws SQLException {
                Connection opened = database.open(statementMax, true);
                if (connections.isClosed()) {
                    opened.close();
                }
                return opened;
            }

            /** How many seconds a close waits for a connection that is being opened. */
            @Override
            public int getLoginTimeout() {
                return 1;
            }
        });
        connections.setMaximumPoolSize(size);
        connections.setMinimumIdle(database.isBorrowed() ? size : 0);
        if (database.isBorrowed()) {
            connections.setMaxLifetime(0);
        }
        connections.setConnectionTimeout(patience.toMillis());
        connections.setInitializationFailTimeout(-1);
    }

    @Override
    public <T> T read(Function<Sql, T> work) {
        try (Sql sql = new Sql(connections.getConnection(), database::failure)) {
            return work.apply(sql);
        } catch (SQLException e) {
            // The pool says only that it timed out. Its cause says why.
            throw e.getCause() instanceof RuntimeException failure
                    ? failure
                    : database.failure(e.getCause() instanceof SQLException cause ? cause : e);
        }
    }

    @Override
    public void write(Consumer<Sql> work) {
        read(connection -> connection.inTransaction(sql -> {
            work.accept(sql);
            return sql;
        }));
    }

    /** Does work each of whose statements is a transaction, which saves two round trips. */
    void run(Consumer<Sql> work) {
        read(sql -> {
            work.accept(sql);
            return sql;
        });
    }

    @Override
    public void close() {
        connections.close();
    }
}
