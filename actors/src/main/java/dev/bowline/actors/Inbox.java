package dev.bowline.actors;

import dev.bowline.actors.internal.Operation;
import dev.bowline.actors.internal.Settings;
import dev.bowline.core.HeapShare;
import dev.bowline.core.internal.log.Outcome;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.internal.step.DeadlineHolds;
import dev.bowline.core.internal.step.MachineState;
import dev.bowline.membrane.AlarmClock;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Every submission that is not yet durable, in order of arrival. The log has three groups of them at most, since Pekko's
 * persistence stash drops messages when it is full: one is being written, one wound, and one waits to be.
 */
final class Inbox {
    private static final int GROUPS_UNDER_WAY = 3;
    private static final long HEAP_BYTES_MAX = HeapShare.SUBMISSIONS.bytes();
    /**
     * A group with less than this fraction of a full one waits until the log has no other. Winding it early would save little,
     * and each group costs a write, for which all who come after must wait.
     */
    private static final int SMALL_GROUP_DIVISOR = 32;

    /**
     * One with no {@code reply} is the machine's own, and is submitted again if its write fails.
     *
     * @param settled gets its outcome, once that is durable
     */
    private record Pending(
            MachineState.Stamped stamped,
            long bytes,
            long footprint,
            @Nullable Consumer<Reply> reply,
            Consumer<Outcome> settled) {}

    /** The last submission of a group that is with the log, and when it went. */
    private record Group(Pending last, long handedNanos) {}

    private final Settings settings;
    private final AlarmClock clock;
    private final DeadlineHolds holds;
    private final Deque<Pending> handed = new ArrayDeque<>();
    private final Deque<Pending> waiting = new ArrayDeque<>();
    private final Deque<Group> groups = new ArrayDeque<>();
    private long waitingBytes;
    private int offered;
    private long offeredBytes;
    private long offeredFootprint;
    private int questions;
    private long batches;

    Inbox(Settings settings, AlarmClock clock, DeadlineHolds holds) {
        this.settings = settings;
        this.clock = clock;
        this.holds = holds;
    }

    boolean isFull() {
        return offered >= settings.inboxSubmissions()
                || offeredBytes >= settings.inboxBytes()
                || offeredFootprint >= HEAP_BYTES_MAX;
    }

    /** How many wait here that bring nothing to append: questions, snapshots and ticks. */
    int questions() {
        return questions;
    }

    /** How many submissions are not yet durable. */
    int depth() {
        return handed.size() + waiting.size() - questions;
    }

    /** Admits a caller's submission. */
    void offer(Submission submission, Consumer<Reply> reply) {
        offer(stamp(submission), reply);
    }

    /** A number for the submissions that a source sends together. */
    long nextBatch() {
        return ++batches;
    }

    /** Admits a submission from the backlog of a source. */
    void offer(Submission submission, String source, MachineState.Intake taken, Instant now, Consumer<Reply> reply) {
        offer(holds.stamp(submission, now, source, taken), reply);
    }

    private void offer(MachineState.Stamped stamped, Consumer<Reply> reply) {
        Submission submission = stamped.submission();
        add(new Pending(stamped, submission.weight(), submission.footprint(), reply, outcome -> {}));
    }

    /** The submission at the time that it is now. */
    MachineState.Stamped stamp(Submission submission) {
        return holds.stamp(submission, clock.now());
    }

    void enqueue(Submission submission, Consumer<Outcome> settled) {
        add(new Pending(stamp(submission), submission.weight(), 0, null, settled));
    }

    /** As {@link #enqueue}, ahead of all that the log does not have. */
    void enqueueFirst(Submission submission, Consumer<Outcome> settled) {
        enqueue(submission, settled);
        waiting.addFirst(waiting.removeLast());
    }

    private void add(Pending pending) {
        waiting.add(pending);
        waitingBytes += pending.bytes();
        count(pending, 1);
    }

