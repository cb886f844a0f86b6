package dev.bowline.persistence.internal;

import dev.bowline.core.internal.log.Commit;
import dev.bowline.persistence.Verification;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** The logs in a data folder or a database, at rest. Its {@code toString} names it, with no password. */
public interface Archive {
    /** The ids of each machine's logs, in the order of its partitions. */
    Map<String, List<String>> machines();

    /** The logs that are here of the machine with this id, or the one log that has it. */
    default List<String> logsOf(String id) {
        Map<String, List<String>> machines = machines();
        return Optional.ofNullable(machines.get(id))
                .orElseGet(() -> machines.values().stream()
                        .flatMap(List::stream)
                        .filter(log -> log.equals(id)
                                || LogIds.parse(log)
                                        .filter(parsed -> parsed.machineId().equals(id))
                                        .isPresent())
                        .toList());
    }

    /** Reads a log, which a machine may be writing. */
    JournalReader read(String logId);

    /** As {@link #read}, with a source that is {@link SqlCommits}, has all its tables and can be written. */
    default JournalReader openForTrim(String logId) {
        return read(logId);
    }

    /** Takes the lock of a log's writer, and appends the commit that {@code next} then gives. */
    void append(String logId, Supplier<Commit> next);

    /**
     * The logs of a machine, or one log, as they are at this moment.
     *
     * @throws dev.bowline.core.DamagedJournalException if what is stored beside them proves that commits or a log are lost
     */
    MachineCut cut(String id);

    /** The same for a log that {@link #read} gave. Closing the cut leaves it open. */
    MachineCut cut(JournalReader log);

    /**
     * Copies logs and their blobs here, wholly or not at all.
     *
     * @param named takes note of the blobs
     * @param accept is given the copy just before it appears, and may throw to prevent that
     * @throws IllegalArgumentException if there is a machine with its id already
     */
    Verification receive(MachineCut source, NamedBlobs named, Function<MachineCut, Verification> accept);

    /** Throws an {@link IllegalArgumentException} if no copy can have this id here. */
    default void requireUsable(String machineId) {}

    /** A name that tells it from all others, which {@code toString} need not. */
    String place();

    default IllegalArgumentException noMachine(String id) {
        return new IllegalArgumentException(this + " has no machine " + id);
    }
}
