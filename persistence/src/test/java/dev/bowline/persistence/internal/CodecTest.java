package dev.bowline.persistence.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bowline.core.Bookmark;
import dev.bowline.core.DamagedJournalException;
import dev.bowline.core.Kind;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.Trail;
import dev.bowline.core.internal.log.Commit;
import dev.bowline.core.internal.log.CommitStamp;
import dev.bowline.core.internal.log.Wave;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonNumber;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.json.JsonString;
import dev.bowline.core.reading.Entry;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CodecTest {
    private static final List<String> LETTERS = List.of("a", "b", "\0", "ÿ", "я", "€", "\uFFFF", "🪢", "\"");

    @ParameterizedTest
    @ValueSource(
            strings = {
                "0",
                "1.0",
                "19.990",
                "0.1",
                "1E+400",
                "-1E-400",
                "9007199254740993",
                "-9223372036854775808",
                "9223372036854775808",
                "0.00",
                "3.14159265358979323846264338327950288"
            })
    void numbersKeepTheirDigits(String digits) {
        Commit read = roundTrip(Samples.commit(1, JsonObject.of("n", JsonNumber.of(new BigDecimal(digits)))));

        assertThat(read.tuples().get(0).fact().data().path("n").asDecimal()).hasToString(digits);
    }

    @Test
    void everyPartOfACommitAndTheOrderOfKeysSurvive() {
        List<Tuple> tuples = List.of(
                tuple(7, Kind.KNOT_DEFINED, null, "{\"z\":1,\"a\":{\"y\":null,\"b\":[true,{}]}}"),
                tuple(8, Kind.DESCRIPTOR_DEFINED, "", "{\"id\":\"bind\"}"),
                tuple(9, Kind.FACT, "k", "{\"factType\":\"t\",\"data\":{\"z\":1,\"a\":2}}"),
                tuple(10, Kind.FACT, "k", "{\"data\":{},\"factType\":\"t\"}"),
                tuple(11, Kind.KNOT_READY, "k", "{\"knotId\":\"knot\",\"understanding\":{}}"));
        List<Entry> entries =
                tuples.stream().map(tuple -> Entry.bare(tuple, Samples.TIME)).toList();
        Commit commit = new Commit(
                new CommitStamp(3, "epoch", true),
                1,
                7,
                List.of(
                        new Wave(entries.subList(0, 2), 2),
                        new Wave(entries.subList(2, 5), 2, "id", Long.MIN_VALUE, 7)),
                List.of(new Bookmark("file", 4, JsonObject.of("rows", 12))),
                2,
                null);

        assertThat(roundTrip(commit)).isEqualTo(commit).hasToString(commit.toString());
    }

    /** Enough names and strings, alike enough, to overflow and collide in Smile's tables of shared ones. */
    @Test
    void randomValuesReadBackAsTheSameText() {
        for (int seed = 0; seed < 20; seed++) {
            Random random = new Random(seed);
            JsonArray values = JsonArray.copyOf(
                    Stream.generate(() -> value(random, 3)).limit(1500).toList());

            JsonArray read = roundTrip(Samples.commit(1, JsonObject.of("values", values)))
                    .tuples()
                    .get(1)
                    .fact()
                    .data()
                    .path("values")
                    .asArray();

            for (int i = 0; i < values.size(); i++) {
                assertThat(read.get(i))
                        .as("seed %d", seed)
                        .hasToString(values.get(i).toString());
            }
        }
    }

    @Test
    void anyFlippedBitOrCutIsNoticed() {
        byte[] sound = CommitCodec.encode(Samples.commit(1, JsonObject.of("n", 1)));
        for (int bit = 0; bit < sound.length * Byte.SIZE; bit++) {
            byte[] flipped = sound.clone();
            flipped[bit / Byte.SIZE] ^= (byte) (1 << (bit % Byte.SIZE));
            for (byte[] damaged : List.of(flipped, Arrays.copyOf(sound, bit / Byte.SIZE))) {
                assertThatThrownBy(() -> CommitCodec.open(damaged, "commit 1"))
                        .hasMessage("commit 1 is damaged: its checksum does not match");
            }
        }
    }

    @Test
    void aSnapshotKeepsItsRowsAndKnowsItsCommit() {
        List<Row> rows = List.of(Row.of("clew", null, new BigDecimal("1.50")), Row.of("end", 4));
        Snapshot read = Snapshot.decode(new Snapshot(Samples.stamp(2), rows::forEach).encode());

        List<Row> found = new ArrayList<>();
        read.rows().writeTo(found::add);
        assertThat(found).hasToString(rows.toString());
        read.requireCutAt(Samples.commit(2).stamp(), Snapshot.NAME);
        assertThatThrownBy(() -> read.requireCutAt(Samples.commit(3).stamp(), Snapshot.NAME))
                .hasMessageContaining("another journal");
    }

    @Test
    void newerVersionsAreRefusedByName() {
        byte[] commit = inVersion(3, CommitCodec.encode(Samples.commit(1)));
        byte[] snapshot = inVersion(200, new Snapshot(Samples.stamp(1), sink -> {}).encode());

        assertThatThrownBy(() -> CommitCodec.open(commit, "commit 1"))
                .isInstanceOf(DamagedJournalException.class)
                .hasMessage("commit 1 has format version 3, and this release of Bowline reads up to version 2");
        assertThatThrownBy(() -> Snapshot.decode(snapshot))
                .isInstanceOf(DamagedJournalException.class)
                .hasMessageStartingWith("the snapshot has format version 200,");
    }

    private static byte[] inVersion(int version, byte[] sealed) {
        sealed[0] = (byte) version;
        CRC32C crc = new CRC32C();
        crc.update(sealed, 0, sealed.length - Integer.BYTES);
        return ByteBuffer.wrap(sealed)
                .putInt(sealed.length - Integer.BYTES, (int) crc.getValue())
                .array();
    }

    private static Commit roundTrip(Commit commit) {
        return CommitCodec.decode(CommitCodec.encode(commit));
    }

    private static Tuple tuple(long offset, Kind kind, String key, String payload) {
        return new Tuple(offset, kind, key, Json.parse(payload).asObject());
    }

    private static Json value(Random random, int depth) {
        return switch (random.nextInt(depth == 0 ? 3 : 5)) {
            case 0 -> new JsonString(text(random));
            case 1 -> JsonNumber.of(random.nextLong() >> random.nextInt(Long.SIZE));
            case 2 ->
                JsonNumber.of(
                        new BigDecimal(new BigInteger(random.nextInt(200), random).negate(), random.nextInt(-30, 30)));
            case 3 -> JsonArray.of(value(random, depth - 1), null, random.nextBoolean());
            default ->
                JsonObject.of(text(random), value(random, depth - 1)).with(text(random), value(random, depth - 1));
        };
    }

    private static String text(Random random) {
        StringBuilder text = new StringBuilder();
        int alphabet = 1 + random.nextInt(LETTERS.size());
        for (int left = random.nextInt(random.nextBoolean() ? 6 : 80); left > 0; left--) {
            text.append(LETTERS.get(random.nextInt(alphabet)));
        }
        return text.toString();
    }

    @Test
    void aListThatGrowsIsStoredAndReadBackOnce() {
        List<Entry> entries = new ArrayList<>();
        Trail items = Trail.EMPTY;
        for (int n = 0; n < 2000; n++) {
            items = items.plus(JsonObject.of("x", n, "y", -n), 1500);
            Tuple ready = new Tuple(n, Kind.KNOT_READY, "a", JsonObject.of("places", JsonArray.copyOf(items)));
            entries.add(Entry.bare(ready, Samples.TIME));
        }
        Commit commit = Samples.commit(1, 0, List.of(new Wave(entries, 1)));

        byte[] bytes = CommitCodec.encode(commit);
        List<Tuple> read = CommitCodec.decode(bytes).tuples();

        assertThat(bytes.length).as("of %d as JSON", commit.weight()).isLessThan(200_000);
        IntStream.of(0, 20, 1023, 1499, 1500, 1999)
                .forEach(n -> assertThat(read.get(n)).isEqualTo(entries.get(n).tuple()));
        assertThat(read.get(1999).payload().path("places").asArray().get(0))
                .isSameAs(read.get(1998).payload().path("places").asArray().get(1));
    }
}
