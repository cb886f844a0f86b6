package dev.bowline.server.internal.index;

import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Offsets, newest first: the causes of a tuple, or what a clew or barrier has gathered. A clew that is never reset shares
 * its list with each readiness.
 *
 * @param knot for readiness in a barrier, the knot that announced it
 * @param count how many were ever added; only the newest {@link #KEPT} or more are still linked
 */
record Link(
        long offset,
        @Nullable String knot,
        int count,
        @Nullable Link rest) {
    static final int KEPT = 1000;

    static Link plus(@Nullable Link list, long offset, @Nullable String knot) {
        if (list == null) {
            return new Link(offset, knot, 1, null);
        }
        return new Link(offset, knot, list.count + 1, list.count % KEPT == 0 ? list.shortened() : list);
    }

    /** Those of the list that pass the test. */
    static @Nullable Link filter(@Nullable Link list, Predicate<Link> test) {
        Link kept = null;
        for (Link link = list; link != null; link = link.rest) {
            kept = test.test(link) ? plus(kept, link.offset, link.knot) : kept;
        }
        return kept;
    }

    Stream<Link> stream() {
        return Stream.iterate(this, Objects::nonNull, Link::rest);
    }

    private @Nullable Link shortened() {
        List<Link> newest = stream().limit(KEPT).toList();
        Link copy = null;
        for (int i = newest.size() - 1; i >= 0; i--) {
            Link link = newest.get(i);
            copy = new Link(link.offset, link.knot, link.count, copy);
        }
        return copy;
    }
}
