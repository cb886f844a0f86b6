package dev.bowline.cluster.internal;

import static java.util.Objects.requireNonNull;

import dev.bowline.actors.MachineException;
import dev.bowline.actors.Receipt;
import dev.bowline.actors.Reply;
import dev.bowline.actors.internal.Ingress;
import dev.bowline.actors.internal.Operation;
import dev.bowline.actors.internal.Settings;
import dev.bowline.core.internal.log.Admission;
import dev.bowline.membrane.AlarmClock;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.apache.pekko.Done;
import org.jspecify.annotations.Nullable;

/**
 * One node's writes to one partition. A single batch is under way at a time, which keeps their order through resends, and lets
 * many share a round trip. Each keeps the time at which it was taken, for the partition's deadlines. Thread-safe.
 */
final class WriteQueue {
    /** For a write that nothing has to clear. */
    static final CompletableFuture<Optional<Reply>> CLEAR = CompletableFuture.completedFuture(Optional.empty());

    /** The heap that a write takes here beside its content: its id, its place, and its caller's stages. */
    private static final int WRITE_BYTES = 500;

    private static final class Queued {
        final long number;
        final Operation.Taken taken;
        final long bytes;
        final CompletableFuture<Optional<Reply>> clearance;
        final CompletableFuture<Reply> reply = new CompletableFuture<>();
        boolean wasPostponed;

        Queued(long number, Operation.Taken taken, CompletableFuture<Optional<Reply>> clearance) {
            this.number = number;
            this.taken = taken;
            this.bytes = taken.write().weight();
            this.clearance = clearance;
        }
    }

    /** Someone who waits for the writes up to this one, until that tick. */
    private record Flush(long number, @Nullable String key, long lastTick, CompletableFuture<Done> done) {}

    private final Settings limits;
    private final WriteQueueRoom room;
    private final AtomicLong footprint = new AtomicLong();
    private final AlarmClock clock;
    private final Function<List<Operation.Taken>, CompletionStage<List<Reply>>> partition;
    private final String idPrefix;
    private final Deque<Queued> waiting = new ArrayDeque<>();
    private final List<Flush> flushes = new ArrayList<>();
    private List<Queued> underWay = List.of();
    private long waitingBytes;
    private long added;
    private long ticks;
    private boolean hasEnded;

    /** The ids that it gives are made from {@code name}, which must be random. */
    WriteQueue(
            Settings limits,
            WriteQueueRoom room,
            AlarmClock clock,
            long name,
            Function<List<Operation.Taken>, CompletionStage<List<Reply>>> partition) {
        this.limits = limits;
        this.room = room;
        this.clock = clock;
        this.partition = partition;
        this.idPrefix = Admission.OWN + Long.toString(name >>> 1, Character.MAX_RADIX) + "/";
    }

    /**
     * A write that has no id is given one. A {@code paced} one is taken even if the queue is full.
     *
     * @param clearance it and all after it wait for this, which may give it a reply so that it is not sent at all
     */
    CompletionStage<Reply> add(Operation.Write write, boolean paced, CompletableFuture<Optional<Reply>> clearance) {
        Queued queued;
        synchronized (this) {
            if (!paced
                    && (waiting.size() >= limits.inboxSubmissions()
                            || waitingBytes >= limits.inboxBytes()
                            || room.isFull(footprint.get()))) {
                return CompletableFuture.completedStage(new Reply.Overloaded());
            }
            added++;
            Operation.Write named =
                    write.id() == null ? write.withId(idPrefix + Long.toString(added, Character.MAX_RADIX)) : write;
            queued = new Queued(added, new Operation.Taken(clock.now(), named), clearance);
            waiting.add(queued);
            waitingBytes += queued.bytes;
        }
        long bytes = WRITE_BYTES + write.footprint();
        count(bytes);
        CompletionStage<Reply> reply = queued.reply.whenComplete((given, problem) -> count(-bytes));
        CompletionStage<Void> unused = clearance.thenRun(() -> sendNext(false));
        return reply;
    }

    private void count(long bytes) {
        footprint.addAndGet(bytes);
        room.add(bytes);
    }

    /** Completes when all that is here now has its reply. With a key, it does not wait for what is put off on other keys. It fails after so many {@link #tick}s, or at once if too many are waiting. */
    synchronized CompletionStage<Done> flushed(@Nullable String key, int ticksMax) {
        Flush flush = new Flush(added, key, ticks + ticksMax, new CompletableFuture<>());
        if (isOver(flush)) {
            return CompletableFuture.completedStage(Done.done());
        } else if (flushes.size() >= limits.inboxSubmissions()) {
            return CompletableFuture.failedStage(new MachineException(
                    MachineException.Problem.DEFECT,
                    "too many callers are waiting (bowline.limits.inbox-submissions)",
                    null));
        }
        flushes.add(flush);
        return flush.done();
    }

