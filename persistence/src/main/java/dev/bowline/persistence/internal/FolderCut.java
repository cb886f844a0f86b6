package dev.bowline.persistence.internal;

import static java.util.Objects.requireNonNull;

import dev.bowline.core.BlobStore;
import java.io.FileNotFoundException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Takes the {@link MachineCut} of logs in a data folder, and looks beside them for proof of a loss. It writes no file.
 * A trim waits until the cut is closed, unless it is the first that the folder has.
 */
final class FolderCut {
    private static final String TO_ACCEPT_A_LOSS =
            "run the machine, which makes its snapshot and index afresh once it writes";

    /** The blobs of partitions that were backed up one at a time, and so have a store each. */
    private record Scattered(List<BlobStore> stores) implements BlobStore {
        @Override
        public String put(byte[] content) {
            return stores.get(0).put(content);
        }

        @Override
        public byte[] get(String digest) {
            UncheckedIOException worst = null;
            for (BlobStore store : stores) {
                try {
                    return store.get(digest);
                } catch (UncheckedIOException e) {
                    worst = worst == null || worst.getCause() instanceof FileNotFoundException ? e : worst;
                }
            }
            throw requireNonNull(worst);
        }
    }

    private FolderCut() {}

    static MachineCut of(String id, List<FolderLogs.Location> places) {
        if (!places.get(0).logId().equals(id)) {
            requireEachPartition(id, places);
        }
        Deque<Runnable> opened = new ArrayDeque<>();
        Runnable close = () -> {
            while (!opened.isEmpty()) {
                opened.pop().run();
            }
        };
        try {
            List<MachineCut.Log> logs = new ArrayList<>();
            for (FolderLogs.Location place : places) {
                TrimLock.forReading(place.folder()).ifPresent(lock -> opened.push(lock::close));
                JournalReader reader = place.open(false);
                opened.push(reader::close);
                logs.add(checked(place, reader));
            }
            List<BlobStore> stores = places.stream()
                    .map(FolderLogs.Location::owner)
                    .distinct()
                    .map(MachineFolder::blobs)
                    .toList();
            return new MachineCut(id, logs, new Scattered(stores), stores.size() == 1, close);
        } catch (RuntimeException e) {
            close.run();
            throw e;
        }
    }

    /** For a log that is open, and stays so. */
    static MachineCut of(FolderLogs.Location place, JournalReader reader) {
        Optional<TrimLock> lock = TrimLock.forReading(place.folder());
        Runnable release = () -> lock.ifPresent(TrimLock::close);
        try {
            return new MachineCut(reader.machineId(), List.of(checked(place, reader)), reader.blobs(), true, release);
        } catch (RuntimeException e) {
            release.run();
            throw e;
        }
    }

    private static void requireEachPartition(String id, List<FolderLogs.Location> places) {
        List<String> present = places.stream()
                .filter(place -> place.folder().hasHadJournal())
                .map(FolderLogs.Location::logId)
                .toList();
        int last = LogIds.parse(places.get(places.size() - 1).logId())
                .orElseThrow()
                .index();
        List<String> missing = IntStream.rangeClosed(0, Math.max(1, last))
                .mapToObj(index -> LogIds.ofPartition(id, index))
                .filter(log -> !present.contains(log))
                .toList();
        if (!missing.isEmpty()) {
            throw PartitionCheck.lacking(id, missing, places.get(0).owner().data() + " has only " + present);
        }
    }

    /** The log as it is now. What follows it is read first, since a machine may be writing. */
    static MachineCut.Log checked(FolderLogs.Location place, JournalReader reader) {
        LogEnd.Marks marks = new LogEnd.Marks(new SnapshotFile(place.folder()).provenCommit(), reader.lastIndexed());
        MachineCut.Log log = new MachineCut.Log(reader, reader.source().highest());
        LogEnd.require("the journal " + place.folder().journal(), log.head(), marks, TO_ACCEPT_A_LOSS);
        place.backup()
                .ifPresent(backup -> backup.requireListed(
                        LogIds.parse(log.id()).orElseThrow().index(), log));
        return log;
    }
}
