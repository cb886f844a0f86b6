package dev.bowline.outbox;

import static dev.bowline.outbox.Shop.await;
import static dev.bowline.outbox.Shop.order;
import static dev.bowline.outbox.Shop.orders;
import static java.sql.Connection.TRANSACTION_READ_UNCOMMITTED;
import static java.sql.Connection.TRANSACTION_SERIALIZABLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.actors.Machine;
import java.sql.Connection;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What holds on a database whose transactions overlap, as SQLite's do not. */
abstract class WithSeveralWriters extends OnEachDatabase {
    @ParameterizedTest
    @ValueSource(ints = {TRANSACTION_READ_UNCOMMITTED, TRANSACTION_SERIALIZABLE})
    void anOpenTransactionIsNeitherSentNorAwaitedNorMissedWhateverThePoolsDefaults(int isolation) throws Exception {
        Machine machine = shop.machine();
        Outbox outbox = shop.outbox(machine, () -> {
            Connection connection = shop.connect();
            connection.setTransactionIsolation(isolation);
            connection.setAutoCommit(false);
            return connection;
        });

        try (Connection slow = shop.begin();
                Connection doomed = shop.begin()) {
            outbox.emit(slow, order("a", 1));
            shop.commit(outbox, order("b", 2));
            outbox.emit(doomed, order("c", 3));
            await(outbox.flush());
            assertThat(orders(machine)).containsExactly(2);
            slow.commit();
            doomed.rollback();
        }
        await(outbox.flush());

        assertThat(orders(machine)).containsExactly(2, 1);
    }

    @Test
    void twoRelaysSendEachRowOnceInTheOrderOfTheApplicationsLocks() throws Exception {
        Machine machine = shop.machine();
        Outbox.Builder builder = Outbox.of(machine, Shop.source(shop::connect)).pollEvery(Duration.ofMillis(20));
        List<Outbox> outboxes = List.of(shop.start(builder), shop.start(builder));
        shop.update("CREATE TABLE account (id INT PRIMARY KEY, n INT)");
        shop.update("INSERT INTO account VALUES (0, 0), (1, 1000), (2, 2000)");

        together(4, writer -> {
            Random random = new Random(writer);
            try (Connection transaction = shop.begin()) {
                Statements statements = new Statements(transaction);
                for (int i = 0; i < 100; i++) {
                    int id = random.nextInt(3);
                    statements.update("UPDATE account SET n = n + 1 WHERE id = ?", id);
                    int n = statements
                            .query("SELECT n FROM account WHERE id = ?", row -> row.getInt(1), id)
                            .get(0);
                    outboxes.get(writer % 2).emit(transaction, order("account-" + id, n));
                    if (random.nextInt(4) == 0) {
                        transaction.rollback();
                    } else {
                        transaction.commit();
                        outboxes.forEach(Outbox::nudge);
                    }
                }
            }
        });
        await(outboxes.get(0).flush());

        List<Integer> logged = orders(machine);
        for (int id = 0; id < 3; id++) {
            int account = id;
            int last = (int) shop.number("SELECT n FROM account WHERE id = " + id);
            assertThat(logged.stream().filter(n -> n / 1000 == account))
                    .containsExactlyElementsOf(
                            IntStream.rangeClosed(1000 * id + 1, last).boxed().toList());
        }
        assertThat(shop.rows()).isZero();
    }
}
