package dev.bowline.persistence.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.bowline.core.DamagedJournalException;
import dev.bowline.core.internal.log.CommitStamp;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonException;
import dev.bowline.core.json.JsonObject;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;

/**
 * The backup of a machine with several partitions. It is one folder, so that it appears at once: a folder for each partition's
 * log, the blobs of all, and a list of the commit at which each log ends.
 */
record PartitionedFolder(MachineFolder folder) {
    private static final int VERSION = 1;

    /** Its list may be what is lost. */
    boolean exists() {
        return Files.exists(list()) || Files.exists(partition(0).path());
    }

    private Path list() {
        return folder.path().resolve("partitions.json");
    }

    MachineFolder partition(int index) {
        return new MachineFolder(folder.path().resolve("partition-" + index));
    }

    /** Writes the list, and a mark that keeps a machine from starting here with an empty log. */
    void seal(List<CommitStamp> heads) throws IOException {
        JsonArray stamps =
                JsonArray.copyOf(heads.stream().map(CommitStamp::toJson).toList());
        DurableFiles.write(list(), UTF_8.encode(JsonObject.of("version", VERSION, "heads", stamps) + "\n"));
        folder.retire("it is the backup of a machine with " + heads.size()
                + " partitions, which runs only on PostgreSQL. Put it there with bowline restore");
    }

    /** The last commit of each partition. */
    List<CommitStamp> heads() {
        try {
            Json list = Json.parse(new String(Files.readAllBytes(list()), UTF_8));
            Envelope.requireKnownVersion(list(), list.path("version").asLong(), VERSION);
            List<CommitStamp> heads = list.path("heads").asArray().stream()
                    .map(CommitStamp::fromJson)
                    .toList();
            if (heads.size() < 2 || Files.exists(partition(heads.size()).path())) {
                throw new DamagedJournalException(list() + " is damaged: it does not list all the partitions");
            }
            return heads;
        } catch (NoSuchFileException e) {
            throw new DamagedJournalException(list() + " is missing", e);
        } catch (JsonException | IndexOutOfBoundsException e) {
            throw new DamagedJournalException(list() + " is damaged: " + e.getMessage(), e);
        } catch (IOException e) {
            throw new UncheckedIOException("cannot read " + list() + ": " + e, e);
        }
    }

    /** Throws a {@link DamagedJournalException} unless this log is the one that was backed up as this partition. */
    void requireListed(int index, MachineCut.Log log) {
        CommitStamp listed = heads().get(index);
        if (log.head() != listed.sequence() || !log.stampAt(log.head()).equals(listed)) {
            throw new DamagedJournalException(log.id() + " in "
                    + partition(index).path()
                    + " was cut short, or is from another backup: it does not end with the commit " + listed.sequence()
                    + " that " + list() + " names");
        }
    }
}
