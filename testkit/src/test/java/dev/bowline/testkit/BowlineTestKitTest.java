package dev.bowline.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import dev.bowline.actors.Bowline;
import dev.bowline.actors.MachineBuilder;
import dev.bowline.actors.MachineException;
import dev.bowline.actors.SubmissionException;
import dev.bowline.config.Programme;
import dev.bowline.core.JournalInUseException;
import dev.bowline.core.Tuple;
import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.ActorController;
import dev.bowline.membrane.Answer;
import dev.bowline.membrane.FunctionController;
import dev.bowline.membrane.Policy;
import dev.bowline.membrane.Request;
import dev.bowline.testkit.internal.CountedThreads;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.apache.pekko.actor.testkit.typed.javadsl.ActorTestKit;
import org.apache.pekko.actor.testkit.typed.javadsl.TestProbe;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class BowlineTestKitTest {
    /** With no timeout, every expectation here passes or fails on the system's idleness alone. */
    @RegisterExtension
    final BowlineTestKit kit = new BowlineTestKit(ConfigFactory.parseString("bowline.testkit.expect-timeout = 0s"));

    private final ControllerProbe ship = kit.probe("ship");

    @Test
    void aProbeHoldsARequestUntilItIsAnswered() {
        TestMachine shop = kit.start(Shop.with(ship));

        shop.emit("a", "order.placed", Shop.ORDER);
        shop.expectNotReady("a", "paid");
        ship.expectNoRequest();
        shop.emit("a", "payment.received", Shop.PAYMENT);
        assertThat(shop.expectReady("a", "paid").path("amount").asDecimal()).isEqualTo("19.90");
        ProbedRequest request = ship.expectRequest();
        shop.expectNoFact("a", "order.shipped");
        request.answer(Shop.SHIPMENT);

        assertThat(request.scope(Shop.Paid.class).order()).isEqualTo(Shop.ORDER);
        assertThat(request.scope(JsonObject.class).names()).containsExactly("activation");
        assertThat(shop.expectResult("a", "order.shipped", Shop.Shipment.class)).isEqualTo(Shop.SHIPMENT);
        shop.expectNoFact("a", "order.shipped");
        shop.expectFinished();
        assertThatThrownBy(() -> request.answer(1)).hasMessage("ship#1 of key a has been answered already");
    }

    @Test
    void aFailedExpectationSaysWhatTheMachineIsWaitingFor() {
        TestMachine shop = kit.start(Shop.with(ship));
        Shop.buy(shop, "a");
        shop.emit("b", "order.placed", Shop.ORDER);

        assertThatThrownBy(() -> shop.expectFact("b", "order.shipped"))
                .isInstanceOf(AssertionError.class)
                .hasMessageStartingWith(
                        "expected order.shipped on key b, but none came\nthe machine shop is unfinished")
                .hasMessageContaining("[b] knot paid has order and lacks amount (payment.received)")
                .hasMessageContaining("[b] order.placed {\"total\":19.90}")
                .hasMessageEndingWith("the probe ship holds ship#1 of key a, which the test has not expected");
        assertThatThrownBy(() -> ship.expectRequest("b")).hasMessageStartingWith("expected a request to ship on key b");
        assertThatThrownBy(ship::expectNoRequest).hasMessageContaining("it was sent [ship#1 of key a]");
        assertThatThrownBy(() -> shop.expectNotReady("a", "paid"))
                .hasMessageStartingWith("expected no readiness of paid");
        assertThatThrownBy(() -> shop.expectNoFact("b", "order.placed"))
                .hasMessageStartingWith("expected no order.placed");
        assertThatThrownBy(shop::expectFinished).hasMessageStartingWith("expected the machine shop to be finished");
        assertThatThrownBy(kit.probe("idle")::expectRequest).hasMessageContaining("was not given to a machine");
        assertThatThrownBy(() -> shop.emit("a", "timer.fired", Map.of()))
                .hasMessage("only the machine may write timer.fired")
                .hasCauseInstanceOf(SubmissionException.class);
    }

    @Test
    void stateHasAClewAndAnUnhandledFailureThatExpectFinishedAllows() {
        TestMachine shop = kit.start(Shop.with(ship.withPolicy(Policy.DEFAULT.withRetries(0))));
        shop.emit("a", "order.placed", Shop.ORDER);
        assertThat(shop.state("a").clew("paid", Shop.Paid.class)).hasValue(new Shop.Paid(Shop.ORDER, null));

        shop.emit("a", "payment.received", Shop.PAYMENT);
        ship.expectRequest().fail("no van");

        assertThat(shop.state("a").failures())
                .singleElement()
                .matches(failure -> failure.reason().contains("no van"));
        shop.expectFinished();
    }

    @Test
    void aDefectIsNamed() {
        TestMachine shop = kit.start(Shop.with(ship));
        Shop.buy(shop, "a");

        ship.expectRequest().answer(Answer.defect("no token"));

        assertThatThrownBy(() -> shop.expectFact("a", "order.shipped")).hasMessageContaining("cannot answer: no token");
    }

    @Test
    void aDeadlinePassesExactlyOnTime() {
        TestMachine shop = kit.start(Shop.with(ship));
        shop.emit("a", "order.placed", Shop.ORDER);

        kit.advance(Duration.ofMinutes(30).minusMillis(1));
        shop.expectNoFact("a", "knot.expired");
        kit.advance(Duration.ofMillis(1));

        assertThat(shop.expectFact("a", "knot.expired").data().text("knotId")).isEqualTo("paid");
        assertThat(kit.clock().now()).isEqualTo("2000-01-01T00:30:00Z");
        assertThatThrownBy(() -> kit.advance(Duration.ofSeconds(-1))).isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void oneAdvanceGoesThroughEveryRetryAndTimeout() {
        TestMachine shop = kit.start(Shop.with(ship.withPolicy(Policy.DEFAULT.withRetries(3))));
        Shop.buy(shop, "a");

        ship.expectRequest().fail("no van");
        ship.expectNoRequest();
        kit.advance(Duration.ofSeconds(1));
        ProbedRequest second = ship.expectRequest();
        kit.advance(Duration.ofHours(1));
        second.answer(Shop.SHIPMENT);

        assertThat(second.request().attempt()).isEqualTo(2);
        assertThat(second.isWithdrawn()).isTrue();
        assertThat(shop.log())
                .filteredOn(tuple -> tuple.isFact("membrane.redelivered"))
                .hasSize(3);
        assertThat(shop.expectFact("a", "service.failed").data().text("cause")).isEqualTo("timeout");
        shop.expectNoFact("a", "order.shipped");
    }

    @Test
    void aRestartResendsWhatWasOpenAndKeepsTheRest() {
        TestMachine shop =
                kit.start(Shop.with(ship).settings(ConfigFactory.parseString("bowline.journal.snapshot-every = 1")));
        Shop.buy(shop, "a");
        shop.emit("b", "order.placed", Shop.ORDER);
        Request first = ship.expectRequest().request();
        String blob = shop.machine().blobs().put(new byte[] {1, 2});

        shop.restart();
        shop.restart();
        shop.emit("b", "payment.received", Shop.PAYMENT);

        ship.expectRequest("b").answer(Shop.SHIPMENT);
        Request resent = ship.expectRequest("a").request();
        ship.expectNoRequest();
        assertThat(resent.attempt()).isEqualTo(3);
        assertThat(resent.idempotencyKey()).isEqualTo(first.idempotencyKey());
        assertThat(shop.machine().blobs().get(blob)).containsExactly(1, 2);
        assertThat(shop.log())
                .extracting(Tuple::offset)
                .isEqualTo(LongStream.range(0, shop.reading().tuples()).boxed().toList());
    }

    @Test
    void aDeadlineThatPassesWhileItIsStoppedFiresAtTheRestart() {
        TestMachine shop = kit.start(Shop.with(ship));
        shop.emit("a", "order.placed", Shop.ORDER);

        shop.stop();
        kit.advance(Duration.ofDays(1));
        assertThatThrownBy(() -> shop.expectFact("a", "knot.expired"))
                .hasMessageContaining("the machine shop is stopped");
        shop.restart();

        shop.expectFact("a", "knot.expired");
    }

    @Test
    void aChangedProgrammeMeetsTheOldJournal() {
        TestMachine shop = kit.start(Shop.with(ship));
        shop.emit("a", "order.placed", Shop.ORDER);
        MachineBuilder changed =
                Shop.with(ship).programme(Shop.programme("amount > 0").build());

        assertThatThrownBy(() -> kit.start(changed)).isInstanceOf(JournalInUseException.class);
        assertThatThrownBy(() -> shop.restart(Shop.with(ship).programme(Programme.parse("pipeline: shop"))))
                .hasCauseInstanceOf(MachineException.class);
        assertThatThrownBy(() -> shop.restart(Bowline.machine("other")))
                .hasMessage("the machine shop cannot restart as other");
        shop.restart(changed);
        shop.emit("b", "payment.received", Shop.PAYMENT);

        ship.expectRequest("b");
    }

    @Test
    void functionsAndActorsHaveAnsweredWhenAnActionReturns() {
        TestMachine byFunction =
                kit.start(Shop.with(FunctionController.of("ship", Shop.Paid.class, paid -> paid.amount())));
        TestMachine byActor = kit.start(Bowline.machine("second")
                .programme(Shop.PROGRAMME)
                .controller(ActorController.of("ship", Behaviors.<ActorController.Call>receiveMessage(call -> {
                    call.replyTo().tell(Answer.result(call.request().key()));
                    return Behaviors.same();
                }))));

        for (int i = 0; i < 50; i++) {
            for (TestMachine shop : List.of(byFunction, byActor)) {
                Shop.buy(shop, "k" + i);
                assertThat(shop.log()).last().matches(tuple -> tuple.isFact("order.shipped"));
            }
        }
    }

    @Test
    void anActorThatTimesOutLosesItsReplyTo() {
        TestProbe<ActorController.Call> depot = kit.actorTestKit().createTestProbe();
        TestMachine shop = kit.start(Shop.with(ActorController.of("ship", depot.ref())));
        Shop.buy(shop, "a");
        ActorController.Call call = depot.receiveMessage();

        assertThatThrownBy(() -> shop.expectNoFact("a", "order.shipped"))
                .hasMessageStartingWith("more may yet happen: ship#1");
        kit.advance(Duration.ofMinutes(1));

        depot.expectTerminated(call.replyTo());
        shop.expectFact("a", "service.failed");
    }

    @Test
    void anAnswerFromAThreadOfItsOwnIsWaitedFor() {
        CompletableFuture<String> van = new CompletableFuture<>();
        try (BowlineTestKit patient =
                new BowlineTestKit(ConfigFactory.parseString("bowline.testkit.expect-timeout = 30s"))) {
            TestMachine shop = patient.start(Shop.with(FunctionController.of("ship", JsonObject.class, scope -> van)));
            Shop.buy(shop, "a");

            van.completeAsync(() -> "V1");

            assertThatThrownBy(() -> shop.expectNoFact("a", "order.shipped"))
                    .hasMessageStartingWith("expected no order.shipped");
            assertThat(shop.expectResult("a", "order.shipped", String.class)).isEqualTo("V1");
        }
    }

    @Test
    void aSystemThatStaysBusyFailsTheWait() {
        Config impatient = ConfigFactory.parseString("bowline.testkit.busy-timeout = 1ms");
        CompletableFuture<Boolean> release = new CompletableFuture<>();
        ActorTestKit actors = ActorTestKit.create(CountedThreads.settings().withFallback(impatient));
        try {
            actors.system().executionContext().execute(release::join);

            assertThatThrownBy(new Waits(actors.system(), () -> "")::settle)
                    .hasMessageStartingWith("the actor system is still busy");
        } finally {
            release.complete(true);
            actors.shutdownTestKit();
        }
    }

    @Test
    void answersForPeopleAndModels() {
        ControllerProbe model = kit.probe("model", Request::isForDefaultModel);
        TestMachine desk = kit.start(Bowline.machine("desk")
                .controller(model)
                .programme(Programme.builder("desk")
                        .semantic(
                                "wish",
                                knot -> knot.integrateThroughWorld()
                                        .collect("said", "said")
                                        .questions("What?")
                                        .thresholdGrade(1))
                        .operator(
                                "approve",
                                bind -> bind.on("wish")
                                        .instruction("Approve it.")
                                        .via("caller")
                                        .writes("approved"))
                        .build()));
        desk.emit("a", "said", Map.of("text", "tea"));

        assertThatThrownBy(() -> desk.respond("a", "approve", true))
                .hasMessageStartingWith("no request of approve awaits");
        model.expectRequest("a").answer(Answer.inference("wants tea", 1));
        desk.respond("a", "approve", true);

        assertThat(desk.expectReady("a", "wish").text("state")).isEqualTo("wants tea");
        assertThat(desk.expectResult("a", "approved", Boolean.class)).isTrue();
    }

    @Test
    void aKitThatIsUsedAgainStartsAfresh() {
        Shop.buy(kit.start(Shop.with(ship)), "a");
        kit.advance(Duration.ofSeconds(5));

        kit.close();

        assertThat(kit.start(Shop.with(ship)).log())
                .allMatch(tuple -> tuple.kind().isDefinition());
        assertThat(kit.clock().now()).isEqualTo("2000-01-01T00:00:00Z");
        ship.expectNoRequest();
    }
}
