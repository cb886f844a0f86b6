package dev.bowline.core.internal.read;

import dev.bowline.core.DefinitionId;
import dev.bowline.core.HeapShare;
import dev.bowline.core.Kind;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.Labels;
import dev.bowline.core.internal.definition.Handover;
import dev.bowline.core.internal.definition.Items;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonNull;
import dev.bowline.core.reading.CauseFinder;
import dev.bowline.core.reading.Entry;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Follows the stored causes of a tuple back to what was submitted. */
public final class Causes {
    /** A clew, barrier or list, from where it began to gather. */
    private record Gathering(DefinitionId by, @Nullable String key, long since) {}

    private final History history;
    private final long first;

    /** What has been read and is yet to be visited. */
    private final TreeMap<Long, Entry> due = new TreeMap<>();

    /** What each has heard. The chain is walked backwards, so the first to ask for one needs the most of it. */
    private final Map<Gathering, List<Entry>> heard = new HashMap<>();

    private final int stepsMax;
    private final long bytesMax;

    /** The heap that the entries take which have been read and kept. */
    private long bytes;

    /** The latest offset that was heard and not kept. The chain stops short of it. */
    private long floor = Entry.NONE;

    private Causes(History history, int stepsMax) {
        this.history = history;
        this.first = history.firstOffset();
        this.stepsMax = stepsMax;
        this.bytesMax = stepsMax == Integer.MAX_VALUE ? Long.MAX_VALUE : HeapShare.READING.bytes() / 2;
    }

    /**
     * The tuple and all that led to it, in log order. With a {@code stepsMax} it is the latest so many, or as many as fit in
     * memory; some step then names a cause that is not among them. So may one that a trim has cut.
     */
    public static List<CauseFinder.Step> chain(History history, long offset, int stepsMax) {
        Causes causes = new Causes(history, stepsMax);
        Deque<CauseFinder.Step> chain = new ArrayDeque<>();
        causes.due.put(offset, history.at(offset));
        while (!causes.due.isEmpty() && chain.size() < stepsMax && causes.mayGoOn()) {
            Entry entry = causes.due.pollLastEntry().getValue();
            causes.bytes += entry.footprint();
            TreeSet<Long> offsets = new TreeSet<>();
            for (Entry cause : causes.directCausesOf(entry)) {
                offsets.add(cause.offset());
                causes.due.put(cause.offset(), cause);
            }
            CauseFinder.Cut cut = causes.cutBefore(entry, offsets);
            if (cut != null) {
                offsets.add(entry.cause());
            }
            chain.push(new CauseFinder.Step(
                    entry.tuple(),
                    Labels.of(entry.tuple().emission()),
                    List.copyOf(offsets),
                    entry.by(),
                    null,
                    null,
                    cut));
        }
        return List.copyOf(chain);
    }

    private boolean mayGoOn() {
        return bytes <= bytesMax && due.lastKey() > floor;
    }

    /** A stored cause that is not earlier would be followed for ever. */
    private static boolean hasCause(Entry entry) {
        return entry.cause() >= 0 && entry.cause() < entry.offset();
    }

    private CauseFinder.@Nullable Cut cutBefore(Entry entry, Set<Long> found) {
        if (hasCause(entry) && entry.by() != null && entry.since() != Entry.NONE && entry.since() < first) {
            return new CauseFinder.Cut(null, entry.since(), first);
        }
        return hasCause(entry) && found.isEmpty() ? new CauseFinder.Cut(null, entry.cause(), first) : null;
    }

