package dev.bowline.actors;

import dev.bowline.actors.internal.Operation;
import dev.bowline.core.internal.log.Outcome;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.membrane.AlarmClock;
import dev.bowline.membrane.Stages;
import dev.bowline.persistence.Trim;
import dev.bowline.persistence.internal.BlobSweep;
import dev.bowline.persistence.internal.Outages;
import dev.bowline.persistence.internal.Stores;
import dev.bowline.persistence.internal.Trimming;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Trims a running machine's log, one trim at a time: when a caller asks, and by its clock if {@code bowline.journal.keep} is set. Only
 * the machine actor's thread calls it, and the work is done on others.
 */
final class Retention {
    private static final Logger LOG = LoggerFactory.getLogger(Retention.class);

    /** So the log holds at most a quarter more than its span. */
    private static final int TRIMS_PER_SPAN = 4;

    private static final Duration INTERVAL_MIN = Duration.ofSeconds(1);
    private static final Duration INTERVAL_MAX = Duration.ofDays(1);

    /** The longest wait after a start or a failure. A machine that is restarted often must be trimmed too. */
    private static final Duration SOON = Duration.ofMinutes(1);

    private record Asked(Operation.TrimLog order, CompletableFuture<Trim> result) {}

    private final Setup setup;
    private final Inbox inbox;
    private final Upkeep upkeep;
    private final NamedReaders readers;
    private final Executor machineThread;

    /** The first is under way. */
    private final Deque<Asked> queue = new ArrayDeque<>();

    private AlarmClock.Alarm alarm = () -> {};
    private boolean stopped;

    Retention(Setup setup, Inbox inbox, Upkeep upkeep, NamedReaders readers, Executor machineThread) {
        this.setup = setup;
        this.inbox = inbox;
        this.upkeep = upkeep;
        this.readers = readers;
        this.machineThread = machineThread;
    }

    /** Call once the machine has started. A journal in memory, as the test kit's is, needs no trimming. */
    void start() {
        setup.settings()
                .keep()
                .filter(keep -> Trimming.isPossible(setup.journal()))
                .ifPresent(keep -> {
                    setup.meters().trimmed(setup.clock().now());
                    trimAt(keep, setup.clock().now().plus(soon(keep)));
                });
    }

    private static Duration interval(Duration keep) {
        return Collections.min(
                List.of(Collections.max(List.of(keep.dividedBy(TRIMS_PER_SPAN), INTERVAL_MIN)), INTERVAL_MAX));
    }

    private static Duration soon(Duration keep) {
        return Collections.min(List.of(interval(keep), SOON));
    }

    private void trimAt(Duration keep, Instant time) {
        if (!stopped) {
            alarm = setup.clock().set(time, () -> machineThread.execute(() -> ring(keep)));
        }
    }

    private void ring(Duration keep) {
        if (stopped) {
            return;
        }
        Instant now = setup.clock().now();
        // One partition sweeps the blobs of all.
        trim(new Operation.TrimLog(Trimming.cutoff(now, keep), setup.partition().index() == 0))
                .whenComplete((trim, problem) -> {
                    if (problem != null && !stopped && !Outages.isOutage(problem)) {
                        LOG.warn(
                                "machine {}: its log could not be trimmed, which will be tried again",
                                setup.id(),
                                problem);
                    }
                    trimAt(keep, now.plus(problem == null ? interval(keep) : soon(keep)));
                });
    }

    /** It completes on the machine actor's thread. */
    CompletionStage<Trim> trim(Operation.TrimLog order) {
        Asked asked = new Asked(order, new CompletableFuture<>());
        queue.add(asked);
        if (queue.size() == 1) {
            begin();
        }
        return asked.result();
    }

    int waiters() {
        return queue.size();
    }

    /** A snapshot that is saved from now on is no older than the checkpoint. */
    private void begin() {
        readers.save();
        upkeep.afterCurrentSave(() -> inbox.enqueue(new Submission.Snapshot(), cut -> run((Outcome.Cut) cut)));
    }

    private void run(Outcome.Cut cut) {
        Operation.TrimLog order = queue.element().order();
        CompletionStage<Trim> trimmed = CompletableFuture.supplyAsync(
                () -> {
                    Trim trim = Trimming.behind(cut, setup.journal(), order.cutoff());
                    return order.sweeps() ? BlobSweep.after(trim, setup.journal()) : trim;
                },
                Stores.of(setup.launcher().system()).disk());
        trimmed.whenComplete((trim, problem) -> machineThread.execute(() -> end(trim, problem)));
    }

    private void end(@Nullable Trim trim, @Nullable Throwable problem) {
        CompletableFuture<Trim> result = queue.remove().result();
        if (!queue.isEmpty()) {
            begin();
        }
        if (problem == null) {
            setup.meters().trimmed(setup.clock().now());
            result.complete(trim);
        } else {
            setup.meters().trimFailed();
            result.completeExceptionally(Stages.causeOf(problem));
        }
    }

    void stop() {
        stopped = true;
        alarm.cancel();
    }
}
