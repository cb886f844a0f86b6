package dev.bowline.app.examples;

import static dev.bowline.app.examples.Trial.await;
import static dev.bowline.app.examples.Trial.example;
import static java.time.ZoneOffset.UTC;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.typesafe.config.ConfigFactory;
import dev.bowline.actors.Bowline;
import dev.bowline.actors.SubmissionException;
import dev.bowline.config.Programme;
import dev.bowline.core.Cause;
import dev.bowline.core.Emission;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Reading;
import dev.bowline.membrane.Answer;
import dev.bowline.membrane.Request;
import dev.bowline.testkit.BowlineTestKit;
import dev.bowline.testkit.TestMachine;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The kit's clock starts on 1 January 2000, which is a leap year. */
class BillingTest {
    private static final Path BILLING = example("billing");
    private static final Answer DONE = Answer.result("done");
    private static final Answer DECLINED = Answer.retryable(Cause.ERROR, "declined", Duration.ZERO);

    /** @param about a charge's invoice, or a reminder's number and invoices */
    private record Call(String key, LocalDate day, String about, String idempotencyKey) {}

    @RegisterExtension
    final BowlineTestKit kit = new BowlineTestKit();

    private final List<Call> charges = new CopyOnWriteArrayList<>();
    private final List<Call> reminders = new CopyOnWriteArrayList<>();
    private volatile Function<Request, Answer> bank = request -> DONE;
    private volatile Answer post = DONE;

    private final TestMachine billing = kit.start(Bowline.machine("billing")
            .programme(Programme.load(BILLING))
            .settings(ConfigFactory.parseFile(BILLING.resolve("retries.conf").toFile()))
            .function("charge", JsonObject.class, (scope, request) -> {
                charges.add(call(request, scope.path("invoice").asString()));
                return bank.apply(request);
            })
            .function("remind", JsonObject.class, (scope, request) -> {
                reminders.add(call(
                        request,
                        scope.path("number") + " "
                                + scope.path("unpaid").toString().replace("\"", "")));
                return post;
            }));

    private Call call(Request request, String about) {
        return new Call(
                Objects.requireNonNull(request.key()),
                LocalDate.ofInstant(kit.clock().now(), UTC),
                about,
                request.idempotencyKey());
    }

    /** Moves the clock to noon, by when the retries of that day's charges are spent. */
    private void goTo(String day) {
        kit.advance(Duration.between(
                kit.clock().now(), LocalDate.parse(day).atTime(12, 0).toInstant(UTC)));
    }

    private static Emission signUp(String key, String since) {
        return Emission.fact(key, "subscription.started", Map.of("customer", "c1", "amount", 9.99, "since", since));
    }

    private static Emission payment(String key, String invoice) {
        return Emission.fact(key, "payment.received", Map.of("invoice", invoice));
    }

    private static Emission cancellation(String key) {
        return Emission.fact(key, "subscription.cancelled", Map.of());
    }

    /** The invoices that were sent to the bank, once for each idempotency key. */
    private List<String> invoices(String key) {
        return charges.stream()
                .filter(call -> call.key().equals(key))
                .map(call -> List.of(call.about(), call.idempotencyKey()))
                .distinct()
                .map(both -> both.get(0))
                .toList();
    }

    private List<String> reminded(String key) {
        return reminders.stream()
                .filter(call -> call.key().equals(key))
                .map(call -> call.day() + ": " + call.about())
                .toList();
    }

    private static List<String> monthly(String since, int months) {
        return IntStream.range(0, months)
                .mapToObj(n -> LocalDate.parse(since).plusMonths(n).toString())
                .toList();
    }

    private List<String> unhandled(String key) {
        return billing.state(key).failures().stream()
                .map(Reading.Failure::factType)
                .toList();
    }

