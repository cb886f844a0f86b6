package dev.bowline.actors;

import static dev.bowline.actors.Rig.fact;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bowline.config.Programme;
import dev.bowline.core.Emission;
import dev.bowline.core.Trace;
import dev.bowline.core.Tuple;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.pekko.Done;
import org.apache.pekko.actor.Cancellable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class FeedTest {
    private static final Programme ORDERS = Programme.parse("""
            pipeline: orders
            inputs: [{id: placed, writes: placed}, {id: paid, writes: paid}, {id: note, writes: note}]
            descriptors:
              - id: ship
                when: {order: placed, payment: paid}
                wind: {timeout: 10m, expires_as: lapsed}
                writes: shipped
            """);
    private static final Feed.Refusals NEVER =
            (item, reason) -> CompletableFuture.failedStage(new AssertionError(reason));

    private final SteppedSystem stepped = SteppedSystem.seeded(17);
    private final Rig rig = new Rig();
    private final MeterRegistry meters = new SimpleMeterRegistry();
    private Machine machine = start();

    private Machine start(String... settings) {
        return rig.machine(ORDERS, settings).metrics(meters).start(stepped.system);
    }

    @AfterEach
    void end() {
        stepped.kill(machine);
    }

    private Feed open(String name) {
        return stepped.await(machine.feed(name, "topic-1", 0));
    }

    private static Instant minute(int minute) {
        return Instant.EPOCH.plus(Duration.ofMinutes(minute));
    }

    private static Feed.Item item(long position, int minute, String key, String type) {
        return new Feed.Item(position, minute(minute), List.of(fact(key, type)), Trace.NONE);
    }

    private static List<Feed.Item> notes(int... positions) {
        return IntStream.of(positions)
                .mapToObj(at -> item(at, 0, "k" + at, "note"))
                .toList();
    }

    private void send(Feed feed, long next, Instant upTo, List<Feed.Item> items) {
        stepped.await(feed.send(items, next, upTo, NEVER));
        stepped.runUntilIdle();
    }

    private List<String> keysOf(String type) {
        return rig.facts(type).stream().map(Tuple::key).toList();
    }

    private void pass(int minutes) {
        rig.clock.advance(Duration.ofMinutes(minutes));
        stepped.runUntilIdle();
    }

    /** Both orders are due at minute 10, and the machine is away until minute 60. */
    private void placeTwoAndCrash(String... feeds) {
        Stream.of(feeds).forEach(this::open);
        stepped.await(machine.emit(fact("a", "placed"), fact("b", "placed")));
        stepped.kill(machine);
        pass(60);
        machine = start();
    }

    @Test
    void aSecondSenderAndARestartRepeatNothing() {
        Feed one = open("f");
        Feed other = open("f");
        send(one, 4, Instant.MAX, notes(0, 2));
        send(other, 9, Instant.MAX, notes(0, 2, 5));
        send(one, 7, Instant.MAX, notes(5));
        stepped.kill(machine);
        machine = start();

        assertThat(stepped.await(machine.feed("f", "topic-1", 100)).position()).isEqualTo(9);
        assertThat(keysOf("note")).containsExactly("k0", "k2", "k5");
        assertThat(stepped.await(machine.bookmarks()).get("bowline:feed/f").sequence())
                .isEqualTo(9);
    }

    @ParameterizedTest
    @EnumSource(names = {"WRITE_LOST", "WRITE_LANDED"})
    void aWriteThatFailsIsMadeGood(MemoryDisk.Fault fault) {
        Feed feed = open("f");
        rig.disk.arm(fault, 1);
        CompletableFuture<Done> sent =
                feed.send(notes(0, 1, 2), 3, Instant.MAX, NEVER).toCompletableFuture();
        stepped.await(sent);

        assertThat(rig.disk.struck()).containsExactly(fault);
        assertThat(keysOf("note")).containsExactly("k0", "k1", "k2");
    }

    @Test
    void aRefusedItemIsPassedOnlyOnceItHasBeenDealtWith() {
        Feed feed = open("f");
        Emission falseAnswer = Emission.fact("k2", "note", Map.of("uid", "ship#1", "bindId", "ship"));
        List<Feed.Item> items = List.of(
                item(0, 0, "k0", "note"),
                item(1, 0, "k1", "misspelt"),
                new Feed.Item(2, minute(0), List.of(falseAnswer), Trace.NONE),
                item(3, 0, "k3", "note"));
        assertThatThrownBy(() -> stepped.await(feed.send(
                        items,
                        4,
                        Instant.MAX,
                        (item, reason) -> CompletableFuture.failedStage(new IllegalStateException(reason)))))
                .hasMessageContaining("no input of the programme writes misspelt");
        assertThat(open("f").position()).isOne();

        List<Long> refused = new ArrayList<>();
        stepped.await(feed.send(
                items,
                4,
                Instant.MAX,
                (item, reason) -> CompletableFuture.completedStage(refused.add(item.position()))));
        assertThat(refused).containsExactly(1L, 2L);
        assertThat(keysOf("note")).containsExactly("k0", "k3");
        assertThat(feed.position()).isEqualTo(4);
    }

    @Test
    void anotherSourceUnderTheSameNameIsRefusedUntilTheBookmarkIsDropped() {
        Feed old = open("f");
        send(old, 5, Instant.MAX, notes(4));
        assertThatThrownBy(() -> stepped.await(machine.feed("f", "topic-2", 0)))
                .hasMessageContaining("a position in topic-1, and not in topic-2");

        stepped.await(machine.dropBookmark("bowline:feed/f"));
        assertThatThrownBy(() -> send(old, 6, Instant.MAX, notes(5))).hasMessageContaining("has been dropped");
        stepped.kill(machine);
        machine = start();
        assertThat(stepped.await(machine.bookmarks())).isEmpty();
        assertThat(stepped.await(machine.feed("f", "topic-2", 2)).position()).isEqualTo(2);
    }

    @Test
    void aLogThatHasLostItsPlaceTakesNothingBeyondIt() {
        Feed feed = open("f");
        send(feed, 5, Instant.MAX, notes(4));
        stepped.await(machine.dropBookmark("bowline:feed/f"));
        open("f");

        assertThatThrownBy(() -> send(feed, 6, Instant.MAX, notes(5)))
                .hasMessageContaining("was at 5, but is now at 0");
    }

    @Test
    void positionsMustRise() {
        Feed feed = open("f");
        assertThatThrownBy(() -> feed.send(notes(3, 3), 9, Instant.MAX, NEVER))
                .hasMessageContaining("3 comes before 3");
        assertThatThrownBy(() -> feed.send(notes(3), 3, Instant.MAX, NEVER))
                .isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void anIdleFeedWritesNothing() {
        Feed feed = open("f");
        int commits = rig.disk.stored().size();
        send(feed, 0, minute(0), List.of());
        open("f");

        assertThat(rig.disk.stored()).hasSize(commits);
    }

    @Test
    void aBacklogMeetsDeadlinesAsTheyStoodWhenItWasTaken() {
        placeTwoAndCrash("f");
        stepped.await(machine.emit(fact("queued during recovery", "note")));
        send(open("f"), 2, minute(60), List.of(item(0, 9, "a", "paid"), item(1, 11, "b", "paid")));

        assertThat(keysOf("shipped")).containsExactly("a");
        assertThat(keysOf("lapsed")).containsExactly("b");
    }

    @Test
    void oneItemFromTheFutureEndsNoDeadlineThatTheNextMeets() {
        placeTwoAndCrash("f");
        send(open("f"), 2, minute(60), List.of(item(0, 999, "x", "note"), item(1, 9, "a", "paid")));

        assertThat(keysOf("shipped")).containsExactly("a");
    }

    @Test
    void aLateItemWaitsForTheFeedsThatAreFurtherBehind() {
        placeTwoAndCrash("ahead", "behind");
        CompletableFuture<Done> late = open("ahead")
                .send(List.of(item(0, 11, "b", "paid")), 1, minute(60), NEVER)
                .toCompletableFuture();
        Feed behind = open("behind");
        stepped.runUntilIdle();
        assertThat(late).isNotDone();

        send(behind, 1, minute(60), List.of(item(0, 9, "a", "paid")));
        stepped.await(late);
        assertThat(keysOf("shipped")).containsExactly("a");
        assertThat(keysOf("lapsed")).containsExactly("b");
    }

    @Test
    void aFeedHoldsDeadlinesForAsLongAsItIsHeardFrom() {
        placeTwoAndCrash("f");
        Feed feed = open("f");
        for (int round = 0; round < 5; round++) {
            send(feed, 1, minute(1), notes(0));
            pass(1);
        }
        assertThat(keysOf("lapsed")).isEmpty();
        assertThat(meters.get("bowline.deadlines.overdue").gauge().value()).isEqualTo(55 * 60);

        pass(1);
        assertThat(keysOf("lapsed")).containsExactly("a", "b");
    }

    @Test
    void aFeedThatFillsTheMachineLetsItsDeadlinesMakeRoom() {
        stepped.kill(machine);
        machine = start("limits.state-bytes = 200KiB");
        List<Feed.Item> orders = IntStream.range(0, 400)
                .mapToObj(at -> item(at, 0, "k" + at, "placed"))
                .toList();
        Feed feed = open("f");
        VirtualTime time = new VirtualTime(stepped);
        CompletableFuture<Done> sent =
                feed.send(orders, 400, Instant.MAX, NEVER).toCompletableFuture();
        time.pass(Duration.ofSeconds(2));
        assertThat(feed.position()).isBetween(1L, 399L);

        machine.attendFeeds("f");
        for (int round = 0; round < 200 && !sent.isDone(); round++) {
            rig.clock.advance(Duration.ofMinutes(1));
            time.pass(Duration.ofSeconds(1));
        }
        assertThat(sent).isCompleted();
        assertThat(keysOf("placed")).hasSize(400).doesNotHaveDuplicates();
    }

    private Cancellable attend(String name) {
        Cancellable attending = machine.attendFeeds(name);
        stepped.runUntilIdle();
        return attending;
    }

    @Test
    void feedsThatAreAttendedHoldDeadlinesThroughAPauseOfTheProcess() {
        placeTwoAndCrash("topic/0", "topical");
        attend("topic");
        pass(5);
        send(open("topic/0"), 1, minute(65), List.of(item(0, 9, "a", "paid")));

        assertThat(keysOf("shipped")).containsExactly("a");
        assertThat(keysOf("lapsed")).containsExactly("b");
    }

    @Test
    void aHoldRunsOutOnceTheLastWhoAttendedItsFeedHasLeft() {
        placeTwoAndCrash("f");
        Cancellable old = attend("f");
        Cancellable next = attend("f");
        old.cancel();
        old.cancel();
        stepped.runUntilIdle();
        pass(30);
        next.cancel();
        stepped.runUntilIdle();
        pass(1);
        assertThat(keysOf("lapsed")).isEmpty();

        pass(1);
        assertThat(keysOf("lapsed")).containsExactly("a", "b");
    }

    @Test
    void withNoHoldADeadlineWaitsForNoFeed() {
        stepped.kill(machine);
        machine = start("deadline-hold = 0s");
        send(open("f"), 1, minute(0), List.of(item(0, 0, "a", "placed")));
        attend("f");
        pass(10);

        assertThat(keysOf("lapsed")).containsExactly("a");
    }

    @Test
    void aDroppedFeedHoldsNothing() {
        placeTwoAndCrash("f");
        stepped.await(machine.dropBookmark("bowline:feed/f"));
        stepped.runUntilIdle();

        assertThat(keysOf("lapsed")).containsExactly("a", "b");
    }

    @Test
    void thoseWhoWaitForAHeldDeadlineDoNotLockOutTheFeedThatHoldsIt() {
        placeTwoAndCrash("f");
        stepped.kill(machine);
        machine = start("limits.inbox-submissions = 2");
        stepped.await(machine.started());
        List<CompletionStage<Done>> waiting = List.of(machine.quiescence("a"), machine.quiescence("b"));
        stepped.runUntilIdle();
        assertThatThrownBy(() -> stepped.await(machine.quiescence("c"))).hasMessageContaining("too many callers");

        assertThat(stepped.await(machine.state("a")).clews()).hasSize(1);
        send(open("f"), 0, minute(60), List.of());
        waiting.forEach(stepped::await);
        assertThat(keysOf("lapsed")).containsExactly("a", "b");
    }
}
