package dev.bowline.postgres.internal;

import com.zaxxer.hikari.HikariDataSource;
import dev.bowline.persistence.internal.Sql;
import java.sql.SQLException;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Function;

/** The connections through which logs are read and indexed. */
final class ConnectionPool implements Sql.Pool, AutoCloseable {
    private final Postgres database;
    private final HikariDataSource connections = new HikariDataSource();

    /** It connects when it is first used. */
    ConnectionPool(Postgres database, int size, Duration patience) {
        this.database = database;
        connections.setJdbcUrl(database.url());
        connections.setDataSourceProperties(database.properties());
        PoolSockets.propertiesFor(database).forEach(connections::addDataSourceProperty);
        connections.setConnectionInitSql(database.pooledSessionSql());
        connections.setMaximumPoolSize(size);
        connections.setMinimumIdle(0);
        connections.setConnectionTimeout(patience.toMillis());
        connections.setInitializationFailTimeout(-1);
    }

    @Override
    public <T> T read(Function<Sql, T> work) {
        try (Sql sql = new Sql(connections.getConnection(), database::failure)) {
            return work.apply(sql);
        } catch (SQLException e) {
            // The pool says only that it timed out. Its cause says why.
            throw database.failure(e.getCause() instanceof SQLException cause ? cause : e);
        }
    }

    @Override
    public void write(Consumer<Sql> work) {
        read(connection -> connection.inTransaction(sql -> {
            work.accept(sql);
            return sql;
        }));
    }

    @Override
    public void close() {
        connections.close();
    }
}
