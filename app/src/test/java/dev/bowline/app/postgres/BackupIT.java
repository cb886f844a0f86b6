package dev.bowline.app.postgres;

import static dev.bowline.app.postgres.Orders.await;
import static dev.bowline.app.postgres.Orders.placed;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.typesafe.config.ConfigFactory;
import dev.bowline.actors.Bowline;
import dev.bowline.actors.Machine;
import dev.bowline.app.Cli;
import dev.bowline.persistence.internal.KeyIndex;
import dev.bowline.postgres.internal.ClusterRecords;
import dev.bowline.postgres.internal.Postgres;
import dev.bowline.postgres.internal.PostgresProvider;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Backups of the first release's database, in which {@code visits} has two partitions and {@code orders} has a blob. */
class BackupIT {
    private final String source = Server.newUrl();
    private final String target = Server.newUrl();

    @TempDir
    Path backup;

    @TempDir
    Path scratch;

    @BeforeEach
    void fill() throws IOException {
        ReleasedDatabaseIT.restore(source);
    }

    @ParameterizedTest
    @ValueSource(strings = {"visits", "orders"})
    void aBackupRestoresIntoAnyNumberOfDatabasesAndOverwritesNothing(String id) {
        backUp(id).succeeded();

        for (String url : List.of(target, target, Server.newUrl())) {
            Cli.run("restore", "--data", backup, "--to", url).succeeded();
            assertThat(commits(url, id)).isNotEmpty().isEqualTo(commits(source, id));
            assertThat(Cli.run("verify", "--data", url).succeeded().out())
                    .isEqualTo(verify(id).succeeded().out());
        }

        Server.execute(target, "DELETE FROM bowline_journal WHERE sequence_number > 3");
        List<String> left = commits(target, id);
        restore().failed(2, "has a machine " + id + " already");
        assertThat(commits(target, id)).isEqualTo(left);
    }

    @Test
    void aProgrammeThatComesAfterARestoreOutranksTheOneInTheLogs() {
        backUp("visits").succeeded();
        start(target).close();
        Server.execute(target, "ALTER SEQUENCE bowline_release_rank_seq MINVALUE -9 RESTART -9");

        restore().succeeded();

        Postgres database =
                Postgres.of(ConfigFactory.load(Server.settings(target)).getConfig("bowline.journal"), Optional.empty());
        assertThat(new ClusterRecords(database, "visits").register("next").own())
                .isGreaterThan(Long.parseLong(
                        Server.query(source, "SELECT rank FROM bowline_release").get(0)));
    }

    @Test
    void aKeyChoosesThePartitionToRead() {
        backUp("visits").succeeded();

        for (Object data : List.of(source, backup)) {
            Cli.run("log", "--data", data, "--machine", "visits").failed(2, "--key", "[visits~0, visits~1]");
            for (String key : List.of("g1", "g3")) {
                assertThat(Cli.run("log", "--data", data, "--machine", "visits", "--key", key)
                                .tuples())
                        .isNotEmpty();
            }
            assertThat(Cli.run("explain", "--data", data, "--machine", "visits", "--key", "g3")
                            .succeeded()
                            .out())
                    .contains("Unfinished", "on key g3");
            assertThat(Cli.run("explain", "--data", data, "--machine", "visits")
                            .succeeded()
                            .out())
                    .contains("visits~0:", "visits~1:");
        }
    }

