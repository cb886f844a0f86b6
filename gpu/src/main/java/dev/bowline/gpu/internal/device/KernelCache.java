package dev.bowline.gpu.internal.device;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.attribute.PosixFilePermission.GROUP_WRITE;
import static java.nio.file.attribute.PosixFilePermission.OTHERS_WRITE;

import dev.bowline.gpu.internal.Tensor;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.MessageDigest;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A folder of built kernels, which any number of processes may share with no lock. A file is a checksum and then the
 * driver's binary, and appears whole, by a rename. Whatever goes wrong here only means that a kernel is built again.
 */
final class KernelCache {
    static final int BYTES_MAX = 64 << 20;

    private static final Logger LOG = LoggerFactory.getLogger(KernelCache.class);
    private static final int CHECKSUM_BYTES = 32;

    /** No other file is ever deleted. The second form is one that is being written, or whose writer was killed. */
    private static final Pattern OURS = Pattern.compile("[0-9a-f]{64}\\.kernel(.*\\.tmp)?");

    private record Entry(Path file, long bytes, FileTime used) {}

    private final Path folder;
    private final int bytesMax;

    private KernelCache(Path folder, int bytesMax) {
        this.folder = folder;
        this.bytesMax = bytesMax;
    }

    /** Makes the folder if need be. Empty if this user cannot write to it, or another can: its files are run as code. */
    static Optional<KernelCache> open(Path folder) {
        return open(folder, BYTES_MAX);
    }

    static Optional<KernelCache> open(Path folder, int bytesMax) {
        try {
            if (folder.getFileSystem().supportedFileAttributeViews().contains("posix")) {
                Files.createDirectories(
                        folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
                requirePrivate(folder);
            } else {
                Files.createDirectories(folder);
            }
            return Optional.of(new KernelCache(folder, bytesMax));
        } catch (IOException e) {
            LOG.warn("Built kernels are not kept in {} (bowline.graph.kernel-cache): {}", folder, e.toString());
            return Optional.empty();
        }
    }

    /** A new file tells who this process is, even if its user has no name, as in many containers. */
    private static void requirePrivate(Path folder) throws IOException {
        PosixFileAttributes attributes = Files.readAttributes(folder, PosixFileAttributes.class);
        Path probe = Files.createTempFile(folder, "probe", null);
        try {
            if (!attributes.owner().equals(Files.getOwner(probe))
                    || !Collections.disjoint(attributes.permissions(), Set.of(GROUP_WRITE, OTHERS_WRITE))) {
                throw new IOException("another user may write to it");
            }
        } finally {
            Files.deleteIfExists(probe);
        }
    }

    /** The binary that was written under this key, unless it has been dropped or damaged. */
    Optional<byte[]> read(String key) {
        Path file = file(key);
        try (InputStream in = Files.newInputStream(file)) {
            byte[] checksum = in.readNBytes(CHECKSUM_BYTES);
            byte[] binary = in.readNBytes(bytesMax);
            if (Arrays.equals(checksum, digest(key, binary))) {
                Files.setLastModifiedTime(file, FileTime.from(Instant.now()));
                return Optional.of(binary);
            }
            LOG.debug("{} is damaged", file);
        } catch (IOException e) {
            LOG.debug("No built kernel: {}", e.toString());
        }
        return Optional.empty();
    }

    /** It need not reach the disk before the rename, since the checksum finds what a power cut leaves. */
    void write(String key, byte[] binary) {
        Path file = file(key);
        try {
            Path partial = Files.createTempFile(folder, file.getFileName().toString(), ".tmp");
            try {
                try (OutputStream out = Files.newOutputStream(partial)) {
                    out.write(digest(key, binary));
                    out.write(binary);
                }
                Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
            } finally {
                Files.deleteIfExists(partial);
            }
            dropLeastRecentlyUsed();
        } catch (IOException | DirectoryIteratorException e) {
            LOG.debug("{} is not kept: {}", file, e.toString());
        }
    }

    private void dropLeastRecentlyUsed() throws IOException {
        List<Entry> entries = new ArrayList<>();
        try (DirectoryStream<Path> files = Files.newDirectoryStream(
                folder, file -> OURS.matcher(file.getFileName().toString()).matches())) {
            for (Path file : files) {
                try {
                    BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
                    entries.add(new Entry(file, attributes.size(), attributes.lastModifiedTime()));
                } catch (NoSuchFileException e) {
                    LOG.trace("Another process has renamed or dropped {}", file);
                }
            }
        }
        entries.sort(Comparator.comparing(Entry::used).reversed());
        long bytes = 0;
        for (Entry entry : entries) {
            bytes += entry.bytes();
            if (bytes > bytesMax) {
                Files.deleteIfExists(entry.file());
            }
        }
    }

    Path file(String key) {
        return folder.resolve(HexFormat.of().formatHex(digest(key, new byte[0])) + ".kernel");
    }

    private static byte[] digest(String key, byte[] binary) {
        MessageDigest sha256 = Tensor.sha256();
        sha256.update(key.getBytes(UTF_8));
        return sha256.digest(binary);
    }
}
