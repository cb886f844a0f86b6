package dev.bowline.persistence.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.bowline.core.BlobStore;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One machine's folder within a data folder, and the files in it. */
public record MachineFolder(Path path) {
    private static final int NAME_LENGTH_MAX = 200;

    /** The result's name, its offset, and the number of the item if it was for a list. */
    private static final Pattern PICTURE = Pattern.compile("[\\w-]*-(\\d{1,18})(?:\\.\\d+)?\\.png");

    /** The id is escaped, so whatever it holds it names a folder directly within {@code data}. */
    public static MachineFolder of(Path data, String machineId) {
        String name = URLEncoder.encode(machineId, UTF_8).replace("*", "%2A").replaceFirst("^\\.", "%2E");
        if (name.isEmpty() || name.length() > NAME_LENGTH_MAX) {
            throw new IllegalArgumentException(
                    "a machine id must have 1 to " + NAME_LENGTH_MAX + " characters, once escaped");
        }
        return new MachineFolder(data.resolve(name));
    }

    /** Those in this data folder that have or had a journal, and the backups of partitioned machines. */
    public static List<MachineFolder> allIn(Path data) throws IOException {
        try (Stream<Path> children = Files.list(data)) {
            return children.sorted()
                    .filter(child -> !String.valueOf(child.getFileName()).startsWith("."))
                    .map(MachineFolder::new)
                    .filter(folder -> folder.hasHadJournal() || new PartitionedFolder(folder).exists())
                    .toList();
        }
    }

    /** Whether it has a journal, or the files that one leaves behind when it is deleted. */
    boolean hasHadJournal() {
        return Stream.of(journal(), head(), snapshot()).anyMatch(Files::exists);
    }

    public String machineId() {
        return URLDecoder.decode(String.valueOf(path.getFileName()), UTF_8);
    }

    /** The data folder that it is in. */
    public Path data() {
        return requireNonNullElse(path.getParent(), Path.of("."));
    }

    public Path journal() {
        return path.resolve("journal.db");
    }

    Path writeAhead() {
        return path.resolve("journal.db-wal");
    }

    Path sharedMemory() {
        return path.resolve("journal.db-shm");
    }

    /** Deletes the files that a crash has left half written. Only the holder of its {@link WriterLock} may. */
    public void deletePartials() throws IOException {
        for (Path folder : List.of(path, blobFolder())) {
            for (Path partial : DurableFiles.partialsIn(folder)) {
                Files.delete(partial);
            }
        }
    }

    /** Deletes the pictures that {@code bowline run} wrote out for earlier offsets. Other files stay. */
    void deletePicturesBefore(long offset) {
        Path pictures = path.resolve("pictures");
        if (!Files.isDirectory(pictures)) {
            return;
        }
        try (DirectoryStream<Path> files = Files.newDirectoryStream(pictures)) {
            for (Path file : files) {
                Matcher name = PICTURE.matcher(String.valueOf(file.getFileName()));
                if (name.matches() && Long.parseLong(name.group(1)) < offset) {
                    Files.deleteIfExists(file);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException("cannot delete the trimmed pictures in " + pictures + ": " + e, e);
        }
    }

    Path lock() {
        return path.resolve("journal.lock");
    }

    Path trimLock() {
        return path.resolve("trim.lock");
    }

    Path retirement() {
        return path.resolve("journal.retired");
    }

    /** From now on a writer is refused, for this reason. */
    public void retire(String reason) throws IOException {
        DurableFiles.write(retirement(), UTF_8.encode(reason + "\n"));
    }

    Path head() {
        return path.resolve("journal.head");
    }

    Path snapshot() {
        return path.resolve("snapshot.bin");
    }

    Path blobFolder() {
        return path.resolve("blobs");
    }

    public BlobStore blobs() {
        return new FileBlobStore(this);
    }
}
