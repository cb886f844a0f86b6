package dev.bowline.app.postgres;

import static dev.bowline.app.postgres.Orders.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import dev.bowline.actors.Bowline;
import dev.bowline.actors.Health;
import dev.bowline.actors.Machine;
import dev.bowline.app.Cli;
import dev.bowline.persistence.internal.JournalReader;
import dev.bowline.persistence.internal.StoredCommit;
import dev.bowline.postgres.internal.PostgresProvider;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A database that the first release wrote; {@code dump.sql} says what it holds. {@link ClusterIT} runs its partitions. */
class ReleasedDatabaseIT {
    static final Path FOLDER = Cli.ROOT.resolve("app/src/test/resources/dev/bowline/app/postgres/released");

    private final String url = Server.newUrl();

    @TempDir
    Path scratch;

    static void restore(String url) throws IOException {
        Server.execute(url, Files.readString(FOLDER.resolve("dump.sql")));
    }

    @BeforeEach
    void restore() throws IOException {
        restore(url);
    }

    @ParameterizedTest
    @ValueSource(strings = {"orders", "m"})
    void readingChangesNothing(String id) throws IOException {
        List<String> before = contents();

        assertIsReadable(id);

        assertThat(contents()).isEqualTo(before).contains("version 1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"orders", "m"})
    void theFirstStartMigratesItAndCarriesOn(String id) throws IOException {
        assertThat(areOld(id)).containsOnly(true);

        assertCarriesOn(id);

        assertThat(contents()).contains("version 2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"orders", "m"})
    void onceMigratedItReadsTheSameAndCarriesOn(String id) throws IOException {
        String explained =
                Cli.run("explain", "--data", url, "--machine", id).succeeded().out();

        startAndStop(url, id);

        assertThat(areOld(id)).containsOnly(false);
        assertThat(Cli.run("explain", "--data", url, "--machine", id)
                        .succeeded()
                        .out())
                .isEqualTo(explained);
        assertIsReadable(id);
        assertCarriesOn(id);
    }

    @Test
    void aMigrationThatLosesItsConnectionLosesNothing() throws IOException {
        Server.execute(url, """
                CREATE FUNCTION cut_off() RETURNS trigger LANGUAGE plpgsql
                  AS 'BEGIN PERFORM pg_terminate_backend(pg_backend_pid()); RETURN NEW; END';
                CREATE TRIGGER cut_off AFTER UPDATE ON bowline_journal
                  FOR EACH ROW WHEN (NEW.sequence_number = 9) EXECUTE FUNCTION cut_off()""");

        try (Machine machine =
                Bowline.machine("orders").settings(Server.settings(url)).start()) {
            Health.Log log;
            do {
                log = await(machine.health()).logs().get(0);
            } while (log.status() == Health.Status.STARTING);
            assertThat(log.reason()).contains("terminating connection");
        }

        assertThat(areOld("orders")).containsOnly(true);
        assertIsReadable("orders");
        Server.execute(url, "DROP TRIGGER cut_off ON bowline_journal");
        assertCarriesOn("orders");
    }

    /** A long log is migrated in several transactions. This is what a kill between two of them leaves. */
    @ParameterizedTest
    @ValueSource(strings = {"orders", "m"})
    void aMigrationThatStoppedHalfWayIsFinishedByTheNextStart(String id) throws IOException {
        String other = Server.newUrl();
        restore(other);
        startAndStop(other, id);
        Server.execute(url, """
                UPDATE bowline_journal AS here SET event_payload = there.event_payload FROM %s.bowline_journal AS there
                WHERE (here.persistence_id, here.sequence_number) = (there.persistence_id, there.sequence_number)
                  AND here.sequence_number <= 5""".formatted(
                        Server.query(other, "SELECT current_schema()").get(0)));

        assertThat(areOld(id)).startsWith(false).endsWith(true);
        assertIsReadable(id);
        assertCarriesOn(id);
    }

    @Test
    void aStartBesideTheOldWriterIsRefusedBeforeItChangesTheTables() throws SQLException {
        List<String> before = contents();
        try (Connection writer = Server.connect(url);
                Statement statement = writer.createStatement()) {
            // The lock that the first release takes.
            statement.execute(
                    "SELECT pg_advisory_lock(hashtextextended(current_schema() || ' bowline ' || 'orders', 0))");

            assertThatThrownBy(() -> startAndStop(url, "orders")).hasMessageContaining("is being written by");
        }

        assertThat(contents()).isEqualTo(before);
    }

    private static void startAndStop(String url, String id) {
        try (Machine machine = Bowline.machine(id)
                .settings(ConfigFactory.parseString("bowline.journal.restarts-max = 0")
                        .withFallback(Server.settings(url)))
                .start()) {
            await(machine.started());
        }
    }

    /** It prints the released log, passes {@code verify}, and can be backed up; and what it prints can be imported. */
    private void assertIsReadable(String id) throws IOException {
        String log = Cli.run("log", "--data", url, "--machine", id).succeeded().out();
        assertThat(log).isEqualTo(releasedLog(id));
        assertThat(Cli.run("verify", "--data", url, "--machine", id).succeeded().out())
                .contains("is sound", id.equals("orders") ? "1 blob" : "0 blobs");
        Cli.run("explain", "--data", url, "--machine", id).succeeded();

        Path backup = scratch.resolve("backup");
        Path imported = scratch.resolve("imported");
        Cli.run("backup", "--data", url, "--machine", id, "--to", backup).succeeded();
        Cli.run(
                        "import",
                        Files.writeString(scratch.resolve("log.jsonl"), log),
                        "--data",
                        imported,
                        "--blobs-from",
                        backup)
                .succeeded();
        assertThat(List.of(Cli.log(backup), Cli.log(imported))).containsOnly(Cli.tuples(log));
    }

    private void assertCarriesOn(String id) throws IOException {
        Path folder = FOLDER.resolve(id);
        Path settings = Files.writeString(scratch.resolve("db.conf"), "bowline.journal.url = \"" + url + "\"");

        Cli run = Cli.run(
                "run",
                folder,
                "--config",
                settings,
                "--stand-in",
                "--answers",
                folder.resolve("answers.json"),
                "--facts",
                folder.resolve("later.jsonl"));

        String log = Cli.run("log", "--data", url, "--machine", id).succeeded().out();
        String outcome = Files.readString(folder.resolve("outcome.txt")).strip();
        assertThat(log).startsWith(releasedLog(id));
        assertThat(Cli.tuples(log.substring(releasedLog(id).length())))
                .as(run.err())
                .filteredOn(tuple -> tuple.isFact(outcome))
                .hasSize(1);
        assertThat(areOld(id)).containsOnly(false);
        Cli.run("verify", "--data", url, "--machine", id).succeeded();
    }

    private static String releasedLog(String id) throws IOException {
        return Files.readString(FOLDER.resolve(id).resolve("log.jsonl"));
    }

    /** For each commit, whether it is in the first release's format. */
    private List<Boolean> areOld(String id) {
        Config settings = ConfigFactory.load(Server.settings(url)).getConfig("bowline.journal");
        try (JournalReader journal = new PostgresProvider().archive(settings).read(id)) {
            return journal.commits(1, journal.source().highest())
                    .map(StoredCommit::isOld)
                    .toList();
        }
    }

    private List<String> contents() {
        return Server.query(url, """
                SELECT 'version ' || version FROM bowline_schema
                UNION ALL SELECT tablename::text FROM pg_tables WHERE schemaname = current_schema()
                UNION ALL SELECT md5(commits::text) FROM bowline_journal AS commits
                UNION ALL SELECT md5(snapshots::text) FROM bowline_snapshot AS snapshots
                ORDER BY 1""");
    }
}