    private boolean isOver(Flush flush) {
        for (Iterable<Queued> part : List.<Iterable<Queued>>of(underWay, waiting)) {
            for (Queued queued : part) {
                if (flush.key() == null
                        || !queued.wasPostponed
                        || queued.taken.write().isOn(flush.key())) {
                    return queued.number > flush.number();
                }
            }
        }
        return true;
    }

    /** When it took the oldest write that has no reply, if there is one. */
    synchronized Optional<Instant> backlogSince() {
        return Optional.ofNullable(underWay.isEmpty() ? waiting.peekFirst() : underWay.get(0))
                .map(oldest -> oldest.taken.time());
    }

    /** What the partition has put off goes again now, and otherwise only with the next write. */
    void tick() {
        List<Flush> late = new ArrayList<>(0);
        synchronized (this) {
            ticks++;
            flushes.removeIf(flush -> flush.lastTick() < ticks && late.add(flush));
        }
        late.forEach(flush -> flush.done()
                .completeExceptionally(new MachineException(
                        MachineException.Problem.FAILED,
                        "the partition is away (bowline.cluster.give-up-after): it has not answered this node's earlier writes",
                        null)));
        sendNext(true);
    }

    /** No more ticks will come, and every call fails. So what is put off goes at once, to get a reply. */
    void end() {
        synchronized (this) {
            hasEnded = true;
        }
        sendNext(true);
    }

    private void sendNext(boolean evenIfAllWerePostponed) {
        List<Runnable> completions = new ArrayList<>(0);
        List<Queued> batch = takeBatch(evenIfAllWerePostponed, completions);
        if (!batch.isEmpty()) {
            partition
                    .apply(batch.stream().map(queued -> queued.taken).toList())
                    .whenComplete((replies, problem) -> settle(batch, replies, problem));
        }
        completions.forEach(Runnable::run);
    }

    private synchronized List<Queued> takeBatch(boolean evenIfAllWerePostponed, List<Runnable> completions) {
        if (!underWay.isEmpty()) {
            return List.of();
        }
        List<Queued> batch = new ArrayList<>();
        for (long bytes = 0;
                !waiting.isEmpty()
                        && waiting.getFirst().clearance.isDone()
                        && batch.size() < Ingress.BATCH_SUBMISSIONS_MAX
                        && bytes < Ingress.BATCH_BYTES_MAX; ) {
            Queued next = waiting.removeFirst();
            waitingBytes -= next.bytes;
            bytes += next.bytes;
            next.clearance
                    .join()
                    .ifPresentOrElse(
                            refusal -> completions.add(() -> next.reply.complete(refusal)), () -> batch.add(next));
        }
        if (evenIfAllWerePostponed || hasEnded || batch.stream().anyMatch(queued -> !queued.wasPostponed)) {
            underWay = batch;
        } else {
            putBack(batch);
        }
        flushes.removeIf(
                flush -> isOver(flush) && completions.add(() -> flush.done().complete(Done.done())));
        return underWay;
    }

    private void putBack(List<Queued> oldestFirst) {
        for (int i = oldestFirst.size() - 1; i >= 0; i--) {
            waiting.addFirst(oldestFirst.get(i));
            waitingBytes += oldestFirst.get(i).bytes;
        }
    }

    /** When a batch fails for good, those behind it would too, and are turned away unsent. */
    private void settle(List<Queued> batch, @Nullable List<Reply> given, @Nullable Throwable problem) {
        List<Reply> replies = problem == null
                ? requireNonNull(given)
                : Collections.nCopies(
                        batch.size(), new Reply.Unknown(Verdict.of(problem).reason()));
        List<Queued> postponed = new ArrayList<>(0);
        for (int i = 0; i < batch.size(); i++) {
            if (replies.get(i).equals(Operation.WriteBatch.POSTPONED)) {
                postponed.add(batch.get(i));
            }
        }
        List<Queued> unsent = new ArrayList<>(0);
        synchronized (this) {
            underWay = List.of();
            postponed.forEach(queued -> queued.wasPostponed = true);
            putBack(postponed);
            if (problem != null) {
                unsent.addAll(waiting);
                waiting.clear();
                waitingBytes = 0;
            }
        }
        // What was put off behind a refusal waited only for this reply.
        sendNext(replies.stream().filter(reply -> !(reply instanceof Receipt)).count() > postponed.size());
        for (int i = 0; i < batch.size(); i++) {
            if (!replies.get(i).equals(Operation.WriteBatch.POSTPONED)) {
                batch.get(i).reply.complete(replies.get(i));
            }
        }
        unsent.forEach(queued -> queued.reply.complete(new Reply.Overloaded()));
    }
}
