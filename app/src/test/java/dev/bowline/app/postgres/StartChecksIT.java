package dev.bowline.app.postgres;

import static dev.bowline.app.postgres.Orders.await;
import static dev.bowline.app.postgres.Orders.keysOf;
import static dev.bowline.app.postgres.Orders.placed;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.typesafe.config.ConfigFactory;
import dev.bowline.actors.Machine;
import dev.bowline.actors.MachineBuilder;
import dev.bowline.app.Cli;
import dev.bowline.core.JournalInUseException;
import dev.bowline.persistence.internal.KeyIndex;
import dev.bowline.postgres.internal.ClusterRecords;
import dev.bowline.postgres.internal.Postgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A machine does not start empty by accident, or with a role that lacks a grant. */
class StartChecksIT {
    private final String url = Server.newUrl();
    private final String schema = Server.query(url, "SELECT current_schema()").get(0);
    private final String role = "role_" + schema;
    private final String asRole = url.replace("user=bowline", "user=" + role);

    @TempDir
    Path data;

    StartChecksIT() {
        Server.execute(url, "CREATE ROLE " + role + " LOGIN PASSWORD '" + System.getenv("BOWLINE_DB_PASSWORD") + "'");
    }

    private MachineBuilder machine(String at) {
        return Orders.machine(Server.settings(at), Orders.PROGRAMME, new ArrayList<>())
                .dataDirectory(data);
    }

    private void place(String at, String key) {
        try (Machine machine = machine(at).start()) {
            await(machine.emit(placed(key)));
        }
    }

    @Test
    void aSchemaThatComesFirstOnThePathHidesNeitherTheTablesNorTheLock() {
        String shadowed = Server.newUrl() + "," + schema;
        try (Machine running = machine(url).start()) {
            await(running.emit(placed("a")));
            assertThatThrownBy(() -> machine(shadowed).start()).isInstanceOf(JournalInUseException.class);
        }
        try (Machine machine = machine(shadowed).start()) {
            assertThat(keysOf(machine, "order.placed")).containsExactly("a");
        }
    }

    @Test
    void aMachineInASchemaThatHasLeftThePathIsNotStartedAgainElsewhere() {
        place(url, "a");
        Server.execute(url, "GRANT pg_read_all_data TO " + role + "; CREATE SCHEMA AUTHORIZATION " + role);

        assertThatThrownBy(() ->
                        machine(asRole.replaceFirst("&currentSchema=.*", "")).start())
                .hasMessageContainingAll("would start empty in " + role, "currentSchema");
    }

    @Test
    void aMachineInTheDataFolderMustBeMovedFirst() {
        place("", "a");

        assertThatThrownBy(() -> machine(url).start()).hasMessageContaining("bowline move");

        Cli.run("move", "--data", data, "--to", url).succeeded();
        place(url, "b");
        assertThatThrownBy(() -> machine(Server.newUrl()).start()).hasMessageContaining("was moved to a database");
        assertThatThrownBy(() -> machine("").start()).hasMessageContaining("takes no more writes");
    }

    @Test
    void validateReadsTheDatabaseOnlyWhenAMachineIsNamed() throws IOException {
        Path emptied = Files.writeString(data.resolve("emptied.yaml"), "pipeline: orders");
        Path settings = Files.writeString(data.resolve("db.conf"), "bowline.journal.url = \"" + url + "\"");
        try (Machine running = machine(url).start()) {
            await(running.emit(placed("a")));

            Cli.run("validate", emptied, "--config", settings).succeeded();
            Cli.run("validate", emptied, "--config", settings, "--machine", "orders")
                    .failed(2, "add --drop-state-of paid");
            assertThat(Cli.run("validate", emptied, "--data", url, "--drop-state-of", "paid")
                            .succeeded()
                            .out())
                    .contains("knot paid holds facts for 1 key (a)");
        }
    }

