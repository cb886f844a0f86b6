package dev.bowline.persistence.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.bowline.core.BlobStore;
import dev.bowline.core.DamagedJournalException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Optional;

/** Blobs as plain files, each named by the SHA-256 of its content, and a file that gives this layout's version. */
public final class FileBlobStore implements BlobStore {

    private static final String VERSION = "1";

    private final Path folder;
    private final Path versionFile;

    /** It is a {@link DamagedJournalException} if the folder has another version. Nothing is created before a put. */
    FileBlobStore(Path folder) {
        this.folder = folder;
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

    @Override
    public String put(byte[] content) {
        String digest = Digests.of(content);
        try {
            if (!Files.exists(versionFile)) {
                DurableFiles.write(versionFile, ISO_8859_1.encode(VERSION + "\n"));
            }
            // Written even if it exists: a damaged copy, or one whose name is not yet synced, must not be relied on.
            DurableFiles.writeVia(folder, file(digest), ByteBuffer.wrap(content));
        } catch (IOException e) {
            throw new UncheckedIOException("cannot store the blob " + digest + ": " + e, e);
        }
        return digest;
    }

    @Override
    public byte[] get(String digest) {
        try {
            return Digests.checked(digest, Optional.of(DurableFiles.read(file(digest))));
        } catch (NoSuchFileException e) {
            return Digests.checked(digest, Optional.empty());
        } catch (IOException e) {
            throw new UncheckedIOException("the blob " + digest + " cannot be read: " + e.getMessage(), e);
        }
    }

    private Path file(String digest) throws IOException {
        if (!Digests.FORM.matcher(digest).matches()) {
            throw new IOException("a digest is 64 hexadecimal digits");
        }
        return folder.resolve(digest.substring(0, 2)).resolve(digest);
    }

    public static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JVM has SHA-256", e);
        }
    }
}
