package dev.bowline.postgres.internal;

import com.typesafe.config.Config;
import dev.bowline.core.JournalInUseException;
import dev.bowline.persistence.internal.Plugins;
import dev.bowline.persistence.internal.Storage;
import dev.bowline.persistence.internal.StorageProvider;
import java.io.UncheckedIOException;
import org.apache.pekko.actor.ClassicActorSystemProvider;

/** Opens a machine outside a cluster. It holds an advisory lock, so that a second process is refused by name. */
public final class PostgresProvider implements StorageProvider {
    private static final String LOCK_KEY = "hashtextextended(current_schema() || ' bowline ' || ?, 0)";

    @Override
    public boolean accepts(String url) {
        return url.startsWith(Postgres.SCHEME);
    }

    @Override
    public Storage open(ClassicActorSystemProvider system, String machineId, Config journal) {
        Postgres database = Postgres.of(journal);
        database.transact(session -> {
            Catalogue.enter(session, machineId, 1);
            return machineId;
        });
        Plugins plugins = JdbcPlugins.of(system, database, machineId);
        Session holder = database.connect();
        try {
            if (holder.number("SELECT pg_try_advisory_lock(" + LOCK_KEY + ")::int", machineId) == 0) {
                throw new JournalInUseException("the machine " + machineId + " in " + database + " is being written by "
                        + writerOf(machineId, holder));
            }
        } catch (RuntimeException e) {
            holder.close();
            throw e;
        }
        return new Storage(plugins, PostgresBlobs.in(database), () -> unlock(holder));
    }

    private static String writerOf(String machineId, Session session) {
        return session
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
    private static void unlock(Session holder) {
        try (holder) {
            holder.execute("SELECT pg_advisory_unlock_all()");
        } catch (UncheckedIOException lost) {
            // The lock went with the connection.
        }
    }
}
