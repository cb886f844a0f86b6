package dev.bowline.core.internal.log;

import static dev.bowline.core.internal.Bench.json;
import static dev.bowline.core.internal.Bench.knot;
import static dev.bowline.core.internal.Bench.operator;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.core.Bookmark;
import dev.bowline.core.Emission;
import dev.bowline.core.Strategies;
import dev.bowline.core.internal.Bench;
import dev.bowline.core.internal.step.MachineState;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** A machine that starts from a backup derives requests again, and must not make a second effect of one. */
class IdempotencyKeyTest {
    private final Bench original = shop("first");

    private static Bench shop(String epoch) {
        Bench bench = new Bench(Strategies.standard(), new MachineState(Strategies.standard(), 100));
        bench.writer = writer(epoch);
        bench.submit(
                knot("order", "order"),
                operator("charge", "'on':'order'"),
                knot("slow", "'timeout':'1h','collect':[{'as':'a','match_type':'wait'}]", "false"),
                knot("late", "'collect':[{'as':'id','match_type':'knot.expired','field':'knotId'}]", "id != null"),
                operator("fine", "'on':'late'"),
                knot(
                        "charged",
                        "'collect':[{'as':'a','match_type':'charge.done'},"
                                + "{'as':'b','match_type':'service.failed','reduce':'count'}]",
                        "a != null || b > 0"),
                operator("tell", "'on':'charged'"));
        return bench;
    }

    private static MachineState.Writer writer(String epoch) {
        return new MachineState.Writer(epoch, List.of(), Bench.LIMITS, 1000, 1 << 20, 1 << 20);
    }

    private static void send(Bench bench, String id, Bookmark bookmark, String type, String... data) {
        List<Emission> facts = List.of(data).stream()
                .map(one -> Emission.fact("x", type, json(one)))
                .toList();
        bench.submit(new Submission.Emissions(facts, id, bookmark));
    }

    private static List<String> keysOn(Bench bench, String key) {
        return bench.openRequests().stream()
                .filter(request -> key.equals(request.key()))
                .map(OpenRequest::idempotencyKey)
                .toList();
    }

    private static String uidOf(Bench bench, String bind) {
        return bench.openRequests().stream()
                .filter(request ->
                        request.key().equals("x") && request.asker().id().equals(bind))
                .findFirst()
                .orElseThrow()
                .uid();
    }

    /** The keys on x after these things happen to the original, and to a backup in which offsets and uids have moved. */
    private List<List<String>> keysAfter(Consumer<Bench> events) {
        Bench backup = original.restored();
        backup.writer = writer("second");
        backup.fact("other", "order");
        events.accept(original);
        events.accept(backup);
        original.assertReplaysAlike();
        assertThat(keysOn(original.restored(), "x")).isEqualTo(keysOn(original, "x"));
        return List.of(keysOn(original, "x"), keysOn(backup, "x"));
    }

    private void assertSameKeysAfter(int count, Consumer<Bench> events) {
        List<List<String>> keys = keysAfter(events);
        assertThat(keys.get(0)).hasSize(count).doesNotHaveDuplicates().isEqualTo(keys.get(1));
    }

    @Test
    void aDeadlineInTheBackup() {
        original.fact("x", "wait");
        assertSameKeysAfter(1, bench -> bench.advance(Duration.ofHours(1)));
    }

    @Test
    void aDeadlineThatIsSetAgainUnderAnId() {
        assertSameKeysAfter(1, bench -> {
            send(bench, "id", null, "wait", "{}");
            bench.advance(Duration.ofHours(1));
        });
    }

    @Test
    void aSubmissionIdWithTwoRequestsAlike() {
        assertSameKeysAfter(3, bench -> {
            send(bench, "one", null, "order", "{}", "{}");
            send(bench, "two", null, "order", "{}");
        });
    }

    @Test
    void aBookmarkEvenUnderAnIdThatTheMachineMade() {
        assertSameKeysAfter(2, bench -> {
            send(bench, null, new Bookmark("feed", 1, json("{}")), "order", "{}");
            send(bench, "bowline:" + bench.log.size(), new Bookmark("feed", 2, json("{}")), "order", "{}");
        });
    }

    @Test
    void theAnswerToARequestInTheBackup() {
        original.fact("x", "order");
        assertSameKeysAfter(1, bench -> bench.serve("x", "charge#1", "{}"));
    }

    @Test
    void theAnswerToARequestThatWasDerivedAgain() {
        assertSameKeysAfter(1, bench -> {
            send(bench, "id", null, "order", "{}");
            bench.serve("x", uidOf(bench, "charge"), "{}");
        });
    }

    @Test
    void otherContentOrAFactWithNoIdIsAnotherRequest() {
        List<List<String>> keys = keysAfter(bench -> {
            send(bench, "id", null, "order", "{'amount':" + bench.log.size() + "}");
            bench.fact("x", "order");
        });
        assertThat(keys.get(0)).hasSize(2).doesNotContainAnyElementsOf(keys.get(1));
    }

    @Test
    void anotherJournalSharesNoKey() {
        Bench other = shop("elsewhere");
        List.of(original, other).forEach(bench -> send(bench, "id", null, "order", "{}"));
        assertThat(keysOn(other, "x")).hasSize(1).isNotEqualTo(keysOn(original, "x"));
    }

    @Test
    void eachFailureOfARetriedRequestLeadsToRequestsOfItsOwn() {
        send(original, "id", null, "order", "{}");
        List<String> first = keysOn(original, "x");
        for (int round = 0; round < 3; round++) {
            original.fail("x", "charge#1");
            original.retry("x", "charge#1");
        }
        assertThat(keysOn(original, "x")).hasSize(4).doesNotHaveDuplicates().containsAll(first);
    }

    @Test
    void aLaterReleaseDerivesTheSameKeys() {
        send(original, "id", null, "order", "{}");
        send(original, null, new Bookmark("feed", 1, json("{}")), "order", "{}");
        assertThat(keysOn(original, "x"))
                .containsExactly("429eab8e-1cfe-6caa-98b8-f172c747eb09", "e3f3c39e-2640-c06d-b209-b5a3cefccdb1");
    }
}
