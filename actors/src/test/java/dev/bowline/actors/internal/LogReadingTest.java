package dev.bowline.actors.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.core.Emission;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Entry;
import java.lang.ref.WeakReference;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** What a reader of a log holds while it stalls, and what it leaves behind. */
class LogReadingTest {
    private static Entry entry(long offset) {
        JsonObject data = JsonObject.of("v", "x".repeat(offset == 3 ? 100_000 : 1));
        return Entry.bare(Emission.fact("k", "t", data).at(offset), Instant.EPOCH);
    }

    @Test
    void aCursorThatStallsLosesWhatItReadAheadAndGoesOnFromItsOffset() {
        List<Long> opened = new ArrayList<>();
        LogCursor cursor = new LogCursor(0, 1, from -> {
            opened.add(from);
            return LongStream.range(from, 2000).mapToObj(LogReadingTest::entry);
        });

        assertThat(cursor.read()).extracting(Entry::offset).containsExactly(0L, 1L, 2L);
        System.gc();
        assertThat(cursor.poll()).isEmpty();
        assertThat(cursor.read())
                .as("a large entry comes alone")
                .extracting(Entry::offset)
                .containsExactly(3L);
        List<Entry> rest = new ArrayList<>();
        while (!cursor.isDone()) {
            rest.addAll(cursor.read());
        }

        assertThat(rest)
                .extracting(Entry::offset)
                .isEqualTo(LongStream.range(4, 2000).boxed().toList());
        assertThat(opened).startsWith(0L, 3L);
    }

    @Test
    void readsBeyondTheLimitWaitInOrderWithoutAThread() {
        List<Runnable> started = new ArrayList<>();
        List<Integer> ran = new ArrayList<>();
        LimitedExecutor two = new LimitedExecutor(started::add, 2);
        List.of(0, 1, 2, 3).forEach(n -> two.execute(() -> ran.add(n)));

        assertThat(started).hasSize(2);
        while (!started.isEmpty()) {
            started.remove(0).run();
        }
        two.execute(() -> {});

        assertThat(ran).containsExactly(0, 1, 2, 3);
        assertThat(started).hasSize(1);
    }

    @Test
    void readersOfAQuietLogShareOneQuestionAndThoseThatLeaveAreForgotten() {
        List<CompletableFuture<Head>> asked = new ArrayList<>();
        HeadWatch watch = new HeadWatch(sequence -> {
            asked.add(new CompletableFuture<>());
            return asked.get(asked.size() - 1);
        });
        CompletableFuture<Head> leaving = watch.after(5);
        WeakReference<?> left = new WeakReference<>(leaving);
        leaving.cancel(false);
        leaving = null;
        CompletableFuture<Head> staying = watch.after(5);

        System.gc();
        assertThat(left.get()).isNull();
        assertThat(asked).hasSize(1);
        asked.get(0).complete(new Head(6, 9));
        assertThat(staying).isCompletedWithValue(new Head(6, 9));
    }
}
