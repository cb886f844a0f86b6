package dev.bowline.persistence.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bowline.core.DamagedJournalException;
import dev.bowline.persistence.internal.ReadCache.Part;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReadCacheTest {
    private final ReadCache cache = new ReadCache(100_000);
    private final AtomicInteger loads = new AtomicInteger();

    private int read(Part part, long number, long bytes) {
        return cache.get("log", part, number, loads::incrementAndGet, value -> bytes);
    }

    /** As a backlog is read back: many requests from each block, and no block again. */
    @ParameterizedTest
    @ValueSource(longs = {1000, 30_000, 1L << 40})
    void aLogThatIsReadInOrderIsLoadedOnce(long bytes) {
        for (int request = 0; request < 20_000; request++) {
            read(Part.COMMIT, request / 300, bytes);
            read(Part.BLOCK, request / 100, bytes);
        }

        assertThat(loads).hasValue(67 + 200);
    }

    @Test
    void readersOfOneBlockShareItsLoadAndHoldUpNoOther() throws InterruptedException {
        CompletableFuture<Void> begun = new CompletableFuture<>();
        CompletableFuture<String> disk = new CompletableFuture<>();
        Runnable reading = () -> cache.get(
                "log",
                Part.BLOCK,
                0,
                () -> {
                    loads.incrementAndGet();
                    begun.complete(null);
                    return disk.join();
                },
                String::length);
        List<Thread> readers =
                Stream.generate(() -> new Thread(reading)).limit(8).toList();
        readers.forEach(Thread::start);
        begun.join();
        while (!readers.stream().allMatch(reader -> reader.getState() == Thread.State.WAITING)) {
            Thread.onSpinWait();
        }

        assertThat(read(Part.BLOCK, 1, 10)).isEqualTo(2);
        disk.complete("block");
        for (Thread reader : readers) {
            reader.join();
        }
        assertThat(loads).hasValue(2);
    }

    @Test
    void aFailedLoadThrowsItsOwnExceptionAndIsTriedAgain() {
        DamagedJournalException damage = new DamagedJournalException("commit 1 is missing");
        assertThatThrownBy(() -> cache.get(
                        "log",
                        Part.COMMIT,
                        1,
                        () -> {
                            throw damage;
                        },
                        value -> 0))
                .isSameAs(damage);

        assertThat(read(Part.COMMIT, 1, 10)).isEqualTo(1);
    }

    @Test
    void aValueOfNegativeSizeIsNotKept() {
        assertThat(List.of(read(Part.COMMIT, 1, -1), read(Part.COMMIT, 1, -1))).containsExactly(1, 2);
    }

    @Test
    void aClosedLogLeavesNothing() {
        read(Part.COMMIT, 1, 10);
        cache.forget("another");
        assertThat(read(Part.COMMIT, 1, 10)).isEqualTo(1);

        cache.forget("log");
        assertThat(read(Part.COMMIT, 1, 10)).isEqualTo(2);
    }
}
