package dev.bowline.actors;

import dev.bowline.actors.internal.Failures;
import dev.bowline.actors.internal.Patience;
import dev.bowline.actors.internal.Settings;
import dev.bowline.core.DamagedJournalException;
import dev.bowline.persistence.internal.Outages;
import dev.bowline.persistence.internal.WriteAccess;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a log's lock and its engine's failures mean: whether it may write, should wait or must give up, and its health. Only the
 * machine actor's thread calls it.
 */
final class Availability {
    private static final Logger LOG = LoggerFactory.getLogger(Availability.class);

    /** A log that has had the same submissions for this long is not ready. */
    private static final Duration STALLED_AFTER = Duration.ofSeconds(10);

    /** Why the machine must end. */
    record GiveUp(
            MachineException.Problem problem,
            String reason,
            @Nullable Throwable cause) {}

    private final String id;
    private final Settings settings;
    private WriteAccess.State access = WriteAccess.HELD;
    private boolean hasStarted;

    /** Why the last engine stopped, until the next has recovered. */
    private @Nullable String fault;

    private boolean faultWillPass;

    /** Whether the application's pool has had no connection for it, since it last recovered. */
    private boolean isStarved;

    private int failures;
    private int outages;

    /** Whether an operator has been told that the log is waiting, and not yet that it is over. */
    private boolean hasWarned;

    Availability(String id, Settings settings) {
        this.id = id;
        this.settings = settings;
    }

    /** The lock has changed hands, or the storage has gone or come back. */
    Optional<GiveUp> accessIs(WriteAccess.State next) {
        WriteAccess.State was = access;
        access = next;
        isStarved |= next instanceof WriteAccess.Unreachable away && away.isStarved();
        if (next instanceof WriteAccess.Refused refused) {
            return Optional.of(new GiveUp(
                    refused.cause() instanceof DamagedJournalException
                            ? MachineException.Problem.DAMAGED
                            : MachineException.Problem.FAILED,
                    Failures.describe(refused.cause()),
                    refused.cause()));
        } else if (next instanceof WriteAccess.HeldByAnother taken) {
            if (hasStarted || !settings.standsBy()) {
                return Optional.of(new GiveUp(
                        MachineException.Problem.FENCED,
                        (hasStarted ? "another writer has taken over its journal: " : "") + taken.reason(),
                        null));
            } else if (!(was instanceof WriteAccess.HeldByAnother)) {
                isStarved = false;
                hasWarned = true;
                LOG.warn("machine {}: standing by, since {}", id, taken.reason());
            }
        } else if (next instanceof WriteAccess.Unreachable away && !(was instanceof WriteAccess.Unreachable)) {
            warnOfOutage(away.reason());
        }
        return Optional.empty();
    }

    /** The engine has stopped. Whatever stops it while the lock is away is put down to that. */
    Optional<GiveUp> engineStopped(Throwable cause, boolean isOutage) {
        String reason = Failures.describe(cause);
        fault = reason;
        faultWillPass = isOutage || !mayWrite();
        isStarved |= Outages.isStarvation(cause);
        if (cause instanceof MachineException hopeless) {
            return Optional.of(new GiveUp(hopeless.problem(), reason, null));
        } else if (cause instanceof DamagedJournalException) {
            return Optional.of(new GiveUp(MachineException.Problem.DAMAGED, reason, cause));
        } else if (faultWillPass) {
            if (outages++ == 0 && !hasWarned) {
                warnOfOutage(reason);
            }
        } else if (++failures > settings.restartsMax()) {
            return Optional.of(new GiveUp(
                    MachineException.Problem.FAILED,
                    "it gave up after " + failures + " failures in a row: " + reason,
                    cause));
        } else {
            LOG.warn("machine {}: recovering from its journal after a failure: {}", id, reason);
        }
        return Optional.empty();
    }

    private void warnOfOutage(String reason) {
        hasWarned = true;
        LOG.warn("machine {}: waiting for its storage: {}", id, reason);
    }

    /** How long to wait before the next engine. */
    Duration backoff() {
        return faultWillPass ? Patience.backoffAfter(settings, outages) : settings.backoffAfter(failures);
    }

    /** An engine has recovered the log. */
    void recovered() {
        fault = null;
        faultWillPass = false;
        isStarved = false;
        if (hasWarned) {
            hasWarned = false;
            LOG.warn("machine {}: its wait is over, and it is the writer", id);
        }
    }

    /** The programme is loaded, or a commit has been written. */
    void wrote() {
        hasStarted = true;
        failures = 0;
        outages = 0;
    }

    boolean mayWrite() {
        return access instanceof WriteAccess.Held;
    }

    /** Whether it waits for something that may take any time, so that a stop should not wait with it. */
    boolean isWaiting() {
        return !mayWrite() || faultWillPass;
    }

    /** The reply to every submission, if this is a standby or is starved. */
    Optional<Reply> refusal() {
        return access instanceof WriteAccess.HeldByAnother
                ? Optional.of(
                        new Reply.Overloaded("the machine " + id + " is a standby, and another process is its writer"))
                : starvation().map(Reply.Overloaded::new);
    }

    /** Why no caller may wait just now: those that do may hold the very connections that the machine waits for. */
    Optional<String> starvation() {
        return isStarved
                ? Optional.of("the machine " + id + " is waiting for a free connection in the application's DataSource")
                : Optional.empty();
    }

    /** {@code underWay} is how long the log has had its oldest submission. */
    Health health(boolean isStopping, Duration underWay) {
        if (isStopping) {
            return health(id, Health.Status.STOPPED, "it is stopping");
        } else if (access instanceof WriteAccess.HeldByAnother taken) {
            return health(id, Health.Status.STANDBY, taken.reason());
        } else if (access instanceof WriteAccess.Unreachable away) {
            return health(id, Health.Status.UNAVAILABLE, away.reason());
        } else if (fault != null) {
            return health(id, Health.Status.UNAVAILABLE, fault);
        } else if (!hasStarted) {
            return health(id, Health.Status.STARTING, null);
        }
        return underWay.compareTo(STALLED_AFTER) > 0
                ? health(
                        id, Health.Status.UNAVAILABLE, "a commit has been under way for " + underWay.toSeconds() + " s")
                : health(id, Health.Status.READY, null);
    }

    /** The health of a log that has ended for this reason. */
    static Health afterEnd(String id, Throwable cause) {
        return cause instanceof MachineException ended && ended.problem() == MachineException.Problem.STOPPED
                ? health(id, Health.Status.STOPPED, null)
                : health(id, Health.Status.FAILED, Failures.describe(cause));
    }

    private static Health health(String id, Health.Status status, @Nullable String reason) {
        return new Health(List.of(new Health.Log(id, status, reason)));
    }
}
