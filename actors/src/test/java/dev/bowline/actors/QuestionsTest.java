package dev.bowline.actors;

import static dev.bowline.actors.Rig.SYSTEM;
import static dev.bowline.actors.Rig.await;
import static dev.bowline.actors.Rig.fact;
import static dev.bowline.actors.Rig.feed;
import static dev.bowline.actors.Rig.kill;
import static dev.bowline.actors.Rig.reply;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.bowline.config.Programme;
import dev.bowline.core.Cause;
import dev.bowline.core.DefinitionId;
import dev.bowline.core.Emission;
import dev.bowline.core.Tuple;
import dev.bowline.core.reading.Entry;
import dev.bowline.core.reading.KeyState;
import dev.bowline.core.reading.Overview;
import dev.bowline.core.reading.Reading;
import dev.bowline.core.reading.Waiting;
import dev.bowline.membrane.Answer;
import dev.bowline.persistence.internal.KeyIndex;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.NotUsed;
import org.apache.pekko.stream.javadsl.Sink;
import org.apache.pekko.stream.javadsl.Source;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a running machine says of its keys, of what waits, and of its past. */
class QuestionsTest {
    private static final Programme SHOP = Programme.parse("""
            pipeline: shop
            closes_on: [closed]
            knots:
            - id: paid
              strategy: deterministic
              wind:
                timeout: 30m
                collect: [{as: sku, match: placed, field: sku}, {as: amount, match: payment, field: amount}]
              condition: sku != null && amount != null
            - {id: packed, strategy: deterministic, wind: {collect: [{as: it, match: parcel}]}, condition: it != null}
            descriptors:
            - id: ship
              action: operator
              demands: [{as: order, knot: paid}, {as: parcel, knot: packed}]
              service: {instruction: Ship it., emit: {writes: shipped}}
            """);
    /** Each charge starts the wait for the next. */
    private static final Programme SUBSCRIPTIONS = Programme.parse("""
            pipeline: subscriptions
            knots:
            - id: period
              strategy: deterministic
              wind: {timeout: 24h, collect: [{as: paid, match: charged}, {as: end, match: cancelled}]}
              condition: end != null
            - id: due
              strategy: deterministic
              wind: {collect: [{as: first, match: subscribed}, {as: next, match: knot.expired}]}
              condition: first != null || next != null
            descriptors:
            - {id: charge, action: operator, on: due, service: {instruction: Charge., emit: {writes: charged}}}
            """);

    record Order(String sku, BigDecimal amount) {}

    private final Rig rig = new Rig();
    private final SimpleMeterRegistry meters = new SimpleMeterRegistry();
    private final Clerk clerk = new Clerk();

    /** No controller claims its requests. */
    private Machine shop() {
        return rig.machine(SHOP).metrics(meters).start(SYSTEM);
    }

    private Machine subscriptions() {
        return rig.machine(SUBSCRIPTIONS, "controllers.clerk {retries = 1, backoff = 0s}")
                .controller(clerk)
                .metrics(meters)
                .start(SYSTEM);
    }

    private static Emission placed(String key) {
        return Emission.fact(key, "placed", Map.of("sku", "rope"));
    }

    private static Emission payment(String key) {
        return Emission.fact(key, "payment", Map.of("amount", new BigDecimal("19.99")));
    }

    private static Instant minute(int n) {
        return Instant.EPOCH.plus(Duration.ofMinutes(n));
    }

    /** A clew, a barrier and a request, each a minute after the one before. It is then minute 3. */
    private void leaveThreeWaiting(Machine machine) {
        for (List<Emission> facts : List.of(
                List.of(placed("clew")),
                List.of(placed("barrier"), payment("barrier")),
                List.of(placed("request"), payment("request"), fact("request", "parcel")))) {
            await(machine.emit(facts));
            rig.clock.advance(Duration.ofMinutes(1));
        }
    }

    private static List<String> keys(Machine machine, Waiting.Query query) {
        return await(machine.waiting(query)).items().stream()
                .map(Waiting.Item::key)
                .toList();
    }

    private static <T> List<T> all(Source<T, NotUsed> source) {
        return await(source.runWith(Sink.seq(), SYSTEM));
    }

