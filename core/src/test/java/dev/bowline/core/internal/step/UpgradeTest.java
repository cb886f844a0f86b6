package dev.bowline.core.internal.step;

import static dev.bowline.core.internal.Bench.definition;
import static dev.bowline.core.internal.Bench.json;
import static dev.bowline.core.internal.Bench.knot;
import static dev.bowline.core.internal.Bench.operator;
import static dev.bowline.core.internal.Bench.semantic;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bowline.core.DefinitionId;
import dev.bowline.core.Emission;
import dev.bowline.core.Fact;
import dev.bowline.core.Integrator;
import dev.bowline.core.Kind;
import dev.bowline.core.Knot;
import dev.bowline.core.Strategies;
import dev.bowline.core.internal.Bench;
import dev.bowline.core.internal.log.Commit;
import dev.bowline.core.internal.log.Rules;
import dev.bowline.core.internal.log.Wave;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Entry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Other rules are played by a log whose definitions are swapped for others after it was written. */
class UpgradeTest {
    private static final int OLDER = Rules.TODAY - 1;
    private static final String COUNT = "'collect':[{'as':'n','match_type':'a','reduce':'count'}]";
    private static final String WORLD = "'integrate':'through_world','collect':[{'as':'a','match_type':'a'}]";

    private final List<Difference> overruled = new ArrayList<>();

    private Bench replay(Bench old, int rules, Strategies strategies, Emission... today) {
        Bench bench = new Bench(strategies, new MachineState(strategies, 100));
        for (Commit commit : old.commits) {
            List<Wave> waves = commit.waves().stream()
                    .map(wave -> wave.withEntries(wave.entries().stream()
                            .map(entry -> entry.offset() < today.length
                                    ? Entry.bare(today[(int) entry.offset()].at(entry.offset()), entry.time())
                                    : entry)
                            .toList()))
                    .toList();
            overruled.addAll(
                    bench.replay(new Commit(commit.stamp(), rules, commit.firstOffset(), waves, List.of(), 0, null)));
        }
        return bench;
    }

    /** Under today's rules the same log must name what has diverged. Under older ones it wins, and names key x. */
    private Bench upgrade(Bench old, DefinitionId changed, Emission... today) {
        assertThat(replay(old, Rules.TODAY, Strategies.standard(), today).state.diverged())
                .containsOnlyKeys(changed);
        assertThat(overruled).isEmpty();
        Bench bench = replay(old, OLDER, Strategies.standard(), today);
        assertThat(bench.state.diverged()).isEmpty();
        assertThat(overruled).extracting(Difference::key).containsOnly("x");
        return bench;
    }

    @Test
    void aReadinessThatTheLogLacksLeavesItsClewAndItsTimer() {
        Bench old = new Bench(knot("k", COUNT + ",'timeout':'1m'", "n > 5"));
        old.fact("x", "a");
        old.fact("x", "a");
        Bench bench = upgrade(old, DefinitionId.knot("k"), knot("k", COUNT + ",'timeout':'1m'", "n > 0"));

        assertThat(bench.stateOf("x")).isEqualTo(old.stateOf("x"));
        assertThat(bench.fact("x", "a")).containsExactly("ready k", "timer.cancelled k@1");
        assertThat(bench.understanding()).isEqualTo(json("{'n':3}"));
    }

    @Test
    void aReadinessThatOnlyTheLogHasResetsItsClew() {
        Bench old = new Bench(knot("k", COUNT + ",'timeout':'1m'", "n > 1"), operator("j", "'on':'k'"));
        old.fact("x", "a");
        old.fact("x", "a");
        Bench bench = upgrade(old, DefinitionId.knot("k"), knot("k", COUNT + ",'timeout':'1m'", "n > 5"));

        assertThat(bench.stateOf("x")).isEqualTo(old.stateOf("x"));
        assertThat(bench.fact("x", "a")).containsExactly("timer.set k@8");
    }

    @Test
    void aTimerThatOnlyTheLogHasRuns() {
        Bench old = new Bench(knot("k", COUNT + ",'timeout':'1m'", "n > 5"));
        old.fact("x", "a");
        Bench bench = upgrade(old, DefinitionId.knot("k"), knot("k", COUNT, "n > 5"));

        assertThat(bench.advance(Duration.ofMinutes(1))).containsExactly("timer.fired k@1");
    }

    @Test
    void aRequestThatOnlyTheLogHasIsCountedAndSpendsOnce() {
        Bench old = new Bench(knot("k", "a"), operator("j", "'on':'k'"));
        old.fact("x", "a");
        Bench bench = upgrade(
                old,
                DefinitionId.bind("j"),
                knot("k", "a"),
                operator("j", "'on':'k','once':true,'gates':[{'if':'has(activation.it.ok)'}]"));

        assertThat(bench.waiting()).containsExactly("x request j");
        assertThat(bench.fact("x", "a", "{'ok':1}")).containsExactly("ready k");
        assertThat(bench.fact("y", "a", "{'ok':1}")).containsExactly("ready k", "service.request j#2");
    }

    @Test
    void aRequestThatTheLogLacksIsNeitherCountedNorSpendsOnce() {
        Bench old = new Bench(knot("k", "a"), operator("j", "'on':'k','gates':[{'if':'false'}]"));
        old.fact("x", "a");
        Bench bench = upgrade(old, DefinitionId.bind("j"), knot("k", "a"), operator("j", "'on':'k','once':true"));

        assertThat(bench.waiting()).isEmpty();
        assertThat(bench.fact("x", "a")).containsExactly("ready k", "service.request j#1");
    }

