package dev.bowline.core;

import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.json.JsonString;
import java.util.function.BiConsumer;

/**
 * Keeps arrays that are too large for the log, under the digest of their content. Both methods block, are safe to call
 * from any thread, and throw {@link java.io.UncheckedIOException} on failure.
 */
public interface BlobStore {
    /** Stores the bytes, durably by the time it returns, and gives their SHA-256 in lower-case hex. */
    String put(byte[] content);

    /** The bytes with this digest. A missing or damaged blob is an error that names it. */
    byte[] get(String digest);

    /** Reports each {@code {blob: DIGEST, kind: ...}} in a value, with the name of the field that holds it. */
    static void forEachReference(String name, Json value, BiConsumer<String, JsonObject> found) {
        if (value instanceof JsonObject object) {
            if (object.has("kind")
                    && object.get("blob") instanceof JsonString digest
                    && digest.value().matches("[0-9a-f]{64}")) {
                found.accept(name, object);
            }
            object.forEach((field, inner) -> forEachReference(field, inner, found));
        } else if (value instanceof JsonArray array) {
            array.forEach(item -> forEachReference(name, item, found));
        }
    }
}