    @Test
    void partitionsThatWereBackedUpOneAtATimeRestoreOnlyTogether() throws IOException {
        backUp("visits~0").succeeded();
        Cli.run("verify", "--data", backup).succeeded();
        restore().failed(1, "lacks the partitions [visits~1]");
        backUp("visits~1").succeeded();

        restore("--machine", "visits~1").failed(2, "only together");
        restore("--config", settings(3)).failed(1, "lacks the partitions [visits~2]");
        assertThat(Cli.run("log", "--data", target).err()).contains("there is no journal here");

        restore("--config", settings(2)).succeeded();
        assertThat(commits(target, "visits")).isEqualTo(commits(source, "visits"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"visits", "orders"})
    void aMoveThatDiesAsItCommitsLeavesNoWriterAndIsFinishedByAnother(String id) {
        backUp(id).succeeded();
        cutOffAtCommit();

        move(target).failed(1, "terminating connection");

        assertThat(commits(target, id)).isEmpty();
        assertThatThrownBy(() -> Bowline.machine(id).dataDirectory(backup).start())
                .hasMessageContaining(id.equals("orders") ? "run the move again" : "bowline restore");
        move(Server.newUrl()).failed(1, "cannot be moved", "is being moved to");

        Server.execute(target, "DROP TRIGGER cut_off ON bowline_journal");
        move(target).succeeded();
        assertThat(commits(target, id)).isEqualTo(commits(source, id));
        move(Server.newUrl()).failed(1, "cannot be moved", "was moved to");
    }

    @Test
    void aMoveThatDiedOnceItHadCommittedIsFinishedThoughTheMachineHasGoneOn() throws IOException {
        backUp("orders").succeeded();
        restore().succeeded();
        try (Machine machine = start(target)) {
            await(machine.emit(placed("later")));

            restore().failed(1, "is being written by");
            move(target).succeeded();
        }

        restore().failed(2, "never overwritten");
        assertThat(Files.readString(backup.resolve("orders/journal.retired"))).contains("was moved to");
    }

    @Test
    void aRestoreThatDiesLeavesNothingAndCanBeRunAgain() {
        backUp("orders").succeeded();
        cutOffAtCommit();

        restore().failed(1, "terminating connection");

        assertThat(Server.query(target, "SELECT digest FROM bowline_blob")).isEmpty();
        assertThat(Server.query(target, "SELECT id FROM bowline_machine")).containsExactly("other");
        Server.execute(target, "DROP TRIGGER cut_off ON bowline_journal");
        restore().succeeded();
    }

    @Test
    void whatLacksABlobFailsUnlessThatIsAllowed() throws IOException {
        backUp("orders").succeeded();
        try (Stream<Path> files = Files.walk(backup.resolve("orders/blobs"))) {
            Files.writeString(
                    files.filter(file -> file.toString().matches(".*/\\w{64}"))
                            .findFirst()
                            .orElseThrow(),
                    "changed");
        }

        restore().failed(1, "lacks blobs", "--allow-bad-blobs");
        move(target).failed(1, "lacks blobs");

        assertThat(backup.resolve("orders/journal.retired")).doesNotExist();
        assertThat(Cli.run("log", "--data", target).err()).contains("there is no journal here");
        assertThat(restore("--allow-bad-blobs").succeeded().err()).contains("warning", "the blob");
    }

    @Test
    void aBackupNeedsOnlyToReadAndFailsWithoutAGrant() {
        String schema = Server.query(source, "SELECT current_schema()").get(0);
        Server.execute(source, """
                CREATE ROLE copier LOGIN PASSWORD '%s'; GRANT USAGE ON SCHEMA %s TO copier;
                GRANT SELECT ON ALL TABLES IN SCHEMA %2$s TO copier; REVOKE SELECT ON bowline_blob FROM copier""".formatted(System.getenv("BOWLINE_DB_PASSWORD"), schema));
        String url = source.replace("user=bowline", "user=copier");

        Cli.run("backup", "--data", url, "--machine", "orders", "--to", scratch).failed(1, "permission denied");

        Server.execute(source, "GRANT SELECT ON bowline_blob TO copier");
        assertThat(Cli.run("backup", "--data", url, "--machine", "orders", "--to", backup)
                        .succeeded()
                        .out())
                .contains("1 blob");
    }

    @Test
    void aPartitionWhoseLogIsGoneFailsVerifyAndBackup() {
        Server.execute(source, "DELETE FROM bowline_journal WHERE persistence_id = 'visits~1'");

        verify("visits").failed(1, "no commit of [visits~1]");
        backUp("visits").failed(1, "no commit of [visits~1]");
        assertThat(backup).isEmptyDirectory();
    }

    @ParameterizedTest
    @ValueSource(strings = {"snapshot", "index"})
    void aLossThatIsProvedFailsVerifyBackupAndTheStartUntilItIsAccepted(String proof) {
        try (Machine machine = start(target)) {
            for (int n = 0; n < (proof.equals("index") ? KeyIndex.SEGMENT_COMMITS : 3); n++) {
                await(machine.emit(placed("k" + n)));
            }
        }
        if (proof.equals("index")) {
            Server.execute(target, "DELETE FROM bowline_snapshot");
            try (var journal = new PostgresProvider()
                    .archive(ConfigFactory.load(Server.settings(target)).getConfig("bowline.journal"))
                    .read("orders")) {
                journal.updateIndex(journal.source().highest());
            }
        }
        Server.execute(target, "DELETE FROM bowline_journal WHERE sequence_number > 2");
        String[] message = {"ends at commit 2, but its " + proof, "Restore a backup", "bowline_snapshot"};

        Cli.run("verify", "--data", target).failed(1, message);
        Cli.run("backup", "--data", target, "--to", backup).failed(1, message);
        assertThatThrownBy(() -> start(target).close()).hasMessageContainingAll(message);

        Server.execute(target, "TRUNCATE bowline_snapshot, bowline_index_segment, bowline_index_page");
        start(target).close();
        Cli.run("verify", "--data", target).succeeded();
    }

    @Test
    void aSnapshotThatHasOutlivedItsLogIsNotTakenForTheRestoredOnes() {
        backUp("orders").succeeded();
        Server.execute(source, "DELETE FROM bowline_journal");

        Cli.run("restore", "--data", backup, "--to", source).failed(2, "still has a snapshot");

        Server.execute(source, "DELETE FROM bowline_snapshot");
        Cli.run("restore", "--data", backup, "--to", source).succeeded();
    }

    /** The connection ends when a transaction that has written commits is told to commit. */
    private void cutOffAtCommit() {
        try (Machine other =
                Bowline.machine("other").settings(Server.settings(target)).start()) {
            await(other.started());
        }
        Server.execute(target, """
                CREATE FUNCTION cut_off() RETURNS trigger LANGUAGE plpgsql
                  AS 'BEGIN PERFORM pg_terminate_backend(pg_backend_pid()); RETURN NEW; END';
                CREATE CONSTRAINT TRIGGER cut_off AFTER INSERT ON bowline_journal INITIALLY DEFERRED
                  FOR EACH ROW EXECUTE FUNCTION cut_off()""");
    }

    private static Machine start(String url) {
        Machine machine = Bowline.machine("orders")
                .settings(ConfigFactory.parseString("bowline.stop-grace = 10ms").withFallback(Server.settings(url)))
                .start();
        await(machine.started());
        return machine;
    }

    private Path settings(int partitions) throws IOException {
        return Files.writeString(scratch.resolve("db.conf"), "bowline.cluster.partitions = " + partitions);
    }

    private Cli backUp(String id) {
        return Cli.run("backup", "--data", source, "--machine", id, "--to", backup);
    }

    private Cli verify(String id) {
        return Cli.run("verify", "--data", source, "--machine", id);
    }

    private Cli restore(Object... more) {
        return Cli.run(Stream.concat(Stream.of("restore", "--data", backup, "--to", target), Stream.of(more))
                .toArray());
    }

    private Cli move(String url) {
        return Cli.run("move", "--data", backup, "--to", url);
    }

    private static List<String> commits(String url, String id) {
        return Server.query(
                url,
                "SELECT concat_ws(' ', persistence_id, sequence_number, md5(event_payload)) FROM bowline_journal"
                        + " WHERE persistence_id LIKE '" + id + "%' ORDER BY 1");
    }
}
