package dev.bowline.persistence.internal;

import dev.bowline.core.BlobStore;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Finds the logs in a data folder. Each is in a folder of its own id, or is a partition in a {@link PartitionedFolder}. */
record FolderLogs(Path data) {
    /**
     * Where one log is.
     *
     * @param owner the folder that has its blobs
     */
    record Location(String logId, MachineFolder folder, MachineFolder owner) {
        /** Nothing if it was backed up by itself, or is a whole machine. */
        Optional<PartitionedFolder> backup() {
            return folder.equals(owner) ? Optional.empty() : Optional.of(new PartitionedFolder(owner));
        }

        /** Without {@code mayCreateFiles} it leaves the folder exactly as it is. */
        JournalReader open(boolean mayCreateFiles) {
            BlobStore blobs = owner.blobs();
            return new JournalReader(
                    logId, SqliteStore.forReading(folder, mayCreateFiles && Files.isWritable(folder.path())), blobs);
        }
    }

    Location locate(String logId) {
        MachineFolder own = MachineFolder.of(data, logId);
        return LogIds.parse(logId)
                .filter(parsed -> !own.hasHadJournal())
                .flatMap(parsed -> {
                    MachineFolder owner = MachineFolder.of(data, parsed.machineId());
                    PartitionedFolder backup = new PartitionedFolder(owner);
                    return backup.exists()
                            ? Optional.of(new Location(logId, backup.partition(parsed.index()), owner))
                            : Optional.empty();
                })
                .orElse(new Location(logId, own, own));
    }

    /** As {@link Archive#machines}. Several folders {@code ID~N} are the partitions of ID, unless that has a folder too. */
    Map<String, List<String>> machines() {
        if (Files.exists(new MachineFolder(data).journal())
                || new PartitionedFolder(new MachineFolder(data)).exists()) {
            throw new IllegalArgumentException(data + ": this is one machine's folder; give the data folder above it");
        }
        Map<String, List<String>> machines = new TreeMap<>();
        List<LogIds.Parsed> apart = new ArrayList<>();
        for (MachineFolder folder : folders()) {
            String id = folder.machineId();
            PartitionedFolder backup = new PartitionedFolder(folder);
            machines.put(id, LogIds.of(id, backup.exists() ? backup.heads().size() : 1));
            LogIds.parse(id).ifPresent(apart::add);
        }
        apart.stream()
                .sorted(Comparator.comparingInt(LogIds.Parsed::index))
                .collect(Collectors.groupingBy(
                        LogIds.Parsed::machineId,
                        Collectors.mapping(
                                log -> LogIds.ofPartition(log.machineId(), log.index()), Collectors.toList())))
                .forEach((id, logs) -> {
                    if (logs.size() > 1 && machines.putIfAbsent(id, logs) == null) {
                        logs.forEach(machines::remove);
                    }
                });
        return machines;
    }

    /** Those of machines, of backups, and of partitions that were backed up one at a time. */
    List<MachineFolder> folders() {
        try {
            return Files.isDirectory(data) ? MachineFolder.allIn(data) : List.of();
        } catch (IOException e) {
            throw new UncheckedIOException("cannot read " + data + ": " + e, e);
        }
    }
}
