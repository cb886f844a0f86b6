package dev.bowline.app.postgres;

import static dev.bowline.app.postgres.Orders.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bowline.actors.Bowline;
import dev.bowline.actors.Machine;
import dev.bowline.persistence.internal.Digests;
import dev.bowline.persistence.internal.Sql;
import java.sql.SQLException;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class PostgresBlobsIT {
    private static final int PIECE = 4 << 20;

    private final String url = Server.newUrl();
    private final Machine machine =
            Bowline.machine("m").settings(Server.settings(url)).start();

    @AfterAll
    void stop() {
        machine.close();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, PIECE - 1, PIECE, PIECE + 1, 2 * PIECE, 2 * PIECE + 7})
    void aBlobOfAnyLengthComesBackAndNoRowIsLong(int length) {
        byte[] content = content(length);

        String digest = machine.blobs().put(content);

        assertThat(Digests.of(machine.blobs().get(digest))).isEqualTo(Digests.of(content));
        assertThat(longRows()).isZero();
    }

    @Test
    void aLongRowOfTheFirstReleaseIsReadAndIsCutWhenItIsPutAgain() throws SQLException {
        byte[] content = content(2 * PIECE + 1);
        String digest = Digests.of(content);
        try (Sql sql = new Sql(Server.connect(url), IllegalStateException::new)) {
            sql.execute("INSERT INTO bowline_blob VALUES (?, ?)", digest, content);
        }

        assertThat(machine.blobs().get(digest)).hasSameSizeAs(content);
        machine.blobs().put(content);
        assertThat(machine.blobs().get(digest)).hasSameSizeAs(content);
        assertThat(longRows()).isZero();
    }

    @Test
    void aLostPieceIsDamageThatAPutMends() {
        byte[] content = content(2 * PIECE + 2);
        String digest = machine.blobs().put(content);

        Server.execute(url, "DELETE FROM bowline_blob WHERE digest = '" + digest + ".1'");
        assertThatThrownBy(() -> machine.blobs().get(digest)).hasMessageContaining("its content has changed");
        Server.execute(url, "DELETE FROM bowline_blob WHERE digest = '" + digest + "'");
        assertThatThrownBy(() -> machine.blobs().get(digest)).hasMessageContaining("is missing");

        machine.blobs().put(content);
        assertThat(machine.blobs().get(digest)).hasSameSizeAs(content);
    }

    @Test
    void blobsNeedNoNewConnection() {
        String role = "blob_user";
        String own = Server.newUrl();
        Server.execute(
                own,
                "CREATE ROLE " + role + " LOGIN PASSWORD '" + System.getenv("BOWLINE_DB_PASSWORD")
                        + "'; GRANT ALL ON SCHEMA "
                        + Server.query(own, "SELECT current_schema()").get(0) + " TO " + role);
        try (Machine limited = Bowline.machine("m")
                .settings(Server.settings(own.replace("user=bowline", "user=" + role)))
                .start()) {
            await(limited.started());
            limited.blobs().put(content(2));
            Server.execute(own, "ALTER ROLE " + role + " CONNECTION LIMIT 0");

            assertThat(limited.blobs().get(limited.blobs().put(content(3)))).isEqualTo(content(3));

            Server.execute(own, "ALTER ROLE " + role + " CONNECTION LIMIT -1");
        }
    }

    private int longRows() {
        return Server.query(url, "SELECT digest FROM bowline_blob WHERE length(content) > " + PIECE)
                .size();
    }

    private static byte[] content(int length) {
        byte[] content = new byte[length];
        new Random(length).nextBytes(content);
        return content;
    }
}
