package dev.bowline.persistence.internal;

/**
 * The Pekko plugins that hold one machine, and its persistence id in them.
 *
 * @param shared whether a second writer could reach the journal while the first still runs
 */
public record Plugins(String journal, String snapshots, String persistenceId, boolean shared) {
    private static final String OWN_SNAPSHOTS = "bowline.sqlite.snapshots";

    /** Bowline's own plugins, over a store that is registered with {@link Stores} under this id. */
    public static Plugins overStore(String persistenceId, boolean shared) {
        return new Plugins("bowline.sqlite.journal", OWN_SNAPSHOTS, persistenceId, shared);
    }

    /** Bowline's own stores keep only the latest. */
    boolean keepsOldSnapshots() {
        return !snapshots.equals(OWN_SNAPSHOTS);
    }
}
