package dev.bowline.persistence.internal;

import static java.util.Objects.requireNonNull;

import dev.bowline.core.BlobStore;
import dev.bowline.core.internal.log.Commit;
import dev.bowline.persistence.Verification;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;

/** A data folder, with a folder for each machine. A new one is built under a hidden name, and appears whole or not at all. */
public record FolderArchive(Path data) implements Archive {
    /** Fills a new machine's folder, and checks it. */
    public interface Builder {
        Verification build(MachineFolder staged) throws IOException;
    }

    @Override
    public Map<String, List<String>> machines() {
        return new FolderLogs(data).machines();
    }

    public List<BlobStore> blobStores() {
        return new FolderLogs(data).folders().stream().map(MachineFolder::blobs).toList();
    }

    @Override
    public JournalReader read(String logId) {
        return new FolderLogs(data).locate(logId).open(true);
    }

    @Override
    public JournalReader openForTrim(String logId) {
        FolderLogs.Location place = new FolderLogs(data).locate(logId);
        WriterLock.requireNotRetired(place.owner());
        try (JournalReader log = place.open(true)) {
            FolderCut.checked(place, log);
        }
        BlobStore blobs = place.owner().blobs();
        return new JournalReader(logId, SqliteStore.forTrimming(place.folder()), blobs);
    }

    @Override
    public void append(String logId, Supplier<Commit> next) {
        FolderLogs.Location place = new FolderLogs(data).locate(logId);
        WriterLock.requireNotRetired(place.owner());
        try (SqliteStore store = SqliteStore.forWriting(place.folder())) {
            Commit commit = next.get();
            store.append(commit.sequence(), CommitCodec.encode(commit));
        }
    }

    /** Where the logs of this machine are, or the one log with this id. */
    List<FolderLogs.Location> locate(String id) {
        List<String> logIds = logsOf(id);
        if (logIds.isEmpty()) {
            throw noMachine(id);
        }
        return logIds.stream().map(new FolderLogs(data)::locate).toList();
    }

    @Override
    public MachineCut cut(String id) {
        return FolderCut.of(id, locate(id));
    }

    @Override
    public MachineCut cut(JournalReader log) {
        return FolderCut.of(new FolderLogs(data).locate(log.machineId()), log);
    }

    @Override
    public Verification receive(MachineCut source, NamedBlobs named, Function<MachineCut, Verification> accept) {
        source.logs().forEach(log -> requireAbsent(log.id()));
        return create(source.machineId(), staged -> {
            PartitionedFolder backup = new PartitionedFolder(staged);
            List<FolderLogs.Location> places = new ArrayList<>();
            source.forEachLog(named, (log, index) -> {
                MachineFolder folder = source.isPartitioned() ? backup.partition(index) : staged;
                places.add(new FolderLogs.Location(log.id(), folder, staged));
                write(log, named, folder);
            });
            // The blobs come second, so all that the logs name are there.
            source.readBlobs(named, staged.blobs()::put);
            if (source.isPartitioned()) {
                backup.seal(source.logs().stream()
                        .map(log -> log.stampAt(log.head()))
                        .toList());
            }
            try (MachineCut copy = FolderCut.of(source.machineId(), places)) {
                return accept.apply(
                        new MachineCut(copy.machineId(), copy.logs(), copy.blobs(), source.countIsKnown(), () -> {}));
            }
        });
    }

    private static void write(MachineCut.Log log, NamedBlobs named, MachineFolder folder) {
        SqliteStore store = SqliteStore.forWriting(folder);
        try (JournalReader copy = new JournalReader(log.id(), store, folder.blobs());
                HeadMark head = new HeadMark(folder.head())) {
            log.copyTrimTables(named, store.trimTables().orElseThrow());
            store.fill(commits -> log.copyTo(
                    named, commit -> commits.accept(new CommitStore.Stored(commit.sequence(), commit.bytes()))));
            head.write(log.head());
            copy.updateIndex(log.head());
        } catch (IOException e) {
            throw new UncheckedIOException("cannot write " + folder.head() + ": " + e, e);
        }
    }

    /** Makes a new machine's folder, which appears once it has been built. */
    public Verification create(String machineId, Builder builder) {
        MachineFolder target = MachineFolder.of(data, machineId);
        PartialFolder.clearAbandoned(data);
        requireAbsent(machineId);
        if (Files.exists(data) && !Files.isDirectory(data)) {
            throw new IllegalArgumentException(data + " is not a folder");
        }
        try (PartialFolder partial = new PartialFolder(target)) {
            Verification found = builder.build(partial.machine());
            Files.move(partial.machine().path(), target.path(), StandardCopyOption.ATOMIC_MOVE);
            DurableFiles.sync(requireNonNull(target.path().toAbsolutePath().getParent()));
            return found;
        } catch (IOException e) {
            throw new UncheckedIOException("cannot write " + target.path() + ": " + e, e);
        }
    }

    private void requireAbsent(String id) {
        Path path = new FolderLogs(data).locate(id).folder().path();
        if (Files.exists(path)) {
            throw new IllegalArgumentException(path + " exists already, and is never overwritten");
        }
    }

    @Override
    public String place() {
        return data.toAbsolutePath().normalize().toString();
    }

    @Override
    public String toString() {
        return data.toString();
    }
}
