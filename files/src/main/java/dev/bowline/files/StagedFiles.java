package dev.bowline.files;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/** Files that appear together, and only once all are written. Until then each is a hidden file beside its place. */
public final class StagedFiles implements AutoCloseable {
    public interface Content {
        void writeTo(OutputStream out) throws IOException;
    }

    private final Set<Path> sources = new HashSet<>();
    private final Set<Path> targets = new HashSet<>();
    private final Map<Path, Path> staged = new LinkedHashMap<>();

    /** Notes a file that is read, and so must not be written. */
    public void protect(Path source) {
        sources.add(identity(source));
    }

    /** Refuses a file that could not be written, before any work is done for it. */
    public void reserve(Path target) {
        Path absolute = identity(target);
        Path folder = requireNonNullElse(absolute.getParent(), absolute);
        while (!Files.exists(folder) && folder.getParent() != null) {
            folder = folder.getParent();
        }
        if (sources.contains(absolute)) {
            throw BadInput.at(target, 0, "it is also read by this command, and would be overwritten");
        } else if (!targets.add(absolute)) {
            throw BadInput.at(target, 0, "it is named twice as a file to write");
        } else if (Files.exists(absolute) && !Files.isRegularFile(absolute)) {
            throw BadInput.at(target, 0, "it is not a plain file, so it cannot be replaced");
        } else if (!Files.isDirectory(folder) || !Files.isWritable(folder)) {
            throw BadInput.at(
                    target, 0, "it cannot be written, as " + folder + " is not a folder that you may write to");
        }
    }

    public void write(Path target, Content content) {
        try (OutputStream out = Files.newOutputStream(stage(identity(target)))) {
            content.writeTo(out);
        } catch (IOException e) {
            throw BadInput.unreadable(target, e);
        }
    }

    public void commit() throws IOException {
        for (Map.Entry<Path, Path> file : staged.entrySet()) {
            Files.move(file.getValue(), file.getKey(), StandardCopyOption.ATOMIC_MOVE);
        }
    }

    /** Writes one file whole or not at all. A link in its place is replaced, and not followed. */
    public static void replace(Path file, byte[] content) throws IOException {
        try (StagedFiles files = new StagedFiles()) {
            Files.write(
                    files.stage(file.toAbsolutePath()),
                    content,
                    StandardOpenOption.CREATE_NEW,
                    StandardOpenOption.SYNC);
            files.commit();
        }
    }

    private Path stage(Path absolute) throws IOException {
        Files.createDirectories(requireNonNull(absolute.getParent()));
        return staged.computeIfAbsent(absolute, file -> file.resolveSibling(".bowline-" + UUID.randomUUID() + ".tmp"));
    }

    /** Follows links, so that a link is written through and not replaced. */
    private static Path identity(Path file) {
        try {
            return file.toRealPath();
        } catch (IOException absent) {
            return file.toAbsolutePath().normalize();
        }
    }

    @Override
    public void close() throws IOException {
        for (Path draft : staged.values()) {
            Files.deleteIfExists(draft);
        }
    }
}