    @Test
    void twoYearsWithARestartEveryFortnight() {
        bank = request -> {
            String invoice = request.scope().path("invoice").asString();
            boolean isDeclined = switch (Objects.requireNonNull(request.key())) {
                case "flaky" -> request.attempt() < 4;
                case "broke" -> invoice.startsWith("2001");
                case "late" -> invoice.endsWith("-06-15");
                default -> false;
            };
            return isDeclined ? DECLINED : DONE;
        };
        billing.emit(
                signUp("steady", "2000-01-31"),
                signUp("flaky", "2000-01-30"),
                signUp("broke", "2000-02-29"),
                signUp("late", "2000-01-15"),
                signUp("leaver", "2000-01-10"));
        Map<String, Emission> events = Map.of(
                "2000-06-22", payment("late", "2000-06-15"),
                "2001-03-09", cancellation("leaver"),
                "2001-06-26", payment("late", "2001-06-15"));
        for (LocalDate day = LocalDate.of(2000, 1, 1); day.getYear() < 2002; day = day.plusDays(1)) {
            goTo(day.toString());
            if (events.containsKey(day.toString())) {
                billing.emit(events.get(day.toString()));
            }
            if (day.toEpochDay() % 14 == 0) {
                billing.restart();
            }
        }

        assertThat(invoices("steady"))
                .isEqualTo(monthly("2000-01-31", 24))
                .contains("2000-02-29", "2000-03-31", "2001-02-28");
        assertThat(charges).allMatch(call -> call.day().toString().equals(call.about()));
        assertThat(invoices("flaky")).isEqualTo(monthly("2000-01-30", 24));
        assertThat(charges).filteredOn(call -> call.key().equals("flaky")).hasSize(4 * 24);
        assertThat(invoices("leaver")).isEqualTo(monthly("2000-01-10", 14));
        assertThat(invoices("broke")).isEqualTo(monthly("2000-02-29", 12));
        assertThat(reminded("broke"))
                .containsExactly(
                        "2001-02-01: 1 [2001-01-29]", "2001-02-04: 2 [2001-01-29]", "2001-02-07: 3 [2001-01-29]");
        billing.expectFact("broke", "subscription.lapsed");
        assertThat(invoices("late")).isEqualTo(monthly("2000-01-15", 24));
        assertThat(reminded("late"))
                .containsExactly(
                        "2000-06-18: 1 [2000-06-15]",
                        "2000-06-21: 2 [2000-06-15]",
                        "2001-06-18: 1 [2001-06-15]",
                        "2001-06-21: 2 [2001-06-15]",
                        "2001-06-24: 3 [2001-06-15]");
        assertThat(reminders).hasSize(8);
        assertThat(billing.reading().timers())
                .extracting(Reading.Deadline::key)
                .containsExactlyInAnyOrder("steady", "flaky", "late");
    }

    @Test
    void aSubscriptionLapsesThreeDaysAfterItsThirdReminder() {
        bank = request -> DECLINED;
        billing.emit(signUp("s", "2000-01-02"));
        goTo("2000-01-13");
        billing.emit(payment("s", "2000-02-02"));
        billing.expectNoFact("s", "subscription.lapsed");
        goTo("2000-01-14");
        billing.expectFact("s", "subscription.lapsed");
        billing.emit(payment("s", "2000-01-02"));
        billing.expectFinished();
    }

    @Test
    void aDeclinedChargeThatIsRetriedByHandEndsTheReminders() {
        bank = request -> DECLINED;
        billing.emit(signUp("s", "2000-01-02"));
        goTo("2000-01-06");
        bank = request -> DONE;
        await(billing.machine().retry("s", "charge#1"));
        goTo("2000-03-02");
        assertThat(reminded("s")).hasSize(1);
        assertThat(invoices("s")).isEqualTo(monthly("2000-01-02", 3));
    }

    @Test
    void aChargeInItsBackoffIsNeverSentAfterACancellation() {
        bank = request -> DECLINED;
        billing.emit(signUp("s", "2000-01-01"));
        kit.advance(Duration.ofMinutes(1));
        assertThat(billing.state("s").requests()).hasSize(1);
        billing.emit(cancellation("s"));
        assertThatThrownBy(() -> await(billing.machine().retry("s", "charge#1")))
                .hasCauseInstanceOf(SubmissionException.class);
        goTo("2000-01-02");
        billing.restart();
        goTo("2000-06-01");
        assertThat(charges).hasSize(1);
        assertThat(reminders).isEmpty();
        billing.expectFinished();
    }

    @Test
    void aCancellationWinsWhereverItStandsInASubmission() {
        bank = request -> DECLINED;
        billing.emit(signUp("owing", "2000-01-01"));
        goTo("2000-01-05");
        billing.emit(
                signUp("after", "2000-01-01"),
                cancellation("after"),
                cancellation("before"),
                signUp("before", "2000-01-01"),
                payment("owing", "2000-01-01"),
                cancellation("owing"),
                signUp("owing", "2000-01-05"));
        goTo("2000-06-01");
        assertThat(charges).hasSize(4).allMatch(call -> call.key().equals("owing"));
        assertThat(reminders).hasSize(1);
        billing.expectFinished();
    }

    @Test
    void aRepeatedSignUpChangesNothing() {
        billing.emit(signUp("s", "2000-01-01"), signUp("s", "2000-01-01"));
        goTo("2000-02-01");
        billing.emit(signUp("s", "2000-01-01"), signUp("s", "2000-02-10"));
        goTo("2000-04-20");
        assertThat(invoices("s")).isEqualTo(monthly("2000-01-01", 4));
    }

    @Test
    void afterALongStopEachMissedMonthIsChargedOnceAndInOrder() {
        billing.emit(signUp("s", "2000-01-31"));
        goTo("2000-02-01");
        billing.stop();
        goTo("2001-03-15");
        billing.restart();
        goTo("2001-03-31");
        assertThat(charges).extracting(Call::about).isEqualTo(monthly("2000-01-31", 15));
    }

