package dev.bowline.server.internal.index;

import static java.util.Objects.requireNonNull;

import dev.bowline.core.Fact;
import dev.bowline.core.Kind;
import dev.bowline.core.Strategies;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.Reasons;
import dev.bowline.core.internal.log.Follower;
import dev.bowline.core.internal.processor.ActiveDefinition;
import dev.bowline.core.internal.processor.Bind;
import dev.bowline.core.internal.processor.Processor;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes a log one tuple at a time, and answers questions about its latest tuples. Older ones are forgotten, but not the
 * state that they left. Not thread-safe.
 */
public final class LogIndex {
    private static final int CAUSES_MAX = 1000;

    private final int tuplesMax;
    private final Entries entries = new Entries();
    private final Spans spans = new Spans();
    private final Interner<String> keys = new Interner<>();
    private final Interner<Entry.Label> labels = new Interner<>();
    private final Holdings holdings = new Holdings(spans, keys);
    private final Errands errands = new Errands(spans);
    private final Follower<Holdings.Derivation> follower;

    /** It keeps the latest {@code tuplesMax} tuples, and up to a quarter more. */
    public LogIndex(Strategies strategies, int tuplesMax) {
        this.tuplesMax = tuplesMax;
        this.follower = new Follower<>(new Processor(strategies), holdings);
    }

    /** How many tuples it has taken. */
    public long size() {
        return entries.end();
    }

    public void accept(Tuple tuple) {
        Follower.Match<Holdings.Derivation> match = follower.follow(tuple);
        if (match.source() == Follower.Source.STARTS_WAVE) {
            holdings.endWave(tuple.offset() - 1);
        }
        String key = tuple.key() == null ? null : keys.of(tuple.key());
        Link answered = errands.accept(tuple, key);
        Holdings.Derivation derivation = match.note().orElse(null);
        Entry.Label label = labels.of(label(tuple, derivation == null ? null : derivation.by()));
        entries.add(new Entry(key, label, derivation == null ? answered : derivation.causes()), Gist.of(tuple));
        if (size() - entries.first() > tuplesMax + Math.max(tuplesMax / 4L, Entries.BLOCK)) {
            entries.dropBefore(size() - tuplesMax);
            spans.dropBefore(entries.first());
        }
    }

    /** Call this only at the end of a wave. Until then, the state lags behind the last few tuples. */
    public void settle() {
        follower.finish();
        holdings.endWave(size() - 1);
    }

    private static Entry.Label label(Tuple tuple, @Nullable ActiveDefinition by) {
        if (tuple.kind().isDefinition()) {
            Part part = new Part(
                    tuple.kind() == Kind.KNOT_DEFINED,
                    String.valueOf(tuple.payload().text("id")));
            return new Entry.Label(tuple.kind().wireName(), part, false);
        } else if (tuple.kind() == Kind.KNOT_READY) {
            return new Entry.Label(tuple.kind().wireName(), Part.namedIn(tuple.payload()), true);
        }
        Fact fact = tuple.fact();
        boolean acts = by instanceof Bind && !fact.type().equals(FactTypes.BIND_REJECTED);
        return new Entry.Label(fact.type(), by == null ? Part.namedIn(fact.data()) : Part.of(by), acts);
    }

    /** The state after this offset, or after the last if the log is shorter; on one key, or with null on all. */
    public JsonObject state(@Nullable String key, long offset) {
        long at = Math.min(Math.max(offset, entries.first()), size() - 1);
        Moment moment = new Moment(key, holdings::closes);
        spans.forEachAt(at, moment::add);
        if (key != null) {
            spans.pastOn(key, at).forEach(moment::addPast);
        }
        for (long next = entries.first(); next <= at; next++) {
            moment.add(entries.get(next));
        }
        return extent().put("offset", at).putAll(moment.toJson()).build();
    }

    /** The latest rows up to and with this offset, newest first, and how many match in all. */
    public JsonObject rows(@Nullable String key, @Nullable String type, long offset, int rowsMax) {
        List<JsonObject> rows = new ArrayList<>();
        long matches = 0;
        for (long next = Math.min(offset, size() - 1); next >= entries.first(); next--) {
            Entry entry = entries.get(next);
            if ((type == null || type.equals(entry.label().type()))
                    && (key == null || key.equals(entry.key()))
                    && matches++ < rowsMax) {
                rows.add(row(next).build());
            }
        }
        return extent().put("matches", matches)
                .put("rows", JsonArray.copyOf(rows))
                .build();
    }

    /** The keys that contain this text, most recently used first. */
    public List<String> keys(String text, int keysMax) {
        Set<String> found = new LinkedHashSet<>();
        for (long next = size() - 1; next >= entries.first() && found.size() < keysMax; next--) {
            String key = entries.get(next).key();
            if (key != null && key.contains(text)) {
                found.add(key);
            }
        }
        return List.copyOf(found);
    }

    /** The tuple and the latest of those that led to it, newest first; nothing if the index does not hold it. */
    public Optional<JsonObject> causes(long offset) {
        if (offset < entries.first() || offset >= size()) {
            return Optional.empty();
        }
        List<JsonObject> chain = new ArrayList<>();
        TreeSet<Long> due = new TreeSet<>(List.of(offset));
        boolean complete = true;
        while (!due.isEmpty() && due.last() >= entries.first() && chain.size() < CAUSES_MAX) {
            long next = requireNonNull(due.pollLast());
            Link causes = entries.get(next).causes();
            List<Long> direct = Stream.ofNullable(causes)
                    .flatMap(Link::stream)
                    .map(Link::offset)
                    .filter(cause -> cause < next)
                    .sorted()
                    .toList();
            complete &= causes == null || causes.count() == direct.size();
            due.addAll(direct);
            chain.add(row(next).put("causes", JsonArray.copyOf(direct)).build());
        }
        return Optional.of(JsonObject.of("chain", JsonArray.copyOf(chain), "complete", complete && due.isEmpty()));
    }

    private JsonObject.Builder row(long offset) {
        Entry entry = entries.get(offset);
        return JsonObject.builder()
                .put("offset", offset)
                .put("key", entry.key())
                .put("type", entry.label().type())
                .putIfPresent("part", Objects.toString(entry.label().part(), null))
                .put("gist", Reasons.of(entries.gist(offset)));
    }

    private JsonObject.Builder extent() {
        return JsonObject.builder().put("tuples", size()).put("first", entries.first());
    }
}
