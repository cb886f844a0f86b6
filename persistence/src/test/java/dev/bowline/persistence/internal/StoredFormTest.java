package dev.bowline.persistence.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bowline.core.Bookmark;
import dev.bowline.core.DamagedJournalException;
import dev.bowline.core.DefinitionId;
import dev.bowline.core.Emission;
import dev.bowline.core.Kind;
import dev.bowline.core.Trace;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.log.Commit;
import dev.bowline.core.internal.log.Rules;
import dev.bowline.core.internal.log.Wave;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Entry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Version 2 of the commit: its blocks, its shared values, and what must never change in it. */
class StoredFormTest {
    private static final List<Row> ROWS = List.of(Row.of("clew", null, 1), Row.of("end", "я"));

    @Test
    void randomCommitsReadBackTheSame() {
        for (int seed = 0; seed < 20; seed++) {
            Random random = new Random(seed);
            List<String> keys = Arrays.asList(null, "", "a", "🪢", "k".repeat(1000));
            RandomCommits commits = new RandomCommits(random, () -> keys.get(random.nextInt(keys.size())));
            for (int waves : List.of(0, 1, 5, 0, 300)) {
                Commit commit = commits.next(waves);

                StoredCommit stored = CommitCodec.open(CommitCodec.encode(commit), "it");

                assertThat(stored.decode())
                        .as("seed %d", seed)
                        .isEqualTo(commit)
                        .hasToString(commit.toString());
                assertThat(stored.nextOffset()).isEqualTo(commit.nextOffset());
                assertThat(stored.blocks()).hasSizeGreaterThanOrEqualTo(waves / 100);
            }
        }
    }

    @Test
    void aCheckpointKeepsItsStateWithOrWithoutWaves() {
        for (List<Wave> waves : List.of(List.<Wave>of(), Samples.commit(1).waves())) {
            Commit read = CommitCodec.decode(CommitCodec.encode(
                    new Commit(Samples.stamp(1), Rules.TODAY, 0, waves, List.of(), 1, ROWS::forEach)));

            assertThat(Samples.rows(read.state())).isEqualTo(ROWS);
            assertThat(read.waves()).isEqualTo(waves);
            assertThat(read.checkpoint()).isEqualTo(1);
        }
    }

    /** The last block is made senseless under a sound checksum, so whatever decodes it fails. */
    @Test
    void oneWaveIsReadWithoutDecodingTheOtherBlocks(@TempDir Path data) {
        List<Wave> waves = IntStream.range(0, 600)
                .mapToObj(n ->
                        wave(Emission.fact("k" + n, "t", JsonObject.of("n", n)).at(n)))
                .toList();
        byte[] sound = CommitCodec.encode(Samples.commit(1, 0, waves));
        byte[] spoilt = Envelope.seal(out -> {
            out.write(sound, 1, sound.length - 105);
            out.write(new byte[100]);
        });
        MachineFolder folder = MachineFolder.of(data, "m");
        try (SqliteStore store = SqliteStore.forWriting(folder);
                JournalReader journal = new JournalReader(folder)) {
            store.append(1, spoilt);

            assertThat(journal.entry(1, 300)).isEqualTo(waves.get(300).entries().get(0));
            assertThat(journal.entriesOn("k511", 1, 1, 0))
                    .isEqualTo(waves.get(511).entries());
            assertThat(journal.backwards("k7", 599, 1)).isEqualTo(waves.get(7).entries());
            assertThatThrownBy(() -> journal.entry(1, 599))
                    .isInstanceOf(DamagedJournalException.class)
                    .hasMessageStartingWith("at offset 512: commit 1 cannot be decoded");
        }
    }

