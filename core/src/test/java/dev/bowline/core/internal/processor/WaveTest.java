package dev.bowline.core.internal.processor;

import static dev.bowline.core.internal.Bench.emit;
import static dev.bowline.core.internal.Bench.knot;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.core.Emission;
import dev.bowline.core.internal.Bench;
import dev.bowline.core.reading.Reading;
import org.junit.jupiter.api.Test;

class WaveTest {
    /** A knot that keeps only a count, so that going round does not make its facts grow. */
    private static Emission counting(String id, String factType) {
        return knot(id, "'collect':[{'as':'n','match_type':'" + factType + "','reduce':'count'}]", "n != null");
    }

    private static Bench cycle() {
        return new Bench(counting("p", "ping"), counting("q", "pong"), emit("e", "p", "pong"), emit("f", "q", "ping"));
    }

    @Test
    void aCycleIsHaltedAtTheLimitAndNamed() {
        Bench bench = cycle();
        assertThat(bench.fact("x", "ping")).hasSize(Bench.WAVE_TUPLES + 1).endsWith("wave.halted");
        assertThat(bench.last("wave.halted").text("reason"))
                .contains("wave-tuples", "in the cycle pong -> knot q -> ping -> knot p -> pong");
        assertThat(bench.last("wave.halted").path("from").asLong()).isEqualTo(bench.log.size() - 2);
        assertThat(bench.reading().failures())
                .extracting(Reading.Failure::factType)
                .containsExactly("wave.halted");

        bench.submit(counting("other", "go"));
        assertThat(bench.fact("y", "go")).containsExactly("ready other");
        bench.assertReplaysAlike();
    }

    @Test
    void nothingIsDerivedFromTheHaltedStretchButKnotsSeeTheHalt() {
        Bench bench = cycle();
        bench.submit(emit("doubling", "q", "ping"), counting("alarm", "wave.halted"));
        assertThat(bench.fact("x", "ping")).endsWith("wave.halted", "ready alarm");
        long from = bench.last("wave.halted").path("from").asLong();
        assertThat(from).isLessThan(bench.log.size() - 4);
        assertThat(bench.entries.subList(0, bench.log.size() - 2)).allMatch(entry -> entry.cause() <= from);
        bench.assertReplaysAlike();
    }

    @Test
    void aCycleThatAHaltRestartsIsHaltedForGood() {
        Bench bench = cycle();
        bench.submit(counting("alarm", "wave.halted"), emit("again", "alarm", "ping"));
        assertThat(bench.fact("x", "ping")).endsWith("wave.halted");
        assertThat(bench.all("wave.halted"))
                .extracting(tuple -> tuple.fact().data().has("final"))
                .containsExactly(false, true);
        bench.assertReplaysAlike();
    }

    @Test
    void aCycleWhoseFactsDoubleIsHaltedByTheirSize() {
        Bench bench = new Bench(
                knot("p", "'collect':[{'as':'a','match_type':'ping'},{'as':'b','match_type':'ping'}]", "a != null"),
                emit("e", "p", "ping"));
        assertThat(bench.fact("x", "ping")).endsWith("wave.halted");
        assertThat(bench.last("wave.halted").text("reason")).contains("wave-bytes", "in the cycle");
        bench.assertReplaysAlike();
    }
}
