package dev.bowline.postgres.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import dev.bowline.core.StorageUnavailableException;
import dev.bowline.persistence.internal.Digests;
import dev.bowline.persistence.internal.Outages;
import dev.bowline.persistence.internal.Sql;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.Properties;
import java.util.function.Function;

/** A database, as {@code bowline.journal} names it. Its password is in no message. */
public final class Postgres {
    public static final String SCHEME = "jdbc:postgresql:";

    /** A receipt must mean that the commit is on disk, even where the server's default says otherwise. */
    static final String INSIST_ON_SYNC =
            "SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'";

    /** How the server lists this process's connections. */
    static final String PROCESS = "bowline " + ProcessHandle.current().pid();

    private static final Duration STATEMENT_MAX = Duration.ofMinutes(5);

    private final String url;
    private final Duration lockTimeout;
    private final String passwordVariable;
    private final boolean isTrimmedBySetting;

    private Postgres(String url, String passwordVariable, Duration lockTimeout, boolean isTrimmedBySetting) {
        this.isTrimmedBySetting = isTrimmedBySetting;
        this.lockTimeout = lockTimeout;
        this.url = url;
        this.passwordVariable = passwordVariable;
    }

    /** From the {@code bowline.journal} section. It does not connect. */
    public static Postgres of(Config journal) {
        String url = journal.getString("url");
        String variable = journal.getString("password-env");
        if (url.toLowerCase(Locale.ROOT).matches("(?s).*([?&]password=|//[^/?]*@).*")) {
            throw badUrl(journal, "it holds a password; put that in the environment variable " + variable);
        }
        try {
            DriverManager.getDriver(url);
        } catch (SQLException e) {
            throw badUrl(journal, "write it as " + SCHEME + "//HOST:PORT/DATABASE?user=USER");
        }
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
        return new Postgres(url, variable, lockTimeout, trims);
    }

    private static ConfigException badUrl(Config journal, String problem) {
        return new ConfigException.BadValue(journal.getValue("url").origin(), "bowline.journal.url", problem);
    }

    String url() {
        return url;
    }

    /** A short name for the URL. */
    String id() {
        return Digests.of(url.getBytes(UTF_8)).substring(0, 12);
    }

    /** Whether the URL itself says where the tables are. */
    boolean namesOneSchema() {
        return url.matches("(?s).*[?&]currentSchema=((?!%2[cC])[^,&])+(&.*)?");
    }

    boolean isTrimmedBySetting() {
        return isTrimmedBySetting;
    }

    Duration lockTimeout() {
        return lockTimeout;
    }

    /**
     * For a pool's new connection. A writer that froze in a transaction would hold the number of its commit, and so keep its
     * successor waiting.
     */
    String pooledSessionSql() {
        return INSIST_ON_SYNC + "; SET idle_in_transaction_session_timeout = " + lockTimeout.toMillis();
    }

    Optional<String> password() {
        return Optional.ofNullable(System.getenv(passwordVariable));
    }

    Properties properties() {
        Properties properties = new Properties();
        properties.setProperty("ApplicationName", PROCESS);
        properties.setProperty("tcpKeepAlive", "true");
        properties.setProperty("socketTimeout", String.valueOf(STATEMENT_MAX.toSeconds()));
        // Otherwise the error of a failed write quotes its payload.
        properties.setProperty("logServerErrorDetail", "false");
        password().ifPresent(password -> properties.setProperty("password", password));
        return properties;
    }

    /** A {@link StorageUnavailableException} if the fault will pass. */
    RuntimeException failure(SQLException e) {
        return failure(this + ": " + e.getMessage(), e);
    }

    private static RuntimeException failure(String message, SQLException e) {
        return Outages.isOutage(e)
                ? new StorageUnavailableException(message, e)
                : new UncheckedIOException(message, new IOException(e));
    }

    /** A connection of its own, outside the pools. */
    Sql connect() {
        return new Sql(open(STATEMENT_MAX), this::failure);
    }

    /** A new connection, which fails when the server is silent for this long. */
    Connection open(Duration patience) {
        Properties properties = properties();
        properties.setProperty("connectTimeout", String.valueOf(lockTimeout.toSeconds()));
        properties.setProperty("socketTimeout", String.valueOf(lockTimeout.toSeconds()));
        try {
            Connection connection = DriverManager.getConnection(url, properties);
            connection.setNetworkTimeout(Runnable::run, (int) patience.toMillis());
            return connection;
        } catch (SQLException e) {
            String hint = String.valueOf(e.getMessage()).contains("password")
                    ? " (the password is taken from " + passwordVariable + ")"
                    : "";
            throw failure("cannot connect to " + this + ": " + e.getMessage() + hint, e);
        }
    }

    /** Does this on a new connection, in one transaction that is on disk when it returns. */
    <T> T transact(Function<Sql, T> work) {
        try (Sql sql = connect()) {
            sql.execute(INSIST_ON_SYNC);
            return sql.inTransaction(work);
        }
    }

    /** Its URL with no parameters. */
    @Override
    public String toString() {
        return url.replaceFirst("(?s)\\?.*", "");
    }
}
