package dev.bowline.outbox;

import static dev.bowline.outbox.Shop.await;
import static dev.bowline.outbox.Shop.facts;
import static dev.bowline.outbox.Shop.order;
import static dev.bowline.outbox.Shop.orders;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.typesafe.config.ConfigFactory;
import dev.bowline.actors.Machine;
import dev.bowline.core.Emission;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.apache.pekko.Done;
import org.apache.pekko.stream.javadsl.Sink;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Restores, outages and standbys, which are the same on every database. */
class RelayIT {
    private static final Emission PAYMENT = Emission.fact("timed", "payment.received", Map.of());

    @TempDir
    Path folder;

    private Shop shop;

    @BeforeEach
    void open() {
        shop = new Shop("jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1", folder);
    }

    @AfterEach
    void close() {
        shop.close();
    }

    /** Runs the statement that the problem ends with. */
    private void followAdvice(Outbox outbox, String problem) throws SQLException {
        String message = catchThrowable(() -> await(outbox.flush())).getMessage();
        assertThat(message).contains(problem).endsWith(outbox.status().problem());
        shop.update(message.substring(message.indexOf("UPDATE")));
    }

    @Test
    void aRestoredDatabaseSkipsNoNewRow() throws Exception {
        Machine machine = shop.machine();
        Outbox idle = shop.outbox(machine);
        await(idle.flush());
        try (Outbox busy = shop.outbox(machine)) {
            shop.commit(busy, order("a", 1), order("a", 2));
            await(busy.flush());
        }

        shop.update("UPDATE bowline_outbox_counter SET next_place = 2, delivered = 2");
        shop.commit(idle, order("a", 3));
        followAdvice(idle, "its counter is at 2, but the log is at 3");

        await(idle.flush());
        assertThat(orders(machine)).containsExactly(1, 2, 3);
        assertThat(idle.status().problem()).isNull();
    }

    @Test
    void aJournalThatLacksDeletedRowsIsAnErrorUntilTheLossIsAccepted() throws Exception {
        Machine lost = shop.machine();
        Outbox before = shop.outbox(lost);
        shop.commit(before, order("a", 1), order("a", 2));
        await(before.flush());
        lost.close();

        Machine machine = shop.start(shop.builder("shop").dataDirectory(folder.resolve("older")));
        await(machine.started());
        Outbox outbox = shop.outbox(machine);
        shop.commit(outbox, order("a", 3));
        followAdvice(outbox, "accept the loss of 2 rows");

        await(outbox.flush());
        assertThat(orders(machine)).containsExactly(3);
    }

    @Test
    void newTablesAreAnErrorUntilTheBookmarkIsDropped() throws Exception {
        Machine machine = shop.machine();
        try (Outbox before = shop.outbox(machine)) {
            shop.commit(before, order("a", 1));
            await(before.flush());
        }

        shop.update("DROP TABLE bowline_outbox, bowline_outbox_counter");
        Outbox outbox = shop.outbox(machine);
        shop.commit(outbox, order("a", 2));
        assertThat(catchThrowable(() -> await(outbox.flush()))).hasMessageContainingAll("bowline:feed/outbox", "drop");

        await(machine.dropBookmark("bowline:feed/outbox"));
        await(outbox.flush());
        assertThat(orders(machine)).containsExactly(1, 2);
    }

    @Test
    void aStandbysRowsAreSentByTheWriterAndThenByItself() throws Exception {
        Machine writer = shop.machine();
        Machine standby = shop.start(
                shop.builder("shop").settings(ConfigFactory.parseString("bowline.journal.when-locked = standby")));
        Outbox waiting = shop.start(Outbox.of(standby, Shop.source(shop::connect)));
        shop.commit(waiting, order("a", 1));
        CompletionStage<Done> flushed = waiting.flush();

        shop.start(Outbox.of(writer, Shop.source(shop::connect)));
        await(flushed);
        assertThat(orders(writer)).containsExactly(1);

        writer.close();
        shop.commit(waiting, order("a", 2));
        await(waiting.flush());
        assertThat(orders(standby)).containsExactly(1, 2);
    }

