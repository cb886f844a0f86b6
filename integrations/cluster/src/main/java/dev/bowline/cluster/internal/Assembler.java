package dev.bowline.cluster.internal;

import static java.util.Objects.requireNonNullElse;

import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonException;
import dev.bowline.core.json.JsonObject;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.apache.pekko.util.ByteString;
import org.jspecify.annotations.Nullable;

/** Puts frames together again. A message that has lost a piece, or is no JSON object, is forgotten; its sender sends another. Not thread-safe. */
final class Assembler {
    private static final long HELD_BYTES_MAX = 256L << 20;

    private record Partial(ByteString bytes, int pieces) {}

    /** A message's pieces come in order, since Pekko keeps the order between two actors. */
    private final Map<UUID, Partial> partials = new LinkedHashMap<>();

    private final Set<UUID> stale = new HashSet<>();
    private long heldBytes;

    /** The message, if this was its last piece. */
    Optional<JsonObject> add(Frame frame) {
        Partial before = requireNonNullElse(forget(frame.message()), new Partial(ByteString.emptyByteString(), 0));
        if (frame.index() != before.pieces()) {
            return Optional.empty();
        }
        ByteString bytes = before.bytes().concat(frame.bytes());
        if (frame.index() + 1 == frame.count()) {
            return parse(bytes);
        } else if (heldBytes + bytes.size() <= HELD_BYTES_MAX) {
            partials.put(frame.message(), new Partial(bytes, frame.index() + 1));
            heldBytes += bytes.size();
        }
        return Optional.empty();
    }

    private static Optional<JsonObject> parse(ByteString bytes) {
        try {
            return Optional.of(Json.parse(bytes.utf8String()).asObject());
        } catch (JsonException damaged) {
            return Optional.empty();
        }
    }

    /** Forgets the messages that have got no piece since the last sweep. */
    void sweep() {
        List.copyOf(stale).forEach(this::forget);
        stale.addAll(partials.keySet());
    }

    private @Nullable Partial forget(UUID message) {
        stale.remove(message);
        Partial partial = partials.remove(message);
        heldBytes -= partial == null ? 0 : partial.bytes().size();
        return partial;
    }
}
