package dev.bowline.persistence.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.bowline.core.Emission;
import dev.bowline.core.JournalInUseException;
import dev.bowline.core.Kind;
import dev.bowline.core.Strategies;
import dev.bowline.core.TrimmedException;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.log.Commit;
import dev.bowline.core.internal.log.Outcome;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.internal.log.Wave;
import dev.bowline.core.internal.step.MachineState;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Entry;
import dev.bowline.persistence.Journals;
import dev.bowline.persistence.Trim;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TrimmingTest {
    @TempDir
    Path data;

    private MachineFolder folder() {
        return MachineFolder.of(data, "m");
    }

    private static List<Row> rowsOf(MachineState state) {
        return Samples.rows(state.cut().orElseThrow());
    }

    @Test
    void everyCommitMayGoAndTheLogGoesOnFromWhereItWas() {
        List<Row> before;
        long end;
        try (Recorder machine = new Recorder(folder())) {
            machine.load();
            machine.emit("k", "a", Map.of());
            machine.emit("q", "question", Map.of("text", "why"));
            before = rowsOf(machine.state);
            end = machine.state.log().nextOffset();
        }

        assertThat(Journals.in(data).trim("m", Duration.ZERO)).isEqualTo(new Trim(3, end, 0, end, List.of()));
        assertThat(Journals.in(data).trim("m", Duration.ZERO)).isEqualTo(new Trim(0, 0, 0, end, List.of()));

        try (Recorder machine = new Recorder(folder())) {
            assertThat(rowsOf(machine.state)).isEqualTo(before);
            assertThat(machine.store.read(1, 3)).isEmpty();
            assertThat(machine.journal.request(3, end - 1).tuple().toString()).contains("why");
            machine.emit("k", "b", Map.of());

            assertThat(machine.last()).isEqualTo(4);
            assertThat(machine.journal.entries(1, 4, end).map(Entry::tuple)).anyMatch(tuple -> tuple.isFact("joined"));
            assertThatThrownBy(() -> machine.journal.entries(1, 4, 0))
                    .isInstanceOf(TrimmedException.class)
                    .hasMessage("offset 0 has been trimmed; the first offset kept is " + end);
        }
    }

    @Test
    void aKillAtAnyStepLosesNothingAndTheNextTrimFinishes() throws IOException {
        List<Row> before;
        List<Entry> log;
        try (Recorder machine = new Recorder(folder())) {
            machine.load();
            machine.emit("gone", "question", Map.of("text", "answered"));
            machine.emit("old", "question", Map.of("text", "old"));
            machine.trimThrough(3);
            machine.submit(new Submission.Cancellation("gone", "no need"));
            machine.store.saveSnapshot(machine.snapshot());
            machine.emit("new", "question", Map.of("text", "new"));
            machine.emit("k", "noted", Map.of("text", "x".repeat(40_000)));
            machine.emit("k", "a", Map.of());
            before = rowsOf(machine.state);
            log = machine.commits.stream().flatMap(Commit::entries).toList();
        }
        List<Entry> requests = log.stream()
                .filter(entry -> entry.tuple().isFact("service.request"))
                .toList();
        int steps = 0;
        for (boolean isKilled = true; isKilled; steps++) {
            MachineFolder copy = MachineFolder.of(data, "copy" + steps);
            Files.createDirectories(copy.path());
            Files.copy(folder().journal(), copy.journal());
            Files.copy(folder().snapshot(), copy.snapshot());
            WatchedStore store = new WatchedStore(copy);
            try (JournalReader journal = new JournalReader("m", store, copy.blobs())) {
                Runnable trim = () -> Trimming.atRest(journal, Strategies.standard(), Recorder.timeOf(6));
                store.stepsLeft = steps;
                Throwable kill = catchThrowable(trim::run);
                isKilled = kill != null;
                assertThat(kill == null || kill instanceof WatchedStore.Killed)
                        .as("%s", kill)
                        .isTrue();
                for (int run = 0; run < 2; run++) {
                    assertThat(rowsOf(Rebuild.atRest(journal, Strategies.standard(), 7)
                                    .replayTo(7, change -> {})))
                            .isEqualTo(before);
                    assertThat(List.of(2L, 3L, 5L))
                            .map(commit -> journal.request(
                                    commit,
                                    requests.get((int) Math.min(commit - 2, 2)).offset()))
                            .isEqualTo(requests);
                    assertThat(MachineCheck.of(
                                            MachineCut.of(journal),
                                            Strategies.standard(),
                                            new NamedBlobs(),
                                            OptionalInt.empty())
                                    .badSnapshot())
                            .isEmpty();
                    store.stepsLeft = Long.MAX_VALUE;
                    trim.run();
                }
                assertThat(journal.start().commit()).isEqualTo(7);
                assertThat(store.<Long>read(sql -> sql.number("SELECT count(*) FROM bowline_checkpoint")))
                        .isEqualTo(2);
                assertThat(store.<Long>read(sql -> sql.number("PRAGMA freelist_count")))
                        .isZero();
                assertThat(copy.snapshot()).doesNotExist();
                assertThat(Files.readString(copy.journal(), ISO_8859_1)).doesNotContain("xxxxxxxx");
            }
        }
        assertThat(steps).isGreaterThan(20);
    }

    @Test
    void aFewCheckpointsStaySpreadOutAndMomentsBeginAtTheFirst() {
        try (Recorder machine = new Recorder(folder())) {
            machine.load();
            Map<Long, List<Row>> moments = new TreeMap<>();
            for (int commit = 2; commit <= 20; commit++) {
                machine.emit("k" + commit, "a", Map.of());
                moments.put(machine.state.log().nextOffset() - 1, rowsOf(machine.state));
                machine.trimThrough(commit - 12);
            }
            List<Checkpoints.Label> kept = machine.journal.checkpoints(LogStart.UNTRIMMED);
            assertThat(kept).hasSize(5);
            assertThat(kept.get(0).sequence()).isBetween(8L, 12L);
            assertThat(kept.get(4).sequence()).isEqualTo(20);

            long first = Rebuild.firstMoment(machine.journal);
            assertThat(first).isEqualTo(kept.get(0).nextOffset() - 1);
            moments.forEach((offset, rows) -> {
                Supplier<MachineState> then =
                        () -> Rebuild.stateAt(machine.journal, Strategies.standard(), offset, 20, Long.MAX_VALUE);
                if (offset < first) {
                    assertThatThrownBy(then::get)
                            .isInstanceOf(TrimmedException.class)
                            .hasMessageEndingWith("the first moment that can be shown is offset " + first);
                } else {
                    assertThat(rowsOf(then.get())).containsExactlyInAnyOrderElementsOf(rows);
                }
            });
        }
    }

    @Test
    void aReaderThatIsOvertakenIsToldSoAndNotOfDamage() {
        try (Recorder machine = new Recorder(folder());
                JournalReader other = new JournalReader(folder())) {
            for (int commit = 1; commit <= 3; commit++) {
                machine.emit("k", "noted", Map.of("text", "x".repeat(1 << 20)));
            }
            Iterator<Entry> reading = other.entries(1, 3, 0).iterator();
            assertThat(reading.next().offset()).isZero();
            assertThat(other.entry(1, 0).offset()).isZero();

            machine.trimThrough(2);

            assertThatThrownBy(reading::next)
                    .isInstanceOfSatisfying(
                            TrimmedException.class,
                            e -> assertThat(e.firstOffset()).isEqualTo(2));
            assertThatThrownBy(() -> other.entry(1, 0)).isInstanceOf(TrimmedException.class);
            assertThat(other.backwards("k", Long.MAX_VALUE, 3).map(Entry::offset))
                    .containsExactly(2L);
        }
    }

    @Test
    void theIndexForgetsWhatIsRemovedAndGoesOnFromTheStart() {
        try (Recorder machine = new Recorder(folder())) {
            for (int commit = 1; commit <= 4; commit++) {
                machine.emit("k" + commit % 3, "noted", Map.of("text", "x".repeat(200_000)));
            }
            machine.journal.updateIndex(4);
            KeyIndex index = machine.store.index().orElseThrow();
            Function<String, List<Long>> found =
                    key -> index.find(KeyIndex.hashOf(key), new KeyIndex.Run(3, machine.last())).stream()
                            .flatMap(run -> LongStream.rangeClosed(run.first(), run.last())
                                    .boxed())
                            .toList();

            machine.trimThrough(2);
            machine.emit("k0", "noted", Map.of("text", "x".repeat(600_000)));
            machine.journal.updateIndex(5);

            assertThat(List.of("k0", "k1", "k2")).map(found).containsExactly(List.of(3L, 5L), List.of(4L), List.of());
            assertThat(machine.store.<Long>read(sql -> sql.number("SELECT min(first_commit) FROM bowline_index_page")))
                    .isEqualTo(3);

            machine.emit("k2", "noted", Map.of());
            machine.trimThrough(6);
            assertThat(index.lastCommit()).isZero();
            machine.emit("k1", "noted", Map.of("text", "x".repeat(600_000)));
            machine.journal.updateIndex(7);
            assertThat(index.lastCommit()).isEqualTo(7);
        }
    }

    @Test
    void trimsAtOnceTakeTurnsAndOneThatWasOvertakenChangesNothing() {
        try (Recorder machine = new Recorder(folder())) {
            machine.load();
            Outcome.Cut early = machine.state.cutHere();
            machine.emit("q", "question", Map.of());
            long end = machine.state.log().nextOffset();

            List<CompletableFuture<Trim>> all = Stream.generate(() -> CompletableFuture.supplyAsync(
                            () -> Journals.in(data).trim("m", Duration.ZERO), work -> new Thread(work).start()))
                    .limit(3)
                    .toList();

            assertThat(all.stream().map(CompletableFuture::join).reduce(Trim::plus))
                    .contains(new Trim(2, end, 0, end, List.of()));
            assertThat(Trimming.behind(early, machine.journal, Instant.MAX))
                    .isEqualTo(new Trim(0, 0, 0, end, List.of()));
            assertThat(machine.journal.request(2, end - 1).offset()).isEqualTo(end - 1);
        }
    }

    @Test
    void atRestItKeepsAsManyIdsAsTheMachineDoes() {
        try (Recorder machine = new Recorder(folder())) {
            machine.journal.trimTables().orElseThrow().noteIdWindow(3);
            for (int id = 0; id < 5; id++) {
                machine.submit(
                        new Submission.Emissions(List.of(Emission.fact("k", "noted", Map.of())), "id" + id, null));
            }

            Journals.in(data).trim("m", Duration.ZERO);

            assertThat(rowsOf(new Rebuild(machine.journal, Strategies.standard(), 100, Optional.empty(), 5)
                            .replayTo(5, change -> {})))
                    .filteredOn(row -> row.tag().equals("id"))
                    .map(row -> row.text(1))
                    .containsExactly("id2", "id3", "id4");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"orders", "old-rules"})
    void aReleasedJournalIsTrimmedAndCarriesOn(String name) {
        Released.copy(name, data);
        MachineFolder twin = Released.copy(name, data.resolve("twin"));
        long end = Released.log(name).size();

        assertThat(Journals.in(data).trim("m", Duration.ZERO).firstOffset()).isEqualTo(end);

        try (Recorder machine = new Recorder(folder());
                Recorder whole = new Recorder(twin)) {
            assertThat(rowsOf(machine.state)).containsExactlyInAnyOrderElementsOf(rowsOf(whole.state));
            assertThat(machine.store.<Long>read(sql -> sql.number("PRAGMA user_version")))
                    .isEqualTo(2);
            assertThat(machine.store.<Long>read(sql -> sql.number("PRAGMA freelist_count")))
                    .isZero();
            for (Recorder each : List.of(machine, whole)) {
                each.emit("k", "a", Map.of());
                each.emit("k", "b", Map.of());
            }
            assertThat(machine.commits)
                    .map(Commit::tuples)
                    .isEqualTo(whole.commits.stream().map(Commit::tuples).toList());
        }
        assertThat(Journals.in(data).verify("m").commits()).isEqualTo(2);

        // This one removes the commit that the upgrade made a checkpoint.
        try (Recorder machine = new Recorder(folder())) {
            assertThat(machine.trimThrough(machine.last() - 1).commits()).isOne();
        }
        assertThat(Journals.in(data).verify("m").commits()).isOne();
    }

    @Test
    void aCheckpointOfAnySizeComesBackWhole() {
        try (SqliteStore store = SqliteStore.forWriting(folder())) {
            Checkpoints stored = store.trimTables().orElseThrow().checkpoints();
            for (int size : List.of(2 * TrimTables.STEP_BYTES + 1, TrimTables.STEP_BYTES, 1)) {
                byte[] bytes = new byte[size];
                new Random(size).nextBytes(bytes);

                stored.store(7, 20, bytes);

                assertThat(stored.all()).containsExactly(new Checkpoints.Label(7, 20, size));
                assertThat(stored.read(stored.all().get(0)).orElseThrow()).isEqualTo(bytes);
            }
        }
    }

    @Test
    void aRefusedTrimLeavesAReleasedJournalAsItsReleaseCanOpenIt() throws IOException, SQLException {
        Released.copy("old-rules", data);
        long end = Released.log("old-rules").size();
        Tuple own = new Tuple(end, Kind.KNOT_DEFINED, null, JsonObject.of("id", "mine", "strategy", "own"));
        try (Sql sql =
                new Sql(DriverManager.getConnection("jdbc:sqlite:" + folder().journal()), IllegalStateException::new)) {
            long next = sql.number("SELECT max(sequence) + 1 FROM commits");
            Commit commit = Samples.commit(next, end, List.of(new Wave(List.of(Entry.bare(own, Samples.TIME)), 1)));
            sql.execute("INSERT INTO commits VALUES (?, ?)", next, Released.encode(commit));
        }
        byte[] before = Files.readAllBytes(folder().journal());

        assertThatThrownBy(() -> Journals.in(data).trim("m", Duration.ZERO))
                .hasMessageContainingAll("cannot be trimmed", "mine");

        assertThat(folder().journal()).hasBinaryContent(before);
    }

    @Test
    void itRefusesWhatItCannotTrimSafely() throws IOException {
        Released.copy("orders", data);
        try (WriterLock firstRelease = WriterLock.acquire(folder())) {
            assertThat(firstRelease).isNotNull();
            assertThatThrownBy(() -> Journals.in(data).trim("m", Duration.ZERO))
                    .isInstanceOf(JournalInUseException.class);
        }
        assertThatThrownBy(() -> Journals.in(data).trim("m", Duration.ofDays(-1)))
                .hasMessageContaining("negative");
        assertThatThrownBy(() -> Journals.in(data).trim("other", Duration.ZERO))
                .hasMessageContaining("no machine other");
        assertThat(Journals.in(data)
                        .trim("m", Duration.ofSeconds(Long.MAX_VALUE))
                        .commits())
                .isZero();
        folder().retire("it was moved");
        assertThatThrownBy(() -> Journals.in(data).trim("m", Duration.ZERO)).hasMessageContaining("it was moved");
    }
}
