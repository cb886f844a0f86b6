package dev.bowline.postgres.internal;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import dev.bowline.core.StorageUnavailableException;
import dev.bowline.persistence.internal.Outages;
import dev.bowline.persistence.internal.Sql;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import javax.sql.DataSource;

/** A database, as {@code bowline.journal} names it or the application gives it. No message has its password, or a payload. */
public final class Postgres {
    public static final String SCHEME = "jdbc:postgresql:";

    /** How the server lists this process's connections. */
    static final String PROCESS = "bowline " + ProcessHandle.current().pid();

    static final Duration STATEMENT_MAX = Duration.ofMinutes(5);

    /**
     * Whatever the defaults of the server or the pool, a receipt means that the commit is on disk, and a statement sees all that is
     * committed.
     */
    private static final String SET_UP = "SELECT set_config('default_transaction_isolation', 'read committed', false),"
            + " CASE current_setting('synchronous_commit') WHEN 'off' THEN set_config('synchronous_commit', 'on', false) END";

    private final Connector connector;
    private final Duration lockTimeout;
    private final boolean isTrimmedBySetting;

    private Postgres(Connector connector, Duration lockTimeout, boolean isTrimmedBySetting) {
        this.connector = connector;
        this.lockTimeout = lockTimeout;
        this.isTrimmedBySetting = isTrimmedBySetting;
    }

    /** From the {@code bowline.journal} section, which has a URL unless there is a data source. It does not connect. */
    public static Postgres of(Config journal, Optional<DataSource> dataSource) {
        if (dataSource.isPresent() && !journal.getString("url").isEmpty()) {
            throw UrlConnector.badUrl(journal, "the machine has been given a DataSource too; give only one of them");
        }
        Connector connector =
                dataSource.<Connector>map(DataSourceConnector::new).orElseGet(() -> UrlConnector.of(journal));
        Duration lockTimeout = journal.withFallback(ConfigFactory.defaultReference(Postgres.class.getClassLoader())
                        .getConfig("bowline.journal"))
                .getDuration("lock-timeout");
        if (lockTimeout.toSeconds() < 2 || lockTimeout.toHours() > 0) {
            throw new ConfigException.BadValue(
                    journal.getValue("lock-timeout").origin(),
                    "bowline.journal.lock-timeout",
                    "it must be at least 2 seconds, and under an hour");
        }
        boolean trims =
                journal.hasPath("keep") && !journal.getString("keep").strip().equals("off");
        return new Postgres(connector, lockTimeout, trims);
    }

    Connector connector() {
        return connector;
    }

    boolean isBorrowed() {
        return connector instanceof DataSourceConnector;
    }

    boolean isTrimmedBySetting() {
        return isTrimmedBySetting;
    }

    Duration lockTimeout() {
        return lockTimeout;
    }

    /** A session that froze in a transaction would keep its locks, and so keep its successor waiting. */
    String endIdleTransactions() {
        return "SET idle_in_transaction_session_timeout = " + lockTimeout.toMillis();
    }

    /** A {@link StorageUnavailableException} if the fault will pass. */
    RuntimeException failure(SQLException e) {
        return failure(this + ": ", e);
    }

    private static RuntimeException failure(String context, SQLException e) {
        Throwable safe = withoutSecrets(e);
        return Outages.isOutage(e)
                ? new StorageUnavailableException(context + safe.getMessage(), safe)
                : new UncheckedIOException(context + safe.getMessage(), new IOException(safe));
    }

    /** The driver's later lines may quote the row that failed, and a pool may quote its URL. */
    private static Throwable withoutSecrets(Throwable problem) {
        String message = String.valueOf(problem.getMessage());
        String safe = message.replaceAll("(?si)\n  .*|(?<=password=)[^&\\s]+|(?<=//)[^/?\\s]*@", "");
        Throwable cause = problem.getCause() == null ? null : withoutSecrets(problem.getCause());
        return safe.equals(message) && Objects.equals(cause, problem.getCause())
                ? problem
                : new SQLException(safe, problem instanceof SQLException sql ? sql.getSQLState() : null, cause);
    }

    /** A connection of its own, outside the pools. */
    Sql connect() {
        return new Sql(open(STATEMENT_MAX, false), this::failure);
    }

    /** A new connection, which fails when the server is silent for this long. */
    Connection open(Duration patience, boolean isPooled) {
        try {
            Connection connection = connector.connect(lockTimeout, isPooled);
            try {
                new Sql(connection, this::failure).execute(isPooled ? SET_UP + "; " + endIdleTransactions() : SET_UP);
                connection.setNetworkTimeout(Runnable::run, (int) patience.toMillis());
                return connection;
            } catch (SQLException | RuntimeException e) {
                connection.close();
                throw e;
            }
        } catch (SQLException e) {
            throw failure("cannot connect to " + this + ": ", e);
        }
    }

    /** Does this on a new connection, in one transaction that is on disk when it returns. */
    <T> T transact(Function<Sql, T> work) {
        try (Sql sql = connect()) {
            return sql.inTransaction(work);
        }
    }

    @Override
    public String toString() {
        return connector.toString();
    }
}
