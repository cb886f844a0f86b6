package dev.bowline.persistence.internal;

import dev.bowline.core.BlobStore;
import org.apache.pekko.actor.ClassicActorSystemProvider;

/**
 * Where one running machine keeps its commits, snapshots and blobs. It writes through the plugins, and reads the journal itself.
 *
 * @param release called once, when the machine has ended
 */
public record Storage(Plugins plugins, JournalReader journal, Runnable release) {
    /** A store behind Bowline's own plugins. It is closed on release. */
    public static Storage over(
            ClassicActorSystemProvider system, String machineId, CommitStore store, BlobStore blobs) {
        Stores open = Stores.of(system);
        String persistenceId = open.register(machineId, store);
        JournalReader journal = new JournalReader(machineId, store, blobs);
        return new Storage(Plugins.overStore(persistenceId), journal, () -> {
            open.remove(persistenceId);
            journal.close();
        });
    }
}
