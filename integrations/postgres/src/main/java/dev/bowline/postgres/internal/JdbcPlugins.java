package dev.bowline.postgres.internal;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import dev.bowline.persistence.internal.Plugins;
import java.util.HashMap;
import java.util.Map;

/** pekko-persistence-jdbc's plugins, set up under ids of their own, so that the host's use of them is not touched. */
final class JdbcPlugins {
    /** A commit may be megabytes long, so few are read at a time. */
    private static final int BATCH_COMMITS = 16;

    private JdbcPlugins() {}

    static Plugins of(Postgres database, Config settings, String logId) {
        String id = "bowline-postgres-" + database.id();
        Map<String, Object> common = Map.of(
                "tables.event_journal.tableName",
                "bowline_journal",
                "tables.event_tag.tableName",
                "bowline_journal_tag",
                "tables.snapshot.tableName",
                "bowline_snapshot",
                "replayBatchSize",
                BATCH_COMMITS,
                // Each machine counts its own failures, and must not be refused for another's.
                "circuit-breaker.max-failures",
                Integer.MAX_VALUE,
                "circuit-breaker.call-timeout",
                "60s");
        // The plugin would put several machines' commits in one transaction, and answer all in the order that they
        // came.
        // Each machine has one write under way, so that is what bounds them.
        Map<String, Object> apart =
                Map.of("batchSize", 1, "parallelism", Integer.MAX_VALUE, "write-response-global-order", false);
        Config journal = ConfigFactory.parseMap(common)
                .withFallback(ConfigFactory.parseMap(apart))
                .withFallback(pool(database, settings, "write-connections"))
                .withFallback(defaults("jdbc-journal"))
                .atKey(id + "-journal");
        Config snapshots = ConfigFactory.parseMap(common)
                .withFallback(pool(database, settings, "connections"))
                .withFallback(defaults("jdbc-snapshot-store"))
                .atKey(id + "-snapshots");
        return new Plugins(id + "-journal", id + "-snapshots", logId, journal.withFallback(snapshots), true);
    }

    private static Config pool(Postgres database, Config settings, String sizeKey) {
        int connections = settings.getInt(sizeKey);
        Map<String, Object> pool = new HashMap<>(Map.of(
                "driver",
                "org.postgresql.Driver",
                "url",
                database.url(),
                "numThreads",
                connections,
                "maxConnections",
                connections,
                "minConnections",
                0,
                "connectionTimeout",
                settings.getDuration("connection-timeout").toMillis(),
                "connectionInitSql",
                database.pooledSessionSql(),
                "properties.socketTimeout",
                "60",
                // Otherwise the error of a failed write quotes its payload.
                "properties.logServerErrorDetail",
                "false"));
        // A plugin that fails as it starts is never started again.
        pool.put("initializationFailTimeout", -1);
        PoolSockets.propertiesFor(database).forEach((name, value) -> pool.put("properties." + name, value));
        database.password().ifPresent(password -> pool.put("password", password));
        return ConfigFactory.parseMap(Map.of("profile", "slick.jdbc.PostgresProfile$"))
                .withFallback(ConfigFactory.parseMap(pool).atKey("db"))
                .atKey("slick");
    }

    private static Config defaults(String plugin) {
        return ConfigFactory.defaultReference(JdbcPlugins.class.getClassLoader())
                .getConfig(plugin);
    }
}
