package dev.bowline.actors;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.apache.pekko.Done;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A machine's start and end, the resources to release then, and everyone who must be told. Thread-safe. */
final class Lifetime {
    private static final Logger LOG = LoggerFactory.getLogger(Lifetime.class);

    private final CompletableFuture<Done> started = new CompletableFuture<>();
    private final CompletableFuture<Done> ended = new CompletableFuture<>();
    private final Deque<Runnable> releases = new ArrayDeque<>();
    private final AtomicLong tickets = new AtomicLong();
    private final Map<Long, Consumer<MachineException>> waiting = new ConcurrentHashMap<>();
    private volatile @Nullable MachineException ending;
    private volatile long lastSequence;

    /** Closing a journal waits for a write that has stalled, and meanwhile other machines need a thread in this one's place. */
    private record Blocking(Runnable release) implements ForkJoinPool.ManagedBlocker {
        @Override
        public boolean block() {
            release.run();
            return true;
        }

        @Override
        public boolean isReleasable() {
            return false;
        }
    }

    /** Runs at the end, before those that were added earlier. */
    synchronized void onEnd(Runnable release) {
        releases.push(release);
    }

    /** Calls {@code aborted} when the machine ends, or now if it has, unless the result has come by then. */
    void guard(CompletableFuture<?> result, Consumer<MachineException> aborted) {
        Long ticket = tickets.getAndIncrement();
        waiting.put(ticket, aborted);
        CompletionStage<?> unused = result.whenComplete((value, problem) -> waiting.remove(ticket));
        MachineException cause = ending;
        if (cause != null) {
            aborted.accept(cause);
        }
    }

    void start() {
        started.complete(Done.done());
    }

    /** Releases everything, and only then tells those who wait, so that they can open the journal again at once. */
    void end(MachineException cause, long lastCommit) {
        release();
        lastSequence = lastCommit;
        ending = cause;
        new TreeMap<>(waiting).values().forEach(aborted -> aborted.accept(cause));
        started.completeExceptionally(cause);
        if (cause.problem() == MachineException.Problem.STOPPED) {
            ended.complete(Done.done());
        } else {
            ended.completeExceptionally(cause);
        }
    }

    synchronized void release() {
        while (!releases.isEmpty()) {
            try {
                ForkJoinPool.managedBlock(new Blocking(releases.pop()));
            } catch (InterruptedException | RuntimeException e) {
                LOG.warn("a machine could not release one of its resources", e);
            }
        }
    }

    /** The last commit that was announced, once the machine has ended. */
    long lastSequence() {
        return lastSequence;
    }

    CompletionStage<Done> started() {
        return started;
    }

    CompletionStage<Done> ended() {
        return ended;
    }
}
