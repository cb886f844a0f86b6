package dev.bowline.core.internal.processor;

import static dev.bowline.core.internal.Bench.definition;
import static dev.bowline.core.internal.Bench.emit;
import static dev.bowline.core.internal.Bench.json;
import static dev.bowline.core.internal.Bench.knot;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bowline.core.Cause;
import dev.bowline.core.Emission;
import dev.bowline.core.Kind;
import dev.bowline.core.internal.Bench;
import dev.bowline.core.internal.Limits;
import dev.bowline.core.internal.definition.Items;
import dev.bowline.core.internal.log.Change;
import dev.bowline.core.internal.log.OpenRequest;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.internal.read.Causes;
import dev.bowline.core.internal.read.History;
import dev.bowline.core.internal.step.MachineState;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class RequestsTest {
    private static final Emission GO = knot("go", "go");
    private static final String CARRY = "'writes':'b.done','carry':{'n':'activation.it.n'}";

    private Bench bench;

    @AfterEach
    void replaysAlike() {
        bench.assertReplaysAlike();
    }

    private static Emission each(String fields) {
        return definition(
                Kind.DESCRIPTOR_DEFINED,
                "{'id':'b','operator':{'on':'go'," + fields
                        + "'service':{'function':'f','each':'activation.it.list','emit':{" + CARRY + "}}}}");
    }

    /** The uids that a submission lets the membrane send. */
    private List<String> sentBy(Submission submission) {
        bench.step(submission);
        return Change.withoutOvertaken(bench.changes).stream()
                .filter(Change.Opened.class::isInstance)
                .map(change -> ((Change.Opened) change).request().uid())
                .toList();
    }

    private static Submission facts(String... types) {
        return new Submission.Emissions(
                Stream.of(types)
                        .map(type -> Emission.fact("a", type, json("{'n':1}")))
                        .toList(),
                null,
                null);
    }

    @Test
    void aFailureIsHandledOnlyIfItsOwnTypeIsCollected() {
        bench = new Bench(
                GO,
                knot(
                        "sorry",
                        "'collect':[{'as':'it','match_type':'b.failed','if':'data.carried.n == 1'}]",
                        "it != null"),
                Bench.operator("b", "'on':'go','fails_as':'b.failed'", CARRY));
        bench.fact("a", "go", "{'n':1}");
        bench.fact("z", "go", "{'n':2}");
        assertThat(bench.fail("a", "b#1")).containsExactly("b.failed", "ready sorry");
        assertThat(bench.last("b.failed")).isEqualTo(json("{'cause':'error','reason':'down','carried':{'n':1}}"));
        bench.fail("z", "b#2");
        assertThat(bench.waiting()).containsExactly("z failure b");
        assertThat(bench.reading().activity().get(2).acted()).isEqualTo(2);
    }

    @Test
    void serialRequestsGoInTurnOnEachKey() {
        bench = new Bench(GO, Bench.operator("b", "'on':'go','serial':true"));
        assertThat(sentBy(facts("go", "go", "go"))).containsExactly("b#1");
        bench.fact("z", "go");
        bench = bench.restored();
        assertThat(bench.reading().unanswered())
                .extracting(request -> request.status().name())
                .containsExactly("OPEN", "QUEUED", "QUEUED", "OPEN");
        OpenRequest first = bench.open("a", "b#1");
        assertThat(sentBy(new Submission.FinalAnswer(first, List.of(first.failure(Cause.ERROR, "down")))))
                .containsExactly("b#2");
        assertThat(sentBy(new Submission.Cancellation("a", "enough"))).isEmpty();
    }

    @Test
    void aFactCancelsItsBindsRequestsOnItsKeyBeforeItClosesThat() {
        bench = new Bench(
                GO,
                definition(Kind.KNOT_DEFINED, "{'id':'closes_on','strategy':'closes_on','config':{'types':['stop']}}"),
                Bench.operator("other", "'on':'go'"),
                Bench.operator("b", "'on':'go','serial':true", CARRY));
        bench.submit(facts("go", "go"));
        bench.fact("z", "go", "{'n':1}");
        // What is open already is cancelled too.
        bench.submit(Bench.operator("b", "'on':'go','serial':true,'cancel_on':['stop']", CARRY));

        assertThat(sentBy(facts("stop"))).isEmpty();
        assertThat(bench.all("service.failed")).hasSize(2);
        assertThat(bench.last("service.failed").without("reason"))
                .isEqualTo(
                        json("{'bindId':'b','uid':'b#2','cause':'cancelled','carried':{'n':1},'cancelledBy':'stop'}"));
        assertThat(bench.openRequests())
                .extracting(OpenRequest::uid)
                .containsExactly("other#1", "other#2", "other#3", "b#3");
    }

    @Test
    void nothingFromBeforeACancellationIsSentThoughItIsInTheSameWave() {
        bench = new Bench(
                GO,
                knot("leave", "leave"),
                knot("pay", "pay"),
                emit("left", "leave", "stop"),
                emit("paid", "pay", "go"),
                Bench.operator("b", "'on':'go','cancel_on':['stop'],'fails_as':'b.failed'"));
        assertThat(sentBy(facts("go", "stop"))).isEmpty();
        assertThat(sentBy(facts("go", "leave"))).isEmpty();
        assertThat(sentBy(facts("pay", "stop"))).isEmpty();
        assertThat(bench.all("b.failed")).hasSize(3);
        assertThat(sentBy(facts("stop", "go"))).containsExactly("b#4");
        assertThat(sentBy(facts("stop", "pay"))).containsExactly("b#5");
    }

    @Test
    void aFactMaySupersedeTheRequestOfTheOneBefore() {
        bench = new Bench(GO, Bench.operator("b", "'on':'go','cancel_on':['go']"));
        bench.fact("a", "go");
        assertThat(bench.fact("a", "go")).containsExactly("service.failed b#1", "ready go", "service.request b#2");
    }

    @Test
    void anAnswerDoesNotCancelTheRequestThatItAnswers() {
        bench = new Bench(GO, Bench.operator("b", "'on':'go','cancel_on':['b.done']"));
        bench.submit(facts("go", "go"));
        assertThat(bench.serve("a", "b#2", "{}")).containsExactly("service.failed b#1");
    }

    @Test
    void eachItemIsARequestAndTheLastOutcomeGivesOneFact() {
        bench = new Bench(GO, each(""));
        assertThat(bench.fact("a", "go", "{'n':7,'list':['x','x','z']}"))
                .containsExactly(
                        "ready go",
                        "service.each b#1",
                        "service.request b#1.1",
                        "service.request b#1.2",
                        "service.request b#1.3");
        assertThat(bench.openRequests()).extracting(OpenRequest::idempotencyKey).doesNotHaveDuplicates();
        assertThat(bench.serve("a", "b#1.3", "{'r':3}")).isEmpty();
        bench.fail("a", "b#1.1");
        bench.assertReplaysAlike();
        bench = bench.restored();
        bench.retry("a", "b#1.1");
        Change.Opened again = (Change.Opened) bench.changes.get(0);
        JsonObject logged = bench.log.get((int) again.request().offset()).fact().data();
        assertThat(Items.withWholeScope(logged, again.shared()).path("scope"))
                .isEqualTo(json("{'activation':{'it':{'n':7,'list':['x','x','z']}},'item':'x'}"));
        assertThat(bench.fail("a", "b#1.2")).isEmpty();
        assertThat(bench.serve("a", "b#1.1", "{'r':1}")).containsExactly("b.done");
        assertThat(bench.last("b.done")).isEqualTo(json("""
                {'bindId':'b','results':[{'r':1},null,{'r':3}],'carried':{'n':7},
                 'failures':[{'item':'x','cause':'error','reason':'down'}]}"""));

        // Nothing collected that fact, so the failure waits. The programme may have made up for it, so it is not sent
        // again.
        assertThat(bench.waiting()).containsExactly("a failure b");
        assertThatThrownBy(() -> bench.retry("a", "b#1.2")).hasMessageContaining("has ended");
        bench.submit(new Submission.Dismissal(
                "a", bench.stateOf("a").failures().get(0).offset()));
        assertThat(bench.reading().finished()).isTrue();
    }

    @Test
    void aListThatHasEndedLeavesNothingBehind() {
        bench = new Bench(GO, knot("sorry", "b.failed"), each("'fails_as':'b.failed',"));
        long before = bench.state.footprint();
        bench.fact("a", "go", "{'n':7,'list':[1,2]}");
        bench.fail("a", "b#1.1");
        bench.serve("a", "b#1.2", "{}");
        assertThat(bench.state.footprint()).isEqualTo(before);
    }

    @Test
    void aKnotThatCollectsTheFactHandlesItsFailures() {
        bench = new Bench(GO, knot("done", "b.done"), each("'fails_as':'b.failed',"));
        bench.fact("a", "go", "{'n':7,'list':[1,2]}");
        bench.fail("a", "b#1.1");
        assertThat(bench.last("b.failed"))
                .isEqualTo(json("{'cause':'error','reason':'down','carried':{'n':7},'item':1}"));
        bench.fail("a", "b#1.2");
        assertThat(bench.reading().finished()).isTrue();
    }

    @Test
    void aListsFactFollowsFromAllItsOwnItems() {
        bench = new Bench(GO, each(""));
        bench.fact("a", "go", "{'n':7,'list':[1,2]}");
        bench.fact("a", "go", "{'n':8,'list':[1,2]}");
        bench.fail("a", "b#1.1");
        bench.serve("a", "b#2.1", "{}");
        bench.serve("a", "b#1.2", "{}");
        assertThat(Causes.chain(History.of(bench.entries), bench.log.size() - 1, 100))
                .extracting(step -> step.tuple().payload().path("data").path("uid"))
                .filteredOn(uid -> !uid.isNull())
                .extracting(Json::asString)
                .containsExactly("b#1", "b#1.1", "b#1.2", "b#1.1", "b#1.2");
    }

    @Test
    void anEmptyListIsAnsweredAtOnceAndWhatIsNoListIsRejected() {
        bench = new Bench(GO, each(""));
        assertThat(bench.fact("a", "go", "{'n':7,'list':[]}")).endsWith("b.done");
        assertThat(bench.last("b.done")).isEqualTo(json("{'bindId':'b','results':[],'failures':[],'carried':{'n':7}}"));
        assertThat(bench.fact("a", "go", "{'n':7,'list':3}")).containsExactly("ready go", "bind.rejected");
    }

    @Test
    void aListThatIsTooLongMakesNoRequest() {
        bench = new Bench(GO, each(""));
        bench.writer = new MachineState.Writer(
                "epoch", List.of(), new Limits(1 << 20, 64, 100, 50, 1 << 20, 64 << 20, 100), 1000, 1 << 20, 64 << 20);
        JsonArray list = JsonArray.copyOf(Collections.nCopies(Items.COUNT_MAX + 1, 0));
        assertThat(bench.append(Emission.fact("a", "go", JsonObject.of("n", 1, "list", list))))
                .containsExactly("ready go", "bind.rejected");
        assertThat(bench.last("bind.rejected").text("reason")).contains("50001 items, over the limit of 50000");
    }

    @Test
    void aListForWhichItsWaveHasNoRoomMakesNoRequest() {
        bench = new Bench(GO, each(""));
        assertThat(bench.fact("a", "go", "{'n':7,'list':" + Collections.nCopies(Bench.WAVE_TUPLES - 1, 0) + "}"))
                .containsExactly("ready go", "wave.halted");
        bench.fact("a", "go", "{'n':7,'list':" + Collections.nCopies(Bench.WAVE_TUPLES - 2, 0) + "}");
        assertThat(bench.openRequests()).hasSize(Bench.WAVE_TUPLES - 2);
    }

    @Test
    void eachCancelledRequestHasRoomForWhatFollowsFromIt() {
        bench = new Bench(
                GO,
                knot("sorry", "b.failed"),
                Bench.operator("refund", "'on':'sorry'"),
                each("'cancel_on':['stop'],'fails_as':'b.failed',"));
        bench.fact("a", "go", "{'n':7,'list':" + Collections.nCopies(40, 0) + "}");
        assertThat(bench.fact("a", "stop")).contains("b.done").doesNotContain("wave.halted");
        assertThat(bench.openRequests()).hasSize(40);
    }

    @Test
    void resultsThatTheStateHeldAreNoBurdenToTheWaveThatWritesThem() {
        bench = new Bench(GO, knot("done", "b.done"), each(""));
        bench.fact("a", "go", "{'n':7,'list':" + Collections.nCopies(40, 0) + "}");
        bench.writer = new MachineState.Writer(
                "epoch", List.of(), new Limits(10_000, 64, 100, 50, 100_000, 20_000, 100), 1000, 1 << 20, 1);
        bench.openRequests()
                .forEach(request -> bench.serve("a", request.uid(), "{'r':" + Collections.nCopies(20, 0) + "}"));
        assertThat(bench.all("wave.halted")).isEmpty();
        assertThat(bench.understanding().path("it").path("results").asArray()).hasSize(40);
    }

    @Test
    void aCancelledListEndsWithWhatItHas() {
        bench = new Bench(GO, each("'cancel_on':['stop'],'serial':true,"));
        bench.fact("a", "go", "{'n':7,'list':[1,2,3]}");
        bench.serve("a", "b#1.1", "{}");
        assertThat(sentBy(facts("stop"))).isEmpty();
        assertThat(bench.last("b.done").path("results")).hasToString("[{},null,null]");
        assertThat(bench.reading().finished()).isTrue();
    }

    @Test
    void aListIsOneLinkOfItsChainAndWhatFollowsItDoesNotDependOnWhichItemWasLast() {
        Set<String> keys = new HashSet<>();
        for (List<String> order : List.of(List.of("b#1.1", "b#1.2"), List.of("b#1.2", "b#1.1"))) {
            bench = new Bench(
                    knot("start", "start"),
                    knot("go", "'collect':[{'as':'it','match_type':'a.done','field':'result'}]", "it != null"),
                    knot("done", "b.done"),
                    Bench.operator("a", "'on':'start'"),
                    each(""),
                    Bench.operator("c", "'on':'done'"));
            bench.fact("a", "start");
            bench.serve("a", "a#1", "{'n':7,'list':[1,2]}");
            order.forEach(uid -> bench.serve("a", uid, "{}"));
            assertThat(bench.open("a", "c#1").lineage().ordinal()).isEqualTo(3);
            keys.add(bench.open("a", "c#1").idempotencyKey());
        }
        assertThat(keys).hasSize(1);
    }
}
