package dev.bowline.persistence.internal;

import dev.bowline.core.DamagedJournalException;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/** A machine's snapshot in its folder: the number of the commit that it follows, and then its bytes. */
record SnapshotFile(MachineFolder folder) {
    /**
     * Saves nothing if a trim has passed it. That is asked once its number is in the partial file and before its bytes are, so
     * either this sees the trim, or the trim sees that file.
     */
    void save(CommitStore.Stored snapshot, Supplier<LogStart> start) {
        BooleanSupplier isPassed =
                () -> snapshot.sequence() < start.get().removed().sequence();
        try {
            DurableFiles.writeVia(folder.path(), folder.snapshot(), out -> {
                DurableFiles.writeAll(out, ByteBuffer.allocate(Long.BYTES).putLong(0, snapshot.sequence()));
                if (isPassed.getAsBoolean()) {
                    throw new IOException("a trim has passed it");
                }
                DurableFiles.writeAll(out, ByteBuffer.wrap(snapshot.bytes()));
            });
        } catch (IOException e) {
            if (!isPassed.getAsBoolean()) {
                throw new UncheckedIOException("cannot write " + folder.snapshot() + ": " + e, e);
            }
        }
    }

    Optional<CommitStore.Stored> load(LongSupplier highest) {
        try (DataInputStream in = new DataInputStream(Files.newInputStream(folder.snapshot()))) {
            long sequence = in.readLong();
            // Pekko would take this number for the journal's end.
            if (sequence < 1 || sequence > highest.getAsLong()) {
                throw new DamagedJournalException(
                        folder.snapshot() + " follows commit " + sequence + ", which the journal does not have");
            }
            return Optional.of(new CommitStore.Stored(sequence, in.readAllBytes()));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        } catch (IOException e) {
            throw new UncheckedIOException("cannot read " + folder.snapshot() + ": " + e, e);
        }
    }

    /** The commit that it follows by its own checked account; 0 if there is none, or it is damaged and so proves nothing. */
    long provenCommit() {
        try (DataInputStream in = new DataInputStream(Files.newInputStream(folder.snapshot()))) {
            // The number before it has no checksum.
            in.skipNBytes(Long.BYTES);
            return Snapshot.commitOf(in.readAllBytes());
        } catch (IOException | DamagedJournalException e) {
            return 0;
        }
    }

    void delete() {
        try {
            Files.deleteIfExists(folder.snapshot());
        } catch (IOException e) {
            throw new UncheckedIOException("cannot delete " + folder.snapshot() + ": " + e, e);
        }
    }

    /** Partial files go first, since one may become the snapshot meanwhile. A damaged snapshot may be of any age. */
    void deleteBefore(LogStart start) {
        long removed = start.removed().sequence();
        try {
            for (Path partial : DurableFiles.partialsIn(folder.path())) {
                if (numberIn(partial) < removed) {
                    Files.deleteIfExists(partial);
                }
            }
            if (Files.exists(folder.snapshot()) && provenCommit() < removed) {
                delete();
            }
            DurableFiles.sync(folder.path());
        } catch (IOException e) {
            throw new UncheckedIOException("cannot delete the old snapshots in " + folder.path() + ": " + e, e);
        }
    }

    private static long numberIn(Path partial) throws IOException {
        try (DataInputStream in = new DataInputStream(Files.newInputStream(partial))) {
            return in.readLong();
        } catch (NoSuchFileException | EOFException e) {
            return Long.MAX_VALUE;
        }
    }
}
