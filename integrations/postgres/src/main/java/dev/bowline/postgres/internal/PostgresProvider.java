package dev.bowline.postgres.internal;

import com.typesafe.config.Config;
import dev.bowline.persistence.internal.Archive;
import dev.bowline.persistence.internal.Sql;
import dev.bowline.persistence.internal.Storage;
import dev.bowline.persistence.internal.StorageProvider;
import java.nio.file.Path;
import java.util.Optional;
import javax.sql.DataSource;
import org.apache.pekko.actor.ClassicActorSystemProvider;

/** Opens a machine outside a cluster, which holds its {@link MachineLock} alone. */
public final class PostgresProvider implements StorageProvider {
    private final Optional<DataSource> dataSource;

    public PostgresProvider() {
        this(Optional.empty());
    }

    private PostgresProvider(Optional<DataSource> dataSource) {
        this.dataSource = dataSource;
    }

    @Override
    public StorageProvider through(DataSource given) {
        return new PostgresProvider(Optional.of(given));
    }

    @Override
    public boolean accepts(String url) {
        return url.startsWith(Postgres.SCHEME);
    }

    @Override
    public Storage open(
            ClassicActorSystemProvider system, String machineId, Config journal, Path data, boolean standsBy) {
        Postgres database = Postgres.of(journal, dataSource);
        Catalogue.requireUsable(machineId);
        // Only under the lock, so that the tables do not change under an earlier release that is still writing this
        // machine.
        MachineLock lock = MachineLock.exclusiveWhenFree(database, machineId, sql -> {
            StartChecks.require(sql, database, machineId, data);
            Catalogue.enter(sql, machineId, 1);
        });
        try {
            if (!standsBy) {
                lock.refuseIfTaken();
            }
            return PostgresStorage.of(system, database, machineId, lock, 0, lock::close);
        } catch (RuntimeException e) {
            lock.close();
            throw e;
        }
    }

    @Override
    public Archive archive(Config journal) {
        Postgres database = Postgres.of(journal, dataSource);
        try (Sql sql = database.connect()) {
            Grants.requireToRead(sql, database);
        }
        return new PostgresLogs(database);
    }
}
