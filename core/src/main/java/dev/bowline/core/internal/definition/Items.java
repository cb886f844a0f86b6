package dev.bowline.core.internal.definition;

import dev.bowline.core.Emission;
import dev.bowline.core.Fact;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.Partition;
import dev.bowline.core.internal.expression.ExpressionException;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonNumber;
import dev.bowline.core.json.JsonObject;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * How a service with {@code each} stands on the log. A <em>header</em>, {@code service.each}, has the scope once. A request follows
 * for each item, with only that item as its scope, so the log grows with the list and not with its square.
 */
public final class Items {
    public static final int COUNT_MAX = 50_000;
    private static final long REQUEST_BYTES_MAX = 32 << 20;

    /** What a request weighs beside its item, its ids and its service's fields. */
    private static final int REQUEST_BYTES = 110;

    private static final JsonObject EMIT = JsonObject.of("writes", FactTypes.SERVICE_ANSWERED);
    private static final Pattern UID = Pattern.compile("(.*#\\d+)\\.([1-9]\\d{0,8})", Pattern.DOTALL);

    /** An item's place: the uid of its header, and its index from 0. */
    public record Place(String header, int index) {}

    private Items() {}

    /** The header, then the requests. A list that is too large is refused before any is made. */
    static List<Fact> requests(JsonObject header, JsonObject service, JsonArray items) {
        Json bindId = header.path("bindId");
        long bytes = items.weight() + items.size() * (service.weight() + 2 * bindId.weight() + REQUEST_BYTES);
        if (items.size() > COUNT_MAX) {
            throw new ExpressionException(
                    "each: the list has " + items.size() + " items, over the limit of " + COUNT_MAX);
        } else if (bytes > REQUEST_BYTES_MAX) {
            throw new ExpressionException("each: the requests would come to about " + bytes
                    + " bytes, over the limit of " + (REQUEST_BYTES_MAX >> 20) + " MiB");
        }
        List<Fact> facts = new ArrayList<>(items.size() + 1);
        facts.add(new Fact(FactTypes.SERVICE_EACH, header.with("count", items.size())));
        for (Json item : items) {
            JsonObject data = JsonObject.builder()
                    .put("bindId", bindId)
                    .put("uid", uidOf(header.path("uid").asString(), facts.size() - 1))
                    .put("scope", JsonObject.of("item", item))
                    .putAll(service)
                    .put("emit", EMIT)
                    .build();
            facts.add(new Fact(FactTypes.SERVICE_REQUEST, data));
        }
        return facts;
    }

    public static String uidOf(String header, int index) {
        return header + "." + (index + 1);
    }

    /** How many items a header announces; nothing if it is from a log that holds anything. */
    public static OptionalInt countIn(JsonObject header) {
        return header.get("count") instanceof JsonNumber count
                        && count.isLong()
                        && count.asLong() >= 0
                        && count.asLong() <= COUNT_MAX
                ? OptionalInt.of((int) count.asLong())
                : OptionalInt.empty();
    }

    /** Whether something that was derived has the form of a list's one fact, or forwards that. */
    public static boolean isFactOfList(Emission derived) {
        Json data = Partition.unwrap(derived.at(0)).payload().path("data");
        return data instanceof JsonObject fields
                && fields.has("bindId")
                && fields.has("results")
                && fields.has("failures");
    }

    /** A request's data as a controller gets it, from that on the log and what its list shares. */
    public static JsonObject withWholeScope(JsonObject data, JsonObject shared) {
        return data.with("scope", shared.with("item", data.path("scope").path("item")));
    }

    /** The place of the request with this uid, if it is an item's. */
    public static @Nullable Place placeOf(@Nullable String uid) {
        if (uid == null || uid.indexOf('.', Math.max(0, uid.lastIndexOf('#'))) < 0) {
            return null;
        }
        Matcher parts = UID.matcher(uid);
        return parts.matches() ? new Place(parts.group(1), Integer.parseInt(parts.group(2)) - 1) : null;
    }
}
