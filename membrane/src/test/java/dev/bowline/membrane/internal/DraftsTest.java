package dev.bowline.membrane.internal;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.ManualClock;
import dev.bowline.membrane.Request;
import dev.bowline.membrane.TextEvent;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class DraftsTest {
    private final ManualClock clock = new ManualClock(Instant.EPOCH);
    private final Queue<Runnable> tasks = new ArrayDeque<>();
    private final Drafts drafts = new Drafts(clock, tasks::add, Drafts.KEY_CHARS_MAX + 10);

    private final class Call {
        final Request request;
        final Drafts.Draft draft;

        Call(String key, long offset) {
            JsonObject data = JsonObject.of("knotId", "chat", "uid", "#" + offset);
            request = new Request(offset, key, "inference.request", data, key + offset, 1, JsonObject.EMPTY);
            draft = drafts.of(request);
            draft.begin(1);
        }

        Call says(String text) {
            drafts.append(request, text);
            return this;
        }

        void answers() {
            draft.close(true);
            draft.end();
        }
    }

    /** It asks only when it is told to, and so is as slow as a test wants. */
    private final class Follower {
        final String key;
        TextCursor cursor;

        Follower(String key) {
            this.key = key;
            this.cursor = drafts.after(key, TextCursor.START)
                    .toCompletableFuture()
                    .join()
                    .next();
        }

        CompletableFuture<TextCursor.Step> ask() {
            return drafts.after(key, cursor).toCompletableFuture();
        }

        List<TextEvent> events() {
            List<TextEvent> events = new ArrayList<>();
            for (var step = ask(); step.isDone(); step = ask()) {
                events.addAll(step.join().events());
                cursor = step.join().next();
            }
            return events;
        }

        List<String> news() {
            return events().stream()
                    .map(event -> event.uid() + " " + (event.text().isEmpty() ? event.kind() : event.text()))
                    .toList();
        }
    }

    private void sweep(int times) {
        for (int i = 0; i < times; i++) {
            clock.advance(Drafts.SWEEP_EVERY);
            while (!tasks.isEmpty()) {
                tasks.remove().run();
            }
        }
    }

    @Test
    void aFollowerIsNeverRunOnTheThreadThatGenerates() {
        CompletableFuture<TextCursor.Step> waiting = new Follower("a").ask();

        new Call("a", 1).says("one").says(" two");

        assertThat(waiting).isNotDone();
        assertThat(tasks).hasSize(1);
        tasks.remove().run();
        assertThat(waiting.join().events()).extracting(TextEvent::text).containsExactly("one two");
    }

    @Test
    void aSlowFollowerGetsWholeCallsInOrderAndInSmallSteps() {
        Follower slow = new Follower("a");
        String poem = "x" + "𝄞".repeat(TextCursor.STEP_CHARS_MAX);
        new Call("a", 1).says(poem).answers();
        new Call("a", 2).says("next").answers();
        sweep(Drafts.SWEEPS_KEPT - 1);

        List<TextEvent> events = slow.events();

        assertThat(events).allMatch(event -> event.text().length() <= TextCursor.STEP_CHARS_MAX);
        assertThat(events.stream()
                        .map(event -> event.kind() == TextEvent.Kind.TEXT ? event.text() : "|")
                        .collect(joining()))
                .isEqualTo(poem + "|next|");
    }

    @Test
    void oneThatIsTooSlowIsToldToDiscardItsPart() {
        Follower slow = new Follower("a");
        Call call = new Call("a", 1).says("one");
        assertThat(slow.news()).containsExactly("#1 one");

        call.says(" two").answers();
        sweep(Drafts.SWEEPS_KEPT);

        assertThat(slow.news()).containsExactly("#1 DISCARDED");
    }

    @Test
    void aCharacterThatIsSplitBetweenPiecesArrivesWholeAndHalfOfOneIsReplaced() {
        Follower follower = new Follower("a");
        Call call = new Call("a", 1).says("a\uD834");
        assertThat(follower.news()).containsExactly("#1 a");

        call.says("\uDD1E\uD834").answers();

        assertThat(follower.news()).containsExactly("#1 𝄞?", "#1 ENDED");
    }

    @Test
    void textWithNoRoomIsDiscardedAndItsRoomIsFreeAgain() {
        Follower first = new Follower("a");
        Follower second = new Follower("b");
        Call large = new Call("a", 1).says("x".repeat(Drafts.KEY_CHARS_MAX));
        Call small = new Call("b", 2).says("0123456789");
        first.events();
        assertThat(second.news()).containsExactly("#2 0123456789");

        small.says("!");
        assertThat(second.news()).as("past the machine's limit").containsExactly("#2 DISCARDED");
        large.says("x").says("y").answers();
        assertThat(first.news()).as("past the key's limit").containsExactly("#1 DISCARDED", "#1 ENDED");

        new Call("b", 3).says("more than ten characters");
        assertThat(second.news()).containsExactly("#3 more than ten characters");
    }

    @Test
    void aKeyHasRoomForSoManyCallsAndThoseThatHaveEndedGiveWay() {
        Follower follower = new Follower("a");
        Call oldest = new Call("a", 0).says("x");
        for (int offset = 1; offset <= Drafts.KEY_CALLS_MAX; offset++) {
            new Call("a", offset).says("x");
        }
        assertThat(follower.news()).hasSize(Drafts.KEY_CALLS_MAX);
        oldest.answers();
        assertThat(follower.news()).containsExactly("#0 ENDED");

        new Call("a", 1000).says("late");

        assertThat(follower.news()).containsExactly("#1000 late");
    }

    @Test
    void nothingIsKeptWithNoFollowerOrForOneThatHasGone() {
        new Call("a", 1).says("unheard").answers();
        assertThat(drafts.isEmpty()).isTrue();

        CompletableFuture<TextCursor.Step> abandoned = new Follower("idle").ask();
        new Follower("a");
        sweep(1);
        new Call("a", 2).says("heard by nobody").answers();
        assertThat(abandoned).isDone();
        assertThat(drafts.isEmpty()).isFalse();
        sweep(Drafts.SWEEPS_KEPT - 1);

        assertThat(drafts.isEmpty()).isTrue();
    }
}
