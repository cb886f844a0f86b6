package dev.bowline.postgres.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import dev.bowline.persistence.internal.Digests;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.Properties;

/** Opens connections to {@code bowline.journal.url}. */
record UrlConnector(String url, String passwordVariable) implements Connector {
    static UrlConnector of(Config journal) {
        String url = journal.getString("url");
        String variable = journal.getString("password-env");
        if (url.toLowerCase(Locale.ROOT).matches("(?s).*([?&]password=|//[^/?]*@).*")) {
            throw badUrl(journal, "it holds a password; put that in the environment variable " + variable);
        }
        try {
            DriverManager.getDriver(url);
        } catch (SQLException e) {
            throw badUrl(journal, "write it as " + Postgres.SCHEME + "//HOST:PORT/DATABASE?user=USER");
        }
        return new UrlConnector(url, variable);
    }

    static ConfigException badUrl(Config journal, String problem) {
        return new ConfigException.BadValue(journal.getValue("url").origin(), "bowline.journal.url", problem);
    }

    @Override
    public Connection connect(Duration patience, boolean isPooled) throws SQLException {
        Properties properties = new Properties();
        properties.setProperty("ApplicationName", Postgres.PROCESS);
        properties.setProperty("tcpKeepAlive", "true");
        properties.setProperty("connectTimeout", String.valueOf(patience.toSeconds()));
        properties.setProperty("socketTimeout", String.valueOf(patience.toSeconds()));
        Optional.ofNullable(System.getenv(passwordVariable))
                .ifPresent(password -> properties.setProperty("password", password));
        if (isPooled) {
            properties.putAll(PoolSockets.propertiesFor(url, id()));
        }
        try {
            return DriverManager.getConnection(url, properties);
        } catch (SQLException e) {
            throw String.valueOf(e.getMessage()).contains("password")
                    ? new SQLException(
                            e.getMessage() + " (the password is taken from " + passwordVariable + ")",
                            e.getSQLState(),
                            e.getCause())
                    : e;
        }
    }

    @Override
    public void breakPooled() {
        PoolSockets.closeAll(id());
    }

    private String id() {
        return Digests.of(url.getBytes(UTF_8));
    }

    /** Its URL with no parameters. */
    @Override
    public String toString() {
        return url.replaceFirst("(?s)\\?.*", "");
    }
}
