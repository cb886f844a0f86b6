package dev.bowline.outbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

/** It needs Debian's {@code mariadb-server-core}. */
class MariaDbIT extends WithSeveralWriters {
    private static Process server;
    private static int port;

    /** The server says that it is ready only if it has the port. It has no accounts, and so no system tables to install. */
    @BeforeAll
    static void startServer(@TempDir Path folder) throws Exception {
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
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
}
