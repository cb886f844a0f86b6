package dev.bowline.postgres.internal;

import com.typesafe.config.Config;
import dev.bowline.core.JournalInUseException;
import dev.bowline.persistence.internal.Archive;
import dev.bowline.persistence.internal.Sql;
import dev.bowline.persistence.internal.Storage;
import dev.bowline.persistence.internal.StorageProvider;
import java.io.UncheckedIOException;
import org.apache.pekko.actor.ClassicActorSystemProvider;

/** Opens a machine outside a cluster. It holds an advisory lock, so that a second process is refused by name. */
public final class PostgresProvider implements StorageProvider {
    private static final String LOCK_KEY = "hashtextextended(concat(current_schema(), ' bowline ', ?::text), 0)";

    @Override
    public boolean accepts(String url) {
        return url.startsWith(Postgres.SCHEME);
    }

    @Override
    public Storage open(ClassicActorSystemProvider system, String machineId, Config journal) {
        Postgres database = Postgres.of(journal);
        Catalogue.requireUsable(machineId);
        Sql holder = database.connect();
        try {
            if (holder.number("SELECT pg_try_advisory_lock(" + LOCK_KEY + ")::int", machineId) == 0) {
                throw new JournalInUseException("the machine " + machineId + " in " + database + " is being written by "
                        + writerOf(machineId, holder));
            }
            // Only now, so that the tables do not change under an earlier release that is still writing this machine.
            database.transact(sql -> {
                Catalogue.enter(sql, machineId, 1);
                return machineId;
            });
            return PostgresStorage.of(system, database, machineId, () -> unlock(holder));
        } catch (RuntimeException e) {
            unlock(holder);
            throw e;
        }
    }

    @Override
    public Archive archive(Config journal) {
        return new PostgresLogs(Postgres.of(journal));
    }

    private static String writerOf(String machineId, Sql sql) {
        return sql
                .query(
                        "SELECT concat(application_name, ' at ', host(client_addr), ', as server process ', pid)"
                                + " FROM pg_locks JOIN pg_stat_activity USING (pid)"
                                + " WHERE locktype = 'advisory' AND granted AND (classid::bigint << 32 | objid::bigint) = "
                                + LOCK_KEY,
                        row -> row.getString(1),
                        machineId)
                .stream()
                .findFirst()
                .orElse("another process");
    }

    /** Closing alone would free the lock only a moment later, and the machine may be started again at once. */
    private static void unlock(Sql holder) {
        try (holder) {
            holder.execute("SELECT pg_advisory_unlock_all()");
        } catch (UncheckedIOException lost) {
            // The lock went with the connection.
        }
    }
}
