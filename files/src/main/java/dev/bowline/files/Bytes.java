package dev.bowline.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.Locale;

/** Reads, measures and digests the bytes of users' files. */
public final class Bytes {
    private static final int BUFFER_BYTES = 1 << 16;

    private Bytes() {}

    /** The file's bytes, unless it has more than the limit. */
    public static byte[] read(Path file, long bytesMax) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = Files.size(file) > bytesMax ? null : in.readNBytes((int) bytesMax + 1);
            if (bytes == null || bytes.length > bytesMax) {
                throw BadInput.at(file, 0, "it is past the limit of " + inWords(bytesMax));
            }
            return bytes;
        } catch (IOException e) {
            throw BadInput.unreadable(file, e);
        }
    }

    /** UTF-8 text, less any byte order mark. */
    public static String text(ByteBuffer bytes) throws CharacterCodingException {
        String text = UTF_8.newDecoder().decode(bytes).toString();
        return text.startsWith("\uFEFF") ? text.substring(1) : text;
    }

    /** As {@link #read}, for a file of UTF-8 text. */
    public static String readText(Path file, long bytesMax) {
        try {
            return text(ByteBuffer.wrap(read(file, bytesMax)));
        } catch (CharacterCodingException e) {
            throw BadInput.unreadable(file, e);
        }
    }

    /** A size such as "1.5 GiB". */
    public static String inWords(long count) {
        int power = Math.min(4, (63 - Long.numberOfLeadingZeros(Math.max(1, count))) / 10);
        return power == 0
                ? count + " bytes"
                : String.format(Locale.ROOT, "%.1f %ciB", count / Math.pow(1024, power), " KMGT".charAt(power));
    }

    public static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JVM has SHA-256", e);
        }
    }

    /** The SHA-256 of a file's first bytes, in lower-case hex. */
    public static String digest(Path file, long count) {
        MessageDigest sha256 = sha256();
        try (InputStream in = Files.newInputStream(file)) {
            for (long left = count; left > 0; left -= BUFFER_BYTES) {
                sha256.update(in.readNBytes((int) Math.min(left, BUFFER_BYTES)));
            }
        } catch (IOException e) {
            throw BadInput.unreadable(file, e);
        }
        return HexFormat.of().formatHex(sha256.digest());
    }

    /** The SHA-256, in lower-case hex. */
    public static String digest(byte[] content) {
        return HexFormat.of().formatHex(sha256().digest(content));
    }
}