    @Test
    void stateFollowsAKeyFromItsFirstFactToItsClose() {
        try (Machine machine = shop()) {
            assertThat(await(machine.state("a")))
                    .isEqualTo(new KeyState(
                            Map.of(), Map.of(), Map.of(), List.of(), List.of(), List.of(), List.of(), false));
            rig.clock.advance(Duration.ofMinutes(5));

            machine.emit(placed("a"));
            KeyState placed = await(machine.state("a"));

            assertThat(placed.clew("paid", Order.class)).contains(new Order("rope", null));
            assertThat(placed.clew("packed", Order.class)).isEmpty();
            assertThat(placed.timers()).containsExactly(new KeyState.Timer("paid", minute(35)));
            assertThat(placed.toJson().toString()).contains("\"due\":\"1970-01-01T00:35:00Z\"");

            machine.emit(payment("a"));
            KeyState paid = await(machine.state("a"));

            assertThat(paid.clews()).isEmpty();
            assertThat(paid.timers()).isEmpty();
            assertThat(paid.barriers().get("ship").path("order").as(Order.class))
                    .isEqualTo(new Order("rope", new BigDecimal("19.99")));

            machine.emit(fact("a", "parcel"), fact("a", "closed"));
            KeyState closed = await(machine.state("a"));

            assertThat(closed.barriers()).isEmpty();
            assertThat(closed.requests()).extracting(Reading.Unanswered::uid).containsExactly("ship#1");
            assertThat(closed.closed()).isTrue();
        }
    }

    @Test
    void waitingListsTheOldestFirstWithWhatEachLacks() {
        try (Machine machine = shop()) {
            leaveThreeWaiting(machine);

            List<Waiting.Item> items = await(machine.waiting(Waiting.Query.ALL)).items();

            assertThat(items)
                    .extracting(item -> item.kind() + " " + item.id())
                    .containsExactly("clew paid", "barrier ship", "request ship");
            assertThat(items).extracting(Waiting.Item::since).containsExactly(minute(0), minute(1), minute(2));
            assertThat(((Reading.Clew) items.get(0).detail()).lacking())
                    .containsExactly(new Reading.Slot("amount", "payment"));
            assertThat(((Reading.Barrier) items.get(1).detail()).awaits())
                    .containsExactly(new Reading.Awaited("parcel", "packed", List.of("parcel")));
            assertThat(((Reading.Unanswered) items.get(2).detail()).status()).isEqualTo(Reading.Status.UNCLAIMED);
            assertThat(keys(machine, Waiting.Query.ALL.id("ship"))).containsExactly("barrier", "request");
            assertThat(keys(machine, Waiting.Query.ALL.kind(Waiting.Kind.CLEW))).containsExactly("clew");
        }
    }

    @Test
    void olderThanGoesByTheMachinesClock() {
        try (Machine machine = shop()) {
            leaveThreeWaiting(machine);
            Waiting.Query twoMinutes = Waiting.Query.ALL.olderThan(Duration.ofMinutes(2));

            assertThat(keys(machine, twoMinutes)).containsExactly("clew", "barrier");
            rig.clock.advance(Duration.ofMinutes(1));
            assertThat(keys(machine, twoMinutes)).containsExactly("clew", "barrier", "request");
        }
    }

    @Test
    void aCursorOutlivesARestartAndABadOneFailsOnlyItsCall() {
        Waiting first;
        try (Machine machine = shop()) {
            leaveThreeWaiting(machine);
            first = await(machine.waiting(Waiting.Query.ALL.limit(2)));
        }
        try (Machine machine = shop()) {
            CompletionStage<Receipt> before = machine.emit(fact("x", "note"));
            CompletionStage<Waiting> bad = machine.waiting(Waiting.Query.ALL.after("yesterday"));
            CompletionStage<Receipt> after = machine.emit(fact("x", "note"));

            assertThatThrownBy(() -> await(bad))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContaining("after must be");
            assertThat(await(after).firstOffset()).isEqualTo(await(before).firstOffset() + 1);
            await(machine.quiescence());
            Waiting second = await(machine.waiting(Waiting.Query.ALL.limit(2).after(first.next())));
            assertThat(first.items()).extracting(Waiting.Item::key).containsExactly("clew", "barrier");
            assertThat(second.items())
                    .singleElement()
                    .extracting(item -> ((Reading.Unanswered) item.detail()).status())
                    .isEqualTo(Reading.Status.UNCLAIMED);
            assertThat(second.next()).isNull();
        }
    }