    @Test
    void aLargeSharedValueIsStoredOnceAndSharedAgain() {
        JsonArray large = JsonArray.copyOf(IntStream.range(0, 10_000).boxed().toList());
        List<Wave> waves = IntStream.range(0, 10)
                .mapToObj(n -> wave(Emission.fact("k", "t", JsonObject.of("n", n, "large", large))
                        .at(n)))
                .toList();

        byte[] once = CommitCodec.encode(Samples.commit(1, 0, waves.subList(0, 1)));
        byte[] tenTimes = CommitCodec.encode(Samples.commit(1, 0, waves));

        assertThat(tenTimes.length).isLessThan(once.length + 1000);
        List<Json> read = CommitCodec.decode(tenTimes).tuples().stream()
                .map(tuple -> tuple.fact().data().path("large"))
                .toList();
        assertThat(read).hasSize(10).allMatch(value -> value == read.get(0));
        assertThat((Object) read.get(0)).isEqualTo(large);
    }

    /** Journals hold these numbers. With others, a key's history would be lost in silence. */
    @Test
    void theHashOfAKeyNeverChanges() {
        assertThat(Stream.of(null, "", "a", "order-1", "order-2", "я🪢").map(KeyIndex::hashOf))
                .containsExactly(0, 0, 1874337925, 1102760536, 1726333565, 1338069290);
    }

    /** The two files are as version 2 was first written. Never write them again. */
    @Test
    void versionTwoCanAlwaysBeRead() throws IOException {
        StoredCommit stored = CommitCodec.open(resource("commit.bin"), "it");
        Commit commit = stored.decode();
        Snapshot snapshot = Snapshot.decode(resource("snapshot.bin"));

        assertThat(commit)
                .usingRecursiveComparison()
                .ignoringFields("state", "waves")
                .isEqualTo(pinned());
        assertThat(commit.waves()).isEqualTo(pinned().waves());
        assertThat(stored.blocks().get(0).mayHold(KeyIndex.hashOf("order-1"))).isTrue();
        assertThat(Samples.rows(commit.state())).isEqualTo(ROWS);
        assertThat(snapshot.commit()).isEqualTo(commit.stamp());
        assertThat(Samples.rows(snapshot.rows())).isEqualTo(ROWS);
    }

    /** It has every kind, flag and mark. */
    private static Commit pinned() {
        DefinitionId knot = DefinitionId.knot("paid");
        DefinitionId bind = DefinitionId.bind("ship");
        Instant time = Samples.TIME;
        JsonObject large = JsonObject.of("list", JsonArray.of("x".repeat(300), 1.5));
        Tuple fact = Emission.fact("order-1", "placed", large).at(12);
        Tuple ready =
                new Tuple(13, Kind.KNOT_READY, "order-1", JsonObject.of("knotId", "paid", "understanding", large));
        Tuple unusual =
                new Tuple(14, Kind.FACT, "order-1", JsonObject.of("data", JsonObject.of("n", 1), "factType", "t"));
        List<Wave> waves = List.of(
                wave(new Tuple(10, Kind.KNOT_DEFINED, null, JsonObject.of("id", "paid"))),
                wave(new Tuple(11, Kind.DESCRIPTOR_DEFINED, null, JsonObject.of("id", "ship"))),
                new Wave(
                        List.of(
                                new Entry(
                                        fact, time.minusMillis(5), Trace.NONE, null, -1, -1, List.of(knot), List.of()),
                                new Entry(
                                        ready,
                                        time.minusMillis(5),
                                        Trace.NONE,
                                        knot,
                                        12,
                                        3,
                                        List.of(bind, knot),
                                        List.of()),
                                new Entry(
                                        unusual,
                                        time.minusMillis(5),
                                        Trace.NONE,
                                        bind,
                                        12,
                                        -1,
                                        List.of(),
                                        List.of("a note"))),
                        1,
                        "id",
                        -7,
                        0));
        List<Bookmark> bookmarks = List.of(new Bookmark("file", 4, JsonObject.of("rows", 12)));
        return new Commit(Samples.stamp(3), 2, 10, waves, bookmarks, 3, ROWS::forEach);
    }

    private static byte[] resource(String name) throws IOException {
        return Files.readAllBytes(Path.of("src/test/resources/version-2", name));
    }

    private static Wave wave(Tuple tuple) {
        return new Wave(List.of(Entry.bare(tuple, Samples.TIME)), 1);
    }
}
