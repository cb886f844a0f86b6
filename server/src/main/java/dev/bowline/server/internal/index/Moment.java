package dev.bowline.server.internal.index;

import static java.util.Objects.requireNonNull;

import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sums up the spans that contain one offset and the entries up to it, for one key or for all. */
final class Moment {
    private static final int WAITING_MAX = 100;
    private static final int PICTURES_MAX = 12;
    private static final int TYPES_MAX = 500;

    /** Failures come first, then what a person can act on; within a sort, the newest. */
    private static final List<Span.Sort> URGENCY =
            List.of(Span.Sort.FAILURE, Span.Sort.REQUEST, Span.Sort.BARRIER, Span.Sort.CLEW, Span.Sort.TIMER);

    private static final class Tally {
        final int[] waiting = new int[Span.Sort.values().length];
        long acted;

        @Nullable
        Span definition;

        @Nullable
        Span holding;
    }

    private final @Nullable String key;
    private final Predicate<String> closes;
    private final Map<Part, Tally> tallies = new HashMap<>();
    private final Map<Span.Sort, Newest> lists = new EnumMap<>(Span.Sort.class);
    private final IdentityHashMap<Entry.Label, long[]> counts = new IdentityHashMap<>();
    private int waiting;

    Moment(@Nullable String key, Predicate<String> closes) {
        this.key = key;
        this.closes = closes;
    }

    void add(Entry entry) {
        if (key == null || key.equals(entry.key())) {
            counts.computeIfAbsent(entry.label(), label -> new long[1])[0]++;
        }
    }

    @SuppressWarnings("EnumOrdinal")
    void add(Span span) {
        Span.Place place = span.place;
        if (place.sort() == Span.Sort.DEFINITION) {
            if (place.key() == null || place.key().equals(key)) {
                tally(place.part()).definition = span;
            }
        } else if (key == null || key.equals(place.key())) {
            Tally tally = tally(place.part());
            if (key != null && (place.sort() == Span.Sort.CLEW || place.sort() == Span.Sort.BARRIER)) {
                tally.holding = span;
            }
            if (span.waits()) {
                tally.waiting[place.sort().ordinal()]++;
                waiting++;
            }
            if (span.waits() || place.sort() == Span.Sort.PICTURE) {
                lists.computeIfAbsent(place.sort(), sort -> new Newest()).add(span);
            }
        }
    }

    /** A sown definition that has done its work still belongs in its key's picture. */
    void addPast(Span definition) {
        Tally tally = tally(definition.place.part());
        if (tally.definition == null) {
            tally.definition = new Span(definition.place, definition.detail.with("ended", true), definition.from, 0);
        }
    }

    JsonObject toJson() {
        Map<String, Long> types = new TreeMap<>();
        counts.forEach((label, count) -> {
            types.merge(label.type(), count[0], Long::sum);
            if (label.acts() && label.part() != null) {
                tally(label.part()).acted += count[0];
            }
        });
        JsonObject.Builder someTypes = JsonObject.builder();
        types.entrySet().stream().limit(TYPES_MAX).forEach(type -> someTypes.put(type.getKey(), type.getValue()));
        List<JsonObject> parts = tallies.values().stream()
                .filter(tally -> tally.definition != null)
                .sorted(Comparator.comparingLong(tally -> requireNonNull(tally.definition).from))
                .map(Moment::part)
                .toList();
        return JsonObject.builder()
                .put("closed", key != null && types.keySet().stream().anyMatch(closes))
                .put("parts", JsonArray.copyOf(parts))
                .put("types", someTypes.build())
                .put("waitingCount", waiting)
                .put("waiting", items(URGENCY, WAITING_MAX))
                .put("pictures", items(List.of(Span.Sort.PICTURE), PICTURES_MAX))
                .build();
    }

    private Tally tally(Part part) {
        return tallies.computeIfAbsent(part, unused -> new Tally());
    }

    @SuppressWarnings("EnumOrdinal")
    private static JsonObject part(Tally tally) {
        Span definition = requireNonNull(tally.definition);
        JsonObject.Builder waiting = JsonObject.builder();
        URGENCY.forEach(sort -> waiting.put(name(sort), tally.waiting[sort.ordinal()]));
        return JsonObject.builder()
                .put("part", definition.place.part().toString())
                .put("definition", definition.detail)
                .put("acted", tally.acted)
                .put("waiting", waiting.build())
                .putIfPresent("holding", tally.holding == null ? null : item(tally.holding))
                .build();
    }

    private JsonArray items(List<Span.Sort> sorts, int itemsMax) {
        return JsonArray.copyOf(sorts.stream()
                .flatMap(sort -> lists.getOrDefault(sort, new Newest()).stream())
                .limit(itemsMax)
                .map(Moment::item)
                .toList());
    }

    private static JsonObject item(Span span) {
        return span.detail.toBuilder()
                .put("sort", name(span.place.sort()))
                .put("part", span.place.part().toString())
                .put("key", span.place.key())
                .put("since", span.from)
                .putIfPresent("held", span.held == 0 ? null : span.held)
                .build();
    }

    private static String name(Span.Sort sort) {
        return sort.name().toLowerCase(Locale.ROOT);
    }

    /** The newest spans of those that it is given. */
    private static final class Newest {
        private static final Comparator<Span> OLDEST_FIRST = Comparator.comparingLong(span -> span.from);

        private final java.util.PriorityQueue<Span> spans = new java.util.PriorityQueue<>(OLDEST_FIRST);

        void add(Span span) {
            spans.add(span);
            if (spans.size() > WAITING_MAX) {
                spans.remove();
            }
        }

        Stream<Span> stream() {
            return spans.stream().sorted(OLDEST_FIRST.reversed());
        }
    }
}
