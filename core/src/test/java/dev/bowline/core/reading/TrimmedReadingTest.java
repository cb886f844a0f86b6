package dev.bowline.core.reading;

import static dev.bowline.core.internal.Bench.knot;
import static dev.bowline.core.internal.Bench.operator;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bowline.core.Emission;
import dev.bowline.core.Kind;
import dev.bowline.core.Strategies;
import dev.bowline.core.TrimmedException;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.Bench;
import dev.bowline.core.internal.log.Commit;
import dev.bowline.core.internal.read.Causes;
import dev.bowline.core.internal.read.CausesAcross;
import dev.bowline.core.internal.read.History;
import dev.bowline.core.internal.step.CheckpointLines;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Chains and JSONL logs that start after offset 0. */
class TrimmedReadingTest {
    private final Bench bench = new Bench(
            knot(
                    "paid",
                    "'timeout':'30m','collect':[{'as':'order','match_type':'placed'},{'as':'money','match_type':'payment'}]",
                    "order != null && money != null"),
            operator("ship", "'on':'paid','on_as':'sale'"));
    private final List<JsonObject> lines = new ArrayList<>();
    private long placed;
    private int first;

    /** The log starts at the payment. Its checkpoint is one commit later, and two more follow. */
    @BeforeEach
    void trim() {
        placed = bench.log.size();
        bench.fact("x", "placed");
        bench.fact("long", "placed", "{'text':'" + "\uD83D\uDE00\\\"".repeat(3000) + "'}");
        first = bench.log.size();
        CheckpointLines out = new CheckpointLines(first, bench.state.log().lastCommit(), Bench.START, lines::add);
        bench.fact("x", "payment");
        out.commit(lastCommit());
        out.state(bench.state.cut().orElseThrow());
        bench.fact("y", "placed");
        out.commit(lastCommit());
        bench.serve("x", "ship#1", "{}");
        out.commit(lastCommit());
        out.end();
    }

    private Commit lastCommit() {
        return bench.commits.get(bench.commits.size() - 1);
    }

    private static Reading read(List<JsonObject> log, @Nullable String key) {
        LogReader reader = new LogReader(Strategies.standard(), key);
        log.forEach(line -> reader.acceptLine(Json.parse(line.toString())));
        return reader.reading();
    }

    private static List<CauseFinder.Step> chain(List<JsonObject> log, long offset) {
        CauseFinder finder = new CauseFinder(Strategies.standard(), offset);
        log.forEach(finder::acceptLine);
        return finder.chain();
    }

    @Test
    void aLogWithACheckpointReadsAsTheWholeOneDoes() {
        assertThat(read(lines, null)).isEqualTo(bench.reading());
        assertThat(lines).allMatch(line -> line.toString().getBytes(StandardCharsets.UTF_8).length < 64 << 10);
        assertThat(lines).anyMatch(line -> line.has("checkpointPart"));

        Reading onKey = read(lines, "x");
        assertThat(onKey.activity().get(0).heard()).isOne();
        assertThat(onKey.describe(9)).containsExactly("the counts are of what the log keeps, from offset " + first);
    }

    @Test
    void bareTuplesGoOnFromTheCheckpoint() {
        int known = bench.log.size();
        bench.fact("long", "payment");
        bench.log.stream().skip(known).forEach(tuple -> lines.add(tuple.toJson()));
        assertThat(read(lines, null)).isEqualTo(bench.reading());
    }

    @Test
    void noLineCanBeLostOrChangedUnnoticed() {
        for (int i = 0; i < lines.size(); i++) {
            List<JsonObject> damaged = new ArrayList<>(lines);
            damaged.remove(i);
            assertThatThrownBy(() -> read(damaged, null), "line %d", i).isInstanceOf(IllegalArgumentException.class);
        }
        lines.replaceAll(line -> Json.parse(line.toString().replace("[\"order\",", "[\"order\",1000,"))
                .asObject());
        assertThatThrownBy(() -> read(lines, null)).hasMessageContaining("cut short or edited");
    }

    @Test
    void aChainSaysWhereItsClewBegan() {
        List<CauseFinder.Step> chain = chain(lines, bench.log.size() - 1);
        assertThat(chain.get(0).tuple().offset()).isEqualTo(first);
        assertThat(chain).filteredOn(step -> step.cut() != null).singleElement().satisfies(step -> {
            assertThat(step.tuple().kind()).isEqualTo(Kind.KNOT_READY);
            assertThat(step.cut()).isEqualTo(new CauseFinder.Cut(null, placed, first));
        });
        assertThatThrownBy(() -> chain(lines, placed))
                .isInstanceOfSatisfying(
                        TrimmedException.class, e -> assertThat(e.firstOffset()).isEqualTo(first));
    }

    @Test
    void fromAnyStartAChainIsTheWholeOneOrSaysThatItIsCut() {
        int end = bench.entries.size();
        for (int start = 0; start < end; start++) {
            History kept = History.of(start, bench.entries.subList(start, end), Map.of());
            for (int offset = start; offset < end; offset++) {
                List<CauseFinder.Step> whole = Causes.chain(History.of(bench.entries), offset, 99);
                List<CauseFinder.Step> chain = Causes.chain(kept, offset, 99);
                assertThat(chain.stream().allMatch(step -> step.cut() == null)).isEqualTo(chain.equals(whole));
                assertThat(whole.stream().map(CauseFinder.Step::tuple))
                        .containsAll(chain.stream().map(CauseFinder.Step::tuple).toList());
                assertThat(chain)
                        .noneMatch(step -> step.cut() != null && step.causes().isEmpty());
            }
        }
    }

    @Test
    void anArrivalSaysThatItsSourceHasBeenRemoved() {
        Tuple arrived = Emission.fact(
                        "x", "sys.arrived", Bench.json("{'partition':1,'offset':7,'sequence':1,'chain':[0,0,0]}"))
                .at(0);
        List<History> logs =
                List.of(History.of(List.of(Entry.bare(arrived, Bench.START))), History.of(9, List.of(), Map.of()));
        CausesAcross.Partitions both =
                (partition, offset, stepsMax) -> Causes.chain(logs.get(partition), offset, stepsMax);

        assertThat(CausesAcross.chain(0, 0, 9, both, index -> "m~" + index))
                .extracting(CauseFinder.Step::cut)
                .containsExactly(new CauseFinder.Cut("m~1", 7, 9));
        assertThatThrownBy(() -> CausesAcross.chain(1, 7, 9, both, index -> "m~" + index))
                .isInstanceOf(TrimmedException.class);
    }

    @Test
    void aLogWithNoCheckpointSaysWhatItLacks() {
        for (int start = 1; start < bench.log.size(); start++) {
            Reading reading = Reading.of(bench.log.subList(start, bench.log.size()));
            assertThat(reading.tuples()).isEqualTo(bench.log.size());
            assertThat(reading.finished()).isFalse();
            assertThat(reading.describe(9).get(0)).endsWith("the state from before offset " + start);
        }
        List<JsonObject> bare =
                lines.stream().filter(line -> line.has("offset")).toList();
        assertThat(read(bare, null).notes()).isEmpty();
        assertThat(chain(bare, bench.log.size() - 1)).anyMatch(step -> step.cut() != null);
    }
}
