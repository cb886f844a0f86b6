package dev.bowline.persistence.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bowline.core.Emission;
import dev.bowline.core.internal.log.Wave;
import dev.bowline.core.reading.Entry;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Commit n has the key "hot", the key "once-n", and one of 500 others. */
class KeyIndexTest {
    private static final int SEGMENT = KeyIndex.SEGMENT_COMMITS;
    private static final boolean THOROUGH = Boolean.getBoolean("bowline.thorough");

    private final Random random = new Random(1);
    private final List<Entry> log = new ArrayList<>();
    private MachineFolder folder;
    private WatchedStore store;
    private long last;

    @BeforeEach
    void open(@TempDir Path data) {
        folder = MachineFolder.of(data, "m");
        store = new WatchedStore(folder);
    }

    @AfterEach
    void close() {
        store.close();
    }

    @Test
    void everyLevelOfMergingAgreesWithAScanAndALookupDoesNotGrow() {
        for (int segments : THOROUGH ? List.of(1, 7, 8, 17, 64, 73) : List.of(1, 7, 8, 17)) {
            growTo(segments * SEGMENT + 10);
            update();

            assertAgreesWithAScan();
            assertThat(commitsReadFor("once-100"))
                    .as("its own and the ten of the tail")
                    .isEqualTo(11);
            assertThat(commitsReadFor("absent")).isEqualTo(10);
        }
        assertThat(levels()).isEqualTo(THOROUGH ? List.of(2, 1, 0) : List.of(1, 1, 0));
        assertNoPageIsLeftOver();
    }

    @Test
    void whatIsNotIndexedIsLookedThrough() {
        growTo(SEGMENT);
        assertAgreesWithAScan();
        update();
        growTo(4 * SEGMENT);

        assertAgreesWithAScan();
        assertThat(commitsReadFor("absent")).isEqualTo(3 * SEGMENT);
    }

    @ParameterizedTest
    @ValueSource(strings = {"UPDATE bowline_index_page SET bytes = substr(bytes, 9)", "DELETE FROM bowline_index_page"})
    void aLostPageCostsOnlyTimeAndIsMadeAgain(String damage) {
        growTo(3 * SEGMENT);
        update();
        store.write(sql -> sql.execute(damage + " WHERE first_commit = ?", SEGMENT + 1));

        assertAgreesWithAScan();
        assertThat(commitsReadFor("absent")).isEqualTo(SEGMENT);

        growTo(8 * SEGMENT);
        assertThatThrownBy(this::update).hasMessageContaining("commits 257 to 512 has a damaged page");
        assertAgreesWithAScan();
        update();
        assertAgreesWithAScan();
        assertThat(commitsReadFor("absent")).isZero();
        assertNoPageIsLeftOver();
    }

    @ParameterizedTest
    @ValueSource(strings = {"bits = bits + 1", "entries = -1", "last_commit = 1 << 40", "first_commit = 0"})
    void aDamagedRowCostsOnlyTimeAndIsMadeAgain(String damage) {
        growTo(2 * SEGMENT);
        update();
        store.write(sql -> sql.execute("UPDATE bowline_index_segment SET " + damage + " WHERE first_commit > 1"));

        assertAgreesWithAScan();
        assertThatThrownBy(this::update).hasMessageContaining("has a damaged row");
        update();

        assertThat(commitsReadFor("absent")).isZero();
        assertNoPageIsLeftOver();
    }

    /** The eighth segment and the merge are a transaction each. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3})
    void anInterruptedUpdateIsFinishedByTheNext(int steps) {
        growTo(7 * SEGMENT);
        update();
        growTo(9 * SEGMENT);
        store.stepsLeft = steps;

        assertThatThrownBy(this::update).isInstanceOf(WatchedStore.Killed.class);
        assertAgreesWithAScan();
        update();

        assertAgreesWithAScan();
        assertThat(levels()).containsExactly(1, 0);
        assertNoPageIsLeftOver();
    }

    @Test
    void aMergeThatWasInterruptedBetweenItsPagesIsFinished() {
        growTo(7 * SEGMENT, 70);
        update();
        growTo(8 * SEGMENT, 70);
        store.stepsLeft = 4;
        long merged = 8L * SEGMENT - 1;
        String pages = "SELECT count(*) FROM bowline_index_page WHERE last_commit - first_commit = ?";

        assertThatThrownBy(this::update).isInstanceOf(WatchedStore.Killed.class);
        assertThat(store.<Long>read(sql -> sql.number(pages, merged))).isEqualTo(128);
        assertAgreesWithAScan();
        update();

        assertThat(store.<Long>read(sql -> sql.number(pages, merged))).isEqualTo(256);
        assertAgreesWithAScan();
        assertNoPageIsLeftOver();
    }

    private void growTo(long commits) {
        growTo(commits, 1);
    }

    private void growTo(long commits, int others) {
        store.store.fill(sink -> {
            while (last < commits) {
                long first = log.size();
                Stream.concat(
                                Stream.of("hot", "once-" + ++last),
                                random.ints(others, 0, 500).mapToObj(n -> "k" + n))
                        .forEach(key -> log.add(
                                Entry.bare(Emission.fact(key, "t", Map.of()).at(log.size()), Samples.TIME)));
                Wave wave = new Wave(log.subList((int) first, log.size()), 1);
                sink.accept(
                        new CommitStore.Stored(last, CommitCodec.encode(Samples.commit(last, first, List.of(wave)))));
            }
        });
    }

    /** With nothing in its cache. */
    private JournalReader reader() {
        return new JournalReader("m", store, folder.blobs());
    }

    private void update() {
        reader().updateIndex(last);
    }

    private void assertAgreesWithAScan() {
        JournalReader journal = reader();
        for (String key : List.of("hot", "absent", "k0", "k499", "once-1", "once-256", "once-257", "once-" + last)) {
            List<Entry> scanned = log.stream()
                    .filter(entry -> key.equals(entry.tuple().key()))
                    .toList();
            long from = random.nextInt(log.size());

            assertThat(journal.entriesOn(key, 1, last, 0).toList()).as(key).isEqualTo(scanned);
            assertThat(journal.entriesOn(key, journal.holding(from, last), last, from)
                            .toList())
                    .as("%s from %d", key, from)
                    .isEqualTo(scanned.stream()
                            .filter(entry -> entry.offset() >= from)
                            .toList());
            assertThat(journal.backwards(key, from, last).toList())
                    .as("%s back from %d", key, from)
                    .isEqualTo(Samples.backFrom(from, scanned));
        }
    }

    private long commitsReadFor(String key) {
        store.commitsRead = 0;
        reader().entriesOn(key, 1, last, 0).forEach(entry -> {});
        return store.commitsRead;
    }

    private List<Integer> levels() {
        return store.read(sql ->
                sql.query("SELECT level FROM bowline_index_segment ORDER BY first_commit", row -> row.getInt(1)));
    }

    private void assertNoPageIsLeftOver() {
        long pages = store.read(sql -> sql.number("SELECT count(*) FROM bowline_index_page"));
        long needed = store.read(sql -> sql.number("SELECT sum(1 << bits) FROM bowline_index_segment"));
        assertThat(pages).isEqualTo(needed);
    }
}
