package dev.bowline.persistence.internal;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Zeros before a value, which keep it off the pages that SQLite shares between rows. SQLite puts the first bytes of a value on such
 * a page, and when it moves a row to another it may leave a copy that no setting erases. The rest goes on pages of its own, which
 * are overwritten when it is deleted.
 */
final class Padding {
    static final int BYTES = Database.PAGE_BYTES;

    private Padding() {}

    static byte[] around(byte[] bytes, int from, int length) {
        byte[] padded = new byte[BYTES + length];
        System.arraycopy(bytes, from, padded, BYTES, length);
        return padded;
    }

    /** What is too short to have been padded is empty. */
    static byte[] strip(byte @Nullable [] padded) {
        return padded == null || padded.length < BYTES ? new byte[0] : Arrays.copyOfRange(padded, BYTES, padded.length);
    }
}
