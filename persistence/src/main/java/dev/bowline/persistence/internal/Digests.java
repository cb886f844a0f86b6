package dev.bowline.persistence.internal;

import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.json.JsonString;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HexFormat;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** The names of blobs: SHA-256, in lower-case hex. */
public final class Digests {
    private static final int LENGTH = 64;
    static final Pattern FORM = Pattern.compile("[0-9a-f]{64}");

    private Digests() {}

    public static String of(byte[] content) {
        return HexFormat.of().formatHex(FileBlobStore.sha256().digest(content));
    }

    /** Gives each text in a value that could be a digest: 64 hexadecimal digits, alone or within a longer text, as in a URL. */
    static void forEachIn(Json value, Consumer<String> found) {
        if (value instanceof JsonString text) {
            forEachIn(text.value(), found);
        } else if (value instanceof JsonArray array) {
            array.forEach(item -> forEachIn(item, found));
        } else if (value instanceof JsonObject object) {
            object.forEach((name, inner) -> {
                forEachIn(name, found);
                forEachIn(inner, found);
            });
        }
    }

    private static void forEachIn(String text, Consumer<String> found) {
        for (int from = 0, end = 0; from + LENGTH <= text.length(); from = ++end) {
            while (end < text.length() && isDigit(text.charAt(end))) {
                end++;
            }
            if (end - from == LENGTH) {
                found.accept(text.substring(from, end));
            }
        }
    }

    private static boolean isDigit(char c) {
        return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'f');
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
