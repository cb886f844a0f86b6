package dev.bowline.app.durability;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.app.Cli;
import dev.bowline.app.Main;
import dev.bowline.files.Bytes;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The rewriting of a version 1 journal, with a SIGKILL part way and with a reader in another process. */
class MigrationIT {
    private static final Path ORDERS = Fixtures.RELEASED.resolve("orders");
    private static final int KILLED = 128 + 9;

    /** The SHA-256 of the log as the first release printed it. */
    private static final String LOG = "68dbb4102c24ebb32d44c460307cb83c7c5681c0488e45e1c33ee4f5751e39bf";

    /** It never lets the last commit be rewritten, so the migration cannot end before the kill. */
    private static final String STALL = """
            CREATE TRIGGER stall AFTER UPDATE ON commits WHEN new.sequence = (SELECT max(sequence) FROM commits) BEGIN
              SELECT (WITH RECURSIVE endless(n) AS (SELECT 1 UNION ALL SELECT n FROM endless) SELECT count(*) FROM endless);
            END""";

    @TempDir
    Path scratch;

    @Test
    void afterAKillTheLogIsWholeAndTheNextStartFinishesTheMigration() throws Exception {
        Path data = Fixtures.copy(ORDERS.resolve("data"), scratch.resolve("data"));
        Path journal = data.resolve("orders/journal.db");
        try (InputStream longer =
                new GZIPInputStream(Files.newInputStream(Fixtures.RELEASED.resolve("long-orders.db.gz")))) {
            Files.copy(longer, journal, StandardCopyOption.REPLACE_EXISTING);
        }
        Object[] run = {"run", ORDERS, "--data", data, "--answers", ORDERS.resolve("answers.json")};
        execute(journal, STALL);

        try (Child start = new Child(scratch, List.of(), Main.class, run)) {
            while (!Fixtures.formats(journal).contains(2)) {
                assertThat(start.isAlive()).as(start::errors).isTrue();
            }
            start.kill();
            assertThat(start.finish()).as(start::errors).isEqualTo(KILLED);
        }

        assertThat(Fixtures.formats(journal)).startsWith(2).endsWith(1);
        String explained = assertSound(data);

        execute(journal, "DROP TRIGGER stall");
        Cli.run(run).succeeded();

        assertThat(Fixtures.formats(journal)).containsOnly(2);
        assertThat(assertSound(data)).isEqualTo(explained);
    }

    @Test
    void aFollowerGoesOnAcrossAMigration() throws Exception {
        Path data = Fixtures.copy(ORDERS.resolve("data"), scratch.resolve("data"));
        int before = Cli.log(data).size();

        try (Child follower = new Child(scratch, List.of(), Main.class, "log", "--data", data, "--follow")) {
            follower.await("{", before);
            Cli.run(
                            "run",
                            ORDERS,
                            "--data",
                            data,
                            "--answers",
                            ORDERS.resolve("answers.json"),
                            "--facts",
                            ORDERS.resolve("later.jsonl"))
                    .succeeded();
            List<String> log = Cli.run("log", "--data", data).out().lines().toList();
            follower.await("{", log.size() - before);

            assertThat(follower.lines()).hasSizeGreaterThan(before).isEqualTo(log);
        }
    }

    /** Returns what explain says of a key in the last commit. */
    private static String assertSound(Path data) {
        assertThat(Bytes.digest(Cli.run("log", "--data", data).succeeded().out().getBytes(UTF_8)))
                .isEqualTo(LOG);
        Cli verify = Cli.run("verify", "--data", data).succeeded();
        assertThat(verify.out()).contains("orders is sound: 927 tuples");
        assertThat(verify.err()).isEmpty();
        String explained =
                Cli.run("explain", "--data", data, "--key", "n399").succeeded().out();
        assertThat(explained).contains("knot paid wound 1 fact");
        return explained;
    }

    private static void execute(Path journal, String statement) throws SQLException {
        try (Connection file = DriverManager.getConnection("jdbc:sqlite:" + journal);
                Statement sql = file.createStatement()) {
            sql.execute(statement);
        }
    }
}
