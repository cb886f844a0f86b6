package dev.bowline.core.internal.agent;

import static dev.bowline.core.internal.Bench.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bowline.core.Emission;
import dev.bowline.core.Kind;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.Bench;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.Limits;
import dev.bowline.core.internal.log.OpenRequest;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.internal.step.MachineState;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Reading;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class TurnsTest {
    private Shop shop = Shop.with("");

    @AfterEach
    void replaysAlike() {
        shop.bench().assertReplaysAlike();
    }

    @Test
    void runsCallsSideBySideAndGivesTheResultsInTheOrderOfTheCalls() {
        assertThat(shop.say("hello")).containsExactly("inference.request shop#1");
        assertThat(shop.call("total", "total")).containsExactly("service.request shop#2", "service.request shop#3");
        assertThat(shop.bench().last(FactTypes.SERVICE_REQUEST))
                .isEqualTo(
                        json(
                                "{'knotId':'shop','uid':'shop#3','tool':'total','call':'c1','scope':{'args':{'n':1}},'compute':'1'}"));
        assertThat(shop.bench().serve("k", "shop#3", "{'second':2}")).isEmpty();
        assertThat(shop.bench().serve("k", "shop#2", "{'first':1}")).containsExactly("inference.request shop#4");

        assertThat(shop.transcript())
                .containsExactly("user: hello", "model: ", "tool: {\"first\":1}", "tool: {\"second\":2}");
        assertThat(shop.bench()
                        .last(FactTypes.INFERENCE_REQUEST)
                        .path("messages")
                        .asArray())
                .containsExactlyElementsOf(shop.messages().subList(2, 4));
        assertThat(shop.answer("done")).containsExactly("ready shop");
        assertThat(shop.bench().understanding()).isEqualTo(json("{'answer':'done','usage':{'input':20,'output':2}}"));
        assertThat(shop.bench().waiting()).isEmpty();
    }

    @Test
    void callsAToolOnlyOnceItIsApproved() {
        shop.say("refund both");
        shop.call("refund", "refund");

        assertThat(shop.open()).allMatch(request -> request.work().awaitsCaller());
        assertThat(shop.bench().reading().toString()).contains("the approval of refund (shop#2)");
        assertThat(shop.judge("shop#2", "{'approved':false,'reason':'too late'}"))
                .isEmpty();
        assertThat(shop.judge("shop#3", "{'approved':true}")).containsExactly("service.request shop#4");
        assertThat(shop.bench().last(FactTypes.SERVICE_REQUEST).path("scope")).isEqualTo(json("{'args':{'n':1}}"));
        shop.bench().serve("k", "shop#4", "{}");
        assertThat(shop.transcript())
                .endsWith("tool: Not run: a person refused it. Their reason: too late", "tool: {}");
    }

    @Test
    void aFailedToolIsTheModelsAffairAndCannotBeRetried() {
        shop.say("hello");
        shop.call("total");

        assertThat(shop.bench().fail("k", "shop#2")).containsExactly("inference.request shop#3");
        assertThat(shop.transcript()).endsWith("tool: Failed (error): down");
        assertThat(shop.bench().reading().failures()).isNotEmpty().noneMatch(Reading.Failure::unhandled);
        assertThatThrownBy(() -> shop.bench().retry("k", "shop#2")).hasMessageContaining("no open or failed request");
    }

    @Test
    void aCallWithAnErrorIsNeitherMadeNorPutToAPerson() {
        shop.say("hello");

        assertThat(shop.reply(json("{'calls':[{'id':'a','name':'refund','args':'{','error':'no object'}]}")))
                .containsExactly("inference.request shop#2");
        assertThat(shop.transcript()).endsWith("tool: Not run: no object");
    }

    @Test
    void messagesDuringATurnAreTakenTogetherByTheNext() {
        shop.say("one");

        assertThat(shop.say("two")).isEmpty();
        assertThat(shop.say("three")).isEmpty();
        assertThat(shop.transcript()).containsExactly("user: one");
        assertThat(shop.bench().stateOf("k").toString()).contains("one", "two", "three");
        assertThat(shop.answer("1")).containsExactly("ready shop", "inference.request shop#2");
        assertThat(shop.transcript()).containsExactly("user: one", "model: 1", "user: two", "user: three");
        shop.answer("2");
        assertThat(shop.bench().understanding().path("usage")).isEqualTo(json("{'input':10,'output':1}"));
    }

    @Test
    void aSpentBudgetEndsTheTurnWithoutMakingItsLastCalls() {
        shop = Shop.with(",'budget':2");
        shop.say("one");
        shop.call("total");
        shop.bench().serve("k", "shop#2", "{}");
        shop.say("two");

        assertThat(shop.call("total")).containsExactly("knot.failed", "inference.request shop#4");
        assertThat(shop.bench().last(FactTypes.KNOT_FAILED).text("reason")).contains("budget of 2");
        assertThat(shop.transcript()).endsWith("tool: Not run: the turn had used all its steps.", "user: two");
        assertThat(shop.call("total")).containsExactly("service.request shop#5");
    }

    @Test
    void aFailedCallOfTheModelWaitsForARetryOrTheNextMessage() {
        shop.say("one");
        shop.bench().fail("k", "shop#1");
        assertThat(shop.bench().reading().failures()).singleElement().matches(Reading.Failure::unhandled);
        assertThat(shop.bench().reading().clews()).singleElement().matches(Reading.Clew::stalled);

        shop.bench().retry("k", "shop#1");
        assertThat(shop.transcript()).containsExactly("user: one");
        shop.bench().fail("k", "shop#1");

        assertThat(shop.say("two")).containsExactly("inference.request shop#2");
        assertThat(shop.transcript()).containsExactly("user: one", "user: two");
        assertThatThrownBy(() -> shop.bench().retry("k", "shop#1")).hasMessageContaining("has gone on or ended");
    }

    @Test
    void cancellingTheKeyEndsTheTurnAndKeepsTheConversation() {
        shop.say("one");
        shop.call("total", "refund");

        assertThat(shop.bench().submit(new Submission.Cancellation("k", "stop")))
                .isEmpty();
        assertThat(shop.bench().waiting()).isEmpty();
        shop.say("two");
        assertThat(shop.transcript())
                .hasSize(5)
                .contains(
                        "tool: Failed (cancelled): stop\nIt may have taken effect all the same.",
                        "tool: Failed (cancelled): stop");
    }

    @Test
    void aLongResultIsCutForTheModelAndWholeOnTheLog() {
        shop.say("one");
        shop.call("total");
        OpenRequest request = shop.open().get(0);
        String result = "x" + "😀".repeat(Messages.RESULT_LENGTH_MAX / 2);
        JsonObject data = request.correlation().put("result", result).build();
        shop.bench()
                .submit(new Submission.FinalAnswer(
                        request, List.of(Emission.fact("k", FactTypes.SERVICE_ANSWERED, data))));

        assertThat(shop.transcript().get(2)).endsWith("😀\n[Cut here, of 32001 characters.]");
    }

    private void callWithLargeResults(int count) {
        shop.call(Collections.nCopies(count, "total").toArray(String[]::new));
        for (OpenRequest request : shop.open()) {
            shop.bench().serve("k", request.uid(), "{'text':'" + "x".repeat(30_000) + "'}");
        }
    }

    @Test
    void aTurnThatGrowsTooLargeEndsAndIsRememberedInShort() {
        shop.bench().writer = new MachineState.Writer(
                "epoch",
                List.of(),
                new Limits(1 << 20, 64, 100, 50, 8 << 20, 64 << 20, 10_000),
                1000,
                1 << 20,
                64 << 20);
        shop.say("one");
        callWithLargeResults(20);
        callWithLargeResults(20);

        assertThat(shop.call("total")).containsExactly("knot.failed");
        assertThat(shop.bench().last(FactTypes.KNOT_FAILED).text("reason")).contains("past 1 MiB");
        shop.say("two");
        assertThat(shop.transcript()).hasSize(46).startsWith("user: one");
        assertThat(shop.given().weight()).isLessThan(40_000);
    }

    @Test
    void aLargeTurnOnWhichTheModelFailedDoesNotWeighOnTheNext() {
        shop.say("one");
        callWithLargeResults(3);
        shop.bench().fail("k", shop.modelCall().uid());
        shop.say("two");

        assertThat(shop.transcript()).hasSize(6).startsWith("user: one");
        assertThat(shop.given().weight()).isLessThan(4000);
    }

    @Test
    void aMessageThatHadNoAnswerIsSeenAgainEvenIfNoTurnIsKept() {
        shop = Shop.with(",'keep':0");
        shop.say("one");
        shop.bench().fail("k", "shop#1");
        shop.say("two");
        assertThat(shop.transcript()).containsExactly("user: one", "user: two");

        shop.answer("both");
        shop.say("three");
        assertThat(shop.transcript()).containsExactly("user: three");
    }

    @Test
    void anAnswerIsExplainedByItsOwnTurn() {
        shop.say("one");
        shop.answer("1");
        int second = shop.bench().log.size();
        shop.say("two");
        shop.answer("2");

        assertThat(shop.bench().entries.get(shop.bench().log.size() - 1).since())
                .isEqualTo(second);
    }

    @Test
    void aFactThatLacksTheFieldIsNotSentWholeInItsPlace() {
        assertThat(shop.bench().fact("k", "said", "{'txt':'hello','card':4111}"))
                .containsExactly("knot.failed");
        assertThat(shop.bench().last(FactTypes.KNOT_FAILED).text("reason"))
                .isEqualTo("said has no message: it lacks the field text");
    }

    @Test
    void aBlankMessageStartsNoTurn() {
        assertThat(shop.say(" \n")).isEmpty();
        assertThat(shop.bench().reading().toString()).contains("blank");
    }

    @Test
    void messagesThatWaitAreBounded() {
        shop.say("one");
        for (int i = 0; i < 120; i++) {
            shop.say("x".repeat(9000));
        }

        assertThat(shop.bench().all(FactTypes.KNOT_FAILED)).hasSizeBetween(1, 10);
        assertThat(shop.bench().last(FactTypes.KNOT_FAILED).text("reason")).contains("at most 1 MiB of messages");
    }

    @Test
    void eachTurnAddsTheSameToTheLog() {
        long[] weights = new long[200];
        for (int turn = 0; turn < weights.length; turn++) {
            int from = shop.bench().log.size();
            shop.say("hello");
            shop.answer("hi");
            weights[turn] = shop.bench().log.stream()
                    .skip(from)
                    .map(Tuple::payload)
                    .mapToLong(JsonObject::weight)
                    .sum();
        }

        assertThat(weights[199]).isLessThan(weights[0] + 20);
        shop.say("hello");
        assertThat(shop.transcript()).hasSize(401);
    }

    @Test
    void aUserWhoKeepsTypingIsNoLoopButAnAgentThatAnswersItselfIs() {
        shop.say("first");
        for (int turn = 0; turn < 10; turn++) {
            shop.say("more");
            shop.answer("ok");
        }
        assertThat(shop.modelCall().lineage().depth()).isEqualTo(2);

        shop.bench()
                .submit(
                        Bench.definition(
                                Kind.DESCRIPTOR_DEFINED,
                                "{'id':'echo','subscribesTo':'shop','actionConfig':{'writes':'said','data':{'text':'answer'}}}"));
        for (int turn = 0; turn < 10; turn++) {
            shop.answer("ok");
        }
        assertThat(shop.modelCall().lineage().depth()).isEqualTo(12);
    }
}
