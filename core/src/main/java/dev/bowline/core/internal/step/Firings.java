package dev.bowline.core.internal.step;

import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.log.LogState;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.internal.processor.Processor;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Decides when the retests, lapses, timers and schedules that are due fire, and as of what time. */
final class Firings {
    private record Moment(Instant time, Instant horizon) {}

    private final Processor processor;
    private final LogState log;
    private final StateLimit stateLimit;

    /** That of the submission which was taken last. What it has made due fires as of then, wherever a commit ends. */
    private @Nullable Moment last;

    /** The size of the state before the last firing, if that made it grow. */
    private long sizeToFireAt = Long.MAX_VALUE;

    Firings(Processor processor, LogState log, StateLimit stateLimit) {
        this.processor = processor;
        this.log = log;
        this.stateLimit = stateLimit;
    }

    /** Fires the first that must come before this submission, and says whether there was one. */
    boolean fireOneBefore(MachineState.Stamped next, Instant horizon, CommitDraft draft, MachineState.Writer writer) {
        boolean fired = waitsForTimers(next.submission()) && fire(new Moment(next.time(), horizon), draft, writer);
        last = fired ? null : last;
        return fired;
    }

    void taken(MachineState.Stamped next, Instant horizon) {
        last = waitsForTimers(next.submission()) ? new Moment(next.time(), horizon) : null;
    }

    /** Fires the first that the last submission has made due, and says whether there was one. */
    boolean fireOneOverdue(CommitDraft draft, MachineState.Writer writer) {
        return last != null && fire(last, draft, writer);
    }

    boolean hasOverdue(MachineState.Writer writer) {
        return last != null && !waitForRoom(writer) && log.ledger().timers().hasDueBy(last.horizon());
    }

    private boolean fire(Moment moment, CommitDraft draft, MachineState.Writer writer) {
        LogState.Append firing = dueBy(moment.horizon(), writer);
        if (firing != null) {
            long before = stateLimit.size().bytes();
            draft.wind(firing, moment.time());
            if (!FactTypes.LAPSED.equals(firing.emissions().get(0).payload().text("factType"))) {
                sizeToFireAt = stateLimit.size().bytes() > before ? before : Long.MAX_VALUE;
            }
        }
        return firing != null;
    }

    /** Retests come first, since they may move a deadline. The rest come in the order of their times. */
    private LogState.@Nullable Append dueBy(Instant horizon, MachineState.Writer writer) {
        boolean hasRoom = !waitForRoom(writer);
        if (hasRoom && !processor.retests().isEmpty()) {
            return new LogState.Append(
                    List.of(processor.retests().next(log.ledger().timers(), horizon)));
        }
        long lapse = processor.lapses().nextDue();
        if (lapse != Long.MAX_VALUE && !horizon.isBefore(Instant.ofEpochMilli(lapse))) {
            long millis = log.ledger()
                    .nextDeadline()
                    .filter(due -> hasRoom && due.isBefore(horizon))
                    .orElse(horizon)
                    .toEpochMilli();
            if (lapse <= millis) {
                return new LogState.Append(List.of(processor.lapses().dueBy(millis)));
            }
        }
        return hasRoom ? log.firingBy(horizon, writer.limits()) : null;
    }

    /** When the first is due, which may be long past. */
    Optional<Instant> nextDue() {
        long lapse = processor.retests().isEmpty() ? processor.lapses().nextDue() : 0;
        Optional<Instant> timer = log.ledger().nextDeadline();
        return lapse == Long.MAX_VALUE
                        || timer.filter(due -> due.toEpochMilli() < lapse).isPresent()
                ? timer
                : Optional.of(Instant.ofEpochMilli(lapse));
    }

    /** Timers that make requests must not outrun the answers. Those that free memory never wait. */
    boolean waitForRoom(MachineState.Writer writer) {
        return stateLimit.size().bytes() > sizeToFireAt
                && stateLimit.isSwamped(writer)
                && log.ledger().hasOpenRequests();
    }

    /** A question, snapshot or bookmark appends nothing. Nor may a start, until its programme has been taken and its journal claimed. */
    private static boolean waitsForTimers(Submission submission) {
        return (submission instanceof Submission.Emissions || submission instanceof Submission.Fed)
                ? !submission.emissions().isEmpty()
                : !(submission instanceof Submission.Question
                        || submission instanceof Submission.SetBookmark
                        || submission instanceof Submission.Snapshot
                        || submission instanceof Submission.Programme);
    }
}