    @Test
    void aPaymentAtTheEndOfABacklogBeatsTheDeadlineThatItCameBefore() throws Exception {
        Machine before = shop.machine();
        Outbox outbox = shop.outbox(before);
        shop.commit(outbox, order("timed", 0));
        await(outbox.flush());
        before.close();
        shop.commit(
                outbox, IntStream.range(0, 2500).mapToObj(n -> order("a", n)).toArray(Emission[]::new));
        shop.commit(outbox, PAYMENT);
        shop.clock.advance(Duration.ofHours(1));

        Machine machine = shop.machine();
        await(shop.outbox(machine).flush());

        assertThat(facts(machine, "order.paid")).hasSize(1);
        assertThat(facts(machine, "order.expired")).isEmpty();
    }

    @Test
    void aPaymentThatCommitsBetweenTwoLooksBeatsTheDeadlineBetweenThem() throws Exception {
        Machine machine = shop.machine();
        Outbox outbox = shop.outbox(machine);
        shop.commit(outbox, order("timed", 0));
        await(outbox.flush());
        shop.clock.advance(Duration.ofMinutes(30).minusMillis(100));
        await(outbox.flush());

        shop.commit(outbox, PAYMENT);
        shop.clock.advance(Duration.ofMillis(200));
        await(machine.emit(order("other", 1)));
        await(outbox.flush());

        assertThat(facts(machine, "order.paid")).hasSize(1);
        assertThat(facts(machine, "order.expired")).isEmpty();
    }

    @Test
    void deadlinesWaitWhileTheTablesAndTheLogDisagree() throws Exception {
        Machine machine = shop.machine();
        Outbox outbox = shop.outbox(machine);
        shop.commit(outbox, order("timed", 0));
        await(outbox.flush());
        shop.update("UPDATE bowline_outbox_counter SET next_place = 1, delivered = 1");
        shop.commit(outbox, PAYMENT);
        assertThatThrownBy(() -> await(outbox.flush())).hasMessageContaining("its counter is at 1");
        shop.clock.advance(Duration.ofMinutes(40));
        await(machine.emit(order("other", 1)));
        followAdvice(outbox, "its counter is at 1");
        await(outbox.flush());

        assertThat(facts(machine, "order.paid")).hasSize(1);
    }

    @Test
    void deadlinesWaitWhileTheDatabaseIsAwayAndFireOnceItIsBack() throws Exception {
        Machine machine = shop.machine();
        AtomicBoolean isAway = new AtomicBoolean();
        Semaphore failures = new Semaphore(0);
        Outbox outbox = shop.outbox(machine, () -> {
            if (isAway.get()) {
                failures.release();
                throw new SQLException("no route to jdbc:x://db?password=secret", "08001");
            }
            return shop.connect();
        });
        shop.commit(outbox, order("timed", 0));
        await(outbox.flush());
        shop.clock.advance(Duration.ofMinutes(29).plusSeconds(30));
        await(outbox.flush());

        isAway.set(true);
        // The second round begins when the first has ended.
        for (int round = 0; round < 2; round++) {
            outbox.nudge();
            failures.acquire();
        }
        shop.clock.advance(Duration.ofMinutes(1));
        await(machine.emit(order("other", 1)));
        assertThat(facts(machine, "order.expired")).isEmpty();
        assertThat(outbox.status())
                .isEqualTo(new Outbox.Status(Duration.ofMinutes(1), 0, "its database fails, with the SQL state 08001"));

        isAway.set(false);
        await(outbox.flush());
        assertThat(await(machine.facts(0, "order.expired").runWith(Sink.head(), machine.system()))
                        .key())
                .isEqualTo("timed");
    }

    @Test
    void aRowNeedsNoCharacterSetBeyondAscii() throws Exception {
        shop.commit(shop.writer(shop.machine()), order("é😀", 1));

        assertThat(shop.number("SELECT OCTET_LENGTH(body) - CHAR_LENGTH(body) FROM bowline_outbox"))
                .isZero();
    }

    @Test
    void aNameThatMySqlWouldTakeForAnotherIsRefused() throws Exception {
        Outbox.Builder padded =
                Outbox.of(shop.machine(), Shop.source(shop::connect)).storedAs("shop ");

        assertThatThrownBy(padded::writer).hasMessageContaining("a space at the end");
    }
}
