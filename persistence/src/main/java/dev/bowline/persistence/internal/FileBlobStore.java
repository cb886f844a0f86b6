package dev.bowline.persistence.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.bowline.core.DamagedJournalException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Blobs as plain files, each named by the SHA-256 of its content, and a file that gives this layout's version. */
public final class FileBlobStore implements SweepableBlobs {

    private static final String VERSION = "1";

    private final MachineFolder machine;
    private final Path folder;
    private final Path versionFile;
    private final InstantSource clock;
    private final @Nullable LongSupplier head;

    /** It is a {@link DamagedJournalException} if the folder has another version. Nothing is created before a put. */
    FileBlobStore(MachineFolder machine) {
        this(machine, InstantSource.system(), null);
    }

    /** @param head gives the log's last commit. Without it no put is noted, as befits a copy */
    FileBlobStore(MachineFolder machine, InstantSource clock, @Nullable LongSupplier head) {
        this.machine = machine;
        this.folder = machine.blobFolder();
        this.clock = clock;
        this.head = head;
        this.versionFile = folder.resolve("version");
        try {
            String version = Files.exists(versionFile)
                    ? Files.readString(versionFile, ISO_8859_1).strip()
                    : VERSION;
            if (!version.equals(VERSION)) {
                throw new DamagedJournalException(folder + " has format version " + version
                        + ", and this release of Bowline reads version " + VERSION);
            }
        } catch (IOException e) {
            throw new UncheckedIOException("cannot read " + versionFile + ": " + e, e);
        }
    }

    private FileBlobStore(FileBlobStore checked, LongSupplier head) {
        this.machine = checked.machine;
        this.folder = checked.folder;
        this.versionFile = checked.versionFile;
        this.clock = checked.clock;
        this.head = head;
    }

    /** The same blobs, for the machine that writes this log. */
    FileBlobStore forWriterOf(CommitSource log) {
        return new FileBlobStore(this, () -> {
            try {
                return log.highest();
            } catch (RuntimeException closedOrAwaited) {
                // No commit is then known to be later, so the blob is held for as long as its put is recent.
                return Long.MAX_VALUE;
            }
        });
    }

    @Override
    public String put(byte[] content) {
        String digest = Digests.of(content);
        try {
            if (!Files.exists(versionFile)) {
                DurableFiles.write(versionFile, ISO_8859_1.encode(VERSION + "\n"));
            }
            if (head != null) {
                note(digest, head);
            }
            // Written even if it exists: a damaged copy, or one whose name is not yet synced, must not be relied on.
            DurableFiles.writeVia(folder, file(folder, digest), ByteBuffer.wrap(content));
        } catch (IOException e) {
            throw new UncheckedIOException("cannot store the blob " + digest + ": " + e, e);
        }
        return digest;
    }

    private void note(String digest, LongSupplier lastCommit) throws IOException {
        PutLog log = new PutLog(folder);
        var unused = log.locked(() -> {
            log.append(List.of(new Put(digest, List.of(lastCommit.getAsLong()), clock.millis(), false)));
            return digest;
        });
    }

    @Override
    public byte[] get(String digest) {
        try {
            return Digests.checked(digest, Optional.of(DurableFiles.read(file(folder, digest))));
        } catch (NoSuchFileException e) {
            return Digests.checked(digest, Optional.empty());
        } catch (IOException e) {
            throw new UncheckedIOException("the blob " + digest + " cannot be read: " + e.getMessage(), e);
        }
    }

    @Override
    public List<JournalReader> openLogs() {
        PartitionedFolder backup = new PartitionedFolder(machine);
        List<String> ids =
                LogIds.of(machine.machineId(), backup.exists() ? backup.heads().size() : 1);
        List<JournalReader> logs = new ArrayList<>();
        try {
            for (String id : ids) {
                MachineFolder log = backup.exists() ? backup.partition(logs.size()) : machine;
                logs.add(new JournalReader(id, SqliteStore.forReading(log), this));
            }
            return logs;
        } catch (RuntimeException e) {
            logs.forEach(JournalReader::close);
            throw e;
        }
    }

    @Override
    public List<Put> recentPuts() {
        PutLog log = new PutLog(folder);
        return Files.isDirectory(folder)
                ? attempt(() -> log.locked(log::read)).values().stream()
                        .filter(this::isRecent)
                        .toList()
                : List.of();
    }

    /** The clock may have been set back. */
    private boolean isRecent(Put put) {
        return Math.abs(clock.millis() - put.time()) < RECENT.toMillis();
    }

    @Override
    public void markNamed(List<Put> puts) {
        PutLog log = new PutLog(folder);
        var unused = attempt(() -> log.locked(() -> {
            Map<String, Put> now = log.read();
            log.append(puts.stream()
                    .filter(put -> put.equals(now.get(put.digest())))
                    .map(put -> new Put(put.digest(), put.heads(), put.time(), true))
                    .toList());
            return now;
        }));
    }

    @Override
    public Stock stock() {
        return attempt(() -> new FileStock(machine, this::isRecent));
    }

    private <T> T attempt(PutLog.Work<T> work) {
        try {
            return work.run();
        } catch (IOException e) {
            throw new UncheckedIOException("cannot sweep " + folder + ": " + e, e);
        }
    }

    static Path file(Path folder, String digest) throws IOException {
        if (!Digests.FORM.matcher(digest).matches()) {
            throw new IOException("a digest is 64 hexadecimal digits");
        }
        return folder.resolve(groupOf(digest)).resolve(digest);
    }

    /** The name of its folder. */
    static String groupOf(String digest) {
        return digest.substring(0, 2);
    }

    public static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JVM has SHA-256", e);
        }
    }
}
