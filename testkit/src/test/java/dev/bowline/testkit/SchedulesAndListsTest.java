package dev.bowline.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.typesafe.config.ConfigFactory;
import dev.bowline.actors.Bowline;
import dev.bowline.actors.MachineBuilder;
import dev.bowline.config.Programme;
import dev.bowline.core.Tuple;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Reading;
import dev.bowline.membrane.Policy;
import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The kit on schedules, moving deadlines, lists of requests, queues and cancellations. */
class SchedulesAndListsTest {
    private static final String MONTHLY = """
            pipeline: monthly
            inputs:
              - { id: first, writes: month.began, cron: "0 0 1 * *" }
              - { id: join, writes: joined }
            descriptors:
              - { id: report, when: { month: month.began }, writes: reported, data: { reason: month.due } }
              - id: renew
                when: { last: { match: [joined, renewed], field: at } }
                wind: { until: "addMonths(timestamp(last), 1)", expires_as: ran.out }
              - id: again
                when: { out: ran.out }
                writes: renewed
                data: { at: "string(addMonths(timestamp(out.last), 1))" }
            """;

    private static final String MAIL = """
            pipeline: mail
            descriptors:
              - id: send
                when: { letter: letter.written }
                serial: true
                cancel_on: [letter.withdrawn]
                fails_as: letter.bounced
                service: { function: send, each: letter.to }
                writes: letter.sent
              - { id: note, when: { bounce: letter.bounced }, writes: noted, data: { to: bounce.item } }
              - { id: done, when: { sent: letter.sent }, writes: counted, data: { failed: size(sent.failures) } }
            """;

    record Letter(String text, List<String> to) {}

    record Delivery(Letter letter, String item) {}

    private static final Letter LETTER = new Letter("hello", List.of("ann", "bo", "cy"));

    @RegisterExtension
    final BowlineTestKit kit = new BowlineTestKit(ConfigFactory.parseString("bowline.testkit.expect-timeout = 0s"));

    private final ControllerProbe send = kit.probe("send").withPolicy(Policy.DEFAULT.withRetries(0));

    private static MachineBuilder machine(String yaml) {
        return Bowline.machine("m").programme(Programme.parse(yaml));
    }

    private static Stream<String> column(TestMachine machine, String factType, String field) {
        return machine.log().stream()
                .filter(tuple -> tuple.isFact(factType))
                .map(tuple -> tuple.fact().data().path(field).toString().replace("\"", ""));
    }

    private static List<String> months(int day) {
        return Stream.iterate(LocalDate.of(2000, 2, day), date -> date.plusMonths(1))
                .limit(12)
                .map(date -> date + "T00:00:00Z")
                .toList();
    }

    private static void assertReplays(TestMachine machine, String yaml) {
        RecordedLog.of(machine.log()).assertReplays(Programme.parse(yaml));
    }

    @Test
    void aYearPassesThroughEachTimeOfAScheduleAndOfAnUntil() {
        TestMachine monthly = kit.start(machine(MONTHLY));
        monthly.emit("a", "joined", Map.of("at", "2000-01-15"));

        kit.advance(Duration.ofDays(380));

        assertThat(column(monthly, "month.began", "due")).isEqualTo(months(1));
        assertThat(column(monthly, "month.began", "missed")).containsOnly("0");
        assertThat(column(monthly, "renewed", "at")).isEqualTo(months(15));
        assertThat(monthly.log().stream()
                        .filter(tuple -> tuple.isFact("reported") || tuple.isFact("renewed"))
                        .map(Tuple::key))
                .startsWith("first", "a", "first", "a");
        assertReplays(monthly, MONTHLY);
        assertThatThrownBy(() -> assertReplays(monthly, MONTHLY.replace("timestamp(last), 1", "timestamp(last), 2")))
                .hasMessageContaining("\"at\":\"2000-03-15T00:00:00Z\"");
        assertThatThrownBy(() -> assertReplays(monthly, MONTHLY.replace("reason: month.due", "reason: month.missed")))
                .hasMessageContaining("reported {\"reason\":0}");
    }

    @Test
    void aStoppedMachineMissesItsScheduleWhichLeavesItFinished() {
        TestMachine monthly = kit.start(machine(MONTHLY));
        monthly.stop();
        kit.advance(Duration.ofDays(100));
        monthly.restart();

        assertThat(monthly.expectFact("first", "month.began").data())
                .isEqualTo(JsonObject.of("due", "2000-04-01T00:00:00Z", "missed", 2));
        monthly.expectNoFact("first", "month.began");
        monthly.expectFinished();
        assertReplays(monthly, MONTHLY);
    }

