package dev.bowline.actors;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.config.Programme;
import dev.bowline.core.Tuple;
import dev.bowline.membrane.Answer;
import dev.bowline.membrane.Policy;
import dev.bowline.membrane.TextEvent;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.Done;
import org.apache.pekko.stream.Attributes;
import org.apache.pekko.stream.javadsl.Sink;
import org.apache.pekko.stream.javadsl.SinkQueueWithCancel;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** {@link Machine#follow}, from a controller's pieces to a follower's events. */
class FollowTest {
    private static final Programme POEMS = Programme.parse("""
            pipeline: poems
            descriptors:
              - id: poem
                when: { wish: wished }
                service: { instruction: Write it., schema: { type: string } }
                writes: written
            """);

    private final SteppedSystem stepped = SteppedSystem.seeded(1);
    private final Rig rig = new Rig();
    private final Writer writer = new Writer();
    private final Machine machine = rig.machine(POEMS).controller(writer).start(stepped.system);

    private final class Follower {
        final List<TextEvent> events = new ArrayList<>();
        final CompletionStage<Done> end;

        Follower(String key) {
            end = machine.follow(key).runForeach(events::add, stepped.system);
            stepped.runUntilIdle();
            assertThat(events.remove(0).kind()).isEqualTo(TextEvent.Kind.JOINED);
        }

        /** Each piece, or the kind of any other event, since this was last asked. */
        List<String> news() {
            stepped.runUntilIdle();
            List<String> news = events.stream()
                    .map(event -> event.text().isEmpty() ? event.kind().name() : event.text())
                    .toList();
            events.clear();
            return news;
        }
    }

    @AfterEach
    void stop() {
        stepped.kill(machine);
    }

    private Writer.Call wish(String key) {
        machine.emit(Rig.fact(key, "wished"));
        return nextCall();
    }

    private Writer.Call nextCall() {
        stepped.runUntilIdle();
        return writer.calls.remove();
    }

    private Writer.Call afterBackoff() {
        stepped.runUntilIdle();
        rig.clock.advance(Policy.DEFAULT.backoff());
        return nextCall();
    }

    @Test
    void piecesReachTheirKeysFollowersAndOnlyTheWholeReplyIsLogged() {
        Follower follower = new Follower("a");
        Follower other = new Follower("b");
        Writer.Call call = wish("a").says("Roses");
        stepped.runUntilIdle();
        assertThat(follower.events).containsExactly(new TextEvent(TextEvent.Kind.TEXT, "poem", "poem#1", "Roses"));

        stepped.hold(SteppedSystem.DISK);
        call.says(" are red").answer().complete(Answer.result("the poem"));
        assertThat(follower.news()).containsExactly("Roses", " are red");
        stepped.release(SteppedSystem.DISK);

        assertThat(follower.news()).as("once it is durable").containsExactly("ENDED");
        assertThat(other.news()).isEmpty();
        assertThat(rig.values("written", "result")).containsExactly("\"the poem\"");
        assertThat(rig.disk.tuples()).map(Tuple::toString).noneMatch(tuple -> tuple.contains("Roses"));
    }

    @Test
    void oneWhoJoinsMidwayGetsTheTextSoFarAndNothingOfCallsThatHaveEnded() {
        new Follower("a");
        wish("a").says("Earlier").answer().complete(Answer.result("Earlier"));
        Writer.Call call = wish("a").says("Roses").says(" are");

        Follower late = new Follower("a");
        call.says(" red");

        assertThat(late.news()).containsExactly("Roses are", " red");
    }

    @Test
    void anAttemptThatTimesOutIsDiscardedAndItsLaterPiecesAreDropped() {
        Follower follower = new Follower("a");
        Writer.Call first = wish("a").says("Roses");
        assertThat(follower.news()).containsExactly("Roses");

        rig.clock.advance(Policy.DEFAULT.timeout());
        assertThat(follower.news()).containsExactly("DISCARDED");
        first.says(" too late");
        Writer.Call second = afterBackoff().says("Violets");
        first.says(" later still");
        second.answer().complete(Answer.result("Violets"));

        assertThat(follower.news()).containsExactly("Violets", "ENDED");
    }

    @Test
    void aCallThatFailsForGoodEndsAndCanBeFollowedWhenItIsRetriedByHand() {
        Follower follower = new Follower("a");
        Writer.Call first = wish("a").says("1");
        assertThat(follower.news()).containsExactly("1");
        first.answer().complete(Answer.result(1));
        afterBackoff().answer().complete(Answer.result(2));
        assertThat(follower.news()).containsExactly("DISCARDED", "ENDED");

        machine.retry("a", "poem#1");
        nextCall().says("Roses");
        assertThat(follower.news()).containsExactly("Roses");
        machine.retry("a", "poem#1");
        nextCall().says("Violets").answer().complete(Answer.result("Violets"));

        assertThat(follower.news()).containsExactly("DISCARDED", "Violets", "ENDED");
    }

    @Test
    void aCancelledCallIsDiscardedAndEnds() {
        Follower follower = new Follower("a");
        Writer.Call call = wish("a").says("Roses");
        assertThat(follower.news()).containsExactly("Roses");

        machine.cancel("a");
        stepped.runUntilIdle();
        call.says(" too late");

        assertThat(follower.news()).containsExactly("DISCARDED", "ENDED");
    }

    @Test
    void aStalledOrThrowingFollowerHoldsNobodyUpAndGetsNothingOfAForgottenKey() {
        SinkQueueWithCancel<TextEvent> stalled = machine.follow("a")
                .runWith(Sink.<TextEvent>queue().addAttributes(Attributes.inputBuffer(1, 1)), stepped.system);
        CompletionStage<Done> throwing = machine.follow("a")
                .drop(1)
                .runForeach(
                        event -> {
                            throw new IllegalStateException("a bug");
                        },
                        stepped.system);
        Follower follower = new Follower("a");
        Writer.Call call = wish("a");
        for (int i = 0; i < 10; i++) {
            call.says("x");
            assertThat(follower.news()).containsExactly("x");
        }
        call.says("secret").answer().complete(Answer.result("done"));
        assertThat(follower.news()).containsExactly("secret", "ENDED");
        assertThat(throwing).isCompletedExceptionally();

        stepped.await(machine.forget("a"));

        TextEvent event;
        do {
            event = stepped.await(stalled.pull()).orElseThrow();
            assertThat(event.text()).doesNotContain("secret");
        } while (event.kind() != TextEvent.Kind.ENDED);
    }

    @Test
    void theStreamCompletesWhenTheMachineStops() {
        Follower follower = new Follower("a");

        machine.stop();

        assertThat(stepped.await(follower.end)).isEqualTo(Done.done());
    }
}
