package dev.bowline.persistence.internal;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** Refuses a machine that would start empty while a data folder shows that it has a history. */
public final class LeftBehind {
    private LeftBehind() {}

    /** For a machine that is about to start in this data folder. */
    public static void refuseInFolder(Path data, String machineId) {
        if (!Files.exists(MachineFolder.of(data, machineId).journal())) {
            refusePartitions(data, machineId, "");
        }
    }

    /** For a machine of which this database has no commit. */
    public static void refuseInDatabase(Path data, String machineId, String database) {
        String lacks = database + " has no machine " + machineId + ", and ";
        for (MachineFolder folder : machinesIn(data)) {
            if (!folder.machineId().equals(machineId)) {
                continue;
            } else if (new PartitionedFolder(folder).exists()) {
                throw new IllegalArgumentException(
                        lacks + folder.path()
                                + " is a backup of it. Put that in with bowline restore; or to start it empty, take that folder away");
            }
            throw new IllegalArgumentException(
                    Files.exists(folder.retirement())
                            ? lacks + folder.retirement() + " says that it was moved to a database. Check"
                                    + " bowline.journal.url; or to start it empty, take that folder away"
                            : lacks + folder.path() + " has its journal. Copy it with bowline move; or to start it"
                                    + " empty, take that folder away");
        }
        refusePartitions(data, machineId, lacks);
    }

    private static void refusePartitions(Path data, String machineId, String context) {
        Pattern partition = Pattern.compile(Pattern.quote(machineId) + "~\\d+");
        if (machinesIn(data).stream()
                .anyMatch(folder -> partition.matcher(folder.machineId()).matches())) {
            throw new IllegalArgumentException(context + data + " holds a backup of the partitions of " + machineId
                    + ", which would start empty here. Put it into a database with bowline restore");
        }
    }

    private static List<MachineFolder> machinesIn(Path data) {
        try {
            return Files.isDirectory(data) && Files.isReadable(data) ? MachineFolder.allIn(data) : List.of();
        } catch (IOException e) {
            throw new UncheckedIOException("cannot list " + data + ": " + e, e);
        }
    }
}
