package dev.bowline.core.internal.agent;

import static dev.bowline.core.internal.Bench.definition;
import static dev.bowline.core.internal.agent.Shop.TOOLS;
import static dev.bowline.core.internal.agent.Shop.agent;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bowline.core.Emission;
import dev.bowline.core.Kind;
import dev.bowline.core.Strategies;
import dev.bowline.core.Strategy;
import dev.bowline.core.internal.Bench;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.Limits;
import dev.bowline.core.internal.log.OpenRequest;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.internal.step.MachineState;
import dev.bowline.core.json.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How long a conversation lasts, and what its end does to its requests. */
class ConversationTest {
    private Shop shop = Shop.with(",'reset_on':['bye']");

    @AfterEach
    void replaysAlike() {
        shop.bench().assertReplaysAlike();
    }

    private void startRefund() {
        shop.say("refund");
        shop.call("refund", "total");
    }

    @Test
    void keepBoundsItInTurns() {
        shop = Shop.with(",'keep':1");
        for (String text : List.of("a", "b")) {
            shop.say(text);
            shop.answer(text + "!");
        }
        shop.say("c");

        assertThat(shop.transcript()).containsExactly("user: b", "model: b!", "user: c");
    }

    @Test
    void withNoKeepItIsBoundedInBytes() {
        for (int turn = 0; turn < 300; turn++) {
            shop.say(turn + "x".repeat(9000));
            shop.answer("y".repeat(9000));
        }
        shop.say("last");

        assertThat(shop.given().path("earlier").weight()).isBetween(4_000_000L, 4_200_000L);
        assertThat(shop.transcript().get(0)).startsWith("user: ").doesNotStartWith("user: 0");
    }

    @Test
    void aResetCancelsTheApprovalLetsTheToolFinishAndUsesNoUidAgain() {
        startRefund();

        assertThat(shop.bench().fact("k", "bye")).containsExactly("service.failed shop#2");
        assertThat(shop.bench().last(FactTypes.SERVICE_FAILED).text("cancelledBy"))
                .isEqualTo("bye");
        assertThat(shop.bench().serve("k", "shop#3", "{}")).isEmpty();
        assertThat(shop.bench().waiting()).isEmpty();

        assertThat(shop.say("new")).containsExactly("inference.request shop#4");
        assertThat(shop.transcript()).containsExactly("user: new");
        assertThatThrownBy(() -> shop.judge("shop#2", "{'approved':true}")).hasMessageContaining("no request shop#2");
        assertThat(shop.bench().fact("k", "bye")).containsExactly("inference.failed shop#4");
    }

    @Test
    void closingTheKeyCancelsTheApproval() {
        shop.bench()
                .submit(definition(
                        Kind.KNOT_DEFINED, "{'id':'end','strategy':'closes_on','config':{'types':['end']}}"));
        startRefund();

        assertThat(shop.bench().fact("k", "end")).containsExactly("service.failed shop#2");
    }

    @Test
    void forgettingTheKeyLeavesNothingAndFailsEachRequestOnce() {
        startRefund();
        shop.bench().submit(new Submission.Erasure("k"));

        assertThat(shop.bench().all(FactTypes.SERVICE_FAILED)).hasSize(2);
        assertThat(Bench.rows(shop.bench().state).toString()).doesNotContain("\"k\"");
    }

    @Test
    void idleRunsOnlyBetweenTurns() {
        shop = Shop.with(",'idle':'30m'");
        shop.say("one");
        assertThat(shop.answer("1")).containsExactly("ready shop", "timer.set shop@3");
        shop.say("two");
        shop.call("refund");

        assertThat(shop.bench().advance(ofDays(1))).isEmpty();
        shop.judge("shop#3", "{'approved':false}");
        shop.answer("no");
        assertThat(shop.bench().advance(ofMinutes(31))).contains("knot.expired");
        shop.say("three");
        assertThat(shop.transcript()).containsExactly("user: three");
    }

    @Test
    void itOutlivesAChangeOfIdAndToolsAndAnApprovedToolThatIsGoneIsNotCalled() {
        startRefund();
        Emission changed = agent("", "{'name':'total','service':{'compute':'2'}}");
        shop.bench()
                .load(
                        false,
                        new Emission(
                                changed.kind(),
                                null,
                                changed.payload().with("id", "help").with("was", "shop")));

        shop.bench().serve("k", "shop#3", "{}");
        assertThat(shop.judge("shop#2", "{'approved':true}")).containsExactly("inference.request help#1");
        assertThat(shop.transcript()).contains("user: refund", "tool: Not run: the tool refund is gone.");
        assertThat(shop.given().path("tools").asArray()).hasSize(1);
    }