    @Test
    void theOldestRequestKeepsItsAgeOverAKillAndAStop() {
        try (Machine machine = shop()) {
            leaveThreeWaiting(machine);
            await(machine.emit(fact("barrier", "parcel")));
            assertThat(Gauges.of(meters)).isEqualTo(new Gauges(2, 60, 0));
            kill(machine);
        }
        for (int seconds : List.of(120, 180)) {
            rig.clock.advance(Duration.ofMinutes(1));
            try (Machine machine = shop()) {
                await(machine.started());
                assertThat(Gauges.of(meters)).isEqualTo(new Gauges(2, seconds, 0));
            }
        }
        try (Machine machine = shop()) {
            await(machine.cancel("request"));
            assertThat(Gauges.of(meters))
                    .as("a cancelled request is no failure")
                    .isEqualTo(new Gauges(1, 120, 0));
            await(machine.cancel("barrier"));
            assertThat(Gauges.of(meters)).isEqualTo(new Gauges(0, 0, 0));
        }
    }

    /** Gives the offset of the failure. */
    private long spendTheRetriesOfARenewal(Machine machine) throws InterruptedException {
        await(machine.emit(fact("a", "subscribed")));
        clerk.next().finish("paid");
        await(machine.quiescence());
        rig.clock.advance(Duration.ofHours(24));
        for (int send = 0; send < 2; send++) {
            clerk.next().answer().complete(Answer.retryable(Cause.ERROR, "declined", Duration.ZERO));
        }
        await(machine.quiescence());
        return rig.facts("service.failed").get(0).offset();
    }

    private void assertUnhandled(Machine machine, long failure) {
        assertThat(Gauges.of(meters)).isEqualTo(new Gauges(0, 0, 1));
        Reading.Failure expected = new Reading.Failure("a", failure, "service.failed", "charge#2", "declined", true);
        assertThat(await(machine.state("a")).failures()).containsExactly(expected);
        assertThat(await(machine.waiting(Waiting.Query.ALL.id("charge"))).items())
                .extracting(Waiting.Item::detail)
                .containsExactly(expected);
        assertThat(await(machine.explain()).finished()).isFalse();
        assertThat(await(machine.explain("a")).finished()).isFalse();
    }

    @Test
    void aSubscriptionWhoseChargeHasSpentItsRetriesShowsUntilItIsRetried() throws InterruptedException {
        long failure;
        try (Machine machine = subscriptions()) {
            failure = spendTheRetriesOfARenewal(machine);
            assertUnhandled(machine, failure);
            kill(machine);
        }
        for (int start = 0; start < 2; start++) {
            try (Machine machine = subscriptions()) {
                await(machine.started());
                assertUnhandled(machine, failure);
            }
        }
        try (Machine machine = subscriptions()) {
            await(machine.retry("a", "charge#2"));
            assertThat(Gauges.of(meters)).isEqualTo(new Gauges(1, 0, 0));

            clerk.next().finish("paid");
            await(machine.quiescence());

            assertThat(await(machine.state("a")).timers())
                    .containsExactly(
                            new KeyState.Timer("period", rig.clock.now().plus(Duration.ofHours(24))));
        }
    }

    @Test
    void aDismissedFailureStaysOffTheListAndCanStillBeRetried() throws InterruptedException {
        try (Machine machine = subscriptions()) {
            long failure = spendTheRetriesOfARenewal(machine);
            assertThat(await(reply(machine.dismiss("b", failure))))
                    .isEqualTo(new Reply.Refused("key b has no unhandled failure at offset " + failure));

            Receipt dismissal = await(machine.dismiss("a", failure));

            assertThat(rig.facts("membrane.dismissed"))
                    .containsExactly(Emission.fact("a", "membrane.dismissed", Map.of("failure", failure))
                            .at(dismissal.firstOffset()));
            assertThat(await(reply(machine.dismiss("a", failure)))).isInstanceOf(Reply.Refused.class);
            assertThat(Gauges.of(meters)).isEqualTo(new Gauges(0, 0, 0));
            kill(machine);
        }
        try (Machine machine = subscriptions()) {
            assertThat(keys(machine, Waiting.Query.ALL)).isEmpty();
            assertThat(await(machine.explain()).finished()).isTrue();

            await(machine.retry("a", "charge#2"));

            assertThat(clerk.next().request().uid()).isEqualTo("charge#2");
        }
    }

