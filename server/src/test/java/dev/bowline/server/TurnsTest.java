package dev.bowline.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;

// Most requests are watched by when their work starts.
@SuppressWarnings("FutureReturnValueIgnored")
class TurnsTest {
    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private final Turns turns = new Turns(tasks::add);
    private final Map<String, CompletableFuture<String>> started = new LinkedHashMap<>();

    /** The first letter of the name is its key. */
    private CompletableFuture<String> ask(String name, BooleanSupplier isGone) {
        return turns.take(
                        new Turns.Line("history", name.charAt(0), 2),
                        isGone,
                        () -> started.computeIfAbsent(name, first -> new CompletableFuture<>()))
                .toCompletableFuture();
    }

    private Iterable<String> started() {
        while (!tasks.isEmpty()) {
            tasks.remove().run();
        }
        return started.keySet();
    }

    @Test
    void aFewKeysAreServedAtOnceAndEachGoesBehindTheOthers() {
        for (String name : "a1 a2 a3 b1 b2 c1".split(" ", -1)) {
            ask(name, () -> false);
        }
        assertThat(started()).containsExactly("a1", "b1");
        started.get("a1").completeExceptionally(new IllegalStateException());
        assertThat(started()).containsExactly("a1", "b1", "c1");
        started.get("b1").complete("");
        assertThat(started()).containsExactly("a1", "b1", "c1", "a2");

        var blob = turns.take(new Turns.Line("blobs"), () -> false, () -> CompletableFuture.completedStage("picture"));
        assertThat(started()).hasSize(4);
        assertThat(blob).isCompletedWithValue("picture");
    }

    @Test
    void theWorkOfAClientThatHasGoneNeverStarts() {
        AtomicBoolean isGone = new AtomicBoolean();
        ask("a1", () -> false);
        CompletableFuture<String> dropped = ask("a2", isGone::get);
        ask("a3", () -> false);
        assertThat(started()).containsExactly("a1");

        isGone.set(true);
        started.get("a1").complete("");

        assertThat(started()).containsExactly("a1", "a3");
        assertThat(dropped).isCompletedExceptionally();
    }
}
