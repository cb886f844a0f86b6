package dev.bowline.app.durability;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bowline.actors.Machine;
import dev.bowline.actors.Receipt;
import dev.bowline.app.Cli;
import dev.bowline.core.Bookmark;
import dev.bowline.core.DamagedJournalException;
import dev.bowline.core.Emission;
import dev.bowline.core.Tuple;
import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.ManualClock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.stream.javadsl.Sink;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A version 1 machine keeps its blobs, bookmarks, submission ids, timers and idempotency keys in every later release. */
class VersionOneTest {
    private final ManualClock clock = new ManualClock(Harbour.WRITTEN);
    private Harbour harbour;

    @BeforeEach
    void copy(@TempDir Path scratch) throws IOException {
        harbour = Harbour.copyInto(scratch);
    }

    @Test
    void itsLogReadsAsItDid() throws IOException {
        assertThat(Cli.run("log", "--data", harbour.data()).succeeded().out())
                .isEqualToNormalizingNewlines(Files.readString(harbour.jsonl()));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void itGoesOn(boolean hasSnapshot) throws IOException {
        if (!hasSnapshot) {
            Files.delete(harbour.file("snapshot.bin"));
        }

        assertGoesOn();
    }

    /** Commit 1 is spoilt, so replay cannot have supplied the state. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void onceUpgradedItGoesOnFromItsSnapshotOrItsCheckpoint(boolean hasSnapshot) throws Exception {
        upgrade();
        harbour.damageCommit(1);
        if (!hasSnapshot) {
            Files.delete(harbour.file("snapshot.bin"));
        }

        assertGoesOn();
    }

    /** In the commit number before the envelope, which has no checksum, and in the body. An old body is never read. */
    @ParameterizedTest
    @CsvSource({"5, false, true", "400, false, false", "5, true, true", "400, true, true"})
    void aFlippedByteInTheSnapshotCostsOnlyAReplay(int place, boolean upgraded, boolean warns) throws IOException {
        if (upgraded) {
            upgrade();
        }
        byte[] snapshot = Files.readAllBytes(harbour.file("snapshot.bin"));
        snapshot[place] ^= 1;
        Files.write(harbour.file("snapshot.bin"), snapshot);

        String warnings =
                Cli.run("verify", "--data", harbour.data()).succeeded().err();
        assertThat(warnings.contains("will replay the log without its snapshot"))
                .as(warnings)
                .isEqualTo(warns);
        assertGoesOn();
    }

    @Test
    void aDamagedCommitStopsTheStart() throws Exception {
        harbour.damageCommit(7);

        try (Machine machine = harbour.machine(clock).start()) {
            assertThatThrownBy(() -> await(machine.started()))
                    .hasMessageContaining("at offset 22: commit 7 is damaged");
        }
    }

    @Test
    void newerBlobsStopTheStart() throws IOException {
        Files.writeString(harbour.file("blobs/version"), "2");

        assertThatThrownBy(() -> harbour.machine(clock).start())
                .isInstanceOf(DamagedJournalException.class)
                .hasMessageContaining("blobs has format version 2");
    }

    private void upgrade() {
        try (Machine machine = harbour.machine(clock).start()) {
            await(machine.quiescence());
        }
    }

    private void assertGoesOn() throws IOException {
        List<Tuple> before = harbour.log();
        Emission order = before.get(4).emission();
        Emission payment = before.get(5).emission();
        try (Machine machine = harbour.machine(clock).start()) {
            await(machine.quiescence());
            assertThat(machine.blobs().get(Harbour.BLOB)).containsExactly(0, 1, 2, 3);
            assertThat(await(machine.bookmarks()))
                    .containsEntry("till", new Bookmark("till", 1, JsonObject.of("rows", 2)));
            assertThat(await(machine.emit("first", List.of(order, payment)))).isEqualTo(new Receipt(4, 2));

            await(machine.emit(order, payment));
            await(machine.emit(payment.fact().on("unpaid")));
            await(machine.quiescence());
            await(machine.respond("refund", "approve#1", "yes"));
            clock.advance(Duration.ofMinutes(30));

            List<Tuple> added = await(machine.tuples(before.size())
                    .takeWhile(tuple -> !tuple.isFact("knot.expired"), true)
                    .runWith(Sink.seq(), machine.system()));
            assertThat(added.stream().map(VersionOneTest::describe))
                    .containsExactly(
                            "open membrane.redelivered ship#2",
                            "open order.shipped ship#2",
                            "done order.placed",
                            "done payment.received",
                            "done timer.set paid@28",
                            "done ready",
                            "done timer.cancelled paid@28",
                            "unpaid payment.received",
                            "unpaid ready",
                            "unpaid timer.cancelled paid@11",
                            "unpaid service.request ship#3",
                            "unpaid order.shipped ship#3",
                            "refund refund.approved approve#1",
                            "late timer.fired paid@12",
                            "late knot.expired");
            assertThat(added.get(0).fact().data().path("attempt").asLong()).isEqualTo(3);
            assertThat(added.get(1).fact().data().text("result")).isEqualTo("cb9e8cb7-0a8f-411e-ac6e-fe8b2895259d-21");
        }
    }

    private static String describe(Tuple tuple) {
        String type = tuple.payload().text("factType");
        String uid = type == null ? null : tuple.fact().data().text("uid");
        return tuple.key() + " " + (type == null ? "ready" : type) + (uid == null ? "" : " " + uid);
    }

    private static <T> T await(CompletionStage<T> stage) {
        return stage.toCompletableFuture().join();
    }
}
