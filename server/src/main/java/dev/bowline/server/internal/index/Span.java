package dev.bowline.server.internal.index;

import dev.bowline.core.json.JsonObject;
import org.jspecify.annotations.Nullable;

/** Something that held from one offset until just before another. */
final class Span {
    enum Sort {
        DEFINITION,
        CLEW,
        BARRIER,
        REQUEST,
        TIMER,
        FAILURE,
        PICTURE
    }

    /**
     * At most one span is open in each place.
     *
     * @param which what tells it from others of its sort on this part and key: a uid, an offset, or whether it is sown
     */
    record Place(Sort sort, Part part, @Nullable String key, Object which) {}

    final Place place;
    final JsonObject detail;
    final long from;

    /** How many facts a clew has wound. */
    final int held;

    long to = Long.MAX_VALUE;

    Span(Place place, JsonObject detail, long from, int held) {
        this.place = place;
        this.detail = detail;
        this.from = from;
        this.held = held;
    }

    boolean contains(long offset) {
        return from <= offset && offset < to;
    }

    /** Whether {@code explain} would list it. A clew that is ready rests, as does a barrier with only standing demands. */
    boolean waits() {
        return place.sort != Sort.DEFINITION && place.sort != Sort.PICTURE && !detail.has("rests");
    }
}
