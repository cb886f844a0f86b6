package dev.bowline.actors;

import static dev.bowline.actors.Rig.fact;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bowline.config.Programme;
import dev.bowline.core.Bookmark;
import dev.bowline.core.Emission;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import dev.bowline.persistence.Journals;
import dev.bowline.persistence.Trim;
import dev.bowline.persistence.internal.SqliteStore;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Named readers, on one thread. Each fact is written as its key and type: {@code "a placed"}. */
class NamedReaderTest {
    private static final Programme SHOP = Programme.parse("""
            pipeline: shop
            descriptors:
              - id: pair
                when: {a: a, b: b}
                condition: a != null && b != null
                wind: {timeout: 30s, expires_as: lapsed}
                writes: paired
            """);
    private static final String SOURCE = "bowline:reader/mailer";

    @TempDir
    Path data;

    private final SteppedSystem stepped = SteppedSystem.seeded(1);
    private final Rig rig = new Rig();
    private final SimpleMeterRegistry meters = new SimpleMeterRegistry();
    private final List<String> got = new ArrayList<>();
    private final Set<String> failing = new HashSet<>();
    private final NamedReader mailer = NamedReader.of("mailer", delivery -> {
        if (failing.contains(delivery.key())) {
            throw new IllegalStateException("no mail for " + delivery.key());
        }
        note(delivery);
    });
    private final NamedReader inBatches = NamedReader.inBatches("mailer", log -> new Table());

    private Optional<String> stored = Optional.empty();
    private int receiversOpen;
    private Machine machine;

    /** It stores each position with its batch. */
    private final class Table implements Receiver {
        Table() {
            receiversOpen++;
        }

        @Override
        public Optional<String> position() {
            return stored;
        }

        @Override
        public void take(List<Delivery> batch, String position) {
            if (failing.contains("before")) {
                throw new IllegalStateException("rolled back");
            }
            batch.forEach(NamedReaderTest.this::note);
            stored = Optional.of(position);
            if (failing.contains("after")) {
                throw new IllegalStateException("committed, with no reply");
            }
        }

        @Override
        public void close() {
            receiversOpen--;
        }
    }

    private void note(Delivery delivery) {
        got.add(delivery.key() + " " + delivery.fact().type());
    }

    private MachineBuilder inMemory() {
        return rig.machine(SHOP, "stop-grace = 1m").metrics(meters);
    }

    private MachineBuilder in(Path folder, String... settings) {
        return rig.machine(SHOP, settings).metrics(meters).dataDirectory(folder).stores(SqliteStore::forWriting);
    }

    private void start(MachineBuilder builder) {
        stop();
        machine = builder.start(stepped.system);
        stepped.await(machine.started());
        stepped.runUntilIdle();
    }

    private String logOfStart(MachineBuilder builder) {
        PrintStream err = System.err;
        ByteArrayOutputStream lines = new ByteArrayOutputStream();
        System.setErr(new PrintStream(lines, true, UTF_8));
        try {
            start(builder);
        } finally {
            System.setErr(err);
        }
        return lines.toString(UTF_8);
    }

    @AfterEach
    void stop() {
        if (machine != null) {
            stepped.await(machine.stop());
            stepped.runUntilIdle();
        }
    }

    private void emit(String... facts) {
        for (String next : facts) {
            stepped.await(machine.emit(fact(next.split(" ", 2)[0], next.split(" ", 2)[1])));
        }
        stepped.runUntilIdle();
    }

    private void pass(int seconds) {
        rig.clock.advance(Duration.ofSeconds(seconds));
        stepped.runUntilIdle();
    }

    private Trim trim() {
        return stepped.await(machine.trim(Duration.ZERO));
    }

    private Bookmark bookmark() {
        return stepped.await(machine.bookmarks()).get(SOURCE);
    }

    private double gauge(String name) {
        return meters.get("bowline.reader." + name)
                .tags("machine", "rig", "reader", "mailer")
                .gauge()
                .value();
    }

    @Test
    void itGetsAllButReservedFactsUnlessItNamesTypes() {
        List<String> timers = new ArrayList<>();
        start(inMemory()
                .reader(mailer)
                .reader(NamedReader.of("timers", delivery -> timers.add(delivery.key()))
                        .types("timer.set")));
        emit("x a", "x b");

        assertThat(got).containsExactly("x a", "x b", "x paired");
        assertThat(timers).containsExactly("x");
        assertThat(gauge("lag")).isZero();
    }