    /** The statements in the manual's block that follows this comment, for this test's role and schema. */
    private List<String> grants(String comment) throws IOException {
        String manual = Files.readString(Cli.ROOT.resolve("docs/postgres.md"));
        String block = manual.substring(manual.indexOf("-- " + comment));
        return Pattern.compile("GRANT [^;]+")
                .matcher(block.substring(0, block.indexOf("```")))
                .results()
                .map(grant ->
                        grant.group().replaceFirst("TO \\w+$", "TO " + role).replace("public", schema))
                .toList();
    }

    @Test
    void theManualsGrantsAreEnoughToRun() throws IOException {
        place(url, "a");
        grants("To run").forEach(grant -> Server.execute(url, grant));
        String snapshots = "SELECT sequence_number FROM bowline_snapshot";
        List<String> before = Server.query(url, snapshots);

        try (Machine machine = machine(asRole)
                .settings(ConfigFactory.parseString("bowline.journal.restarts-max = 0"))
                .start()) {
            for (int order = 0;
                    Server.query(url, "SELECT 1 FROM bowline_index_page").isEmpty();
                    order++) {
                assertThat(order).isLessThan(100 * KeyIndex.SEGMENT_COMMITS);
                await(machine.emit(placed("order-" + order)));
            }
            assertThat(machine.blobs().get(machine.blobs().put(new byte[] {1}))).containsExactly(1);
        }

        assertThat(Server.query(url, snapshots)).hasSize(1).isNotEqualTo(before);

        grants("To run a node").forEach(grant -> Server.execute(url, grant));
        Postgres database =
                Postgres.of(ConfigFactory.load(Server.settings(asRole)).getConfig("bowline.journal"), Optional.empty());
        assertThat(new ClusterRecords(database, "orders").register("digest").own())
                .isPositive();
    }

    @Test
    void theManualsGrantsAreEnoughToTrim() throws IOException {
        place(url, "a");
        grants("To run").forEach(grant -> Server.execute(url, grant));
        String lack = "UPDATE, DELETE ON " + schema + ".bowline_journal";
        assertThatThrownBy(() -> machine(asRole)
                        .settings(ConfigFactory.parseString("bowline.journal.keep = 1d"))
                        .start())
                .hasMessageContaining(lack);

        try (Machine machine = machine(asRole).start()) {
            await(machine.started());
            await(machine.emit(PostgresTrimIT.scanned("b", machine.blobs().put(new byte[] {1}))));
            await(machine.forget("b"));
            assertThatThrownBy(() -> await(machine.trim(Duration.ZERO))).hasMessageContaining(lack);

            grants("To trim").forEach(grant -> Server.execute(url, grant));

            assertThat(await(machine.trim(Duration.ZERO)).blobs()).isOne();
        }
    }

    @Test
    void theManualsGrantsAreEnoughToRead(@TempDir Path backups) throws IOException {
        place(url, "a");
        grants("To read").forEach(grant -> Server.execute(url, grant));

        assertThat(Cli.run("verify", "--data", asRole).succeeded().err()).isEmpty();
        Cli.run("backup", "--data", asRole, "--to", backups.resolve("new")).succeeded();
        assertThatThrownBy(() -> machine(asRole).start())
                .hasMessageContainingAll(
                        "INSERT ON " + schema + ".bowline_journal",
                        "USAGE ON " + schema + ".bowline_journal_ordering_seq",
                        "INSERT, UPDATE, DELETE ON " + schema + ".bowline_snapshot");
    }

    @Test
    void aMissingGrantIsNamedAndNotTakenForAnEmptyDatabase() throws IOException {
        place(url, "a");
        String usage = "lacks USAGE ON SCHEMA " + schema;
        Cli.run("log", "--data", asRole).failed(1, usage);
        assertThatThrownBy(() -> machine(asRole).start()).hasMessageContaining(usage);

        grants("To read").forEach(grant -> Server.execute(url, grant));
        Server.execute(url, "REVOKE SELECT ON bowline_snapshot FROM " + role);
        Cli.run("verify", "--data", asRole).failed(1, "lacks SELECT ON " + schema + ".bowline_snapshot");
    }
}
