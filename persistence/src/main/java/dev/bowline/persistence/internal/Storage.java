package dev.bowline.persistence.internal;

import dev.bowline.core.BlobStore;
import dev.bowline.core.JournalInUseException;
import java.util.function.Function;
import org.apache.pekko.actor.ClassicActorSystemProvider;

/**
 * Where one running machine keeps its commits, snapshots and blobs. It writes through the plugins, and reads the journal itself.
 *
 * @param access the machine recovers and writes only while this is held
 * @param release called once, when the machine has ended
 */
public record Storage(Plugins plugins, JournalReader journal, WriteAccess access, Runnable release) {
    /** A store behind Bowline's own plugins. It is closed on release. */
    public static Storage over(
            ClassicActorSystemProvider system, String machineId, CommitStore store, BlobStore blobs) {
        return over(system, machineId, store, blobs, WriteAccess.ALWAYS);
    }

    /** The store in a machine's folder. If another process is writing that, a standby waits for it and any other is refused. */
    public static Storage inFolder(
            ClassicActorSystemProvider system,
            String machineId,
            MachineFolder folder,
            Function<MachineFolder, CommitStore> opener,
            boolean standsBy) {
        LeftBehind.refuseInFolder(folder.data(), machineId);
        FileBlobStore blobs = new FileBlobStore(folder);
        try {
            CommitStore store = opener.apply(folder);
            return over(system, machineId, store, blobs.forWriterOf(store));
        } catch (JournalInUseException refusal) {
            if (!standsBy) {
                throw refusal;
            }
            AwaitedStore store = AwaitedStore.after(refusal, folder, opener);
            return over(system, machineId, store, blobs.forWriterOf(store), store.access());
        }
    }

    private static Storage over(
            ClassicActorSystemProvider system,
            String machineId,
            CommitStore store,
            BlobStore blobs,
            WriteAccess access) {
        return over(system, store, new JournalReader(machineId, store, blobs), access, false);
    }

    /**
     * A store behind Bowline's own plugins, whose reader is closed on release.
     *
     * @param shared see {@link Plugins#shared}
     */
    public static Storage over(
            ClassicActorSystemProvider system,
            CommitStore store,
            JournalReader journal,
            WriteAccess access,
            boolean shared) {
        Stores open = Stores.of(system);
        String persistenceId = open.register(journal.machineId(), store);
        return new Storage(Plugins.overStore(persistenceId, shared), journal, access, () -> {
            open.remove(persistenceId);
            journal.close();
        });
    }
}
