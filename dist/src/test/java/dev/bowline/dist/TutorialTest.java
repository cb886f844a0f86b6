package dev.bowline.dist;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.actors.Bowline;
import dev.bowline.config.Programme;
import dev.bowline.core.json.Json;
import dev.bowline.core.reading.CauseFinder;
import dev.bowline.core.reading.Waiting;
import dev.bowline.testkit.BowlineTestKit;
import dev.bowline.testkit.ControllerProbe;
import dev.bowline.testkit.ProbedRequest;
import dev.bowline.testkit.TestMachine;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The tutorial's own programme, facts and answer do what the tutorial says. {@link ManualTest} compiles its Java. */
class TutorialTest {
    private static final String TUTORIAL = Manual.read(Modules.ROOT.resolve("docs/tutorial.md"));

    @RegisterExtension
    final BowlineTestKit kit = new BowlineTestKit();

    private final Programme programme = Programme.parse(block("yaml"));
    private final ControllerProbe pay = kit.probe("pay");
    private final TestMachine claims =
            kit.start(Bowline.machine("claims").programme(programme).controller(pay));

    @BeforeEach
    void feedItsFacts() {
        block("jsonl")
                .lines()
                .map(line -> Json.parse(line).asObject())
                .forEach(fact -> claims.emit(fact.text("key"), fact.text("factType"), fact.path("data")));
    }

    @Test
    void itShowsWhatTheMachineSays() {
        pay.expectRequest("claim-1").answer(Json.parse(block("json")).path("pay"));
        int paid = claims.log().size() - 1;
        List<CauseFinder.Step> causes =
                claims.machine().causes(paid).toCompletableFuture().join();

        assertThat(programme.warnings())
                .allMatch(warning -> warning.message().startsWith("nothing handles a failure of \"pay\""));
        assertThat(claims.reading().describe(10)).hasSize(2);
        assertThat(TUTORIAL)
                .contains(claims.reading().describe(10))
                .contains("Unfinished after " + claims.log().size() + " tuples", "--offset " + paid + "\n");
        assertThat(causes)
                .hasSize(5)
                .allSatisfy(step ->
                        assertThat(TUTORIAL).contains(step.tuple().offset() + "  [claim-1] " + step.label() + "  <- "));
    }

    @Test
    void aRestartKeepsWhatWaitsAndRepeatsThePayment() {
        ProbedRequest first = pay.expectRequest("claim-1");
        claims.restart();
        ProbedRequest second = pay.expectRequest("claim-1");
        second.answer(Map.of("reference", "t-1"));

        assertThat(second.request().idempotencyKey()).isEqualTo(first.request().idempotencyKey());
        assertThat(waiting()).extracting(Waiting.Item::key).containsExactly("claim-2");

        kit.advance(Duration.ofDays(7));
        claims.expectFact("claim-2", "knot.expired");
        claims.expectFinished();
    }

    @Test
    void aFailedPaymentStaysOnTheList() {
        pay.expectRequest("claim-1").fail("the bank is closed");

        assertThat(waiting())
                .extracting(item -> item.key() + " " + item.kind())
                .containsExactly("claim-2 clew", "claim-1 failure");
    }

    private List<Waiting.Item> waiting() {
        return claims.machine()
                .waiting(Waiting.Query.ALL)
                .toCompletableFuture()
                .join()
                .items();
    }

    /** The first block in this language. */
    private static String block(String language) {
        return Pattern.compile("(?s)```" + language + "\\R(.*?)```")
                .matcher(TUTORIAL)
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);
    }
}