    @Test
    void aNewNameStartsAtTheEndButBeforeWhatThisStartWrites() {
        start(inMemory());
        emit("x a");
        stop();
        rig.clock.advance(Duration.ofMinutes(1));
        int commits = rig.disk.commits().size();

        machine = inMemory().reader(mailer).start(stepped.system);
        emit("y early");

        assertThat(got).containsExactly("x lapsed", "y early");
        assertThat(rig.disk.commits().get(commits).bookmarks())
                .extracting(Bookmark::source)
                .containsExactly(SOURCE);
    }

    @Test
    void fromFirstStartsAtWhatIsKeptAndOnlyTheFirstTime() {
        start(in(data));
        emit("x gone");
        trim();
        emit("x kept");
        start(in(data).reader(mailer.fromFirst()));
        start(in(data).reader(mailer.fromFirst()));

        assertThat(got).containsExactly("x kept");
    }

    @Test
    void aCleanRestartRepeatsNothingAndACrashOnlyWhatWasNotSaved() {
        start(inMemory().reader(mailer));
        emit("x one");
        start(inMemory().reader(mailer));
        emit("x two");
        pass(1);
        emit("x three");
        stepped.kill(machine);
        start(inMemory());
        emit("x four");
        start(inMemory().reader(mailer));

        assertThat(got).containsExactly("x one", "x two", "x three", "x three", "x four");
    }

    @Test
    void anIdleOrStuckReaderWritesNothing() {
        failing.add("x");
        start(inMemory().reader(mailer));
        emit("x one", "y one");
        pass(1);
        int commits = rig.disk.commits().size();

        Stream.of(2, 4, 60, 60).forEach(this::pass);

        assertThat(rig.disk.commits()).hasSize(commits);
        assertThat(meters.get("bowline.reader.failures").counter().count()).isEqualTo(6);
    }

    @Test
    void underAClockThatStandsStillThePositionIsSavedByCount() {
        start(inMemory().reader(mailer.types("wanted")));
        List<Emission> many = Collections.nCopies((int) ReaderRun.SAVE_TUPLES, fact("x", "other"));
        stepped.await(machine.emit(null, many, null));
        stepped.runUntilIdle();

        assertThat(bookmark().sequence()).isGreaterThanOrEqualTo(many.size());
    }

    @Test
    void aStuckKeyHoldsUpNoOtherAndCatchesUpAfterARestart() {
        failing.add("ann");
        start(inMemory().reader(mailer));
        long first = rig.disk.size();
        emit("ann one", "bob one", "ann two", "bob two");
        assertThat(List.of(gauge("stuck"), gauge("lag"))).containsExactly(1.0, 4.0);
        assertThat(stepped.await(machine.health()).ready()).isTrue();

        start(inMemory().reader(mailer));
        assertThat(bookmark())
                .isEqualTo(
                        new Bookmark(SOURCE, first, JsonObject.of("next", first + 4, "behind", JsonArray.of(first))));
        emit("ann three");
        failing.clear();
        pass(1);

        assertThat(got).containsExactly("bob one", "bob two", "ann one", "ann two", "ann three");
        assertThat(List.of(gauge("stuck"), gauge("lag"))).containsOnly(0.0);
    }

    @Test
    void itOutlastsAJournalThatCannotBeRead() {
        start(inMemory().reader(mailer));
        rig.disk.arm(MemoryDisk.Fault.READ, 2);
        emit("x one");
        assertThat(got).isEmpty();

        Stream.of(1, 2).forEach(this::pass);

        assertThat(got).containsExactly("x one");
    }

    @Test
    void noTrimPassesAStuckKeyInTheMachineOrAtRestOrInACopy(@TempDir Path copy) {
        failing.add("ann");
        start(in(data).reader(mailer));
        emit("bob one");
        long stuck = stepped.await(machine.emit(fact("ann", "one"))).firstOffset();
        emit("bob two");

        assertThat(List.of(trim(), Journals.in(data).trim("rig", Duration.ZERO)))
                .allSatisfy(trim -> {
                    assertThat(trim.firstOffset()).isEqualTo(stuck);
                    assertThat(trim.heldBy()).containsExactly("mailer");
                });
        assertThat(stepped.await(machine.trim(Duration.ofDays(1))).heldBy()).isEmpty();

        stop();
        Journals.in(copy).restore(data, "rig");
        failing.clear();
        start(in(copy).reader(mailer));
        assertThat(got).containsExactly("bob one", "bob two", "ann one");
        assertThat(trim()).extracting(Trim::firstOffset, Trim::heldBy).containsExactly(stuck + 2, List.of());
    }

