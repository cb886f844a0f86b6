package dev.bowline.core.internal.processor;

import static dev.bowline.core.internal.Bench.definition;
import static dev.bowline.core.internal.Bench.json;
import static dev.bowline.core.internal.Bench.knot;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bowline.core.DefinitionId;
import dev.bowline.core.Emission;
import dev.bowline.core.Fact;
import dev.bowline.core.Kind;
import dev.bowline.core.Knot;
import dev.bowline.core.Strategies;
import dev.bowline.core.internal.Bench;
import dev.bowline.core.internal.step.MachineState;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Reading;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class StrategyTest {
    private static final Strategies STRATEGIES = Strategies.standard()
            .with("every", (id, config) -> new Every(config.path("condition").asLong()));
    private static final Emission THIRD =
            definition(Kind.KNOT_DEFINED, "{'id':'third','strategy':'every','config':{'condition':3}}");

    /** Ready on every nth tick. A tick may tell it to write a fact, and then to throw. */
    private record Every(long n) implements Knot<Integer> {
        @Override
        public Set<String> factTypes() {
            return Set.of("tick");
        }

        @Override
        public Integer emptyClew() {
            return 0;
        }

        @Override
        public boolean matches(Fact fact) {
            return !fact.data().has("ignore");
        }

        @Override
        public Integer wind(Integer clew, Fact fact, Requests requests) {
            if (fact.data().has("write")) {
                requests.add(new Fact(fact.data().text("write"), JsonObject.EMPTY));
            }
            if (fact.data().has("throw")) {
                throw new IllegalStateException("snapped");
            }
            return clew + 1;
        }

        @Override
        public boolean test(Integer clew) {
            return clew == n;
        }

        @Override
        public JsonObject understanding(Integer clew) {
            return JsonObject.of("ticks", clew);
        }

        @Override
        public Integer reset(Integer clew) {
            return 0;
        }
    }

    private final Bench bench = new Bench(STRATEGIES, THIRD);

    @Test
    void aRegisteredStrategyIsWoundTestedAndReset() {
        bench.fact("x", "tick");
        bench.fact("x", "tick", "{'ignore':1}");
        assertThat(bench.fact("x", "tick")).isEmpty();
        assertThat(bench.fact("x", "tick", "{'write':'tock'}")).containsExactly("tock", "ready third");
        assertThat(bench.last("tock")).isEqualTo(json("{'knotId':'third'}"));
        assertThat(bench.understanding()).isEqualTo(json("{'ticks':3}"));
        assertThat(bench.reading().finished()).isTrue();
        assertThat(bench.state.cut()).as("it has no codec").isEmpty();
    }

    @Test
    void aKnotThatThrowsLosesThatClewAndItsRequestsAndNothingElse() {
        bench.submit(knot("after", "tick"));
        bench.fact("x", "tick");
        bench.fact("y", "tick");
        assertThat(bench.fact("x", "tick", "{'write':'tock','throw':1}")).containsExactly("knot.failed", "ready after");
        assertThat(bench.last("knot.failed").text("reason")).contains("snapped");
        assertThat(bench.reading().clews()).extracting(Reading.Clew::key).containsExactly("y");
    }

    @Test
    void aKnotCannotWriteWhatOnlyTheMachineMay() {
        assertThat(bench.fact("x", "tick", "{'write':'service.request'}")).containsExactly("knot.failed");
    }

    @Test
    void anUnknownOrRepeatedNameIsRefused() {
        assertThatThrownBy(() -> new Bench(THIRD)).hasMessageContaining("no strategy is registered as every");
        assertThatThrownBy(() -> STRATEGIES.with("every", (id, config) -> new Every(1)))
                .hasMessageContaining("already");
    }

    @Test
    void replayNamesAKnotThatNoLongerWritesAFactOfItsOwn() {
        bench.fact("x", "tick", "{'write':'tock'}");
        Emission silent = knot("third", "other");
        Bench replayed = new Bench(silent);
        replayed.replay(bench.commits.get(1));

        assertThat(replayed.state.diverged()).containsExactly(Map.entry(DefinitionId.knot("third"), 2L));
    }

    @Test
    void replayNamesAKnotWhoseCodeHasChanged() {
        bench.fact("x", "tick");
        bench.fact("x", "tick");
        MachineState replay = new MachineState(Strategies.standard().with("every", (id, config) -> new Every(2)), 1);
        bench.commits.forEach(commit -> replay.replay(commit, change -> {}, difference -> {}));
        assertThat(replay.diverged()).containsExactly(Map.entry(DefinitionId.knot("third"), 2L));
    }
}