    @Test
    void aCancellationAlsoStopsTheChargesThatAreCatchingUp() {
        bank = request -> DECLINED;
        goTo("2000-05-02");
        billing.emit(signUp("s", "2000-01-01"));
        kit.advance(Duration.ofMinutes(1));
        assertThat(billing.state("s").requests()).hasSize(5);
        billing.emit(cancellation("s"));
        goTo("2000-07-01");
        assertThat(charges).hasSize(1);
    }

    @Test
    void aLongStopNeitherBunchesTheRemindersNorSkipsThem() {
        bank = request -> DECLINED;
        billing.emit(signUp("s", "2000-01-01"));
        goTo("2000-01-02");
        billing.stop();
        goTo("2000-02-10");
        billing.restart();
        goTo("2000-02-11");
        billing.emit(payment("s", "2000-01-01"));
        goTo("2000-02-20");
        assertThat(reminded("s"))
                .containsExactly(
                        "2000-02-10: 1 [2000-01-01]", "2000-02-13: 2 [2000-02-01]", "2000-02-16: 3 [2000-02-01]");
        billing.expectFact("s", "subscription.lapsed");
    }

    @ParameterizedTest
    @EnumSource(names = {"TIMEOUT", "INTERRUPTED", "INVALID", "LIMIT"})
    void aChargeThatMayHaveHappenedWaitsForAPersonAndTheRenewalsGoOn(Cause cause) {
        bank = request -> request.uid().equals("charge#1") ? Answer.failed(cause, "no word") : DONE;
        billing.emit(signUp("s", "2000-01-01"));
        goTo("2000-03-01");
        assertThat(unhandled("s")).containsExactly("service.failed");
        assertThat(invoices("s")).isEqualTo(monthly("2000-01-01", 3));
        assertThat(reminders).isEmpty();
    }

    @Test
    void aChargeThatIsCancelledByHandWaivesOnlyItsMonth() {
        bank = request -> request.uid().equals("charge#1") ? DECLINED : DONE;
        billing.emit(signUp("s", "2000-01-01"));
        kit.advance(Duration.ofMinutes(1));
        await(billing.machine().cancel("s"));
        goTo("2000-03-01");
        assertThat(charges).extracting(Call::about).isEqualTo(monthly("2000-01-01", 3));
        assertThat(reminders).isEmpty();
    }

    @Test
    void nobodyLapsesUntilThreeRemindersHaveBeenSent() {
        bank = request -> request.uid().equals("charge#1") ? DECLINED : DONE;
        post = Answer.failed(Cause.ERROR, "no mail");
        billing.emit(signUp("s", "2000-01-01"));
        goTo("2000-01-07");
        assertThat(unhandled("s")).isEmpty();
        goTo("2000-01-10");
        assertThat(unhandled("s")).containsExactly("service.failed");
        goTo("2000-02-01");
        assertThat(invoices("s")).isEqualTo(monthly("2000-01-01", 2));

        post = DONE;
        goTo("2000-02-11");
        assertThat(reminded("s"))
                .endsWith("2000-02-03: 1 [2000-01-01]", "2000-02-06: 2 [2000-01-01]", "2000-02-09: 3 [2000-01-01]");
        billing.expectNoFact("s", "subscription.lapsed");
        goTo("2000-02-12");
        billing.expectFact("s", "subscription.lapsed");
    }

    @Test
    void aDayThatDoesNotExistIsAFailureAndTheSignUpCanBeSentAgain() {
        billing.emit(signUp("s", "2000-02-30"));
        assertThat(unhandled("s")).containsExactly("knot.failed");
        billing.emit(signUp("s", "2000-02-29"));
        goTo("2000-04-29");
        assertThat(invoices("s")).isEqualTo(monthly("2000-02-29", 3));
    }

    @ParameterizedTest
    @ValueSource(strings = {"subscription.started", "payment.received", "invoice.due"})
    void aFactThatAnExpressionCouldNotReadIsRefused(String factType) {
        Emission fact =
                Emission.fact("s", factType, Map.of("customer", "c1", "amount", 1, "since", "soon", "invoice", 1));
        assertThatThrownBy(() -> await(billing.machine().emit(fact))).hasCauseInstanceOf(SubmissionException.class);
    }

    @Test
    void theCommandsOfItsReadmeRun(@TempDir Path data) {
        Path answers = BILLING.resolve("answers.json");
        assertThat(Trial.command(
                        "run",
                        BILLING,
                        "--answers",
                        answers,
                        "--data",
                        data,
                        "--facts",
                        BILLING.resolve("facts.jsonl"),
                        "--now",
                        "2028-01-31T09:00:00Z"))
                .contains("1 x invoice.charged [sub-1]");
        String log = Trial.command(
                "run", BILLING, "--answers", answers, "--data", data, "--now", "2028-04-01T09:00:00Z", "--jsonl");
        assertThat(Trial.factsIn(log, "invoice.charged"))
                .extracting(fact -> fact.path("carried").path("invoice").asString())
                .containsExactlyInAnyOrder("2028-01-31", "2028-02-15", "2028-02-29", "2028-03-15", "2028-03-31");
    }
}
