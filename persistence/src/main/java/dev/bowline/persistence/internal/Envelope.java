package dev.bowline.persistence.internal;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.util.ByteArrayBuilder;
import com.fasterxml.jackson.dataformat.smile.SmileFactory;
import com.fasterxml.jackson.dataformat.smile.SmileGenerator;
import dev.bowline.core.DamagedJournalException;
import dev.bowline.core.internal.JsonTokens;
import dev.bowline.core.json.Json;
import dev.bowline.persistence.internal.migration.VersionOne;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** The frame around everything that Bowline stores: a version byte, a body, and a CRC-32C of both. */
public final class Envelope {
    static final int VERSION = 2;

    /** Smile is binary JSON, in which repeated names and short strings are written once. */
    public static final SmileFactory SMILE = SmileFactory.builder()
            .enable(SmileGenerator.Feature.CHECK_SHARED_STRING_VALUES)
            // A table of names would keep those of all that was ever read, however long they were.
            .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
            .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
            .streamReadConstraints(JsonTokens.READ_LIMITS)
            .build();

    interface Writing {
        void to(DataOutputStream out) throws IOException;
    }

    /** Reading that may fail. */
    public interface Parsing<T> {
        T get() throws IOException;
    }

    private Envelope() {}

    static byte[] seal(Writing body) {
        // In blocks, so that a large body is copied only once.
        ByteArrayBuilder bytes = new ByteArrayBuilder();
        bytes.write(VERSION);
        try {
            body.to(new DataOutputStream(bytes));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        bytes.appendFourBytes(0);
        byte[] sealed = bytes.toByteArray();
        ByteBuffer.wrap(sealed).putInt(sealed.length - Integer.BYTES, checksum(sealed));
        return sealed;
    }

    /** The body, or a {@link DamagedJournalException} that calls the bytes by this name. */
    static ByteBuffer open(byte[] sealed, String name) {
        int end = sealed.length - Integer.BYTES;
        if (end < 1 || ByteBuffer.wrap(sealed).getInt(end) != checksum(sealed)) {
            throw new DamagedJournalException(name + " is damaged: its checksum does not match");
        }
        requireKnownVersion(name, Byte.toUnsignedInt(sealed[0]), VERSION);
        return ByteBuffer.wrap(sealed, 1, end - 1).slice();
    }

    /** Whether an earlier release sealed it. */
    static boolean isOld(byte[] sealed) {
        return sealed.length > 0 && sealed[0] == VersionOne.VERSION;
    }

    /** Refuses a format from a newer release. */
    public static void requireKnownVersion(Object name, long version, int newest) {
        if (version < 1 || version > newest) {
            throw new DamagedJournalException(name + " has format version " + version
                    + ", and this release of Bowline reads up to version " + newest);
        }
    }

    /** Any failure is a {@link DamagedJournalException} that calls the bytes by this name. */
    static <T> T decode(String name, Parsing<T> parsing) {
        try {
            return parsing.get();
        } catch (IOException | RuntimeException e) {
            throw new DamagedJournalException(name + " cannot be decoded: " + e.getMessage(), e);
        }
    }

    public static JsonParser parser(ByteBuffer smile) throws IOException {
        return SMILE.createParser(smile.array(), smile.arrayOffset() + smile.position(), smile.remaining());
    }

    public static Json next(JsonParser in) throws IOException {
        in.nextToken();
        return JsonTokens.read(in);
    }

    public static String nextText(JsonParser in) throws IOException {
        String text = in.nextTextValue();
        if (text == null) {
            throw new JsonParseException(in, "expected text but found " + in.currentToken());
        }
        return text;
    }

    public static @Nullable String nextTextOrNull(JsonParser in) throws IOException {
        String text = in.nextTextValue();
        if (text == null && !in.hasToken(JsonToken.VALUE_NULL)) {
            throw new JsonParseException(in, "expected text or null but found " + in.currentToken());
        }
        return text;
    }

    private static int checksum(byte[] sealed) {
        CRC32C crc = new CRC32C();
        crc.update(sealed, 0, sealed.length - Integer.BYTES);
        return (int) crc.getValue();
    }
}
