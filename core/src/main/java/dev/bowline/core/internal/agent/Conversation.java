package dev.bowline.core.internal.agent;

import dev.bowline.core.internal.Trail;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;

/**
 * An agent's clew.
 *
 * @param earlier the finished turns, each a list of messages
 * @param waiting the user's messages that the next turn will take
 * @param listings see {@link Toolbox}
 * @param listingBytes the heap that they take; none if another conversation had them first
 */
public record Conversation(Trail earlier, Turn turn, Trail waiting, JsonObject listings, long listingBytes) {

    public static final Conversation NONE = new Conversation(Trail.EMPTY, Turn.NONE, Trail.EMPTY, JsonObject.EMPTY, 0);

    /** The finished turns may weigh this much, which is more than models can read. The oldest go first. */
    private static final long EARLIER_BYTES_MAX = 4 << 20;

    Conversation with(Turn next) {
        return new Conversation(earlier, next, waiting, listings, listingBytes);
    }

    Conversation withWaiting(Trail next) {
        return new Conversation(earlier, turn, next, listings, listingBytes);
    }

    /** With these listings, or the equal ones that the toolbox has. */
    Conversation withListings(JsonObject next, Toolbox tools) {
        long bytes = next.isEmpty() || tools.recentOffer(next).isPresent() ? 0 : next.footprint();
        return new Conversation(earlier, turn, waiting, tools.offer(next).listings(), bytes);
    }

    /** With its turn among the finished ones, of which it remembers so many. */
    Conversation finished(int keep) {
        Trail turns = earlier.plus(turn.remembered());
        Conversation next = new Conversation(turns, Turn.NONE, waiting, listings, listingBytes).keeping(keep);
        return next.earlier.isEmpty() && waiting.isEmpty() ? NONE : next;
    }

    Conversation keeping(int keep) {
        Trail kept = earlier.newest(keep);
        while (kept.weight() > EARLIER_BYTES_MAX) {
            kept = kept.newest(kept.size() - 1);
        }
        return new Conversation(kept, turn, waiting, listings, listingBytes);
    }

    /** Whether a request is out, or about to be. */
    public boolean isBusy() {
        return turn.isBusy();
    }

    public boolean isBetweenTurns() {
        return turn.messages().isEmpty();
    }

    public boolean isAnswered() {
        return turn.answer() != null;
    }

    public JsonObject understanding() {
        return JsonObject.of("answer", turn.answer(), "usage", turn.usage());
    }

    /** Its {@code earlier} turns, this {@code turn}, and what is {@code waiting}. It copies no message. */
    public JsonObject messages() {
        return JsonObject.builder()
                .put("earlier", JsonArray.copyOf(earlier))
                .put("turn", JsonArray.copyOf(turn.messages()))
                .put("waiting", JsonArray.copyOf(waiting))
                .build();
    }

    public long footprint() {
        return 200 + earlier.footprint() + turn.footprint() + waiting.footprint() + listingBytes;
    }

    public Json toJson() {
        return messages().with("turn", turn.toJson()).with("listings", listings);
    }

    public static Conversation fromJson(Json json, Toolbox tools) {
        return new Conversation(
                        Trail.of(json.path("earlier").asArray().items()),
                        Turn.fromJson(json.path("turn")),
                        Trail.of(json.path("waiting").asArray().items()),
                        JsonObject.EMPTY,
                        0)
                .withListings(json.path("listings").asObject(), tools);
    }
}
