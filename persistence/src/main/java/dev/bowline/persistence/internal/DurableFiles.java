package dev.bowline.persistence.internal;

import static java.util.Objects.requireNonNull;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** Writes files so that a crash leaves the old content or the new, and never a part. */
public final class DurableFiles {
    /** A channel copies all that it is given at once into memory outside the heap, and its thread keeps that. */
    private static final int SLICE_BYTES = 1 << 20;

    interface Content {
        void writeTo(FileChannel out) throws IOException;
    }

    private DurableFiles() {}

    static byte[] read(Path file) throws IOException {
        try (SeekableByteChannel in = Files.newByteChannel(file)) {
            if (in.size() > Integer.MAX_VALUE - SLICE_BYTES) {
                throw new IOException("it is too long");
            }
            byte[] content = new byte[(int) in.size()];
            for (int done = 0; done < content.length; ) {
                int count = in.read(ByteBuffer.wrap(content, done, Math.min(content.length - done, SLICE_BYTES)));
                if (count < 0) {
                    throw new EOFException("it was cut short while it was read");
                }
                done += count;
            }
            return content;
        }
    }

    public static void write(Path file, ByteBuffer... parts) throws IOException {
        writeVia(requireNonNull(file.toAbsolutePath().getParent()), file, parts);
    }

    /** A crash leaves the part in {@code scratch}, which is the file's folder or one above it. */
    static void writeVia(Path scratch, Path file, ByteBuffer... parts) throws IOException {
        writeVia(scratch, file, out -> writeAll(out, parts));
    }

    static void writeVia(Path scratch, Path file, Content content) throws IOException {
        Path folder = requireNonNull(file.toAbsolutePath().getParent());
        createFolder(folder);
        Path partial = partial(scratch);
        try {
            try (FileChannel out = FileChannel.open(partial, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
                content.writeTo(out);
                out.force(true);
            }
            Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
            sync(folder);
        } finally {
            Files.deleteIfExists(partial);
        }
    }

    static void writeAll(FileChannel out, ByteBuffer... parts) throws IOException {
        for (ByteBuffer part : parts) {
            while (part.hasRemaining()) {
                int length = Math.min(part.remaining(), SLICE_BYTES);
                part.position(part.position() + out.write(part.slice(part.position(), length)));
            }
        }
    }

    /** A new hidden name in this folder, to build something under. */
    static Path partial(Path folder) {
        return folder.resolve("." + UUID.randomUUID() + ".partial");
    }

    /** All that has such a name in a folder, which need not exist. */
    static List<Path> partialsIn(Path folder) throws IOException {
        List<Path> found = new ArrayList<>();
        if (Files.isDirectory(folder)) {
            try (DirectoryStream<Path> partials =
                    Files.newDirectoryStream(folder, ".????????-????-????-????-????????????.partial")) {
                partials.forEach(found::add);
            }
        }
        return found;
    }

    /** Creates the folder and its parents, and makes their names durable. */
    static void createFolder(Path folder) throws IOException {
        Path parent = folder.toAbsolutePath().getParent();
        if (!Files.isDirectory(folder) && parent != null) {
            createFolder(parent);
            Files.createDirectories(folder);
            sync(parent);
        }
    }

    /** Makes a folder's names, or a file's content, durable. */
    static void sync(Path path) throws IOException {
        boolean folder = Files.isDirectory(path);
        // Windows cannot open a folder, and journals its names anyway.
        if (!folder || path.getFileSystem().supportedFileAttributeViews().contains("posix")) {
            try (FileChannel channel =
                    FileChannel.open(path, folder ? StandardOpenOption.READ : StandardOpenOption.WRITE)) {
                channel.force(true);
            }
        }
    }
}
