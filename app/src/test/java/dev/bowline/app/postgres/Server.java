package dev.bowline.app.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import dev.bowline.app.Cli;
import dev.bowline.persistence.internal.Sql;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** A throwaway PostgreSQL on a free loopback port, shared by all tests of a JVM. Its password comes from the environment. */
final class Server {
    private static final Path SCRIPT = Cli.ROOT.resolve("integrations/postgres/scratch-server");
    private static final List<String> FOLDER_AND_URL = script("start");
    private static final AtomicInteger SCHEMAS = new AtomicInteger();

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> script("stop", FOLDER_AND_URL.get(0))));
    }

    private Server() {}

    /** The URL of a new, empty schema. */
    static String newUrl() {
        String schema = "test_" + SCHEMAS.incrementAndGet();
        execute(FOLDER_AND_URL.get(1), "CREATE SCHEMA " + schema);
        return FOLDER_AND_URL.get(1) + "&currentSchema=" + schema;
    }

    static Config settings(String url) {
        return ConfigFactory.parseMap(Map.of("bowline.journal.url", url));
    }

    static Connection connect(String url) throws SQLException {
        return DriverManager.getConnection(url, "bowline", System.getenv("BOWLINE_DB_PASSWORD"));
    }

    /** The first column of each row, as text. */
    static List<String> query(String url, String query) {
        try (Sql sql = new Sql(connect(url), IllegalStateException::new)) {
            return sql.query(query, row -> row.getString(1));
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    static void execute(String url, String sql) {
        try (Connection connection = connect(url);
                Statement statement = connection.createStatement()) {
            statement.execute(sql);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Ends the connections that hold machines' locks, as a restart of the server or a broken network would. */
    static void dropLocks(String url) {
        execute(url, "SELECT pg_terminate_backend(pid, 60000) FROM pg_locks WHERE locktype = 'advisory'");
    }

    static void crash() {
        script("crash", FOLDER_AND_URL.get(0));
    }

    private static List<String> script(String... arguments) {
        try {
            Process process = new ProcessBuilder(Stream.concat(Stream.of(SCRIPT.toString()), Stream.of(arguments))
                            .toList())
                    .redirectErrorStream(true)
                    .start();
            List<String> lines = process.inputReader(UTF_8).lines().toList();
            assertThat(process.onExit().join().exitValue()).as(lines.toString()).isZero();
            return lines;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
