package dev.bowline.persistence.internal;

import dev.bowline.core.StorageUnavailableException;
import java.io.FileNotFoundException;
import java.security.GeneralSecurityException;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.apache.pekko.persistence.RecoveryTimedOut;

/** Tells the faults of storage that will pass from those that somebody must mend. */
public final class Outages {
    /** The SQLSTATE that Bowline gives when the application's pool has no connection free. No server uses it. */
    public static final String POOL_EXHAUSTED = "53B01";

    private static final int CAUSES_MAX = 20;

    /** How the SQLSTATEs of passing faults begin. */
    private static final List<String> PASSING = List.of(
            "08", // no connection
            "25006", // a read-only server, as during a failover
            "25P03", // the server ended an idle transaction
            "40001", // a conflict with another transaction, or with recovery
            "40P01", // a deadlock
            "53", // the server is out of connections, memory or disk
            "55000", // the database accepts no connections just now
            "55P03", // a lock was not granted in time
            "57"); // the server is starting or stopping, or has ended the statement or the session

    /** The driver gives this when the server wants a password and has none, or has no TLS. */
    private static final String REJECTED = "08004";

    private Outages() {}

    /** Whether this, or what caused it, is a fault that will pass. */
    public static boolean isOutage(Throwable problem) {
        if (causes(problem).anyMatch(Outages::isBadTrust)) {
            return false;
        }
        return causes(problem)
                .anyMatch(cause -> cause instanceof StorageUnavailableException
                        || (cause instanceof SQLException sql && passes(sql)));
    }

    /** As {@link #isOutage(Throwable)}, for a failure in these plugins. A server that does not answer in time is away too. */
    public static boolean isOutage(Throwable problem, Plugins plugins) {
        return isOutage(problem)
                || (plugins.shared()
                        && causes(problem)
                                .anyMatch(cause ->
                                        cause instanceof TimeoutException || cause instanceof RecoveryTimedOut));
    }

    /** Whether this is an outage that lasts until the application gives a connection back. */
    public static boolean isStarvation(Throwable problem) {
        return states(problem).anyMatch(POOL_EXHAUSTED::equals);
    }

    public static boolean hasState(Throwable problem) {
        return states(problem).findAny().isPresent();
    }

    private static Stream<String> states(Throwable problem) {
        return causes(problem)
                .flatMap(cause ->
                        cause instanceof SQLException sql ? Stream.ofNullable(sql.getSQLState()) : Stream.empty());
    }

    /** A pool that times out takes the state of its last failure to connect, and has none if it was only busy. */
    private static boolean passes(SQLException e) {
        String state = e.getSQLState();
        return state == null
                ? e instanceof SQLTransientConnectionException
                : !state.equals(REJECTED) && PASSING.stream().anyMatch(state::startsWith);
    }

    /** The driver reports a wrong or missing certificate as a failed connection. */
    private static boolean isBadTrust(Throwable cause) {
        return cause instanceof GeneralSecurityException
                || cause instanceof FileNotFoundException
                || (cause instanceof SQLException
                        && String.valueOf(cause.getMessage()).contains("could not be verified by hostnameverifier"));
    }

    private static Stream<Throwable> causes(Throwable problem) {
        return Stream.iterate(problem, Objects::nonNull, Throwable::getCause).limit(CAUSES_MAX);
    }
}
