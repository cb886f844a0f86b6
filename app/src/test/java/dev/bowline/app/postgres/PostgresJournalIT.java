package dev.bowline.app.postgres;

import static dev.bowline.app.postgres.Orders.await;
import static dev.bowline.app.postgres.Orders.paid;
import static dev.bowline.app.postgres.Orders.placed;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import dev.bowline.actors.Bowline;
import dev.bowline.actors.Machine;
import dev.bowline.actors.Receipt;
import dev.bowline.actors.SubmissionException;
import dev.bowline.app.Cli;
import dev.bowline.config.Programme;
import dev.bowline.core.DamagedJournalException;
import dev.bowline.core.Tuple;
import dev.bowline.persistence.internal.JournalReader;
import dev.bowline.persistence.internal.KeyIndex;
import dev.bowline.persistence.internal.Sql;
import dev.bowline.persistence.internal.TrimTables;
import dev.bowline.postgres.internal.PostgresProvider;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PostgresJournalIT extends JournalContract {
    private final String url = Server.newUrl();

    @Override
    Config settings() {
        return Server.settings(url);
    }

    @Override
    Object data() {
        return url;
    }

    @Override
    void damage(long sequence) {
        Server.execute(
                url, "UPDATE bowline_journal SET event_payload = '12345678' WHERE sequence_number = " + sequence);
    }

    @Override
    JournalReader reader() {
        return new PostgresProvider()
                .archive(ConfigFactory.load(settings()).getConfig("bowline.journal"))
                .read("orders");
    }

    @Override
    Connection connect() throws SQLException {
        return Server.connect(url);
    }

    @Test
    void theSchemaHasTheTablesThatTheIndexAndTheTrimDeclare() {
        String declared = Server.newUrl();
        Stream.concat(KeyIndex.TABLES.stream(), TrimTables.TABLES.stream())
                .forEach(table -> Server.execute(declared, table.replace("BLOB", "BYTEA")));
        start().close();

        assertThat(sharedTables(url)).isNotEmpty().isEqualTo(sharedTables(declared));
    }

    private static List<String> sharedTables(String url) {
        return Server.query(url, """
                SELECT concat_ws(' ', table_name, ordinal_position, column_name, data_type, is_nullable)
                FROM information_schema.columns WHERE table_schema = current_schema() AND table_name ~ '_(index|log|checkpoint|request)'
                UNION SELECT replace(indexdef, current_schema(), '')
                FROM pg_indexes WHERE schemaname = current_schema() AND tablename ~ '_(index|log|checkpoint|request)'
                ORDER BY 1""");
    }

    @Test
    void aMissingSchemaIsNotTakenForAnotherWriter() {
        assertThatThrownBy(() -> start("journal.url = \"" + url + "_missing\""))
                .hasMessageContaining("no schema has been selected");
    }

    /** The plugin merges only commits that queue behind others. The next test shows that none does. */
    @Test
    void oneMachinesFailedWritesFailNoOthers() {
        try (Machine healthy = start("journal.restarts-max = 0");
                Machine failing = Bowline.machine("failing")
                        .settings(ConfigFactory.parseString(
                                        "bowline.journal { restarts-max = 1000, restart-backoff = 0ms }")
                                .withFallback(settings()))
                        .start(healthy.system())) {
            await(failing.started());
            Server.execute(url, "ALTER TABLE bowline_journal ADD CHECK (persistence_id <> 'failing') NOT VALID");

            for (int round = 0; round < 30; round++) {
                await(failing.bookmarks());
                CompletionStage<Receipt> lost = failing.emit(placed("a"));
                await(healthy.emit(placed("order-" + round)));
                assertThatThrownBy(() -> await(lost))
                        .isInstanceOf(SubmissionException.class)
                        .hasMessageContaining("violates check constraint");
            }
            assertThat(Orders.keysOf(healthy, "order.placed")).hasSize(30);
        }
    }

    /** Each waits on a row that another transaction has put in the place of its next commit. */
    @Test
    void machinesWhoseWritesStallHoldUpNoOther() throws SQLException {
        try (Machine healthy = start();
                Sql blocker = new Sql(connect(), IllegalStateException::new)) {
            List<Machine> stalled = IntStream.range(0, 9)
                    .mapToObj(n -> Bowline.machine("stalled-" + n)
                            .programme(Programme.parse(Orders.PROGRAMME.replace("function:", "instruction:")))
                            .settings(settings())
                            .start(healthy.system()))
                    .toList();
            stalled.forEach(machine -> await(machine.emit(placed("a"))));
            blocker.execute("BEGIN");
            blocker.execute("""
                    INSERT INTO bowline_journal (persistence_id, sequence_number, writer, write_timestamp,
                        adapter_manifest, event_ser_id, event_ser_manifest, event_payload)
                    SELECT persistence_id, max(sequence_number) + 1, '', 0, '', 0, '', ''
                    FROM bowline_journal WHERE persistence_id LIKE 'stalled-%' GROUP BY 1""");
            List<CompletableFuture<Receipt>> receipts = stalled.stream()
                    .map(machine -> machine.emit(placed("b")).toCompletableFuture())
                    .toList();
            String waiting =
                    "SELECT count(*) FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY(pg_blocking_pids(pid))";
            while (blocker.number(waiting) < stalled.size()) {
                assertThat(receipts).noneMatch(CompletableFuture::isDone);
            }

            for (int order = 0; order < 20; order++) {
                await(healthy.emit(placed("order-" + order)));
            }

            assertThat(receipts).noneMatch(CompletableFuture::isDone);
            blocker.execute("ROLLBACK");
            assertThat(receipts).allMatch(receipt -> await(receipt).count() == 1);
        }
    }

    @Test
    void aMachineOutlivesACrashOfTheServer() {
        try (Machine machine = start()) {
            await(machine.emit(placed("a")));
            Server.crash();
            Supplier<CompletionStage<Receipt>> pay = () -> machine.emit("payment", List.of(paid("a")));
            await(pay.get().exceptionallyCompose(unknown -> pay.get()).exceptionallyCompose(unknown -> pay.get()));
            await(machine.quiescence());

            assertThat(Orders.keysOf(machine, "order.shipped")).containsExactly("a");
        }
    }

    @Test
    void manyMachinesMaySetUpTheSchemaAtOnceAndANewerOneIsRefused() {
        ExecutorService threads = Executors.newCachedThreadPool();
        List<CompletableFuture<Machine>> machines = IntStream.range(0, 6)
                .mapToObj(n -> CompletableFuture.supplyAsync(
                        () -> Bowline.machine("m'" + n).settings(settings()).start(system), threads))
                .toList();
        threads.shutdown();
        machines.forEach(machine -> await(machine).close());
        Cli.run("log", "--data", url).failed(2, "--machine", "m'0, m'1, m'2, m'3, m'4, m'5");

        Server.execute(url, "INSERT INTO bowline_schema VALUES (3)");
        assertThatThrownBy(this::start)
                .isInstanceOf(DamagedJournalException.class)
                .hasMessageContaining("format version 3");
    }

    @Test
    void aBadUrlOrPasswordIsNamedAndNotRepeated(@TempDir Path folder) throws IOException {
        Cli inUrl = Cli.run("log", "--data", url + "&password=hunter2");
        inUrl.failed(2, "BOWLINE_DB_PASSWORD");
        assertThat(inUrl.err()).doesNotContain("hunter2");

        Path settings = Files.writeString(
                folder.resolve("db.conf"), "bowline.journal { url = \"" + url + "\", password-env = NOT_SET }");
        Cli.run("log", "--config", settings).failed(1, "cannot connect to jdbc:postgresql://127.0.0.1", "NOT_SET");
        Cli.run("log", "--data", url).failed(2, "there is no journal here");
    }

    @Test
    void aSqliteMachineMovesWithItsBlobsAndGoesOn(@TempDir Path folder) throws IOException {
        Path data = folder.resolve("data");
        Path settings = Files.writeString(folder.resolve("db.conf"), "bowline.journal.url = \"" + url + "\"");
        List<Object> run = List.of(
                "run",
                Cli.ROOT.resolve("examples/outbreak"),
                "--input",
                "death=@" + Cli.ROOT.resolve("examples/outbreak/deaths.csv"),
                "--stand-in",
                "--data",
                data);
        Cli.run(run.toArray()).succeeded();
        List<Tuple> log = Cli.log(data);
        String contents = Cli.run("verify", "--data", data).succeeded().out();

        Cli.run("move", "--data", data, "--config", settings).succeeded();

        assertThat(Cli.run("verify", "--config", settings).succeeded().out())
                .isEqualTo(contents)
                .doesNotContain(" 0 blobs");
        assertThat(Cli.run(Stream.concat(run.stream(), Stream.of("--config", settings, "--jsonl"))
                                .toArray())
                        .tuples())
                .isEqualTo(log);
        Cli.run(run.toArray()).failed(1, "takes no more writes", "moved to jdbc:postgresql:");
    }

    @Test
    void aMoveIsWholeOrAbsentAndOverwritesNothing(@TempDir Path data) throws SQLException {
        SqliteJournalTest source = new SqliteJournalTest();
        source.data = data;
        try (Machine machine = source.start()) {
            await(machine.emit(placed("a")));
            Cli.run("move", "--data", data, "--to", url).failed(1, "is being written by");
        }
        source.shutDown();
        source.damage(2);
        Cli.run("move", "--data", data, "--to", url).failed(1, "commit 2 is damaged");
        Cli.run("log", "--data", url).failed(2, "there is no journal here");

        try (Machine machine = start()) {
            await(machine.started());
        }
        Cli.run("move", "--data", data, "--to", url).failed(2, "never overwritten");
    }
}
