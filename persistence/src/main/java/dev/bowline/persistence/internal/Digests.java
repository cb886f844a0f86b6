package dev.bowline.persistence.internal;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HexFormat;
import java.util.Optional;
import java.util.regex.Pattern;

/** The names of blobs: SHA-256, in lower-case hex. */
public final class Digests {
    static final Pattern FORM = Pattern.compile("[0-9a-f]{64}");

    private Digests() {}

    public static String of(byte[] content) {
        return HexFormat.of().formatHex(FileBlobStore.sha256().digest(content));
    }

    /** What a store found under this digest, or an {@link UncheckedIOException} that names it as missing or damaged. The cause of a missing one is a {@link FileNotFoundException}. */
    public static byte[] checked(String digest, Optional<byte[]> found) {
        if (found.isEmpty() || !of(found.get()).equals(digest)) {
            String problem = "the blob " + digest
                    + (found.isEmpty() ? " is missing" : " cannot be read: its content has changed");
            throw new UncheckedIOException(
                    problem, found.isEmpty() ? new FileNotFoundException(problem) : new IOException(problem));
        }
        return found.get();
    }
}
