package dev.bowline.persistence;

import static java.util.Objects.requireNonNullElse;

import com.typesafe.config.Config;
import dev.bowline.core.Strategies;
import dev.bowline.core.Tuple;
import dev.bowline.persistence.internal.Archive;
import dev.bowline.persistence.internal.FolderArchive;
import dev.bowline.persistence.internal.Importer;
import dev.bowline.persistence.internal.MachineFolder;
import dev.bowline.persistence.internal.NamedBlobs;
import dev.bowline.persistence.internal.StorageProvider;
import dev.bowline.persistence.internal.WriterLock;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The journals in a data folder or a database. A request that cannot be met, such as to overwrite a machine, is an {@link
 * IllegalArgumentException}.
 *
 * <pre>{@code
 * try (Journal orders = Journals.in(Path.of("data")).open("orders")) {
 *     Journals.in(Path.of("backups/monday")).copy(orders);
 * }
 * }</pre>
 */
public final class Journals {
    private final Archive archive;
    private final Strategies strategies;

    private Journals(Archive archive, Strategies strategies) {
        this.archive = archive;
        this.strategies = strategies;
    }

    public static Journals in(Path dataFolder) {
        return new Journals(new FolderArchive(dataFolder), Strategies.standard());
    }

    /** Those in the database that {@code bowline.journal.url} names in these settings. */
    public static Journals at(Config settings) {
        Config journal = settings.getConfig("bowline.journal");
        return new Journals(StorageProvider.of(journal).archive(journal), Strategies.standard());
    }

    /** The folder that a machine has, or would have, in a data folder. */
    public static Path folderOf(Path dataFolder, String machineId) {
        return MachineFolder.of(dataFolder, machineId).path();
    }

    /** The same journals, to be replayed with knot strategies or an integrator of your own. */
    public Journals with(Strategies own) {
        return new Journals(archive, own);
    }

    /** The ids of the machines, with one for each partition of a partitioned machine. */
    public List<String> machineIds() {
        return archive.logIds();
    }

    public Journal open(String machineId) {
        return new Journal(archive.read(machineId), strategies);
    }

    /** Copies a journal as it is now, and the blobs that it names, to here. Then it verifies the copy. */
    public Verification copy(Journal source) {
        NamedBlobs named = new NamedBlobs();
        return archive.receive(source.reader, named, copy -> Verification.of(copy, strategies, named));
    }

    /** Copies a stopped machine from a data folder to here. No machine starts on that folder again. */
    public Verification move(Path dataFolder, String machineId) {
        MachineFolder folder = MachineFolder.of(dataFolder, machineId);
        // Held throughout, so that nothing is acknowledged in the folder after it was read.
        try (WriterLock lock = WriterLock.acquire(folder);
                Journal source = in(dataFolder).open(machineId)) {
            folder.deletePartials();
            Verification found = copy(source);
            folder.retire("it was moved to " + archive);
            return found;
        } catch (IOException e) {
            throw new UncheckedIOException("cannot move " + folder.path() + ": " + e, e);
        }
    }

    /**
     * Makes a new machine in this data folder from a bare list of tuples. Its open requests are held until they are retried.
     *
     * @param log gives each tuple to its argument, from offset 0
     * @param until the last offset to keep, which must end a wave; null for all
     * @param blobsFrom a data folder that has the blobs which the log names
     */
    public Verification importLog(
            String machineId, Consumer<Consumer<Tuple>> log, @Nullable Long until, @Nullable Path blobsFrom) {
        if (!(archive instanceof FolderArchive folder)) {
            throw new IllegalArgumentException("a log is imported into a data folder, from which it can be moved");
        }
        NamedBlobs named = new NamedBlobs();
        return folder.create(machineId, copy -> Verification.of(copy, strategies, named), staged -> {
            long last = requireNonNullElse(until, Long.MAX_VALUE);
            try (Importer importer = new Importer(staged, strategies, Instant.now(), last)) {
                log.accept(tuple -> {
                    importer.accept(tuple);
                    if (tuple.offset() <= last) {
                        named.note(tuple);
                    }
                });
                long tuples = importer.finish();
                if (tuples == 0 || (until != null && tuples <= until)) {
                    throw new IllegalArgumentException(
                            "the log has " + (tuples == 0 ? "no tuples" : "no offset " + until));
                }
            }
            for (MachineFolder source :
                    blobsFrom == null ? List.<MachineFolder>of() : new FolderArchive(blobsFrom).machines()) {
                named.readFrom(source.blobs(), staged.blobs()::put);
            }
        });
    }

    @Override
    public String toString() {
        return archive.toString();
    }
}
