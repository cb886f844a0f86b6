package dev.bowline.core.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The first 128 bits of a SHA-256, which stand for what was hashed. They are stored, so they must never change. */
public record Digest(long high, long low) {
    private static final ThreadLocal<MessageDigest> SHA_256 = ThreadLocal.withInitial(() -> {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("every JVM has it", e);
        }
    });

    /** Of a key, and of any numbers that go with it. */
    public static Digest of(@Nullable String key, long... numbers) {
        ByteBuffer start = ByteBuffer.allocate(1 + numbers.length * Long.BYTES).put((byte) (key == null ? 0 : 1));
        for (long number : numbers) {
            start.putLong(number);
        }
        MessageDigest sha = SHA_256.get();
        sha.update(start.array());
        ByteBuffer hash = ByteBuffer.wrap(sha.digest(requireNonNullElse(key, "").getBytes(UTF_8)));
        return new Digest(hash.getLong(), hash.getLong());
    }

    /** In the form of a UUID. */
    @Override
    public String toString() {
        return new UUID(high, low).toString();
    }
}
