package dev.bowline.persistence.internal;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;

/**
 * The files of a journal at one moment, for a reader who may not create any. SQLite takes its locks through {@code -wal} and
 * {@code -shm}. A running machine has both, so a journal that lacks one is at rest, and can be read with no locks for as long as
 * its files stay as they were. The head is compared too, since file times can be coarse.
 */
record ReadOnlyFolder(List<?> journal, List<?> writeAhead, boolean hasSharedMemory, long head) {
    static ReadOnlyFolder look(MachineFolder folder) {
        try {
            return new ReadOnlyFolder(
                    sizeAndTime(folder.journal()),
                    sizeAndTime(folder.writeAhead()),
                    Files.exists(folder.sharedMemory()),
                    HeadMark.read(folder.head()));
        } catch (IOException e) {
            throw new UncheckedIOException("cannot read " + folder.path() + ": " + e, e);
        }
    }

    private static List<?> sizeAndTime(Path file) throws IOException {
        try {
            BasicFileAttributes found = Files.readAttributes(file, BasicFileAttributes.class);
            return List.of(found.size(), found.lastModifiedTime());
        } catch (NoSuchFileException e) {
            return List.of();
        }
    }

    boolean allowsLocks() {
        return !writeAhead.isEmpty() && hasSharedMemory;
    }

    /** What to add to the file's URI. {@code immutable} would pass over a write-ahead log, so that gets an index in memory. */
    String uriParameters() {
        if (writeAhead.isEmpty()) {
            return "?immutable=1";
        }
        String noLocks = File.separatorChar == '/' ? "unix-none" : "win32-none";
        return hasSharedMemory ? "" : "?vfs=" + noLocks + "&locking_mode=exclusive";
    }
}
