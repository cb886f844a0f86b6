package dev.bowline.persistence.internal;

import dev.bowline.persistence.Verification;
import java.util.List;
import java.util.function.Function;

/** The logs in a data folder or a database, at rest. Its {@code toString} names it, with no password. */
public interface Archive {
    List<String> logIds();

    /** Reads a log, which a machine may be writing. */
    JournalReader read(String logId);

    /**
     * Copies a log and its blobs here, wholly or not at all, and verifies the copy.
     *
     * @param named takes note of the blobs
     * @throws IllegalArgumentException if there is a machine with its id already
     */
    Verification receive(JournalReader source, NamedBlobs named, Function<JournalReader, Verification> verify);
}
