package dev.bowline.postgres.internal;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import dev.bowline.persistence.internal.Sql;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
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

    private final String url;
    private final String passwordVariable;

    private Postgres(String url, String passwordVariable) {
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
        return new Postgres(url, variable);
    }

    private static ConfigException badUrl(Config journal, String problem) {
        return new ConfigException.BadValue(journal.getValue("url").origin(), "bowline.journal.url", problem);
    }

    String url() {
        return url;
    }

    Optional<String> password() {
        return Optional.ofNullable(System.getenv(passwordVariable));
    }

    Properties properties() {
        Properties properties = new Properties();
        properties.setProperty(
                "ApplicationName", "bowline " + ProcessHandle.current().pid());
        properties.setProperty("tcpKeepAlive", "true");
        properties.setProperty("socketTimeout", "300");
        // Otherwise the error of a failed write quotes its payload.
        properties.setProperty("logServerErrorDetail", "false");
        password().ifPresent(password -> properties.setProperty("password", password));
        return properties;
    }

    RuntimeException failure(SQLException e) {
        return new UncheckedIOException(this + ": " + e.getMessage(), new IOException(e));
    }

    /** A connection of its own, outside the pools. */
    Sql connect() {
        Connection connection;
        try {
            connection = DriverManager.getConnection(url, properties());
        } catch (SQLException e) {
            String hint = String.valueOf(e.getMessage()).contains("password")
                    ? " (the password is taken from " + passwordVariable + ")"
                    : "";
            throw new UncheckedIOException(
                    "cannot connect to " + this + ": " + e.getMessage() + hint, new IOException(e));
        }
        return new Sql(connection, this::failure);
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
