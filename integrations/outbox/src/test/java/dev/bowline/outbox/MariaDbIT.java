package dev.bowline.outbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.actors.Machine;
import java.io.BufferedReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** It needs Debian's {@code mariadb-server-core}. */
class MariaDbIT extends WithSeveralWriters {
    private static Process server;
    private static int port;

    /** The server says that it is ready only if it has the port. It has no accounts, and so no system tables to install. */
    @BeforeAll
    static void startServer(@TempDir Path folder) throws Exception {
        port = Shop.freePort();
        server = new ProcessBuilder(
                        "/usr/sbin/mariadbd",
                        "--no-defaults",
                        "--user=" + System.getProperty("user.name"),
                        "--datadir=" + Files.createDirectory(folder.resolve("data")),
                        "--socket=" + folder.resolve("socket"),
                        "--bind-address=127.0.0.1",
                        "--port=" + port,
                        "--secure-file-priv=" + folder,
                        "--skip-grant-tables")
                .redirectErrorStream(true)
                .start();
        BufferedReader output = server.inputReader(UTF_8);
        StringBuilder said = new StringBuilder();
        boolean isReady =
                output.lines().anyMatch(line -> said.append(line).append('\n').indexOf("ready for connections") >= 0);
        assertThat(isReady).as(said.toString()).isTrue();
        var unused = CompletableFuture.runAsync(() -> output.lines().forEach(line -> {}));
    }

    @AfterAll
    static void stopServer() throws InterruptedException {
        server.destroyForcibly().waitFor();
    }

    @Override
    String newDatabase() {
        return "jdbc:mariadb://127.0.0.1:" + port + "/t"
                + UUID.randomUUID().toString().replace("-", "") + "?createDatabaseIfNotExist=true";
    }

    @Test
    void aBacklogIsReadAFewTimesAndNotOnceForEachBatch() throws Exception {
        Machine machine = shop.machine();
        shop.commit(shop.writer(machine), Shop.order("a", 1));
        shop.update("INSERT INTO bowline_outbox (machine, place, written_at, heap_bytes, body)"
                + " SELECT machine, place, written_at, heap_bytes, body FROM bowline_outbox, seq_2_to_10000");
        String reads = "SELECT SUM(variable_value) FROM information_schema.global_status"
                + " WHERE variable_name IN ('HANDLER_READ_NEXT', 'HANDLER_READ_RND_NEXT')";
        long before = shop.number(reads);

        Shop.await(shop.outbox(machine).flush());

        assertThat(shop.number(reads) - before).isBetween(10_000L, 50_000L);
    }
}