    @Test
    void aKnotDoesNotAwaitAnInferenceThatTheLogLacks() {
        Bench old = new Bench(semantic("k", WORLD + ",'budget':0", 1));
        old.fact("x", "a");
        Bench bench = upgrade(old, DefinitionId.knot("k"), semantic("k", WORLD, 1));

        assertThat(bench.fact("x", "a")).containsExactly("inference.request k#1");
        assertThat(bench.last("inference.request").path("deltas").asArray()).hasSize(2);
    }

    @Test
    void aKnotAwaitsAnInferenceThatOnlyTheLogHas() {
        Bench old = new Bench(semantic("k", WORLD, 1));
        old.fact("x", "a");
        Bench bench = upgrade(old, DefinitionId.knot("k"), semantic("k", WORLD + ",'budget':0", 1));

        assertThat(bench.infer("x", "k#1", "known", 1)).containsExactly("ready k");
    }

    @Test
    void anInferenceThatOnlyTheLogHasLeavesNoClewOnAClosedKey() {
        Emission closer =
                definition(Kind.KNOT_DEFINED, "{'id':'closes_on','strategy':'closes_on','config':{'types':['a']}}");
        Bench old = new Bench(semantic("k", WORLD, 1), closer);
        old.fact("x", "a");

        assertThat(upgrade(old, DefinitionId.knot("k"), semantic("k", WORLD + ",'budget':0", 1))
                        .waiting())
                .containsExactly("x request k");
    }

    @ParameterizedTest
    @ValueSource(ints = {Rules.UNKNOWN, OLDER, Rules.TODAY})
    void aMissingStrategyDivergesUnderAnyRules(int rules) {
        Emission unknown = definition(Kind.KNOT_DEFINED, "{'id':'k','strategy':'gone','config':{}}");

        assertThat(replay(new Bench(knot("k", "a")), rules, Strategies.standard(), unknown)
                        .state
                        .diverged())
                .containsExactly(Map.entry(DefinitionId.knot("k"), 0L));
    }

    @Test
    void theCheckpointIsWrittenOnceAndNotForALoadThatIsRefused() {
        Emission programme = knot("k", COUNT, "n > 5");
        Bench old = new Bench(programme);
        old.fact("x", "a");
        Bench bench = replay(old, OLDER, Strategies.standard());

        assertThatThrownBy(() -> bench.load(false)).hasMessageContaining("would drop state");
        assertThat(bench.commits).hasSize(2);
        bench.load(false, programme);
        bench.load(false, programme);
        bench.fact("x", "a");
        assertThat(bench.commits)
                .extracting(commit -> commit.state() != null)
                .containsExactly(false, false, true, false);
        assertThat(bench.commits).extracting(Commit::checkpoint).containsExactly(0L, 0L, 3L, 3L);

        Bench recovered = new Bench(Strategies.standard(), new MachineState(Strategies.standard(), 100));
        recovered.state.restore(bench.commits.get(2).state());
        recovered.replay(bench.commits.get(3));
        assertThat(Bench.rows(recovered.state)).containsExactlyInAnyOrderElementsOf(Bench.rows(bench.state));
    }

    @Test
    void aMissingIntegratorDivergesUnderOlderRulesToo() {
        Strategies own = Strategies.standard()
                .withIntegrator((questions, slots, deltas) -> new Integrator.Understanding("half", 0.5));
        Bench old = new Bench(own, Bench.semantic("k", "'collect':[{'as':'a','match_type':'a'}]", 1));
        old.fact("x", "a");

        assertThat(replay(old, OLDER, Strategies.standard()).state.diverged()).containsOnlyKeys(DefinitionId.knot("k"));
        assertThat(replay(old, OLDER, own).state.diverged()).isEmpty();
    }

    /** It counts facts, and fails at all that a machine may ask of a clew that is not ready. */
    private record Brittle() implements Knot<Integer>, Knot.ClewCodec<Integer> {
        @Override
        public Set<String> factTypes() {
            return Set.of("a");
        }

        @Override
        public Integer emptyClew() {
            return 0;
        }

        @Override
        public boolean matches(Fact fact) {
            return true;
        }

        @Override
        public Integer wind(Integer clew, Fact fact, Requests requests) {
            return clew + 1;
        }

        @Override
        public boolean test(Integer clew) {
            return false;
        }

        @Override
        public JsonObject understanding(Integer clew) {
            throw new AssertionError("not ready");
        }

        @Override
        public Integer reset(Integer clew) {
            return 0;
        }

        @Override
        public Optional<ClewCodec<Integer>> codec() {
            return Optional.of(this);
        }

        @Override
        public Json save(Integer clew) {
            throw new IllegalStateException("cannot save");
        }

        @Override
        public Integer load(Json saved) {
            throw new IllegalStateException("cannot load");
        }
    }

    @Test
    void aStrategyThatCannotSaveOrShowAClewCostsOnlyTheCheckpointAndThatContent() {
        Strategies own = Strategies.standard().with("brittle", (id, config) -> new Brittle());
        Emission programme = definition(Kind.KNOT_DEFINED, "{'id':'k','strategy':'brittle','config':{}}");
        Bench old = new Bench(own, programme);
        old.fact("x", "a");
        Bench bench = replay(old, OLDER, own);

        bench.load(false, programme);
        bench.fact("x", "a");

        assertThat(bench.commits).extracting(Commit::checkpoint).containsExactly(0L, 0L, 0L);
        assertThat(bench.stateOf("x").clews()).containsExactly(Map.entry("k", JsonObject.EMPTY));
    }
}
