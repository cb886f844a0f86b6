package dev.bowline.core.internal.processor;

import static dev.bowline.core.internal.Bench.definition;
import static dev.bowline.core.internal.Bench.emit;
import static dev.bowline.core.internal.Bench.json;
import static dev.bowline.core.internal.Bench.knot;
import static dev.bowline.core.internal.Bench.operator;
import static dev.bowline.core.internal.Bench.semantic;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bowline.core.Cause;
import dev.bowline.core.DefinitionId;
import dev.bowline.core.Emission;
import dev.bowline.core.Kind;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.Bench;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.definition.Handover;
import dev.bowline.core.internal.log.Change;
import dev.bowline.core.internal.log.LoadOptions;
import dev.bowline.core.internal.log.OpenRequest;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.KeyState;
import dev.bowline.core.reading.LoadPlan;
import dev.bowline.core.reading.Reading;
import dev.bowline.core.reading.Waiting;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ChangesInFlightTest {
    private static final String A = "{'as':'a','match_type':'a','field':'n'}";
    private static final String B = "{'as':'b','match_type':'b','field':'n'}";
    private static final String BOTH = "a != null && b != null";

    private static Emission pair(String id, String wind) {
        return knot(id, "'collect':[" + A + "," + B + "]" + wind, BOTH);
    }

    private static Emission was(Emission definition, String old) {
        return new Emission(definition.kind(), null, definition.payload().with("was", old));
    }

    private static Emission bind(String payload) {
        return definition(Kind.DESCRIPTOR_DEFINED, payload);
    }

    private static LoadOptions dropping(String id) {
        return new LoadOptions(false, Set.of(id), Set.of());
    }

    private static LoadOptions retesting(String id) {
        return new LoadOptions(false, Set.of(), Set.of(id));
    }

    private static LoadPlan.Change planOf(Bench bench, Emission... programme) {
        return bench.state.plan(List.of(programme), bench.now()).changes().get(0);
    }

    @Test
    void aLoadMakesNothingReadyAndTheNextFactMeetsTheNewCondition() {
        Bench bench = new Bench(pair("k", ""));
        bench.fact("x", "a", "{'n':1}");
        assertThat(bench.load(
                        false, knot("k", "'collect':[" + A + "," + B + ",{'as':'c','match_type':'c'}]", "a != null")))
                .hasSize(1);
        assertThat(bench.fact("x", "c")).containsExactly("ready k");
        assertThat(bench.understanding()).isEqualTo(json("{'a':1,'c':{}}"));
        bench.assertReplaysAlike();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "'as':'z','match_type':'a','field':'n'",
                "'as':'a','match_type':'a','field':'m'",
                "'as':'a','match_type':'a','value':'data.n * 2'",
                "'as':'a','match_type':'a','field':'n','reduce':'sum'"
            })
    void aFilledSlotThatIsRemovedOrFilledOtherwiseGoesAloneAndOnlyWithLeave(String rule) {
        Bench bench = new Bench(knot("k", "'collect':[" + A + "," + B + "],'timeout':'1h'", "false"));
        bench.fact("both", "a", "{'n':1}");
        bench.fact("both", "b", "{'n':2}");
        bench.fact("only", "a", "{'n':1}");
        Emission changed = knot("k", "'collect':[{" + rule + "}," + B + "],'timeout':'1h'", "false");

        assertThatThrownBy(() -> bench.load(dropping("other"), changed))
                .hasMessageEndingWith("slot a for 2 keys (both, only)");
        bench.load(dropping("k"), changed);
        assertThat(bench.stateOf("both").clews()).isEqualTo(Map.of("k", json("{'b':2}")));
        assertThat(bench.reading().timers()).extracting(Reading.Deadline::key).containsExactly("both");
        bench.assertReplaysAlike();
    }

    @Test
    void aSlotKeepsItsContentUnderAnotherFilterSpellingOrNameAndAnEmptyOneMayGo() {
        String twice = "{'as':'twice','match_type':'a','value':'%s * 2'}";
        Bench bench = new Bench(knot("k", "'collect':[" + A + "," + B + "," + twice.formatted("a") + "]", "false"));
        bench.fact("x", "a", "{'n':1}");
        String renamed = "{'as':'z','was':'a','match_type':['a','c'],'value':'data.n','if':'data.n > 5'}";
        bench.load(false, knot("k", "'collect':[" + renamed + "," + twice.formatted("z") + "]", "false"));

        assertThat(bench.stateOf("x").clews()).isEqualTo(Map.of("k", json("{'z':1,'twice':2}")));
        bench.assertReplaysAlike();
    }

    @Test
    void aListLosesItsOrderByTimeFreelyButCannotGainOne() {
        String list = "'collect':[{'as':'all','match_type':'a','field':'n','reduce':'append'%s}]";
        Bench bench = new Bench(knot("k", list.formatted(",'by':'data.at'"), "false"));
        bench.fact("x", "a", "{'n':1,'at':'2030-01-02'}");
        bench.load(false, knot("k", list.formatted(""), "false"));
        bench.fact("x", "a", "{'n':2,'at':'2030-01-01'}");

        assertThat(bench.stateOf("x").clews().get("k")).isEqualTo(json("{'all':[1,2]}"));
        assertThatThrownBy(() -> bench.load(false, knot("k", list.formatted(",'by':'data.at'"), "false")))
                .hasMessageContaining("changed slot all");
        bench.assertReplaysAlike();
    }

    @Test
    void aRunningTimeoutKeepsItsTimeUntilAFactAndThenCountsFromItsStart() {
        Bench bench = new Bench(pair("k", ",'timeout':'30d'"));
        bench.fact("quiet", "a", "{'n':1}");
        Instant start = bench.now();
        bench.fact("busy", "a", "{'n':1}");
        bench.load(false, pair("k", ",'timeout':'31d','expires_as':'lapsed'"));
        bench.sleep(ofDays(10));
        Bench next = bench.restored();

        assertThat(next.fact("busy", "a", "{'n':2}")).containsExactly("timer.set k@3");
        assertThat(next.fact("busy", "a", "{'n':3}")).isEmpty();
        assertThat(next.stateOf("busy").timers()).containsExactly(new KeyState.Timer("k", start.plus(ofDays(31))));
        assertThat(next.advance(ofDays(20))).containsExactly("timer.fired k@1", "knot.expired", "lapsed");
        next.assertReplaysAlike();
    }

    @Test
    void aDeadlineThatIsRemovedTakesNoClewWithIt() {
        Bench bench = new Bench(pair("k", ",'idle':'1m'"));
        bench.fact("quiet", "a", "{'n':1}");
        bench.fact("busy", "a", "{'n':1}");
        bench.load(false, pair("k", ""));

        assertThat(bench.fact("busy", "a", "{'n':2}")).containsExactly("timer.cancelled k@3");
        assertThat(bench.advance(ofMinutes(1))).containsExactly("timer.fired k@1");
        assertThat(bench.fact("quiet", "b", "{'n':2}")).containsExactly("ready k");
        bench.assertReplaysAlike();
    }

    @Test
    void aLoadMayEndMoreDeadlinesThanAWaveMayDeriveAndNoKnotHearsOfIt() {
        Emission watcher = knot("watch", "timer.cancelled");
        Bench bench = new Bench(pair("k", ",'idle':'1h'"), watcher);
        IntStream.rangeClosed(0, Bench.WAVE_TUPLES).forEach(n -> bench.fact("key" + n, "a", "{'n':1}"));
        bench.load(dropping("k"), watcher);

        assertThat(bench.log).noneMatch(tuple -> tuple.kind() == Kind.KNOT_READY);
        assertThat(bench.all("timer.cancelled")).hasSize(Bench.WAVE_TUPLES + 1);
        assertThat(bench.waiting()).isEmpty();
        bench.assertReplaysAlike();
    }

    @Test
    void aRenamedKnotTakesItsClewsTimersAndFailuresAndGivesThemBackWhenTheDeployIsUndone() {
        String sum = "'collect':[{'as':'a','match_type':'a','field':'n','reduce':'sum'}],'timeout':'1h'";
        Bench bench = new Bench(knot("old", sum, "a > 5"));
        bench.fact("x", "a", "{'n':1}");
        bench.fact("y", "a", "{'n':1}");
        bench.fact("y", "a", "{'n':'bad'}");
        Emission renamed = was(knot("new", sum, "a > 5"), "old");

        assertThat(bench.load(false, renamed)).hasSize(1);
        assertThat(bench.load(false, renamed)).isEmpty();
        assertThat(Bench.names(bench.waiting(Waiting.Query.ALL.id("new"))))
                .containsExactly("x clew new", "y clew new", "y failure new");
        assertThat(bench.fact("x", "a", "{'n':5}")).containsExactly("ready new", "timer.cancelled new@1");
        bench.assertReplaysAlike();

        bench.load(false, knot("old", sum, "a > 5"));
        assertThat(bench.advance(ofMinutes(60))).containsExactly("timer.fired old@3", "knot.expired");
        bench.assertReplaysAlike();
    }

    @Test
    void aRenamedBindTakesItsMarksAndItsOpenFailedAndQueuedRequests() {
        String fields = "'on':'a','serial':true,'cancel_on':['stop'],'fails_as':'oops'";
        Bench bench = new Bench(knot("a", "a"), operator("old", fields), operator("single", "'on':'a','once':true"));
        bench.fact("x", "a");
        bench.fact("x", "a");
        bench.fact("y", "a");
        bench.fail("y", "old#3");
        OpenRequest sent = bench.open("x", "old#1");
        bench.load(
                false,
                knot("a", "a"),
                was(operator("new", fields), "old"),
                was(operator("one", "'on':'a','once':true"), "single"));

        assertThat(bench.fact("x", "a")).containsExactly("ready a", "service.request new#4");
        assertThat(bench.ledger().isQueued(bench.open("x", "new#4"))).isTrue();
        assertThat(bench.open("x", "old#1").idempotencyKey()).isEqualTo(sent.idempotencyKey());
        assertThat(bench.submit(new Submission.FinalAnswer(sent, List.of(sent.failure(Cause.ERROR, "down")))))
                .containsExactly("oops");
        assertThat(bench.last("service.failed").text("bindId")).isEqualTo("new");
        bench.retry("y", "old#3");
        assertThat(bench.fact("y", "stop")).containsExactly("service.failed old#3", "oops");
        assertThat(bench.fact("x", "stop")).contains("service.failed old#2", "service.failed new#4");
        bench.assertReplaysAlike();
    }

    @ParameterizedTest
    @ValueSource(strings = {"'fails_as':'oops'", "'cancel_on':['stop']"})
    void aBindThatStillHasSomethingToDoForItsRequestsGoesOnlyWithLeave(String duty) {
        Bench bench = new Bench(knot("a", "a"), operator("old", "'on':'a'," + duty));
        bench.fact("x", "a");
        bench.fact("x", "a");
        Emission[] changed = {knot("a", "a"), operator("new", "'on':'a'," + duty)};

        assertThatThrownBy(() -> bench.load(false, changed))
                .hasMessageMatching(".*bind old has open requests .* on 1 key .x.");
        bench.load(dropping("old"), changed);
        assertThat(bench.openRequests()).hasSize(2);
    }

    @Test
    void aListThatIsUnderWayEndsUnderTheNewId() {
        String each =
                "{'id':'%s','operator':{'on':'a','service':{'instruction':'go','each':'[1]','emit':{'writes':'all'}}}}";
        Bench bench = new Bench(knot("a", "a"), bind(each.formatted("old")));
        bench.fact("x", "a");
        bench.load(false, knot("a", "a"), was(bind(each.formatted("renamed")), "old"));

        assertThat(bench.serve("x", "old#1.1", "{}")).containsExactly("all");
        assertThat(bench.last("all").text("bindId")).isEqualTo("renamed");
        bench.assertReplaysAlike();
    }

    @Test
    void aBarrierFollowsItsKnotsAndTheirSlotsToNewNames() {
        String demands = "'demands':[{'as':'%s','knot':'%s'},{'as':'b','knot':'b'}]";
        Bench bench = new Bench(knot("a", "a"), knot("b", "b"), operator("j", demands.formatted("a", "a")));
        bench.fact("x", "a", "{'n':1}");
        Emission renamed =
                was(knot("first", "'collect':[{'as':'what','was':'it','match_type':'a'}]", "what != null"), "a");
        bench.load(false, renamed, knot("b", "b"), operator("j", demands.formatted("one", "first")));

        bench.fact("x", "b");
        assertThat(bench.last("service.request").path("scope"))
                .isEqualTo(json("{'one':{'what':{'n':1}},'b':{'it':{}}}"));
        bench.assertReplaysAlike();
    }

    @Test
    void aBarrierThatWouldBeFullCouldNeverActSoItIsALoss() {
        Bench bench =
                new Bench(knot("a", "a"), knot("b", "b"), operator("j", "'on':'a','demands':[{'as':'b','knot':'b'}]"));
        bench.fact("x", "a");
        Emission[] changed = {knot("a", "a"), operator("j", "'on':'a'")};

        assertThatThrownBy(() -> bench.load(false, changed)).hasMessageContaining("bind j has a half-filled barrier");
        bench.load(dropping("j"), changed);
        assertThat(bench.waiting()).isEmpty();
        bench.assertReplaysAlike();
    }

    @ParameterizedTest
    @ValueSource(strings = {"gather", "ship"})
    void theShortFormUnderEitherIdKeepsAllAndSoDoesTheWayBack(String id) {
        Emission[] longForm = {pair("gather", ",'timeout':'1h'"), operator("ship", "'on':'gather','once':true")};
        Bench bench = new Bench(longForm);
        bench.fact("done", "a", "{'n':1}");
        bench.fact("done", "b", "{'n':1}");
        bench.fact("x", "a", "{'n':1}");
        Emission[] shortForm = {pair(id, ",'timeout':'1h'"), operator(id, "'on':'" + id + "','slots':true,'once':true")
        };

        assertThat(bench.state.plan(List.of(shortForm), bench.now()).changes())
                .filteredOn(change -> !change.id().namesKnot())
                .singleElement()
                .extracting(LoadPlan.Change::kept, LoadPlan.Change::oldScope)
                .containsExactly(
                        Map.of("once marks", 1L, "open requests", 1L), new LoadPlan.Some(1, List.of("ship#1 on done")));
        bench.load(false, shortForm);
        assertThat(bench.waiting()).containsExactly("done request " + id, "x clew " + id);
        bench.load(false, longForm);
        assertThat(bench.fact("x", "b", "{'n':1}")).contains("service.request ship#2");
        bench.assertReplaysAlike();
    }

    @Test
    void aSemanticKnotKeepsWhatItUnderstoodAndAwaitsButNotUnderAnotherStrategy() {
        String wind = "'collect':[{'as':'a','match_type':'a'}],'integrate':'through_world'";
        Bench bench = new Bench(semantic("old", wind, 0.9));
        bench.fact("x", "a");
        OpenRequest sent = bench.open("x", "old#1");
        assertThatThrownBy(() -> bench.load(false, knot("old", "a")))
                .hasMessageEndingWith("knot old holds facts for 1 key (x)");
        bench.load(false, was(semantic("new", wind, 0.5), "old"));

        Emission answer = Emission.fact(
                "x", FactTypes.INFERENCE_RESPONSE, json("{'knotId':'old','uid':'old#1','state':'s','grade':0.6}"));
        assertThat(bench.submit(new Submission.FinalAnswer(sent, List.of(answer))))
                .containsExactly("ready new");
        bench.assertReplaysAlike();
    }

    private static Emission graph(String feedback, int gain) {
        return bind(
                "{'id':'g','operator':{'on':'a','service':{'emit':{'writes':'done'},'graph':{'definition':{'nodes':[{'id':'"
                        + feedback + "','op':'feedback'},{'id':'s','op':'scaleField','params':{'factor':" + gain
                        + "}}]}}}}}");
    }

    private static List<JsonObject> resumed(Bench bench) {
        return bench.changes.stream()
                .flatMap(change -> change instanceof Change.Opened opened ? Stream.of(opened.resume()) : Stream.empty())
                .toList();
    }

    @Test
    void aGraphsStateGoesOnlyWithLeaveAndAfterTheRequestsThatNeedIt() {
        Bench first = new Bench(knot("a", "a"), graph("acc", 1));
        first.fact("x", "a");
        first.serve("x", "g#1", "{'tick':1,'state':'one'}");
        first.load(false, knot("a", "a"), graph("acc", 2));
        first.fact("x", "a");
        assertThat(resumed(first)).containsExactly(json("{'tick':1,'state':'one'}"));
        first.fact("x", "a");

        assertThatThrownBy(() -> first.load(false, knot("a", "a")))
                .hasMessageContaining("saved state of a graph on 1 key (x)");
        assertThatThrownBy(() -> first.load(false, knot("a", "a"), graph("total", 2)))
                .hasMessageContaining("loses a feedback");
        first.load(dropping("g"), knot("a", "a"), graph("total", 2));
        first.fact("x", "a");
        Bench bench = first.restored();
        bench.serve("x", "g#2", "{'tick':2,'state':'two'}");
        assertThat(resumed(bench)).containsExactly(json("{'tick':2,'state':'two'}"));
        bench.serve("x", "g#3", "{'tick':3,'state':'three'}");
        assertThat(resumed(bench)).containsExactly(JsonObject.EMPTY);
        bench.assertReplaysAlike();
    }

    @Test
    void aRetestTakesAWaveAKeyAndGoesOnAfterARestart() {
        String wind = "'collect':[" + A + "]";
        Bench first = new Bench(knot("k", wind, "a > 10"), emit("e", "k", "big"));
        List.of(3, 7, 8).forEach(n -> first.fact("key" + n, "a", "{'n':" + n + "}"));
        Emission[] changed = {knot("k", wind, "a > 5"), emit("e", "k", "big")};
        assertThat(planOf(first, changed).readyOnRetest()).isEqualTo(2);
        first.load(false, changed);
        assertThat(first.advance(ofMinutes(1))).isEmpty();

        first.load(retesting("k"), changed);
        assertThat(first.state.openWork().nextDeadline()).contains(Instant.EPOCH);
        Bench bench = first.restored();
        assertThat(bench.advance(ofMinutes(1)))
                .containsExactly("sys.retest", "sys.retest", "ready k", "big", "sys.retest", "ready k", "big");
        assertThat(bench.commits.get(bench.commits.size() - 1).waves()).hasSize(3);
        assertThat(bench.state.openWork().nextDeadline()).isEmpty();
        bench.assertReplaysAlike();
    }

    private static Emission billing(int days, String condition) {
        return knot(
                "bill",
                "'collect':[{'as':'paid','match_type':'paid','field':'on','standing':true}],'expires_as':'due',"
                        + "'until':'addDays(timestamp(paid), " + days + ")'",
                condition);
    }

    @Test
    void aRetestMovesRunningDeadlinesAndRepeatsNoReadinessOrExpiry() {
        Bench bench = new Bench(billing(30, "paid != null"));
        bench.fact("billed", "paid", "{'on':'2029-12-01'}");
        bench.fact("soon", "paid", "{'on':'2029-12-10'}");
        bench.fact("later", "paid", "{'on':'2029-12-25'}");
        assertThat(planOf(bench, billing(20, "paid != null")))
                .extracting(LoadPlan.Change::readyOnRetest, LoadPlan.Change::dueOnRetest)
                .containsExactly(0L, 1L);
        bench.load(retesting("bill"), billing(20, "paid != null"));

        assertThat(bench.advance(ofMinutes(1))).doesNotContain("ready bill");
        assertThat(bench.all("due")).extracting(Tuple::key).containsExactly("billed", "soon");
        assertThat(bench.stateOf("later").timers().get(0).due()).isEqualTo("2030-01-14T00:00:00Z");
        bench.assertReplaysAlike();
    }

    @Test
    void whatASlotHasSeenIsNotLostWithoutLeaveThoughTheSlotIsEmpty() {
        String wind = "'collect':[{%s,'match_type':'a','unique_by':'data.id'}]";
        Bench bench = new Bench(knot("k", wind.formatted("'as':'a','field':'eur'"), "true"));
        bench.fact("x", "a", "{'id':1,'eur':9}");

        assertThatThrownBy(() -> bench.load(false, knot("k", wind.formatted("'as':'z','field':'eur'"), "true")))
                .hasMessageEndingWith("removed slot a for 1 key (x)");
        bench.load(false, knot("k", wind.formatted("'as':'z','was':'a','field':'cents'"), "true"));
        assertThat(bench.fact("x", "a", "{'id':1,'cents':900}")).isEmpty();
        bench.assertReplaysAlike();
    }

    @Test
    void aBarrierDoesNotKeepAValueWhoseSlotMeansSomethingElse() {
        String wind = "'collect':[{'as':'amount','match_type':'a','field':'%s'}]";
        Emission join = operator("j", "'on':'a','demands':[{'as':'b','knot':'b'}]");
        Bench bench = new Bench(knot("a", wind.formatted("eur"), "true"), knot("b", "b"), join);
        bench.fact("x", "a", "{'eur':9}");
        Emission[] changed = {knot("a", wind.formatted("cents"), "true"), knot("b", "b"), join};

        assertThatThrownBy(() -> bench.load(false, changed)).hasMessageEndingWith("changed slot amount for 1 key (x)");
        bench.load(dropping("a"), changed);
        assertThat(bench.stateOf("x").barriers()).isEqualTo(Map.of("j", json("{'activation':{}}")));
        bench.assertReplaysAlike();
    }

    @Test
    void aDeadlineOnAnEmptyClewRunsOn() {
        Bench bench = new Bench(pair("k", ",'idle':'5m'"));
        bench.fact("x", "a");
        assertThat(planOf(bench, pair("k", ",'idle':'6m'")).kept()).isEqualTo(Map.of("deadlines", 1L));
        bench.load(false, pair("k", ",'idle':'6m'"));

        assertThat(bench.advance(ofMinutes(5))).containsExactly("timer.fired k@1", "knot.expired");
    }

    @Test
    void aKnotThatChangesItsIdAndItsStrategyLeavesNoTimer() {
        Bench bench = new Bench(pair("old", ",'timeout':'1h'"));
        bench.fact("x", "a", "{'n':1}");
        bench.load(dropping("new"), was(semantic("new", "'collect':[" + A + "]", 0.5), "old"));

        assertThat(bench.ledger().timers().size()).isZero();
        assertThat(bench.waiting()).isEmpty();
        bench.assertReplaysAlike();
    }

    @Test
    void aRenamedBindsNextUnfoldSupersedesItsLast() {
        String unfold =
                "'unfold':{'for_each':'items','head':{'writes':'head'},'knot':{'id':'cell{index}','strategy':'deterministic',"
                        + "'config':{'condition':'false','wind':{'collect':[{'as':'h','match_type':'head'}]}}},'close':{'id':'close',"
                        + "'demands_from_items':{'as':'c{index}','knot':'cell{index}'},'service':{'instruction':'go','emit':{'writes':'closed'}}}}";
        Bench first = new Bench(knot("a", "a"), operator("old", "'on':'a'", unfold));
        first.fact("x", "a");
        first.serve("x", "old#1", "{'items':[1,2]}");
        first.load(false, knot("a", "a"), was(operator("new", "'on':'a'", unfold), "old"));
        Bench bench = first.restored();
        bench.fact("x", "a");
        bench.serve("x", "new#2", "{'items':[1]}");

        assertThat(bench.waiting()).containsExactly("x clew cell1");
        bench.assertReplaysAlike();
    }

    @Test
    void aRetestDoesNotReviveAClewThatIsPastItsDeadline() {
        String wind = "'collect':[" + A + "],'timeout':'5m'";
        Bench bench = new Bench(knot("k", wind, "a > 10"));
        bench.fact("x", "a", "{'n':7}");
        bench.sleep(ofDays(30));
        assertThat(planOf(bench, knot("k", wind, "a > 5")).readyOnRetest()).isZero();
        bench.load(retesting("k"), knot("k", wind, "a > 5"));
        assertThat(bench.reading().omitted()).containsEntry("retests", 1);

        assertThat(bench.advance(ofMinutes(1))).containsExactly("sys.retest", "timer.fired k@1", "knot.expired");
        bench.assertReplaysAlike();
    }

    @Test
    void onlyALoadMayHandStateOver() {
        Emission forged = new Handover(DefinitionId.knot("k"), Map.of(), false, false).on(knot("other", "a"));
        assertThatThrownBy(() -> new Bench(forged)).hasMessageContaining("only a load may write change");
    }
}
