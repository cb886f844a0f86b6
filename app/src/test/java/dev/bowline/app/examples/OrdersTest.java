package dev.bowline.app.examples;

import static dev.bowline.app.examples.Trial.await;
import static dev.bowline.app.examples.Trial.example;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import com.typesafe.config.ConfigFactory;
import dev.bowline.actors.Bowline;
import dev.bowline.actors.SubmissionException;
import dev.bowline.config.Programme;
import dev.bowline.core.Cause;
import dev.bowline.core.Tuple;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Reading;
import dev.bowline.membrane.Answer;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OrdersTest {
    private static final Path ORDERS = example("orders");
    private static final Duration DEADLINE = Duration.ofMinutes(30);
    private static final String WARNING = "nothing handles a failure of \"refund\"";

    record Refund(BigDecimal amount) {}

    @TempDir
    Path data;

    private final List<String> effects = new CopyOnWriteArrayList<>();
    private volatile CompletionStage<Object> depot = CompletableFuture.completedStage("booked");
    private volatile CompletionStage<Object> bank = CompletableFuture.completedStage("paid back");
    private Trial trial;

    @BeforeEach
    void start() {
        trial = new Trial(
                Bowline.machine("orders")
                        .programme(Programme.load(ORDERS))
                        .settings(ConfigFactory.parseString(
                                "bowline.controllers { ship.timeout = 1d, refund.timeout = 1d }"))
                        .function("ship", JsonObject.class, (scope, request) -> {
                            effects.add("ship " + request.key());
                            return depot;
                        })
                        .function("refund", Refund.class, (refund, request) -> {
                            effects.add("refund " + request.key() + " " + refund.amount());
                            return bank;
                        }),
                data.resolve("embedded"));
    }

    @AfterEach
    void stop() {
        trial.close();
    }

    private void place(String key, String customer, Number amount) {
        trial.post(key, "order.placed", Map.of("customer", customer, "amount", amount));
    }

    /** Equal amounts on one key are one payment that has come again. */
    private void pay(String key, Number amount) {
        pay(key, "of " + amount, amount);
    }

    private void pay(String key, String id, Number amount) {
        trial.post(key, "payment.received", Map.of("id", id, "amount", amount));
    }

    private void assertEffects(String... expected) {
        trial.settle();
        assertThat(effects).containsExactlyInAnyOrder(expected);
    }

    @Test
    void orderAndPaymentJoinInAnyOrderAndEachCustomerHasATotal() {
        place("a", "c1", 20);
        pay("b", 19.99);
        place("c", "c2", 500);
        pay("a", 20);
        place("b", "c1", 19.99);
        pay("c", 500);
        assertEffects("ship a", "ship b", "ship c");
        assertThat(trial.all("customer.total"))
                .extracting(Tuple::key, tuple -> tuple.fact().data())
                .hasSize(3)
                .contains(
                        tuple("customer/c1", JsonObject.of("orders", 2, "total", 39.99)),
                        tuple("customer/c2", JsonObject.of("orders", 1, "total", 500)));
        assertThat(trial.reading().finished()).isTrue();
    }

    @Test
    void atTheDeadlineAnUnpaidOrderLapsesAndUnmatchedMoneyGoesBack() {
        place("unpaid", "c1", 20);
        place("short", "c1", 20);
        pay("short", 5);
        pay("stray", 7);
        place("punctual", "c1", 20);
        trial.clock.advance(DEADLINE.minusMillis(1));
        pay("punctual", 20);
        assertEffects("ship punctual");

        trial.clock.advance(Duration.ofMillis(1));
        List.of("unpaid", "short", "stray").forEach(key -> trial.first(key, "knot.expired"));
        assertEffects("ship punctual", "refund short 5", "refund stray 7");

        pay("unpaid", 20);
        assertEffects("ship punctual", "refund short 5", "refund stray 7", "refund unpaid 20");
        assertThat(trial.reading().finished()).isTrue();
    }

    @Test
    void aLargeOrderWaitsForAPersonEvenAcrossARestart() {
        for (String key : List.of("yes", "no")) {
            place(key, "c1", 500.01);
            pay(key, 500.01);
            pay(key, 500.01);
        }
        assertEffects();
        stop();
        start();
        assertThat(trial.reading().unanswered())
                .extracting(Reading.Unanswered::key, Reading.Unanswered::status)
                .containsExactly(tuple("yes", Reading.Status.AWAITS_CALLER), tuple("no", Reading.Status.AWAITS_CALLER));
        assertThatThrownBy(() -> await(trial.machine.respond("yes", "approve#1", Map.of("approved", "maybe"))))
                .hasCauseInstanceOf(SubmissionException.class);
        await(trial.machine.respond("yes", "approve#1", Map.of("approved", true)));
        await(trial.machine.respond("no", "approve#2", Map.of("approved", false)));
        assertEffects("ship yes", "refund no 500.01");
    }

    @Test
    void failedShippingIsRefundedAndThenNeverShipsEvenByHand() {
        depot = CompletableFuture.completedStage(Answer.failed(Cause.ERROR, "out of stock"));
        place("a", "c1", 20);
        pay("a", 20);
        assertEffects("ship a", "refund a 20");

        place("a", "c1", 20);
        pay("a", 20);
        depot = CompletableFuture.completedStage("booked");
        await(trial.machine.retry("a", "ship#1"));
        assertEffects("ship a", "refund a 20");
        stop();
        start();
        await(trial.machine.retry("a", "ship#1"));
        assertEffects("ship a", "refund a 20");
        assertThat(trial.all("customer.total")).isEmpty();
    }

    @Test
    void shippingThatMayHaveHappenedIsNotRefundedAndCanBeRetried() {
        depot = CompletableFuture.completedStage(Answer.failed(Cause.TIMEOUT, "no word"));
        place("a", "c1", 20);
        pay("a", 20);
        assertEffects("ship a");
        depot = CompletableFuture.completedStage("booked");
        await(trial.machine.retry("a", "ship#1"));
        assertEffects("ship a", "ship a");
        assertThat(trial.all("order.shipped")).hasSize(1);
    }

    @Test
    void aRepeatedPaymentNeverRefundsAnOrderThatIsShippingOrShipped() {
        CompletableFuture<Object> booking = new CompletableFuture<>();
        depot = booking;
        place("a", "c1", 20);
        pay("a", 20);
        pay("a", 20);
        trial.clock.advance(DEADLINE);
        booking.complete("booked");
        trial.settle();

        pay("a", 20);
        assertThat(trial.reading().finished())
                .as("no deadline is left to run out")
                .isTrue();
        assertEffects("ship a");
    }

    @Test
    void anOrderThatComesWhileItsMoneyIsGoingBackNeverShips() {
        CompletableFuture<Object> transfer = new CompletableFuture<>();
        bank = transfer;
        pay("a", 20);
        trial.clock.advance(DEADLINE);
        trial.first("a", "knot.expired");
        place("a", "c1", 20);
        pay("a", 20);
        pay("a", "another", 20);
        transfer.complete("paid back");
        assertEffects("refund a 20", "refund a 20");
    }

    @Test
    void partPaymentsAddUpAndEachCountsOnce() {
        place("a", "c1", 20);
        pay("a", "first", 10);
        pay("a", "first", 10);
        place("a", "c1", 10);
        assertEffects();
        pay("a", "second", 10);
        assertEffects("ship a");
    }

    @Test
    void whatIsPaidOverThePriceGoesBackWheneverItComes() {
        place("a", "c1", 600);
        pay("a", 601);
        pay("a", "during approval", 2);
        assertEffects();
        await(trial.machine.respond("a", "approve#1", Map.of("approved", true)));
        assertEffects("ship a", "refund a 3");
        pay("a", "after shipping", 4);
        assertEffects("ship a", "refund a 3", "refund a 4");
        assertThat(trial.reading().finished()).isTrue();
    }

    @Test
    void aRefundThatFailsWaitsForAPersonAndIsTheOnlyWarning() {
        bank = CompletableFuture.completedStage(Answer.failed(Cause.ERROR, "closed"));
        place("a", "c1", 20);
        pay("a", 25);
        assertEffects("ship a", "refund a 5");
        assertThat(trial.reading().finished()).isFalse();
        bank = CompletableFuture.completedStage("paid back");
        await(trial.machine.retry("a", "refund#1"));
        assertEffects("ship a", "refund a 5", "refund a 5");
        assertThat(trial.reading().finished()).isTrue();
        assertThat(Programme.load(ORDERS).warnings()).singleElement().asString().contains(WARNING);
    }

    @Test
    void moneyThatCannotBeCountedIsRefused() {
        for (String data : List.of(
                "{\"amount\": 5}",
                "{\"id\": \"p\", \"amount\": -5}",
                "{\"id\": \"p\", \"amount\": \"5\"}",
                "{\"id\": \"p\", \"amount\": 5.001}")) {
            assertThatThrownBy(() -> trial.post("a", "payment.received", Json.parse(data)))
                    .hasCauseInstanceOf(SubmissionException.class);
        }
        assertThatThrownBy(() -> trial.post("a", "order.placed", Map.of("amount", 5)))
                .hasMessageContaining("customer");
    }

    @Test
    void theCommandsOfItsReadmeRun() {
        Path answers = ORDERS.resolve("answers.json");
        Path journal = data.resolve("command");
        assertThat(Trial.commandWarning(
                        WARNING,
                        "run",
                        ORDERS,
                        "--facts",
                        ORDERS.resolve("facts.jsonl"),
                        "--answers",
                        answers,
                        "--data",
                        journal))
                .contains(
                        "[order-3] request approve#1 awaits a caller's answer",
                        "[order-4] knot paid has order and lacks received (payment.received)",
                        "1 x order.refunded [order-2]");
        String log = Trial.commandWarning(
                WARNING,
                "run",
                ORDERS,
                "--answers",
                answers,
                "--data",
                journal,
                "--respond",
                "order-3",
                "approve#1",
                "{\"approved\": true}",
                "--jsonl");
        assertThat(Trial.factsIn(log, "order.shipped")).hasSize(3);
    }
}
