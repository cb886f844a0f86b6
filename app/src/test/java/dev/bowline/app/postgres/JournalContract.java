package dev.bowline.app.postgres;

import static dev.bowline.app.postgres.Orders.await;
import static dev.bowline.app.postgres.Orders.paid;
import static dev.bowline.app.postgres.Orders.placed;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import dev.bowline.actors.Machine;
import dev.bowline.actors.MachineException;
import dev.bowline.actors.NamedReader;
import dev.bowline.actors.Receipt;
import dev.bowline.app.Cli;
import dev.bowline.core.Bookmark;
import dev.bowline.core.Emission;
import dev.bowline.core.Fact;
import dev.bowline.core.JournalInUseException;
import dev.bowline.core.Tuple;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Entry;
import dev.bowline.membrane.ManualClock;
import dev.bowline.membrane.Request;
import dev.bowline.persistence.internal.JournalReader;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.IntStream;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.stream.javadsl.Sink;
import org.apache.pekko.stream.javadsl.Source;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What every journal must do. */
abstract class JournalContract {
    final BlockingQueue<Request> sent = new LinkedBlockingQueue<>();
    final ManualClock clock = new ManualClock(Instant.EPOCH);
    final ActorSystem<Void> system = ActorSystem.create(Behaviors.empty(), "contract");

    /** For the one journal of this test. */
    abstract Config settings();

    /** The command line's {@code --data}. */
    abstract Object data();

    /** Overwrites a commit's bytes, behind the journal's back. */
    abstract void damage(long sequence) throws Exception;

    abstract JournalReader reader();

    abstract Connection connect() throws SQLException;

    Machine start(String... settings) {
        Config all = ConfigFactory.parseString(String.join("\n", settings))
                .atKey("bowline")
                .withFallback(settings());
        return Orders.machine(all, Orders.PROGRAMME, sent).clock(clock).start(system);
    }

    @AfterEach
    void shutDown() {
        system.terminate();
        await(system.getWhenTerminated());
    }

    @Test
    void aHalfJoinedOrderItsIdAndItsBookmarkSurviveARestart() {
        Bookmark mark = new Bookmark("file", 1, JsonObject.of("row", 1));
        Receipt first;
        try (Machine machine = start()) {
            first = await(machine.emit("id", List.of(paid("a")), mark));
        }
        try (Machine machine = start()) {
            assertThat(await(machine.emit("id", List.of(paid("a")), mark))).isEqualTo(first);
            assertThat(await(machine.bookmarks())).isEqualTo(Map.of("file", mark));
            Fact shipped = await(machine.emitAndAwait(placed("a"), Orders.PATIENCE, "order.shipped"));

            assertThat(shipped.data().path("result"))
                    .hasToString(paid("a").fact().data().toString());
            assertThat(Orders.keysOf(machine, "payment.received")).containsExactly("a");
        }
    }

    @Test
    void aReaderHoldsATrimBackUntilItsBookmarkIsDropped() {
        String source = "bowline:reader/mailer";
        try (Machine machine = Orders.machine(settings(), Orders.PROGRAMME, sent)
                .reader(NamedReader.of("mailer", delivery -> {}))
                .start(system)) {
            await(machine.bookmarks());
        }
        try (Machine machine = start()) {
            await(machine.emit(paid("a")));
            assertThat(Cli.run("bookmarks", "--data", data()).succeeded().out())
                    .containsPattern(source + "  at offset \\d+, \\d+ tuples? behind");
            assertThat(Cli.run("trim", "--data", data(), "--keep", "0s")
                            .succeeded()
                            .out())
                    .contains("held back by the reader mailer");
            Cli.run("bookmarks", "--data", data(), "--drop", source).failed(1, "writ");
        }
        Cli.run("bookmarks", "--data", data(), "--drop", "mailer").failed(2, "no bookmark mailer");
        Cli.run("bookmarks", "--data", data(), "--drop", source).succeeded();

        Cli.run("verify", "--data", data()).succeeded();
        assertThat(Cli.run("trim", "--data", data(), "--keep", "0s").succeeded().out())
                .doesNotContain("held back");
        try (Machine machine = start()) {
            assertThat(await(machine.bookmarks())).isEmpty();
            await(machine.emitAndAwait(placed("a"), Orders.PATIENCE, "order.shipped"));
        }
    }

    @Test
    void anOpenRequestIsResentUnderItsKeyAndAPassedDeadlineFiresOnce() throws InterruptedException {
        Request before;
        try (Machine machine = start()) {
            await(machine.emit(placed("stuck"), paid("stuck"), placed("late")));
            before = Orders.next(sent);
        }
        clock.advance(Duration.ofHours(2));
        try (Machine machine = start()) {
            Request after = Orders.next(sent);
            await(machine.quiescence("late"));

            assertThat(after.idempotencyKey()).isEqualTo(before.idempotencyKey());
            assertThat(after.attempt()).isEqualTo(2);
            assertThat(Orders.keysOf(machine, "knot.expired")).containsExactly("late");
        }
    }

    @Test
    void aReaderGoesFromAnyOffsetToTheLiveEndWithNoGap() {
        try (Machine machine = start()) {
            IntStream.range(0, 40).forEach(n -> await(machine.emit(placed("k" + n))));
            List<Tuple> before = Orders.log(machine);
            var readers = IntStream.rangeClosed(0, before.size())
                    .mapToObj(from -> machine.tuples(from)
                            .takeWhile(tuple -> !"last".equals(tuple.key()))
                            .runWith(Sink.seq(), system))
                    .toList();
            await(machine.emit(placed("last")));

            for (int from = 0; from < readers.size(); from++) {
                assertThat(await(readers.get(from))).isEqualTo(before.subList(from, before.size()));
            }
        }
    }