    @Test
    void aBookmarkThatNothingReadsShowsItsLagUntilItIsDropped() {
        start(in(data).reader(mailer));
        assertThat(logOfStart(in(data))).contains("WARN", "mailer is not registered", SOURCE);
        emit("x one", "x two");
        assertThat(List.of(gauge("lag"), gauge("running"))).containsExactly(2.0, 0.0);
        assertThat(trim().heldBy()).containsExactly("mailer");

        stepped.await(machine.dropBookmark(SOURCE));

        assertThat(meters.find("bowline.reader.lag").gauges()).isEmpty();
        assertThat(trim().tuples()).isEqualTo(2);
    }

    @Test
    void aRunningReaderStoresItsBookmarkAgain() {
        start(inMemory().reader(mailer));
        pass(1);
        Bookmark before = bookmark();

        stepped.await(machine.dropBookmark(SOURCE));

        assertThat(bookmark()).isEqualTo(before);
    }

    @Test
    void aReceiverWithAPositionGetsEachFactOnceWhateverFails() {
        start(inMemory().reader(inBatches));
        failing.add("before");
        emit("x one", "y one");
        assertThat(gauge("stuck")).isOne();
        failing.add("after");
        failing.remove("before");
        pass(1);
        failing.clear();
        pass(2);
        assertThat(gauge("stuck")).isZero();
        emit("x two");
        stepped.kill(machine);
        start(inMemory().reader(inBatches));
        emit("x three");
        stop();

        assertThat(got).containsExactly("x one", "y one", "x two", "x three");
        assertThat(receiversOpen).isZero();
    }

    @Test
    void aReceiversPositionMayBeTrimmedIfNothingThatItWantsWas() {
        start(in(data).reader(inBatches.types("wanted")));
        emit("x wanted", "x other");
        assertThat(trim().heldBy()).isEmpty();
        start(in(data).reader(inBatches.types("wanted")));
        emit("y wanted");

        assertThat(got).containsExactly("x wanted", "y wanted");
    }

    @Test
    void aReceiverThatGoesBackGetsWhatIsKeptAgainAndOtherwiseStops() {
        start(in(data).reader(inBatches));
        emit("x one");
        Optional<String> early = stored;
        emit("x two");
        stored = early;
        start(in(data).reader(inBatches));
        assertThat(got).containsExactly("x one", "x two", "x two");

        trim();
        stored = early;

        assertThat(logOfStart(in(data).reader(inBatches))).contains("ERROR", "has been trimmed");
        assertThat(gauge("running")).isZero();
    }

    @Test
    void aPositionFromBeyondARestoredLogIsRefusedUntilItIsOverruled(@TempDir Path backup) {
        start(in(data).reader(inBatches));
        emit("x one");
        pass(1);
        Journals.in(backup).copy(Journals.in(data), "rig");
        emit("x lost");

        assertThat(logOfStart(in(backup).reader(inBatches)))
                .contains("ERROR", stored.orElseThrow(), "restored", "bowline.overruled-positions");
        emit("x two", "x three");
        start(in(backup).reader(inBatches));
        assertThat(List.of(gauge("running"), gauge("lag"))).containsExactly(0.0, 2.0);
        assertThat(stepped.await(machine.health()).ready()).isTrue();
        assertThat(receiversOpen).isZero();

        start(in(backup, "overruled-positions = [\"" + stored.orElseThrow() + "\"]")
                .reader(inBatches));

        assertThat(got).containsExactly("x one", "x lost", "x two", "x three");
    }

    @Test
    void aTypeThatIsNeverWrittenGetsAWarning() {
        Programme declared = Programme.parse("""
                pipeline: shop
                inputs: [{id: order, writes: placed}]
                descriptors: [{id: ship, when: {order: placed}, writes: shipped}]
                """);

        String log =
                logOfStart(rig.machine(declared).reader(mailer.types("placed", "shipped", "shiped", "service.failed")));

        assertThat(log.lines()).singleElement().asString().contains("WARN", "mailer wants shiped");
    }

    @Test
    void mistakesAreRefusedByName() {
        assertThatThrownBy(() -> inMemory().reader(mailer).reader(inBatches))
                .hasMessageContaining("two readers named mailer");
        assertThatThrownBy(() -> NamedReader.of("two words", this::note))
                .hasMessageContainingAll("two words", "no space");
        assertThatThrownBy(() -> mailer.concurrency(0)).hasMessageContainingAll("mailer", "concurrency");
        assertThatThrownBy(() -> inBatches.concurrency(2)).hasMessageContaining("one at a time");
        assertThatThrownBy(mailer::types).hasMessageContaining("one type or more");
        assertThatThrownBy(() -> mailer.timeout(Duration.ZERO)).hasMessageContaining("timeout");
    }
}
