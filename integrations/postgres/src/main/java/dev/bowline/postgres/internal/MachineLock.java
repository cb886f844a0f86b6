package dev.bowline.postgres.internal;

import dev.bowline.core.JournalInUseException;
import dev.bowline.core.StorageUnavailableException;
import dev.bowline.persistence.internal.ChangingAccess;
import dev.bowline.persistence.internal.Outages;
import dev.bowline.persistence.internal.Sql;
import dev.bowline.persistence.internal.WriteAccess;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * A process's hold on a machine's advisory lock. A single process holds it alone and the nodes of a cluster share it, so each
 * keeps the other out. A thread of its own tries for the lock, keeps its session alive, and takes it again after a loss, until
 * it is closed. Thread-safe.
 */
public final class MachineLock implements WriteAccess, AutoCloseable {
    private static final Duration BEAT_EVERY = Duration.ofMillis(500);

    /** After an outage, one that has never had the lock leaves it for this long to the one that had. */
    private static final Duration PRECEDENCE = Duration.ofSeconds(3);

    private static final Duration CLOSING_MAX = Duration.ofSeconds(1);

    private final LockSession session;
    private final Consumer<Sql> firstHold;
    private final ChangingAccess access = new ChangingAccess(new Unreachable("it has not connected yet"));
    private final CountDownLatch closing = new CountDownLatch(1);
    private final Thread keeper;

    private boolean hasHeld;
    private boolean wasAway;
    private long yieldsUntilNanos = System.nanoTime();

    private MachineLock(LockSession session, String machineId, Consumer<Sql> firstHold) {
        this.session = session;
        this.firstHold = firstHold;
        this.keeper = new Thread(this::keep, "bowline-lock-" + machineId);
        keeper.setDaemon(true);
    }

    /**
     * Holds the lock alone, at once or not at all.
     *
     * @throws JournalInUseException naming who has it
     * @throws StorageUnavailableException if the database cannot be reached
     */
    public static MachineLock exclusive(Postgres database, String machineId) {
        MachineLock lock = exclusiveWhenFree(database, machineId, sql -> {});
        lock.refuseIfTaken();
        if (lock.state() instanceof Unreachable away) {
            lock.close();
            throw new StorageUnavailableException(away.reason(), new IllegalStateException(away.reason()));
        }
        return lock;
    }

    /**
     * Tries once to hold the lock alone, and goes on trying behind {@link #state}. A fault that will not pass is thrown.
     *
     * @param firstHold done in one transaction when the lock is first had, before anyone is told of that
     */
    public static MachineLock exclusiveWhenFree(Postgres database, String machineId, Consumer<Sql> firstHold) {
        return new MachineLock(new LockSession(database, machineId, false, Postgres.PROCESS), machineId, firstHold)
                .begin();
    }

    /** As {@link #exclusiveWhenFree}, for a hold that others of its kind may share, under this name. */
    public static MachineLock shared(Postgres database, String machineId, String holder, Consumer<Sql> firstHold) {
        return new MachineLock(new LockSession(database, machineId, true, label(holder)), machineId, firstHold).begin();
    }

    /** A holder's name as {@link #otherHolders} gives it: itself, unless it is too long or odd for the server to show. */
    public static String label(String holder) {
        return LockSession.label(holder);
    }

    private MachineLock begin() {
        State first = step();
        if (first instanceof Refused refused) {
            session.release();
            throw refused.cause();
        }
        access.set(first);
        keeper.start();
        return this;
    }

    /** If another has the lock, closes this and throws a {@link JournalInUseException} that names it. */
    public void refuseIfTaken() {
        if (state() instanceof HeldByAnother taken) {
            close();
            throw new JournalInUseException(taken.reason());
        }
    }

    /** Whether the server confirmed the hold when it was last asked. */
    public boolean isHeld() {
        return state() instanceof Held;
    }

    /** The {@linkplain #label labels} of the others that hold the lock now. It blocks. */
    public List<String> otherHolders() {
        return session.otherHolders();
    }

    @Override
    public State state() {
        return access.state();
    }

    @Override
    public Runnable watch(Consumer<State> listener) {
        return access.watch(listener);
    }

    private void keep() {
        try {
            boolean isUrgent = false;
            while (!(state() instanceof Refused)
                    && !closing.await(isUrgent ? 0 : BEAT_EVERY.toMillis(), TimeUnit.MILLISECONDS)) {
                boolean wasHeld = isHeld();
                access.set(step());
                isUrgent = wasHeld && !isHeld();
            }
        } catch (InterruptedException | Error e) {
            access.set(new Refused(new IllegalStateException("the thread that keeps its lock has ended: " + e, e)));
        } finally {
            session.release();
        }
    }

    /** One heartbeat, or one try for the lock. */
    private State step() {
        try {
            session.beat();
            return isHeld() ? HELD : tryToTake();
        } catch (StorageUnavailableException e) {
            session.abandon(e);
            wasAway = true;
            return new Unreachable(String.valueOf(e.getMessage()), Outages.isStarvation(e));
        } catch (RuntimeException e) {
            return new Refused(e);
        }
    }

    private State tryToTake() {
        if (wasAway && !hasHeld) {
            yieldsUntilNanos = System.nanoTime() + PRECEDENCE.toNanos();
        }
        wasAway = false;
        if (System.nanoTime() - yieldsUntilNanos < 0) {
            return session.obstacle().orElse(new Unreachable("the database is back, and its last writer may be too"));
        } else if (!session.tryLock()) {
            Optional<State> obstacle = session.obstacle();
            // If there is none to be seen, its holder has just let go.
            if (obstacle.isPresent() || !session.tryLock()) {
                return obstacle.orElse(new Unreachable("its lock is changing hands"));
            }
        }
        if (!hasHeld) {
            session.transact(firstHold);
            hasHeld = true;
        }
        return HELD;
    }

    /** Frees the lock before it returns, unless the server does not answer; that then frees it by itself. */
    @Override
    public void close() {
        session.endCallsIfSilent();
        closing.countDown();
        try {
            keeper.join(CLOSING_MAX.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
