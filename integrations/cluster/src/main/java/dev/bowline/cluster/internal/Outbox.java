package dev.bowline.cluster.internal;

import static java.util.Objects.requireNonNull;

import dev.bowline.actors.Receipt;
import dev.bowline.actors.Reply;
import dev.bowline.actors.internal.Ingress;
import dev.bowline.actors.internal.Operation;
import dev.bowline.actors.internal.Settings;
import dev.bowline.core.internal.log.Admission;
import dev.bowline.core.internal.log.Submission;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.apache.pekko.Done;
import org.jspecify.annotations.Nullable;

/**
 * One node's submissions to one partition. A single batch is under way at a time, which keeps their order through
 * resends, and lets many share a round trip. Thread-safe.
 */
final class Outbox {

    private record Queued(Submission.Emissions submission, long bytes, CompletableFuture<Reply> reply) {}

    private final Settings limits;
    private final Function<Operation.AppendEach, CompletionStage<List<Reply>>> partition;
    private final String idPrefix =
            Admission.OWN + Long.toString(UUID.randomUUID().getLeastSignificantBits() >>> 1, Character.MAX_RADIX) + "/";
    private final Deque<Queued> waiting = new ArrayDeque<>();
    private long waitingBytes;
    private long idsGiven;
    private boolean sending;
    private CompletableFuture<Reply> last = CompletableFuture.completedFuture(new Receipt(0, 0));

    Outbox(Settings limits, Function<Operation.AppendEach, CompletionStage<List<Reply>>> partition) {
        this.limits = limits;
        this.partition = partition;
    }

    /** One that has no id is given one. A {@code paced} one is taken even if the outbox is full. */
    CompletionStage<Reply> add(Submission.Emissions submission, boolean paced) {
        CompletableFuture<Reply> reply = new CompletableFuture<>();
        synchronized (this) {
            if (!paced && (waiting.size() >= limits.inboxSubmissions() || waitingBytes >= limits.inboxBytes())) {
                return CompletableFuture.completedStage(new Reply.Overloaded());
            }
            String id = submission.id() == null
                    ? idPrefix + Long.toString(++idsGiven, Character.MAX_RADIX)
                    : submission.id();
            waiting.add(new Queued(
                    new Submission.Emissions(submission.emissions(), id, submission.bookmark()),
                    submission.weight(),
                    reply));
            waitingBytes += submission.weight();
            last = reply;
        }
        sendNext();
        return reply;
    }

    /** Completes when all that is here now has its reply. */
    synchronized CompletionStage<Done> flushed() {
        return last.thenApply(reply -> Done.done());
    }

    private void sendNext() {
        List<Queued> batch = takeBatch();
        if (!batch.isEmpty()) {
            partition
                    .apply(new Operation.AppendEach(
                            batch.stream().map(Queued::submission).toList()))
                    .whenComplete((replies, problem) -> settle(batch, replies, problem));
        }
    }

    private synchronized List<Queued> takeBatch() {
        List<Queued> batch = new ArrayList<>();
        long bytes = 0;
        while (!sending
                && !waiting.isEmpty()
                && batch.size() < Ingress.BATCH_SUBMISSIONS_MAX
                && bytes < Ingress.BATCH_BYTES_MAX) {
            bytes += waiting.getFirst().bytes();
            batch.add(waiting.removeFirst());
        }
        waitingBytes -= bytes;
        sending |= !batch.isEmpty();
        return batch;
    }

    /** When a batch is given up, those behind it have waited as long, and are turned away unsent. */
    private void settle(List<Queued> batch, @Nullable List<Reply> given, @Nullable Throwable problem) {
        List<Queued> unsent = new ArrayList<>();
        synchronized (this) {
            sending = false;
            if (problem != null) {
                unsent.addAll(waiting);
                waiting.clear();
                waitingBytes = 0;
            }
        }
        sendNext();
        List<Reply> replies = problem == null
                ? requireNonNull(given)
                : Collections.nCopies(
                        batch.size(), new Reply.Unknown(Verdict.of(problem).reason()));
        for (int i = 0; i < batch.size(); i++) {
            batch.get(i).reply().complete(replies.get(i));
        }
        unsent.forEach(entry -> entry.reply().complete(new Reply.Overloaded()));
    }
}
