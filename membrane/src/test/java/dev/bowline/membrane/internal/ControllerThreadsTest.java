package dev.bowline.membrane.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bowline.membrane.ManualClock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;

class ControllerThreadsTest {
    @Test
    void aControllerWhoseCallsAreStuckGetsNoMoreThreadsUntilTheyReturn() throws InterruptedException {
        ManualClock clock = new ManualClock(Instant.EPOCH);
        List<Thread> threads = new ArrayList<>();
        Executor shared = task -> {
            threads.add(new Thread(task));
            threads.get(threads.size() - 1).start();
        };
        Executor hung = new ControllerThreads("hung", shared, clock, Duration.ofSeconds(1));
        Semaphore never = new Semaphore(0);
        CountDownLatch inside = new CountDownLatch(ControllerThreads.STUCK_MAX);
        for (int i = 0; i < ControllerThreads.STUCK_MAX; i++) {
            hung.execute(() -> {
                inside.countDown();
                never.acquireUninterruptibly();
            });
        }
        inside.await();
        assertThat(CompletableFuture.supplyAsync(() -> 1, hung).join())
                .as("while they are merely busy")
                .isOne();

        clock.advance(Duration.ofSeconds(2));
        assertThatThrownBy(() -> hung.execute(() -> {}))
                .isInstanceOf(RejectedExecutionException.class)
                .hasMessageStartingWith("hung was not called");

        never.release(ControllerThreads.STUCK_MAX);
        for (Thread thread : threads) {
            thread.join();
        }
        assertThat(CompletableFuture.supplyAsync(() -> 1, hung).join()).isOne();
    }
}