    @Test
    void aSnapshotSparesARestartTheCommitsBeforeItAndVerifyStillReadsThem() throws Exception {
        try (Machine machine = start("journal.snapshot-every = 1")) {
            for (int n = 0; n < 100 || !hasSnapshot(); n++) {
                await(machine.emit(placed("k" + n)));
            }
        }
        Cli.run("verify", "--data", data()).succeeded();
        damage(2);

        try (Machine machine = start()) {
            assertThat(await(machine.emitAndAwait(paid("k0"), Orders.PATIENCE, "order.shipped"))
                            .type())
                    .isEqualTo("order.shipped");
        }
        Cli.run("verify", "--data", data()).failed(1, "at offset 4", "commit 2 is damaged");
    }

    private boolean hasSnapshot() {
        try (JournalReader journal = reader()) {
            return journal.source()
                    .loadSnapshot()
                    .filter(snapshot -> snapshot.sequence() > 2)
                    .isPresent();
        }
    }

    @Test
    void aKeyIsReadThroughAMergedIndexWithoutTheCommitsOfOthers() throws Exception {
        List<String> keys = List.of("rare", "k7", "k1000", "last", "absent");
        List<Tuple> log;
        try (Machine machine = start("journal.group-tuples = 1")) {
            // The index is made in the background, as commits come.
            for (int round = 0; !indexLevels().containsAll(List.of(1, 0)); round++) {
                assertThat(round)
                        .as("rounds with no merged segment and later one")
                        .isLessThan(50);
                await(machine.emit(Emission.fact("rare", "noted", JsonObject.of("round", round))));
                await(Source.range(round * 200, round * 200 + 199)
                        .map(n -> placed("k" + n))
                        .via(machine.ingress())
                        .run(system));
            }
            await(machine.emit(paid("k7"), placed("last"), Emission.fact("rare", "noted", JsonObject.EMPTY)));
            await(machine.quiescence());
            log = Orders.log(machine);
        }
        damage(777);

        try (Machine machine = start()) {
            for (String key : keys) {
                List<Tuple> onKey =
                        log.stream().filter(tuple -> key.equals(tuple.key())).toList();
                assertThat(onKey.isEmpty()).isEqualTo(key.equals("absent"));
                assertThat(await(machine.history(0, key).runWith(Sink.seq(), system)))
                        .isEqualTo(onKey);
                assertThat(await(machine.backwards(log.size(), key)
                                .map(Entry::tuple)
                                .runWith(Sink.seq(), system)))
                        .isEqualTo(onKey.stream()
                                .sorted(Comparator.comparingLong(Tuple::offset).reversed())
                                .toList());
            }
            assertThatThrownBy(() -> Orders.log(machine)).hasMessageContaining("commit 777 is damaged");
        }
    }

    private List<Integer> indexLevels() throws SQLException {
        List<Integer> levels = new ArrayList<>();
        try (Connection connection = connect();
                Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery("SELECT level FROM bowline_index_segment")) {
            while (rows.next()) {
                levels.add(rows.getInt(1));
            }
        }
        return levels;
    }

    @Test
    void damageStopsAStartByName() throws Exception {
        try (Machine machine = start()) {
            await(machine.emit(placed("a")));
        }
        damage(2);
        try (Machine machine = start()) {
            assertThatThrownBy(() -> await(machine.started()))
                    .isInstanceOf(MachineException.class)
                    .hasMessageContaining("commit 2 is damaged");
        }
    }

    @Test
    void aSecondWriterIsRefusedByName() {
        try (Machine machine = start()) {
            assertThatThrownBy(this::start)
                    .isInstanceOf(JournalInUseException.class)
                    .hasMessageContaining("is being written by");
            assertThat(await(machine.emit(placed("a"))).count()).isEqualTo(1);
        }
    }

    @Test
    void blobsComeBackWholeAndAMissingOneIsNamed() {
        byte[] content = new byte[3 << 20];
        new Random(1).nextBytes(content);
        String digest;
        try (Machine machine = start()) {
            digest = machine.blobs().put(content);
            assertThat(machine.blobs().put(content)).isEqualTo(digest);
        }
        try (Machine machine = start()) {
            assertThat(machine.blobs().get(digest)).isEqualTo(content);
            assertThatThrownBy(() -> machine.blobs().get("0".repeat(64)))
                    .hasMessageContaining("0".repeat(64) + " is missing");
        }
    }

    @Test
    void theCommandLineReadsAndBacksUpARunningMachine(@TempDir Path backup) {
        try (Machine machine = start()) {
            String blob = machine.blobs().put(new byte[] {1});
            await(machine.emit(Emission.fact(
                    "a", "order.placed", JsonObject.of("photo", JsonObject.of("blob", blob, "kind", "png")))));

            assertThat(Cli.run("log", "--data", data()).tuples()).isEqualTo(Orders.log(machine));
            assertThat(Cli.run("explain", "--data", data()).succeeded().out())
                    .contains("Unfinished", "payment.received");
            assertThat(Cli.run("backup", "--data", data(), "--to", backup)
                            .succeeded()
                            .out())
                    .contains("1 blob");
            assertThat(Cli.log(backup)).isEqualTo(Orders.log(machine));
        }
    }
}
