package dev.bowline.persistence.internal;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Keeps two trims of one folder apart, and a trim from a backup or a check, which may share it. The operating system takes it back
 * when the process ends.
 */
final class TrimLock implements AutoCloseable {
    static final long TRY_EVERY_MILLIS = 50;

    /** One for each file: closing a second channel on it would release this process's lock. */
    private static final Map<Path, TrimLock> HELD = new HashMap<>();

    private final Path file;
    private final FileChannel channel;
    private final boolean isShared;
    private int holders;

    private TrimLock(Path file, FileChannel channel, boolean isShared) {
        this.file = file;
        this.channel = channel;
        this.isShared = isShared;
    }

    /** Waits for it. {@code stillWanted} is run between tries, and throws to give up. */
    static TrimLock forTrimming(MachineFolder folder, Runnable stillWanted) {
        return acquire(folder, false, stillWanted);
    }

    /** Waits for a trim to end. It creates no file, so it gives nothing if no trim has ever begun. */
    static Optional<TrimLock> forReading(MachineFolder folder) {
        return Files.isReadable(folder.trimLock()) ? Optional.of(acquire(folder, true, () -> {})) : Optional.empty();
    }

    private static TrimLock acquire(MachineFolder folder, boolean isShared, Runnable stillWanted) {
        try {
            Path file = new MachineFolder(folder.path().toRealPath()).trimLock();
            while (true) {
                synchronized (HELD) {
                    TrimLock held = HELD.get(file);
                    TrimLock lock = held == null ? tryFile(file, isShared) : isShared && held.isShared ? held : null;
                    if (lock != null) {
                        HELD.put(file, lock);
                        lock.holders++;
                        return lock;
                    }
                    HELD.wait(TRY_EVERY_MILLIS);
                }
                stillWanted.run();
            }
        } catch (IOException e) {
            throw new UncheckedIOException("cannot lock " + folder.trimLock() + ": " + e, e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("the wait for " + folder.trimLock() + " was interrupted", e);
        }
    }

    private static @Nullable TrimLock tryFile(Path file, boolean isShared) throws IOException {
        FileChannel channel = isShared
                ? FileChannel.open(file, StandardOpenOption.READ)
                : FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        FileLock lock = null;
        try {
            // Past the file's end, so that where locks are mandatory it can still be copied.
            lock = channel.tryLock(Integer.MAX_VALUE, 1, isShared);
            return lock == null ? null : new TrimLock(file, channel, isShared);
        } finally {
            if (lock == null) {
                channel.close();
            }
        }
    }

    /** Call once for each time that it was acquired. */
    @Override
    public void close() {
        synchronized (HELD) {
            if (--holders == 0) {
                HELD.remove(file);
                HELD.notifyAll();
                try {
                    channel.close();
                } catch (IOException e) {
                    throw new UncheckedIOException("cannot close " + file + ": " + e, e);
                }
            }
        }
    }
}
