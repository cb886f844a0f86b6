package dev.bowline.persistence.internal;

import dev.bowline.core.JournalInUseException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.stream.Stream;

/**
 * A hidden folder in which a machine's folder is built. Its builder holds a lock on it throughout, so one whose lock is free
 * was left by a process that died.
 */
final class PartialFolder implements AutoCloseable {
    /** One that has nothing in it but its lock file may be about to be locked, unless it is this old. */
    private static final Duration LOCKED_WITHIN = Duration.ofMinutes(1);

    private final Path folder;
    private final WriterLock lock;

    /** A new one, beside where the machine's folder is to be. */
    PartialFolder(MachineFolder target) throws IOException {
        folder = DurableFiles.partial(target.data());
        lock = WriterLock.acquire(new MachineFolder(folder));
    }

    MachineFolder machine() {
        return new MachineFolder(folder.resolve("machine"));
    }

    /** Deletes those in a data folder that nobody is building in. */
    static void clearAbandoned(Path data) {
        try {
            for (Path partial : DurableFiles.partialsIn(data)) {
                if (Files.isDirectory(partial, LinkOption.NOFOLLOW_LINKS) && isAbandoned(new MachineFolder(partial))) {
                    delete(partial);
                }
            }
        } catch (IOException e) {
            // A machine can run in a data folder that it may not list.
        }
    }

    private static boolean isAbandoned(MachineFolder partial) {
        try (Stream<Path> content = Files.list(partial.path())) {
            Instant changed = Files.getLastModifiedTime(partial.path()).toInstant();
            if (content.allMatch(partial.lock()::equals)
                    && changed.plus(LOCKED_WITHIN).isAfter(Instant.now())) {
                return false;
            }
            WriterLock.acquire(partial).close();
            return true;
        } catch (IOException | UncheckedIOException | JournalInUseException anothers) {
            return false;
        }
    }

    private static void delete(Path folder) {
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.deleteIfExists(file);
            }
        } catch (IOException | UncheckedIOException e) {
            // Another process is deleting it too, or else the next one will.
        }
    }

    @Override
    public void close() throws IOException {
        lock.close();
        delete(folder);
    }
}