    @Test
    void removingTheAgentCancelsMoreApprovalsThanAWaveMayDerive() {
        for (int key = 0; key <= Bench.WAVE_TUPLES; key++) {
            Shop other = new Shop(shop.bench(), "k" + key);
            other.say("refund");
            other.call("refund");
        }
        assertThatThrownBy(() -> shop.bench().load(false)).hasMessageContaining("would drop state");
        shop.bench().load(true);

        assertThat(shop.bench().openRequests()).isEmpty();
        assertThat(shop.bench().all(FactTypes.WAVE_HALTED)).isEmpty();
    }

    @Test
    void callsThatAHaltLeftOutAreMadeAtTheNextFact() {
        shop.say("one");
        MachineState.Writer roomy = shop.bench().writer;
        Limits tight = new Limits(10_000, 64, 100, 1, 100_000, 64 << 20, 10_000);
        shop.bench().writer = new MachineState.Writer("epoch", List.of(), tight, 1000, 1_000_000, 64 << 20);
        assertThat(shop.call("total", "total")).containsExactly("service.request shop#2", "wave.halted");
        shop.bench().writer = roomy;

        assertThat(shop.bench().serve("k", "shop#2", "{}")).containsExactly("service.request shop#3");
        assertThat(shop.bench().serve("k", "shop#3", "{}")).containsExactly("inference.request shop#4");
    }

    @Test
    void aHostMayHaveItsOwnStrategyOfThatName() {
        Strategy own = Strategies.standard().named("deterministic");
        Strategies strategies = Strategies.standard().with("agent", own);

        assertThat(strategies.named("agent")).isSameAs(own);
        assertThatThrownBy(() -> strategies.with("agent", own)).hasMessageContaining("already");
    }

    @Test
    void aRequestOfAnotherStrategyIsNoChatForHavingMessages() {
        shop.say("one");

        assertThat(Agent.isChat(shop.bench().last(FactTypes.INFERENCE_REQUEST))).isTrue();
        assertThat(Agent.isChat(Bench.json("{'uid':'own#1','messages':[]}"))).isFalse();
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5})
    void whateverHappensTheModelHasOneCallAtATimeAndEachToolCallItsResult(long seed) {
        shop = new Shop(new Bench(agent(",'reset_on':['bye'],'budget':3,'keep':4,'idle':'1h'", TOOLS)), "k");
        Random random = new Random(seed);
        int checked = 0;
        for (int step = 0; step < 400; step++) {
            act(random);
            shop = random.nextInt(20) == 0 ? new Shop(shop.bench().restored(), "k") : shop;
            long calls = shop.open().stream().filter(OpenRequest::isInference).count();
            assertThat(calls).isLessThan(2);
            if (calls == 1) {
                assertEachCallHasItsResult(shop.messages());
                checked++;
            }
        }
        assertThat(checked).isGreaterThan(50);
    }

    private void act(Random random) {
        List<OpenRequest> open = shop.open();
        OpenRequest request = open.isEmpty() ? null : open.get(random.nextInt(open.size()));
        int choice = random.nextInt(24);
        if (choice == 0) {
            shop.bench().fact("k", "bye");
        } else if (choice == 1) {
            shop.bench().submit(new Submission.Cancellation("k", "stop"));
        } else if (choice == 2) {
            shop.bench().advance(ofDays(1));
        } else if (choice < 6 || request == null) {
            shop.say("text " + choice);
        } else if (choice < 9) {
            shop.bench().fail("k", request.uid());
        } else if (request.work().awaitsCaller()) {
            shop.judge(request.uid(), "{'approved':" + random.nextBoolean() + "}");
        } else if (!request.isInference()) {
            shop.bench().serve("k", request.uid(), "{}");
        } else if (choice < 15) {
            shop.answer("answer");
        } else {
            shop.call("total", choice < 20 ? "refund" : "missing");
        }
    }

    private static void assertEachCallHasItsResult(List<Json> messages) {
        List<Json> owed = new ArrayList<>();
        for (Json message : messages) {
            if (message.path("role").asString().equals("tool")) {
                assertThat(message.path("id")).isEqualTo(owed.remove(0));
            } else {
                assertThat(owed).isEmpty();
                Messages.callsIn(message).forEach(call -> owed.add(call.path("id")));
            }
        }
        assertThat(owed).isEmpty();
        assertThat(Messages.isOfModel(messages.get(messages.size() - 1))).isFalse();
    }
}