    @Test
    void oneKeysHistoryIsReadFromAnyOffsetInBothDirections(@TempDir Path data) {
        // A real journal, with enough commits for its index to have a part.
        try (Machine machine =
                Bowline.machine("shop").programme(SHOP).dataDirectory(data).start(SYSTEM)) {
            for (int n = 0; n < KeyIndex.SEGMENT_COMMITS + 50; n++) {
                await(machine.emit(placed("k" + n % 100), fact("other", "note")));
            }
            List<Tuple> log = all(machine.history(0));
            List<Tuple> onKey =
                    log.stream().filter(tuple -> "k7".equals(tuple.key())).toList();
            assertThat(onKey).hasSize(4);

            for (long from : List.of(0L, onKey.get(1).offset(), onKey.get(2).offset() + 1, log.size() + 5L)) {
                assertThat(all(machine.history(from, "k7")))
                        .isEqualTo(onKey.stream()
                                .filter(tuple -> tuple.offset() >= from)
                                .toList());
                assertThat(all(machine.backwards(from, "k7").map(Entry::tuple))).isEqualTo(newestFirst(onKey, from));
                assertThat(all(machine.backwards(from, null).map(Entry::tuple))).isEqualTo(newestFirst(log, from));
            }
            assertThat(all(machine.history(0, "nobody"))).isEmpty();
            Entry timer = all(machine.backwards(onKey.get(1).offset(), "k7")).get(0);
            assertThat(timer.by()).isEqualTo(DefinitionId.knot("paid"));
            assertThat(timer.cause()).isEqualTo(onKey.get(0).offset());

            CompletionStage<List<Tuple>> live =
                    machine.tuples(onKey.get(3).offset(), "k7").take(2).runWith(Sink.seq(), SYSTEM);
            feed(machine, "other", "note");
            Receipt last = await(machine.emit(fact("k7", "note")));
            assertThat(await(live))
                    .containsExactly(onKey.get(3), fact("k7", "note").at(last.firstOffset()));
        }
    }

    private static List<Tuple> newestFirst(List<Tuple> tuples, long last) {
        return tuples.stream()
                .filter(tuple -> tuple.offset() <= last)
                .sorted(Comparator.comparingLong(Tuple::offset).reversed())
                .toList();
    }

    @Test
    void anOverviewOfThePastIsWhatTheMachineSaidThen() {
        List<Overview> ofAll = new ArrayList<>();
        List<Overview> ofKey = new ArrayList<>();
        for (Emission next :
                List.of(placed("a"), placed("b"), payment("a"), fact("b", "parcel"), fact("a", "closed"))) {
            // Every other one comes after a snapshot.
            try (Machine machine = shop()) {
                await(machine.emit(next));
                ofAll.add(await(machine.overview(null)));
                ofKey.add(await(machine.overview("a")));
                if (ofAll.size() % 2 == 1) {
                    kill(machine);
                }
            }
        }
        try (Machine machine = shop()) {
            for (int i = 0; i < ofAll.size(); i++) {
                assertThat(await(machine.overview(null, ofAll.get(i).tuples() - 1)))
                        .isEqualTo(ofAll.get(i));
                assertThat(await(machine.overview("a", ofKey.get(i).tuples() - 1)))
                        .isEqualTo(ofKey.get(i));
            }
        }
        Overview paid = ofAll.get(2);
        assertThat(paid.types()).contains(entry("placed", 2L), entry("payment", 1L));
        assertThat(paid.waiting().items()).extracting(Waiting.Item::key).containsExactly("b", "a");
        assertThat(paid.definitions())
                .filteredOn(defined -> defined.id().equals(DefinitionId.knot("paid")))
                .extracting(defined ->
                        List.of((int) defined.acted(), defined.waiting().get(Waiting.Kind.CLEW), defined.timers()))
                .containsExactly(List.of(1, 1, 1));
        assertThat(ofKey.get(2).types()).contains(entry("placed", 1L));
        assertThat(ofKey)
                .extracting(overview -> overview.state().closed())
                .containsExactly(false, false, false, false, true);
    }
}
