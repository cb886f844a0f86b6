package dev.bowline.config;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.core.Fact;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WarningsTest {
    private static final String JOIN = """
            pipeline: p
            inputs: [{id: order, writes: order.placed}, {id: pay, writes: payment.received}]
            knots:
              - id: paid
                strategy: deterministic
                wind: {collect: [{as: order, match: order.placed}, {as: pay, match: payment.recieved}]}
                condition: order != null && pay != null
            """;

    private static final String LOOP = """
            pipeline: p
            inputs: [{id: draft, writes: draft}]
            knots:
              - {id: drafted, strategy: deterministic, wind: {collect: [{as: d, match: draft}]}, condition: d != null}
              - {id: judged, strategy: deterministic, wind: {collect: [{as: c, match: critique}]}, condition: c != null}
              - {id: begun, strategy: deterministic, wind: {collect: [{as: n, match: draft}]}, condition: n.first}
            descriptors:
              - {id: judge, action: operator, on: drafted, service: {instruction: Judge., emit: {writes: critique}}}
              - {id: revise, action: operator, on: judged, service: {instruction: Revise., emit: {writes: draft}}}
            """;

    private static final String SHIP = """
            pipeline: p
            descriptors:
              - {id: ship, when: {o: order}, service: {function: ship}, writes: shipped}
              - {id: note, when: {n: other}, writes: noted}
            """;

    @Test
    void aFactTypeThatNothingWritesStarvesItsKnot() {
        assertThat(Programme.parse(JOIN).warnings())
                .map(Diagnostic::toString)
                .containsExactly(
                        "<text>:6:73: warning: knots[0].wind.collect[1].match: nothing writes \"payment.recieved\"; "
                                + "did you mean \"payment.received\"?",
                        "<text>:7:16: warning: knots[0].condition: nothing can make \"paid\" ready: the slot \"pay\" "
                                + "needs \"payment.recieved\", which never comes");
    }

    @Test
    void aKnotMayBeReadyWithoutASlotThatIsOptional() {
        assertThat(warnings(JOIN.replace("&&", "||")))
                .singleElement()
                .asString()
                .startsWith("nothing writes");
    }

    @Test
    void withNoInputsOnlyTheMachinesOwnTypesCanBeMissing() {
        String open = JOIN.replaceFirst("inputs.*\n", "");

        assertThat(warnings(open)).isEmpty();
        assertThat(warnings(open.replace("payment.recieved", "knot.expired")))
                .contains("nothing writes \"knot.expired\"");
        assertThat(warnings(open.replace("payment.recieved}]", "knot.expired}], timeout: 1s")))
                .isEmpty();
    }

    @Test
    void aConditionMayBeImpossible() throws IOException {
        String demo = Files.readString(ConformanceTest.FOLDERS.resolve("nest-demo/pipeline.yaml"));

        assertThat(warnings(JOIN.replace("recieved", "received").replace("pay != null", "order == null")))
                .containsExactly("nothing can make \"paid\" ready: it wants a slot both filled and empty");
        assertThat(warnings(demo.replace("0.8", "80")))
                .containsExactly("nothing can make \"intent.understanding\" ready: no grade is above 1");
    }

    @Test
    void aCycleThatNothingStartsIsNeverReadyAndNoLoop() {
        assertThat(warnings(LOOP.replace("writes: draft}]", "writes: other}]")))
                .hasSize(3)
                .allMatch(warning -> warning.startsWith("nothing can make"));
    }

    @Test
    void aLoopThroughTheWorldIsNamedOnce() {
        assertThat(warnings(LOOP))
                .containsExactly("a loop through the world has no budget: judge -> judged -> revise -> drafted -> "
                        + "judge; bound it with once, a gate, or a condition on a count");
    }

    @ParameterizedTest(name = "{1}")
    @CsvSource(delimiter = '|', textBlock = """
            on: judged,      | on: judged, once: true,
            on: judged,      | on: judged, gates: [{if: activation.c.result < 8}],
            on: judged,      | on: judged, demands: [{as: b, knot: begun}],
            c != null        | c.result < 8
            match: critique  | match: critique, if: data.result < 8
            match: critique  | match: critique, where: [{field: result, equals: poor}]
            Judge.,          | Judge., via: caller,
            pipeline: p      | pipeline: p\\ncloses_on: [critique]
            """)
    void aLoopWithABrakeIsLeftAlone(String from, String to) {
        assertThat(warnings(LOOP.replace(from, to.translateEscapes()))).isEmpty();
    }

    @Test
    void aStandingDemandIsNoBrake() {
        assertThat(warnings(
                        LOOP.replace("on: judged,", "on: judged, demands: [{as: b, knot: begun, standing: true}],")))
                .hasSize(1);
    }

    @Test
    void sownKnotsThatHearEachOtherNeedABudget() throws IOException {
        String research = Files.readString(ConformanceTest.FOLDERS.resolve("unfold/pipeline.yaml"));

        assertThat(warnings(research.replace("budget: 3", ""))).isEmpty();
        assertThat(warnings(research.replace("budget: 2", "")))
                .containsExactly("a loop through the world has no budget: cell.q{index} -> cell.q{index}; "
                        + "give the knot a wind.budget");
    }

    @Test
    void theHostIsShownEveryRequestButTheCallers() {
        Host host = new Host() {
            @Override
            public Optional<String> whyUnclaimed(Fact request) {
                return Optional.of(request.type() + " " + request.data().names());
            }
        };

        assertThat(Samples.brief(Samples.wiringWarnings(Programme.load(Samples.EVERYTHING, host))))
                .containsExactly(
                        "knots[1].wind.integrate: inference.request [knotId, uid, questions, state, deltas, lane]",
                        "descriptors[1].service: service.request [bindId, uid, scope, function, schema, emit]",
                        "descriptors[2].service: service.request [bindId, uid, scope, compute, emit]",
                        "descriptors[3].service: service.request [bindId, uid, scope, graph, emit]",
                        "descriptors[4].service: service.request [bindId, uid, scope, instruction, via, schema, emit]");
    }

    @Test
    void aLoopOfWhenBindsNamesEachOnce() {
        assertThat(warnings("""
                pipeline: p
                descriptors:
                  - {id: judge, when: {d: [draft, redraft]}, wind: {idle: 1h}, service: {instruction: J.}, writes: critique}
                  - {id: again, when: {c: critique, s: {match: style, standing: true}}, writes: redraft}
                """))
                .containsExactly("a loop through the world has no budget: judge -> again -> judge; "
                        + "bound it with once, a gate, or a condition on a count");
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            when: {f: failed}, writes: due                                            | 1
            when: {f: failed}, writes: due, once: true                                | 0
            when: {f: {match: failed, unique_by: data.cause}}, writes: due            | 0
            when: {f: failed}, wind: {idle: 3d, expires_as: due}                      | 0
            when: {f: [failed, charged]}, wind: {until: f.next, expires_as: due}      | 0
            """)
    void aLoopThroughAFailureNeedsABrakeOrADeadline(String retry, int loops) {
        assertThat(allWarnings("""
                pipeline: p
                inputs: [{id: month, writes: due, cron: "0 0 1 * *"}]
                descriptors:
                  - {id: charge, when: {d: due}, service: {function: charge}, writes: charged, fails_as: failed}
                  - {id: retry, %s}
                """.formatted(retry))).hasSize(loops).allMatch(warning -> warning.startsWith("a loop"));
    }

    @Test
    void placesPointIntoTheWhenBind() {
        assertThat(Programme.parse("""
                pipeline: p
                inputs: [{id: order, writes: order.placed}]
                descriptors:
                  - id: ship
                    when: {order: [order.placed, order.copied], pay: [card, cash]}
                    cancel_on: [order.void]
                    service: {compute: order.id}
                    writes: shipped
                """).warnings())
                .map(each -> each.line() + ":" + each.column() + " " + each.path() + ": " + each.message())
                .containsExactly(
                        "5:11 descriptors[0].when: nothing can make \"ship\" ready: the slot \"pay\" needs "
                                + "\"card\" or \"cash\", which never comes",
                        "5:34 descriptors[0].when.order[1]: nothing writes \"order.copied\"",
                        "5:55 descriptors[0].when.pay[0]: nothing writes \"card\"",
                        "5:61 descriptors[0].when.pay[1]: nothing writes \"cash\"",
                        "6:17 descriptors[0].cancel_on[0]: nothing writes \"order.void\"");
    }

    @Test
    void aKnotThatOnlyExpiresMattersOnlyIfABindWaitsForIt() {
        String silent = """
                pipeline: p
                descriptors:
                  - {id: silent, when: {last: beat}, wind: {idle: 5m, expires_as: gone}}
                """;

        assertThat(warnings(silent)).isEmpty();
        assertThat(warnings(silent + "  - {id: tell, on: silent, writes: told}"))
                .singleElement()
                .asString()
                .startsWith("nothing can make \"silent\" ready: with no writes");
    }

    @Test
    void aFieldWithADotIsOneNameUnlessAnInputSaysItHasThatName() {
        String yaml = """
                pipeline: p
                inputs: [{id: i, writes: t}]
                descriptors:
                  - {id: b, when: {s: {match: t, field: a.b, where: [{field: c.d, equals: 1}]}}, writes: w}
                """;

        assertThat(warnings(yaml))
                .containsExactly(
                        "\"a.b\" is read as one name, dot and all; for a field within a field, use \"value\" with "
                                + "\"data.a.b\"",
                        "\"c.d\" is read as one name, dot and all; for a field within a field, use \"if\" with "
                                + "\"data.c.d\"");
        assertThat(warnings(yaml.replace("writes: t", "writes: t, field: c.d, schema: {required: [a.b]}")))
                .isEmpty();
    }

    @Test
    void anUnhandledFailureIsReportedWithItsRemedy() {
        assertThat(Samples.brief(Programme.parse(SHIP).warnings()))
                .containsExactly("descriptors[0].service: nothing handles a failure of \"ship\"; "
                        + "give the bind a fails_as, and collect that fact type");
        assertThat(Samples.brief(Programme.parse(SHIP.replace("shipped", "shipped, fails_as: stuck"))
                        .warnings()))
                .containsExactly(
                        "descriptors[0].fails_as: nothing handles a failure of \"ship\": no knot collects \"stuck\"");
        assertThat(allWarnings(SHIP.replace("function: ship", "function: ship, each: o.lines")))
                .containsExactly(
                        "nothing handles a failure of \"ship\"; collect \"shipped\", which lists the failures");
    }

    @ParameterizedTest(name = "{0}, {1}")
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
            {function: f}                  ; service.failed                                                   ; true
            {function: f}                  ; [other, service.failed]                                          ; true
            {function: f}                  ; {match: service.failed, where: [{field: bindId, equals: ship}]}  ; true
            {function: f}                  ; {match: service.failed, where: [{field: bindId, equals: pack}]}  ; false
            {function: f}                  ; {match: service.failed, where: [{field: bindId, not_equals: ship}]} ; false
            {function: f}                  ; {match: service.failed, where: [{field: bindId, not_equals: pack}]} ; true
            {function: f}                  ; {match: service.failed, where: [{field: cause, equals: timeout}]} ; true
            {function: f}                  ; {match: service.failed, if: data.bindId == 'ship'}               ; true
            {function: f}                  ; {match: service.failed, if: data.bindId == 'pack' && data.n > 1} ; false
            {function: f}                  ; {match: service.failed, if: data.bindId != "ship"}               ; false
            {function: f}                  ; {match: service.failed, if: data.bindId == 'pack' && true || true} ; true
            {function: f}                  ; shipped                                                          ; false
            {function: f, each: o.lines}   ; shipped                                                          ; true
            {function: f}, fails_as: stuck ; stuck                                                            ; true
            {function: f}, fails_as: stuck ; service.failed                                                   ; true
            {compute: o.n}                 ; other                                                            ; true
            {compute: o.n}, fails_as: odd  ; other                                                            ; false
            {instruction: Ok, via: caller} ; other                                                            ; true
            {instruction: Ok}              ; other                                                            ; false
            """)
    void whatHandlesAFailure(String service, String rule, boolean isHandled) {
        assertThat(allWarnings(SHIP.replace("{function: ship}", service).replace("n: other", "n: " + rule)))
                .hasSize(isHandled ? 0 : 1)
                .allMatch(warning -> warning.startsWith(Samples.UNHANDLED));
    }

    @Test
    void closingTheKeyHandlesAFailure() {
        assertThat(allWarnings(SHIP.replace("shipped", "shipped, fails_as: stuck") + "closes_on: [stuck]"))
                .isEmpty();
        assertThat(allWarnings(SHIP + "closes_on: [service.failed]")).isEmpty();
    }

    /** All but those of unhandled failures. */
    private static List<String> warnings(String yaml) {
        return Samples.wiringWarnings(Programme.parse(yaml)).stream()
                .map(Diagnostic::message)
                .toList();
    }

    private static List<String> allWarnings(String yaml) {
        return Programme.parse(yaml).warnings().stream()
                .map(Diagnostic::message)
                .toList();
    }
}
