package dev.bowline.persistence.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bowline.core.Bookmark;
import dev.bowline.core.Emission;
import dev.bowline.core.Kind;
import dev.bowline.core.Strategies;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.log.Commit;
import dev.bowline.core.internal.log.LoadOptions;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.internal.log.Wave;
import dev.bowline.core.internal.read.Causes;
import dev.bowline.core.internal.read.History;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Entry;
import dev.bowline.persistence.Journal;
import dev.bowline.persistence.Journals;
import dev.bowline.persistence.internal.migration.CommitMigration;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class CommitMigrationTest {
    @TempDir
    Path data;

    @ParameterizedTest
    @ValueSource(strings = {"orders", "old-rules"})
    void aReleasedJournalIsReadUntouchedAndTheSameOnceMigrated(String name) throws IOException {
        MachineFolder folder = Released.copy(name, data);
        byte[] file = Files.readAllBytes(folder.journal());
        List<StoredCommit> old = commitsIn(folder);
        List<Object> answers = answersOf(folder);
        assertThat(Samples.log(folder)).isEqualTo(Released.log(name));
        assertThat(folder.journal()).hasBinaryContent(file);
        assertThat(old)
                .allSatisfy(
                        commit -> assertThat(Released.encode(commit.decode())).isEqualTo(commit.bytes()));

        migrate(folder, Long.MAX_VALUE);

        assertThat(commitsIn(folder)).noneMatch(StoredCommit::isOld);
        assertThat(commitsIn(folder))
                .map(commit -> withoutCauses(commit.decode()))
                .isEqualTo(old.stream().map(StoredCommit::decode).toList());
        assertThat(answersOf(folder)).isEqualTo(answers);
    }

    /** It has four batches and then a segment of the index, and each can fail before or after it is written. */
    static IntStream stops() {
        return Boolean.getBoolean("bowline.thorough") ? IntStream.range(0, 10) : IntStream.of(0, 3, 8);
    }

    @ParameterizedTest
    @MethodSource("stops")
    void aMigrationThatIsStoppedAnywhereLosesNothingAndIsResumed(int steps) {
        MachineFolder folder = MachineFolder.of(data, "m");
        List<Commit> wound = writeInVersionOne(folder);
        List<Commit> bare =
                wound.stream().map(CommitMigrationTest::withoutCauses).toList();

        assertThatThrownBy(() -> migrate(folder, steps)).isInstanceOf(WatchedStore.Killed.class);

        List<StoredCommit> between = commitsIn(folder);
        assertThat(between).map(commit -> withoutCauses(commit.decode())).isEqualTo(bare);
        assertThat(between.get(0).isOld()).isEqualTo(steps == 0);
        assertThat(between.get(between.size() - 1).isOld()).isEqualTo(steps < 7);
        List<Entry> log = wound.stream().flatMap(Commit::entries).toList();
        try (Journal journal = Journals.in(data).open("m")) {
            assertThat(journal.causes(log.size() - 1))
                    .hasSize(4)
                    .isEqualTo(Causes.chain(History.of(log), log.size() - 1, Integer.MAX_VALUE));
        }

        migrate(folder, Long.MAX_VALUE);

        assertThat(commitsIn(folder)).map(StoredCommit::decode).isEqualTo(wound);
    }

    @Test
    void aMigratedJournalIsNotWrittenAgain() {
        MachineFolder folder = Released.copy("orders", data);
        migrate(folder, Long.MAX_VALUE);

        try (WatchedStore store = new WatchedStore(folder)) {
            store.stepsLeft = 0;
            CommitMigration.run(new JournalReader("m", store, folder.blobs()), Strategies.standard(), store.highest());

            assertThat(store.commitsRead).isEqualTo(1);
        }
    }

    /** Replay keeps only the keys that a chain has reached, so it needs one for each that it crosses to, up to a limit. */
    @ParameterizedTest
    @ValueSource(ints = {1, 3, 9})
    void causesAreFoundAcrossKeysBeforeAMigration(int hops) {
        try (Recorder machine = new Recorder(MachineFolder.of(data, "m"))) {
            machine.format = Released::encode;
            List<Emission> definitions = new ArrayList<>();
            for (int hop = 0; hop < hops; hop++) {
                definitions.add(new Emission(
                        Kind.KNOT_DEFINED,
                        null,
                        Json.parse("""
                        {"id": "k%d", "strategy": "deterministic", "config": {
                          "wind": {"collect": [{"as": "it", "match_type": "t%d", "reduce": "count"}]}, "condition": "it != null"}}
                        """.formatted(hop, hop)).asObject()));
                definitions.add(new Emission(
                        Kind.DESCRIPTOR_DEFINED,
                        null,
                        Json.parse("""
                        {"id": "b%d", "subscribesTo": "k%d", "actionConfig": {"writes": "t%d", "key": "'key%d'"}}
                        """.formatted(hop, hop, hop + 1, hop)).asObject()));
            }
            machine.submit(new Submission.Programme(definitions, LoadOptions.NONE, Set.of(), null));
            machine.emit("start", "t0", Map.of());
            List<Entry> log = machine.commits.stream().flatMap(Commit::entries).toList();

            assertThat(new StoredHistory(machine.journal, Strategies.standard(), 2).causes(log.size() - 1, 100))
                    .hasSize(1 + 2 * hops)
                    .isEqualTo(Causes.chain(History.of(log), log.size() - 1, 100));
        }
    }

    /** Returns the commits with the causes that winding gave, as a migration should leave them. */
    private static List<Commit> writeInVersionOne(MachineFolder folder) {
        try (Recorder machine = new Recorder(folder)) {
            machine.format = Released::encode;
            machine.load();
            for (int n = 0; n < 12; n++) {
                String key = "k" + n % 6;
                Emission fact = Emission.fact(key, n < 6 ? "a" : "b", Map.of("text", n + "x".repeat(150_000)));
                machine.submit(
                        new Submission.Emissions(List.of(), null, new Bookmark("idle", n + 1, JsonObject.of("n", n))));
                machine.submit(new Submission.Emissions(
                        List.of(fact), "id-" + n, new Bookmark("file", n + 1, JsonObject.of("n", n))));
            }
            return machine.commits.stream()
                    .map(commit -> new Commit(
                            commit.stamp(),
                            1,
                            commit.firstOffset(),
                            commit.waves().stream()
                                    .map(wave -> new Wave(
                                            wave.entries(), wave.submitted(), wave.id(), wave.fingerprint(), 0))
                                    .toList(),
                            commit.bookmarks(),
                            0,
                            null))
                    .toList();
        }
    }

    private static void migrate(MachineFolder folder, long steps) {
        WatchedStore store = new WatchedStore(folder);
        store.stepsLeft = steps;
        try (JournalReader journal = new JournalReader("m", store, folder.blobs())) {
            CommitMigration.run(journal, Strategies.standard(), store.highest());
        }
    }

    private static List<StoredCommit> commitsIn(MachineFolder folder) {
        try (JournalReader journal = new JournalReader(folder)) {
            return journal.commits(1, journal.source().highest()).toList();
        }
    }

    private static Commit withoutCauses(Commit commit) {
        return commit.withWaves(commit.waves().stream()
                .map(wave -> wave.withEntries(wave.entries().stream()
                        .map(entry -> Entry.bare(entry.tuple(), entry.time()))
                        .toList()))
                .toList());
    }

    /** All that a reader can ask. */
    private List<Object> answersOf(MachineFolder folder) {
        List<Tuple> log = Samples.log(folder);
        List<Object> answers = new ArrayList<>();
        try (Journal journal = Journals.in(data).open("m")) {
            log.forEach(tuple -> answers.add(journal.causes(tuple.offset())));
            log.stream().map(Tuple::key).distinct().forEach(key -> {
                answers.add(journal.explain(key));
                journal.read(0, key, answers::add);
            });
            answers.add(journal.verify());
        }
        return answers;
    }
}
