package dev.bowline.server.internal.index;

import dev.bowline.core.json.JsonObject;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The spans that are open, and those that ended within the index's window. */
final class Spans {
    private final Map<Span.Place, Span> open = new LinkedHashMap<>();
    private final List<Span> ended = new ArrayList<>();
    private long lastEnd;

    @Nullable
    Span get(Span.Place place) {
        return open.get(place);
    }

    /** Ends what was open in the same place. */
    Span begin(Span.Place place, JsonObject detail, long offset, int held) {
        end(place, offset);
        Span span = new Span(place, detail, offset, held);
        open.put(place, span);
        return span;
    }

    @Nullable
    Span end(Span.Place place, long offset) {
        Span span = open.remove(place);
        if (span != null && span.from < offset) {
            span.to = offset;
            ended.add(span);
            lastEnd = Math.max(lastEnd, offset);
        }
        return span;
    }

    List<Span> open(Predicate<Span.Place> test) {
        return open.values().stream().filter(span -> test.test(span.place)).toList();
    }

    void forEachAt(long offset, Consumer<Span> action) {
        for (Iterable<Span> spans : List.of(offset < lastEnd ? ended : List.<Span>of(), open.values())) {
            for (Span span : spans) {
                if (span.contains(offset)) {
                    action.accept(span);
                }
            }
        }
    }

    /** The definitions sown on this key that had ended by this offset, the last to end first. */
    List<Span> pastOn(String key, long offset) {
        List<Span> past = new ArrayList<>();
        for (int i = ended.size() - 1; i >= 0; i--) {
            Span span = ended.get(i);
            if (span.to <= offset && span.place.sort() == Span.Sort.DEFINITION && key.equals(span.place.key())) {
                past.add(span);
            }
        }
        return past;
    }

    /** Failures and pictures never end, so they too go once they are old. */
    void dropBefore(long offset) {
        ended.removeIf(span -> span.to <= offset);
        open.values()
                .removeIf(span -> span.from < offset
                        && (span.place.sort() == Span.Sort.FAILURE || span.place.sort() == Span.Sort.PICTURE));
    }
}
