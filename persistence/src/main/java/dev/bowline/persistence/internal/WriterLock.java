package dev.bowline.persistence.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.bowline.core.JournalInUseException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The right to write one machine's folder. The operating system takes it back when the process ends, however it ends. */
public final class WriterLock implements AutoCloseable {
    /** Asked before the file is touched: closing a second channel on it would release this process's lock. */
    private static final Set<Path> HELD = ConcurrentHashMap.newKeySet();

    /** The byte that its holder locks too, for {@link #isHeld} to try. A try at the other would turn a starting writer away. */
    private static final long SIGN = Integer.MAX_VALUE - 1;

    private final Path folder;
    private final FileChannel channel;

    private WriterLock(Path folder, FileChannel channel) {
        this.folder = folder;
        this.channel = channel;
    }

    /** Takes the lock, or throws {@link JournalInUseException} naming who has it. */
    public static WriterLock acquire(MachineFolder machine) throws IOException {
        DurableFiles.createFolder(machine.path());
        Path folder = machine.path().toRealPath();
        requireNotRetired(machine);
        synchronized (HELD) {
            if (!HELD.add(folder)) {
                throw inUse(machine, "another machine in this process");
            }
        }
        FileChannel channel = null;
        try {
            channel = FileChannel.open(machine.lock(), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
            // A byte past the text, so that where locks are mandatory others can still read who holds it.
            if (channel.tryLock(Integer.MAX_VALUE, 1, false) == null) {
                throw inUse(
                        machine, "process " + Files.readString(machine.lock()).strip());
            }
            var unused = channel.lock(SIGN, 1, false);
            channel.write(
                    UTF_8.encode(String.format(
                            Locale.ROOT, "%-20d", ProcessHandle.current().pid())),
                    0);
            return new WriterLock(folder, channel);
        } catch (IOException | RuntimeException e) {
            if (channel != null) {
                channel.close();
            }
            HELD.remove(folder);
            throw e;
        }
    }

    static void requireNotRetired(MachineFolder machine) {
        try {
            if (Files.exists(machine.retirement())) {
                throw new JournalInUseException("the journal " + machine.journal() + " takes no more writes: "
                        + Files.readString(machine.retirement()).strip());
            }
        } catch (IOException e) {
            throw new UncheckedIOException("cannot read " + machine.retirement() + ": " + e, e);
        }
    }

    /** Whether this process or another has it now. */
    static boolean isHeld(MachineFolder machine) throws IOException {
        synchronized (HELD) {
            if (!Files.exists(machine.lock())) {
                return false;
            } else if (HELD.contains(machine.path().toRealPath())) {
                return true;
            }
            try (FileChannel channel = FileChannel.open(machine.lock(), StandardOpenOption.READ)) {
                return channel.tryLock(SIGN, 1, true) == null;
            }
        }
    }

    private static JournalInUseException inUse(MachineFolder machine, String holder) {
        return new JournalInUseException("the journal " + machine.journal() + " is being written by " + holder);
    }

    @Override
    public void close() throws IOException {
        try {
            channel.close();
        } finally {
            HELD.remove(folder);
        }
    }
}