    @Test
    void anIdleDeadlineMovesAndWhatStandsLeavesTheMachineFinished() {
        String yaml = """
                pipeline: pulse
                descriptors:
                  - { id: silent, when: { last: beat }, wind: { idle: 5m, expires_as: went.silent } }
                  - id: total
                    when: { beats: { match: beat, reduce: count, standing: true, unique_by: data.n } }
                    writes: totalled
                """;
        TestMachine pulse = kit.start(machine(yaml));
        for (int n : List.of(1, 2, 2)) {
            pulse.emit("a", "beat", Map.of("n", n));
            kit.advance(Duration.ofMinutes(4));
        }
        pulse.expectNoFact("a", "went.silent");
        assertThatThrownBy(pulse::expectFinished).hasMessageContaining("knot silent");

        kit.advance(Duration.ofMinutes(1));

        assertThat(pulse.expectFact("a", "went.silent").data()).hasToString("{\"last\":{\"n\":2}}");
        assertThat(pulse.state("a").seen()).isEqualTo(Map.of("total", Map.of("beats", 2)));
        pulse.expectFinished();
        assertReplays(pulse, yaml);
    }

    @Test
    void aProbeGetsEachItemInTurnWithTheWholeScopeAlsoAfterARestart() {
        TestMachine mail = kit.start(machine(MAIL).controller(send));
        mail.emit("a", "letter.written", LETTER);

        ProbedRequest first = send.expectRequest();
        assertThat(first.scope(Delivery.class)).isEqualTo(new Delivery(LETTER, "ann"));
        send.expectNoRequest();
        assertThat(mail.state("a").requests())
                .extracting(Reading.Unanswered::status)
                .containsExactly(Reading.Status.OPEN, Reading.Status.QUEUED, Reading.Status.QUEUED);
        first.answer(1);
        mail.restart();
        ProbedRequest second = send.expectRequest();
        assertThat(second.scope(Delivery.class)).isEqualTo(new Delivery(LETTER, "bo"));
        second.fail("unknown");
        assertThatThrownBy(mail::expectFinished).hasMessageContaining("send#1.3");
        send.expectRequest().answer(3);

        assertThat(mail.expectFact("a", "letter.sent").data().path("results")).hasToString("[1,null,3]");
        assertThat(mail.expectFact("a", "noted").data().text("to")).isEqualTo("bo");
        mail.expectFinished();
        assertReplays(mail, MAIL);
    }

    @Test
    void aProbeMayClaimAnItemByTheRestOfItsScope() {
        ControllerProbe greetings = kit.probe(
                "send",
                request -> request.scope().has("letter") == request.scope().has("item"));
        TestMachine mail = kit.start(machine(MAIL).controller(greetings));
        mail.emit("a", "letter.written", LETTER);

        mail.expectNoFact("a", "letter.sent");
        assertThat(greetings.expectRequest().request().uid()).isEqualTo("send#1.1");
    }

    @Test
    void aCallerAnswersQueuedItemsInTheirOrder() {
        String yaml = MAIL.replace("function: send", "via: caller, instruction: Deliver it.");
        TestMachine mail = kit.start(machine(yaml));
        mail.emit("a", "letter.written", LETTER);

        LETTER.to().forEach(name -> mail.respond("a", "send", name));

        assertThat(mail.expectFact("a", "letter.sent").data().path("results")).hasToString("[\"ann\",\"bo\",\"cy\"]");
        mail.expectFinished();
        assertReplays(mail, yaml);
    }

    @Test
    void aCancellationWithdrawsWhatWasSentAndItsLogReplays() {
        TestMachine mail = kit.start(machine(MAIL).controller(send));
        mail.emit("a", "letter.written", LETTER);
        mail.emit("a", "letter.written", new Letter("nobody", List.of()));
        send.expectRequest().answer(1);
        ProbedRequest second = send.expectRequest();

        mail.emit("a", "letter.withdrawn", Map.of());

        assertThat(second.isWithdrawn()).isTrue();
        send.expectNoRequest();
        assertThat(column(mail, "noted", "to")).containsExactly("bo", "cy");
        assertThat(column(mail, "counted", "failed")).containsExactly("0", "2");
        mail.expectFinished();
        mail.emit("a", "letter.written", LETTER);
        mail.emit("a", "letter.withdrawn", Map.of());
        assertReplays(mail, MAIL);
        assertThatThrownBy(() -> assertReplays(mail, MAIL.replace("[letter.withdrawn]", "[other]")))
                .hasMessageContaining("letter.withdrawn")
                .hasMessageContaining("replayed nothing more");
    }
}
