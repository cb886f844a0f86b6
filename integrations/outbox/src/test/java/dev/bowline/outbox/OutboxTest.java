package dev.bowline.outbox;

import static dev.bowline.outbox.Shop.await;
import static dev.bowline.outbox.Shop.order;
import static dev.bowline.outbox.Shop.orders;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bowline.actors.Machine;
import dev.bowline.core.Emission;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OutboxTest {
    @Test
    void theCallerIsRefusedAtOnceAndOnlyWhatCommitsArrives(@TempDir Path folder) throws Exception {
        try (Shop shop = new Shop("jdbc:sqlite:" + folder.resolve("app.db"), folder)) {
            Machine machine = shop.machine();
            Outbox outbox = shop.outbox(machine);

            try (Connection connection = shop.connect()) {
                assertThatIllegalStateException()
                        .isThrownBy(() -> outbox.emit(connection, order("a", 1)))
                        .withMessageContaining("auto-commit");
                connection.setAutoCommit(false);
                assertThatIllegalArgumentException()
                        .isThrownBy(() ->
                                outbox.emit(connection, order("a", 2), Emission.fact("a", "order.plaiced", Map.of())))
                        .withMessageContaining("emission 1: no input of the programme writes order.plaiced");
                outbox.emit(connection, order("a", 3));
                connection.commit();
                outbox.emit(connection, order("a", 4));
                connection.rollback();
            }
            await(outbox.flush());

            assertThat(orders(machine)).containsExactly(3);
            outbox.close();
            assertThatThrownBy(() -> await(outbox.flush())).hasMessageContaining("it is closed");
        }
    }
}