    private List<Entry> directCausesOf(Entry entry) {
        if (!hasCause(entry)) {
            return List.of();
        } else if (entry.cause() < first) {
            return history.request(entry.cause()).stream().toList();
        }
        Entry trigger = due.computeIfAbsent(entry.cause(), history::at);
        DefinitionId by = entry.by();
        if (by == null || entry.since() == Entry.NONE) {
            return List.of(trigger);
        }
        String key = trigger.tuple().key();
        boolean endsList = !by.namesKnot() && trigger.tuple().kind() == Kind.FACT;
        Items.Place last =
                endsList ? Items.placeOf(trigger.tuple().fact().data().text("uid")) : null;
        List<Entry> gathered = heard.computeIfAbsent(
                new Gathering(by, key, entry.since()),
                unused -> latest(
                        by,
                        history.onKey(key, Math.max(first, entry.since()), entry.offset())
                                .filter(
                                        endsList
                                                ? earlier -> last != null && isOfList(earlier.tuple(), last.header())
                                                : heardBy(by, entry))));
        // A clew or list holds all that it has taken, and a barrier only the latest readiness of each knot.
        Map<Object, Entry> held = new HashMap<>();
        Stream.concat(gathered.stream().takeWhile(earlier -> earlier.offset() < trigger.offset()), Stream.of(trigger))
                .forEachOrdered(cause -> held.put(
                        by.namesKnot() || endsList
                                ? cause.offset()
                                : cause.tuple().payload().path("knotId"),
                        cause));
        return List.copyOf(held.values());
    }

    /** The knot or bind behind this entry may have had other ids since it began to gather. Its first tuple shows whether to look. */
    private Predicate<Entry> heardBy(DefinitionId by, Entry entry) {
        TreeMap<Long, DefinitionId> idUntil = new TreeMap<>(Map.of(Long.MAX_VALUE, by));
        if (entry.since() >= first
                && entry.since() < entry.cause()
                && !history.at(entry.since()).heardBy().contains(by)) {
            Deque<Tuple> latestFirst = new ArrayDeque<>();
            history.onKey(null, entry.since(), entry.offset())
                    .map(Entry::tuple)
                    .filter(tuple -> tuple.kind().isDefinition())
                    .forEachOrdered(latestFirst::push);
            for (Tuple definition : latestFirst) {
                if (DefinitionId.definedBy(definition.emission())
                        .equals(idUntil.firstEntry().getValue())) {
                    Handover.in(definition.emission())
                            .ifPresent(handover -> idUntil.put(definition.offset(), handover.from()));
                }
            }
        }
        return earlier -> earlier.heardBy()
                .contains(idUntil.ceilingEntry(earlier.offset()).getValue());
    }

    /** Whether it is the header with this uid, or the outcome of one of that one's items. */
    private static boolean isOfList(Tuple tuple, String header) {
        if (tuple.isFact(FactTypes.SERVICE_ANSWERED) || tuple.isFact(FactTypes.SERVICE_FAILED)) {
            Items.Place place = Items.placeOf(tuple.fact().data().text("uid"));
            return place != null && place.header().equals(header);
        }
        return tuple.isFact(FactTypes.SERVICE_EACH)
                && header.equals(tuple.fact().data().text("uid"));
    }

    /** As many as the chain can use. Of those before, it keeps the last; for a barrier, the last of each knot. */
    private List<Entry> latest(DefinitionId by, Stream<Entry> all) {
        Map<Json, Entry> before = new HashMap<>();
        Deque<Entry> kept = new ArrayDeque<>();
        long bytesBefore = bytes;
        all.forEachOrdered(entry -> {
            kept.add(entry);
            bytes += entry.footprint();
            while (kept.size() > stepsMax || (kept.size() > 1 && bytes - bytesBefore > bytesMax / 4)) {
                Entry dropped = kept.remove();
                bytes -= dropped.footprint();
                floor = Math.max(floor, dropped.offset());
                before.put(
                        by.namesKnot()
                                ? JsonNull.NULL
                                : dropped.tuple().payload().path("knotId"),
                        dropped);
            }
        });
        return Stream.concat(before.values().stream().sorted(Comparator.comparingLong(Entry::offset)), kept.stream())
                .toList();
    }
}
