package dev.bowline.persistence.internal;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;

/**
 * The Pekko plugins that hold one machine, and its persistence id in them.
 *
 * @param settings the plugins' sections, if the actor system's settings lack them
 * @param shared whether a second writer could reach the journal while the first still runs
 */
public record Plugins(String journal, String snapshots, String persistenceId, Config settings, boolean shared) {
    /** Bowline's own plugins, over a store that is registered with {@link Stores} under this id. */
    public static Plugins overStore(String persistenceId) {
        return new Plugins(
                "bowline.sqlite.journal", "bowline.sqlite.snapshots", persistenceId, ConfigFactory.empty(), false);
    }

    /** Without the settings, which may hold a password. */
    @Override
    public String toString() {
        return persistenceId + " in " + journal;
    }
}
