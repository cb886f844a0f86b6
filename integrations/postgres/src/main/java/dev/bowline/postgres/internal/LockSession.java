package dev.bowline.postgres.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.bowline.core.StorageUnavailableException;
import dev.bowline.persistence.internal.Digests;
import dev.bowline.persistence.internal.Sql;
import dev.bowline.persistence.internal.WriteAccess;
import java.io.UncheckedIOException;
import java.net.SocketTimeoutException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The connection on which a {@link MachineLock} is held, and its statements. The server ends it, and so frees the lock, when it
 * has heard nothing for {@code lock-timeout}. One thread at a time may call it, but any may call {@link #otherHolders} and
 * {@link #endCallsIfSilent}.
 */
final class LockSession {
    private static final int LABEL_LENGTH_MAX = 63;
    private static final int LABEL_DIGEST_LENGTH = 12;
    private static final Duration TRANSACTION_MAX = Duration.ofMinutes(1);

    /** A server before version 14 lacks the first of these, and then notices a host that has gone but not a frozen process. */
    private static final String END_WHEN_SILENT = "SELECT set_config(name, value, false) FROM pg_settings JOIN (VALUES"
            + " ('idle_session_timeout', ?), ('idle_in_transaction_session_timeout', ?), ('tcp_user_timeout', ?),"
            + " ('tcp_keepalives_idle', '2'), ('tcp_keepalives_interval', '1'), ('tcp_keepalives_count', ?),"
            + " ('application_name', ?)) AS wanted (name, value) USING (name)";

    /** A server process's id may be used again, so it goes with the time of its start. */
    private static final String IDENTITY = "concat(pid, ' ', extract(epoch FROM backend_start))";

    private record Holder(String identity, String label, boolean shares, String description) {}

    private final Postgres database;
    private final String machineId;
    private final boolean shares;
    private final String label;

    private @Nullable Connection connection;
    private volatile long key;
    private String identity = "";
    private volatile boolean isSilent;

    /** The session that last had the lock for this process. The server may keep it for a while after it has been dropped. */
    private volatile String lastHolder = "";

    LockSession(Postgres database, String machineId, boolean shares, String label) {
        this.database = database;
        this.machineId = machineId;
        this.shares = shares;
        this.label = label;
    }

    static String label(String holder) {
        String plain = holder.replaceAll("[^ -~]", "?");
        if (plain.equals(holder) && holder.length() <= LABEL_LENGTH_MAX) {
            return holder;
        }
        return plain.substring(0, Math.min(plain.length(), LABEL_LENGTH_MAX - LABEL_DIGEST_LENGTH - 1)) + "#"
                + Digests.of(holder.getBytes(UTF_8)).substring(0, LABEL_DIGEST_LENGTH);
    }

    /** Connects if need be, and checks that the server answers and takes writes. A replica would grant the lock to anyone. */
    void beat() {
        if (connection == null) {
            connect();
            isSilent = false;
        }
        if (sql().number("SELECT current_setting('transaction_read_only')::boolean::int") == 1) {
            throw new StorageUnavailableException(
                    database + " is read-only just now", new SQLException("read-only", "25006"));
        }
    }

    private void connect() {
        connection = database.open(database.lockTimeout(), false);
        String millis = String.valueOf(database.lockTimeout().toMillis());
        Sql sql = sql();
        sql.execute(
                END_WHEN_SILENT,
                millis,
                millis,
                millis,
                String.valueOf(Math.min(100, database.lockTimeout().toSeconds())),
                label);
        key = sql.number(
                "SELECT hashtextextended(concat(?::text, ' bowline ', ?::text), 0)", Schema.name(sql), machineId);
        identity = sql.query(
                        "SELECT " + IDENTITY + " FROM pg_stat_activity WHERE pid = pg_backend_pid()",
                        row -> row.getString(1))
                .get(0);
    }

    boolean tryLock() {
        boolean got = sql().number("SELECT pg_try_advisory_lock" + (shares ? "_shared" : "") + "(?)::int", key) == 1;
        if (got) {
            lastHolder = identity;
        }
        return got;
    }

    /** What keeps this process from the lock, if anything does. */
    Optional<WriteAccess.State> obstacle() {
        List<Holder> holders = holders(sql()).stream()
                .filter(holder -> !(shares && holder.shares()))
                .toList();
        if (holders.isEmpty()) {
            return Optional.empty();
        } else if (holders.get(0).identity().equals(lastHolder)) {
            return Optional.of(
                    new WriteAccess.Unreachable(database + " has yet to end the lost connection that holds its lock"));
        }
        return Optional.of(new WriteAccess.HeldByAnother("the machine " + machineId + " in " + database
                + " is being written by " + (holders.get(0).shares() ? "a cluster: " : "")
                + holders.stream().map(Holder::description).collect(Collectors.joining("; "))));
    }

    List<String> otherHolders() {
        try (Sql sql = database.connect()) {
            return holders(sql).stream()
                    .filter(holder -> !holder.identity().equals(lastHolder))
                    .map(Holder::label)
                    .toList();
        }
    }

    private List<Holder> holders(Sql sql) {
        return sql.query(
                "SELECT " + IDENTITY + ", coalesce(application_name, ''), mode = 'ShareLock',"
                        + " concat(application_name, ' at ' || host(client_addr), ', as server process ', pid)"
                        + " FROM pg_locks LEFT JOIN pg_stat_activity USING (pid)"
                        + " WHERE locktype = 'advisory' AND granted AND objsubid = 1"
                        + " AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"
                        + " AND (classid::bigint << 32 | objid::bigint) = ? ORDER BY pid",
                row -> new Holder(row.getString(1), row.getString(2), row.getBoolean(3), row.getString(4)),
                key);
    }

    /** The work may wait for other sessions' locks, so it has longer than a heartbeat. */
    void transact(Consumer<Sql> work) {
        waitAtMost(TRANSACTION_MAX);
        sql().inTransaction(sql -> {
            work.accept(sql);
            return sql;
        });
        waitAtMost(database.lockTimeout());
    }

    private void waitAtMost(Duration patience) {
        try {
            requireNonNull(connection).setNetworkTimeout(Runnable::run, (int) patience.toMillis());
        } catch (SQLException e) {
            throw database.failure(e);
        }
    }

    private Sql sql() {
        return new Sql(requireNonNull(connection), database::failure);
    }

    /** Closing alone would free the lock only a moment later, and the machine may be started again at once. */
    void release() {
        try {
            if (connection != null) {
                sql().execute("SELECT pg_advisory_unlock_all()");
            }
        } catch (UncheckedIOException lost) {
            // The lock goes with the connection.
        } finally {
            drop();
        }
    }

    /** Gives the connection up after this fault. The next {@link #beat} makes another. */
    void abandon(StorageUnavailableException fault) {
        drop();
        isSilent = Stream.<Throwable>iterate(fault, Objects::nonNull, Throwable::getCause)
                .anyMatch(SocketTimeoutException.class::isInstance);
        endCallsIfSilent();
    }

    /** A server that did not answer here will not answer the pools' calls either. */
    void endCallsIfSilent() {
        if (isSilent) {
            database.connector().breakPooled();
        }
    }

    private void drop() {
        try {
            if (connection != null) {
                sql().close();
            }
        } catch (UncheckedIOException lost) {
            // It is closed all the same.
        } finally {
            connection = null;
        }
    }
}