    /** The next group for the log; none while it has enough. */
    List<MachineState.Stamped> nextGroup() {
        boolean isSmall = waiting.size() < settings.groupTuples() / SMALL_GROUP_DIVISOR
                && waitingBytes < settings.groupBytes() / SMALL_GROUP_DIVISOR;
        if (groups.size() >= (isSmall ? 1 : GROUPS_UNDER_WAY) || waiting.isEmpty()) {
            return List.of();
        }
        List<MachineState.Stamped> group = new ArrayList<>();
        for (long bytes = 0;
                !waiting.isEmpty() && group.size() < settings.groupTuples() && bytes < settings.groupBytes(); ) {
            Pending next = waiting.remove();
            handed.add(next);
            group.add(next.stamped());
            bytes += next.bytes();
            waitingBytes -= next.bytes();
        }
        groups.add(new Group(handed.getLast(), System.nanoTime()));
        return group;
    }

    /** For how long the log has had the oldest submission that it has; 0 if it has none. */
    long nanosUnderWay() {
        return groups.isEmpty() ? 0 : System.nanoTime() - groups.element().handedNanos();
    }

    /** The log has dealt with the oldest submissions that it had. */
    @SuppressWarnings("ReferenceEquality")
    void settle(List<Outcome> outcomes) {
        for (Outcome outcome : outcomes) {
            Pending pending = handed.remove();
            if (pending == groups.element().last()) {
                groups.remove();
            }
            count(pending, -1);
            pending.settled().accept(outcome);
            if (pending.reply() != null) {
                pending.reply().accept(replyFor(outcome));
            }
        }
    }

    private static Reply replyFor(Outcome outcome) {
        if (outcome instanceof Outcome.Appended appended) {
            return new Receipt(appended.firstOffset(), appended.count());
        } else if (outcome instanceof Outcome.Postponed) {
            return Operation.WriteBatch.POSTPONED;
        }
        return outcome instanceof Outcome.Full full
                ? new Reply.Overloaded(full.reason())
                : new Reply.Refused(((Outcome.Rejected) outcome).reason());
    }

    /**
     * The log has gone. The callers among the oldest {@code suspect} that it had are told; the rest will be judged again. Every
     * source is told too, and sends its backlog again: nothing of that may overtake what came before it.
     */
    void takeBack(int suspect, String reason) {
        int told = Math.min(suspect, handed.size());
        List<Pending> all = Stream.concat(handed.stream(), waiting.stream()).toList();
        handed.clear();
        waiting.clear();
        groups.clear();
        waitingBytes = 0;
        for (int i = 0; i < all.size(); i++) {
            Pending pending = all.get(i);
            if (pending.reply() != null && (i < told || pending.stamped().taken() != null)) {
                count(pending, -1);
                pending.reply().accept(new Reply.Unknown(reason));
            } else {
                waiting.add(heldAgain(pending));
                waitingBytes += pending.bytes();
            }
        }
    }

    /** Puts what the log does not have yet under the holds that there are now. */
    void holdAgain() {
        for (int left = waiting.size(); left > 0; left--) {
            Pending pending = waiting.remove();
            waiting.add(pending.stamped().taken() == null ? heldAgain(pending) : pending);
        }
    }

    /** A hold that ran out while the log was failing to write must not let a deadline fire ahead of the backlogs that come again. */
    private Pending heldAgain(Pending pending) {
        MachineState.Stamped old = pending.stamped();
        MachineState.Stamped held = holds.stamp(old.submission(), old.time());
        return new Pending(held, pending.bytes(), pending.footprint(), pending.reply(), pending.settled());
    }

    /** Gives this reply to each caller whose submission the log does not have. */
    void turnAway(Reply reply) {
        for (int left = waiting.size(); left > 0; left--) {
            Pending pending = waiting.remove();
            if (pending.reply() == null) {
                waiting.add(pending);
            } else {
                waitingBytes -= pending.bytes();
                count(pending, -1);
                pending.reply().accept(reply);
            }
        }
    }

    /** Nothing more will be written, but for what the log may be writing now. */
    void abandon(String reason) {
        takeBack(Integer.MAX_VALUE, reason);
        while (!waiting.isEmpty()) {
            Optional.ofNullable(waiting.remove().reply())
                    .ifPresent(reply -> reply.accept(new Reply.Refused(reason, true)));
        }
    }

    private void count(Pending pending, int sign) {
        if (pending.reply() != null) {
            offered += sign;
            offeredBytes += sign * pending.bytes();
            offeredFootprint += sign * pending.footprint();
        } else if (pending.stamped().submission() instanceof Submission.Question
                || pending.stamped().submission() instanceof Submission.Snapshot
                || pending.stamped().submission() instanceof Submission.Tick) {
            questions += sign;
        }
    }
}
