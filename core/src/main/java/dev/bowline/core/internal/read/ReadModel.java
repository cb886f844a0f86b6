package dev.bowline.core.internal.read;

import dev.bowline.core.Bookmark;
import dev.bowline.core.DefinitionId;
import dev.bowline.core.internal.definition.Definition;
import dev.bowline.core.internal.definition.Write;
import dev.bowline.core.internal.log.LogState;
import dev.bowline.core.internal.log.Positions;
import dev.bowline.core.internal.log.Tallies;
import dev.bowline.core.internal.log.Timer;
import dev.bowline.core.internal.log.Timers;
import dev.bowline.core.internal.processor.ActiveDefinition;
import dev.bowline.core.internal.processor.KnotCell;
import dev.bowline.core.internal.processor.Processor;
import dev.bowline.core.internal.waiting.Wait;
import dev.bowline.core.internal.waiting.WaitIndex;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.json.JsonString;
import dev.bowline.core.reading.Entry;
import dev.bowline.core.reading.KeyState;
import dev.bowline.core.reading.Overview;
import dev.bowline.core.reading.Reading;
import dev.bowline.core.reading.Waiting;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.LongPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Answers questions from a machine's state. Call it between waves. Each method copies no more than its answer needs, and
 * leaves the rest of the work to a {@link Deferred}.
 */
public final class ReadModel {
    private static final Comparator<@Nullable String> KEY_ORDER = Comparator.nullsFirst(Comparator.naturalOrder());

    private final Processor processor;
    private final LogState log;
    private final WaitIndex waits;
    private final Details details;

    public ReadModel(Processor processor, LogState log, WaitIndex waits) {
        this.processor = processor;
        this.log = log;
        this.waits = waits;
        this.details = new Details(processor, log.ledger());
    }

    /** The last bookmark of each source that a caller has used. */
    public Deferred<List<Bookmark>> bookmarks() {
        Collection<Bookmark> all = log.bookmarks().all().values();
        return (unclaimed, past) ->
                all.stream().filter(mark -> Positions.isListed(mark.source())).toList();
    }

    /** As {@link LogState#reuseOf}; empty text if the id may be used. */
    public Deferred<String> reuseOf(String id, long fingerprint) {
        String reason = log.reuseOf(id, fingerprint).orElse("");
        return (unclaimed, past) -> reason;
    }

    public Deferred<KeyState> state(@Nullable String key) {
        Map<String, JsonObject> clews = new LinkedHashMap<>();
        Map<String, Map<String, Integer>> seen = new LinkedHashMap<>();
        Map<String, JsonObject> barriers = new LinkedHashMap<>();
        for (ActiveDefinition active : processor.topologies().inForceOn(key)) {
            Wait<?> held = active.heldOn(key);
            if (held != null && active instanceof KnotCell<?> cell) {
                JsonObject content = cell.clews.contentOn(key);
                Map<String, Integer> remembered = cell.clews.seenOn(key);
                if (!content.isEmpty() || remembered.isEmpty()) {
                    clews.put(active.id().id(), content);
                }
                if (!remembered.isEmpty()) {
                    seen.put(active.id().id(), remembered);
                }
            } else if (held != null) {
                barriers.put(active.id().id(), (JsonObject) held.value());
            }
        }
        List<KeyState.Timer> timers = log.ledger().timers().on(key).stream()
                .map(timer -> new KeyState.Timer(timer.knotId(), timer.due()))
                .toList();
        Function<LongPredicate, List<Waiting.Detail>> open = describe(inLedgerOn(key));
        List<Reading.Schedule> schedules = key == null ? List.of() : schedulesOn(key);
        boolean closed = processor.isClosed(key);
        return (unclaimed, past) -> {
            List<Waiting.Detail> described = open.apply(unclaimed);
            return new KeyState(
                    Collections.unmodifiableMap(clews),
                    Collections.unmodifiableMap(seen),
                    Collections.unmodifiableMap(barriers),
                    timers,
                    schedules,
                    Details.ofType(Reading.Unanswered.class, described),
                    Details.ofType(Reading.Failure.class, described),
                    closed);
        };
    }

    /** On one key, or with null on all. */
    private List<Reading.Schedule> schedulesOn(@Nullable String key) {
        boolean hasTimes = !log.lastCommit().imported();
        return log.ledger().schedules().all().stream()
                .filter(running -> key == null || key.equals(running.schedule().key()))
                .map(running -> {
                    Json config = running.definition().payload().path("config");
                    return new Reading.Schedule(
                            running.schedule().key(),
                            running.schedule().writes(),
                            config.path("cron").asString(),
                            config.path("zone") instanceof JsonString zone ? zone.value() : "UTC",
                            hasTimes ? running.due() : null);
                })
                .sorted(Comparator.comparing(Reading.Schedule::key))
                .toList();
    }

    /** The place in the order that a cursor stands for, or an {@link IllegalArgumentException}. */
    private static long placeOf(@Nullable String cursor) {
        if (cursor != null && !cursor.matches("\\d{1,18}")) {
            throw new IllegalArgumentException("after must be the next of an earlier page of this machine");
        }
        return cursor == null ? -1 : Long.parseLong(cursor);
    }

    public Deferred<Waiting> waiting(Waiting.Query query, Instant now) {
        long after = placeOf(query.after());
        Stream<WaitIndex.Listed> candidates = query.key() == null
                ? waits.oldestFirst(query.kind(), query.id(), after)
                : waitingOn(query.key())
                        .filter(listed -> listed.item().order() > after
                                && (query.kind() == null || query.kind() == listed.kind())
                                && (query.id() == null
                                        || query.id()
                                                .equals(listed.item().owner().id())));
        List<WaitIndex.Listed> found = candidates
                .takeWhile(listed -> query.olderThan() == null
                        || Duration.between(listed.item().time(), now).compareTo(query.olderThan()) >= 0)
                .limit(query.limit() + 1L)
                .toList();
        List<WaitIndex.Listed> page = found.subList(0, Math.min(found.size(), query.limit()));
        Function<LongPredicate, List<Waiting.Detail>> describe = describe(page.stream());
        return (unclaimed, past) -> {
            List<Waiting.Item> items = new ArrayList<>();
            for (Waiting.Detail detail : describe.apply(unclaimed)) {
                WaitIndex.Listed listed = page.get(items.size());
                Wait<?> wait = listed.item();
                items.add(new Waiting.Item(
                        wait.key(),
                        listed.kind(),
                        wait.owner().id(),
                        wait.time(),
                        Long.toString(wait.order()),
                        detail));
            }
            return new Waiting(
                    List.copyOf(items),
                    found.size() > page.size() ? items.get(items.size() - 1).cursor() : null);
        };
    }

    /** On one key, or with null on all. */
    public Deferred<Reading> explain(@Nullable String key) {
        return explain(key, Integer.MAX_VALUE);
    }

    /** With no more than the oldest {@code itemsMax} of each sort that waits. */
    public Deferred<Reading> explain(@Nullable String key, int itemsMax) {
        long tuples = log.nextOffset();
        List<Definition> inForce = definitionsOn(key);
        List<WaitIndex.Listed> onKey = key == null ? List.of() : waitingOn(key).toList();
        List<WaitIndex.Listed> oldest = new ArrayList<>();
        Map<String, Integer> omitted = new TreeMap<>();
        for (Waiting.Kind kind : Waiting.Kind.values()) {
            List<WaitIndex.Listed> ofKind =
                    onKey.stream().filter(listed -> listed.kind() == kind).toList();
            (key == null ? waits.oldestFirst(kind, null, -1) : ofKind.stream())
                    .limit(itemsMax)
                    .forEachOrdered(oldest::add);
            omitted.put(listOf(kind), (key == null ? waits.count(kind) : ofKind.size()) - itemsMax);
        }
        Function<LongPredicate, List<Waiting.Detail>> open = describe(oldest.stream());
        Timers running = log.ledger().timers();
        List<Timer> timers = (key == null ? running.soonestFirst() : running.on(key).stream())
                .limit(itemsMax)
                .toList();
        omitted.put("timers", (key == null ? running.size() : running.on(key).size()) - itemsMax);
        // A bare log has no record of deliveries.
        omitted.put(
                "forwarded",
                log.lastCommit().imported() ? 0 : log.ledger().forwards().undeliveredFrom(key));
        omitted.put("retests", processor.retests().countOn(key));
        omitted.values().removeIf(count -> count <= 0);
        List<Reading.Schedule> schedules = schedulesOn(key);
        boolean lacksState = log.lacksState();
        Deferred<Tallies> counted = tallies(key);
        List<Reading.Note> ofMachine = log.tallies().notes().stream()
                .filter(note -> key != null && note.key() == null)
                .toList();
        return (unclaimed, past) -> {
            Tallies tallies = counted.complete(unclaimed, past);
            List<Waiting.Detail> described = open.apply(unclaimed);
            Map<Long, Reading.Failure> failures = new TreeMap<>();
            List<Reading.Failure> unhandled = Details.ofType(Reading.Failure.class, described);
            // Of a failure after the cut, it is not known whether it was handled.
            long cut = omitted.containsKey("failures")
                    ? unhandled.get(unhandled.size() - 1).offset()
                    : Long.MAX_VALUE;
            Stream.concat(tallies.failures().stream().filter(failure -> failure.offset() <= cut), unhandled.stream())
                    .forEachOrdered(failure -> failures.put(failure.offset(), failure));
            return new Reading(
                    tuples,
                    activity(inForce, tallies, key != null),
                    byKey(Details.ofType(Reading.Clew.class, described), Reading.Clew::key),
                    byKey(Details.ofType(Reading.Barrier.class, described), Reading.Barrier::key),
                    Details.ofType(Reading.Unanswered.class, described),
                    timers.stream()
                            .map(timer -> new Reading.Deadline(
                                    timer.knotId(),
                                    timer.id().key(),
                                    timer.offset(),
                                    timer.after(),
                                    timer.after() == null ? timer.due() : null))
                            .toList(),
                    schedules,
                    List.copyOf(failures.values()),
                    Stream.concat(ofMachine.stream(), tallies.notes().stream())
                            .sorted(Comparator.comparingLong(Reading.Note::offset))
                            .toList(),
                    Collections.unmodifiableMap(omitted),
                    tallies.countedFrom(),
                    lacksState);
        };
    }

    /** The list of a {@link Reading} that holds this kind. */
    private static String listOf(Waiting.Kind kind) {
        return kind == Waiting.Kind.REQUEST ? "unanswered" : kind + "s";
    }

    private static <T> List<T> byKey(List<T> items, Function<T, @Nullable String> key) {
        return items.stream()
                .sorted((a, b) -> KEY_ORDER.compare(key.apply(a), key.apply(b)))
                .toList();
    }

    /** A line for each that is in force, and then for each other that has done something. */
    private static List<Reading.Activity> activity(List<Definition> inForce, Tallies tallies, boolean onOneKey) {
        Map<DefinitionId, Reading.Activity> lines = new LinkedHashMap<>();
        for (Definition definition : inForce) {
            Reading.Activity did = tallies.activityOf(definition.id());
            if (onOneKey
                    && definition.body() instanceof Definition.Act act
                    && act.deed() instanceof Write
                    && act.demands().size() == 1) {
                // It acts on each readiness that it hears, though its fact may be on another key.
                did = new Reading.Activity(
                        did.id(),
                        false,
                        did.heard(),
                        Math.max(0, did.heard() - did.rejected()),
                        did.rejected(),
                        did.lastRejection(),
                        did.replaced());
            }
            if (definition.body() instanceof Definition.Listen || definition.body() instanceof Definition.Act) {
                lines.put(definition.id(), did);
            }
        }
        tallies.counted().forEach(id -> lines.computeIfAbsent(id, tallies::activityOf));
        return List.copyOf(lines.values());
    }

    /** On one key, or with null on all. */
    public Deferred<Overview> overview(@Nullable String key) {
        long tuples = log.nextOffset();
        List<Overview.Defined> inForce = new ArrayList<>();
        List<WaitIndex.Listed> onKey = key == null ? List.of() : waitingOn(key).toList();
        List<Timer> timersOnKey =
                key == null ? List.of() : log.ledger().timers().on(key);
        for (ActiveDefinition active : processor.topologies().inForceOn(key)) {
            Map<Waiting.Kind, Integer> counts = new EnumMap<>(Waiting.Kind.class);
            Stream.of(Waiting.Kind.values())
                    .forEach(kind -> counts.put(kind, key == null ? waits.count(kind, active.id()) : 0));
            onKey.stream()
                    .filter(listed -> listed.item().owner().equals(active.id()))
                    .forEach(listed -> counts.merge(listed.kind(), 1, Integer::sum));
            long timers = key == null && active instanceof KnotCell<?> cell
                    ? cell.deadlineCount()
                    : timersOnKey.stream()
                            .filter(timer -> DefinitionId.knot(timer.knotId()).equals(active.id()))
                            .count();
            JsonObject payload = active.definition().source().payload();
            inForce.add(new Overview.Defined(active.id(), payload, false, 0, Entry.NONE, counts, (int) timers));
        }
        Deferred<Tallies> counted = tallies(key);
        Deferred<Waiting> waiting = waiting(Waiting.Query.ALL.key(key), Instant.EPOCH);
        Deferred<KeyState> state = key == null ? null : state(key);
        return (unclaimed, past) -> {
            Tallies tallies = counted.complete(unclaimed, past);
            Map<DefinitionId, Overview.Defined> all = new LinkedHashMap<>();
            inForce.forEach(defined -> all.put(defined.id(), defined));
            tallies.sown()
                    .forEach((id, payload) ->
                            all.putIfAbsent(id, new Overview.Defined(id, payload, true, 0, Entry.NONE, Map.of(), 0)));
            return new Overview(
                    tuples,
                    all.values().stream()
                            .map(it -> new Overview.Defined(
                                    it.id(),
                                    it.payload(),
                                    it.ended(),
                                    tallies.activityOf(it.id()).acted(),
                                    tallies.lastResultOf(it.id()),
                                    it.waiting(),
                                    it.timers()))
                            .toList(),
                    tallies.types(),
                    waiting.complete(unclaimed, past),
                    state == null ? null : state.complete(unclaimed, past));
        };
    }

    private List<Definition> definitionsOn(@Nullable String key) {
        return processor.topologies().inForceOn(key).stream()
                .map(ActiveDefinition::definition)
                .toList();
    }

    /** The machine keeps count of all keys together. One key's counts come from its history. */
    private Deferred<Tallies> tallies(@Nullable String key) {
        long until = log.nextOffset();
        if (key != null) {
            return (unclaimed, past) -> past.on(key, until);
        }
        Tallies copy = log.tallies().copy();
        return (unclaimed, past) -> copy;
    }

    private Stream<WaitIndex.Listed> waitingOn(String key) {
        Stream<WaitIndex.Listed> held = processor.topologies().inForceOn(key).stream()
                .flatMap(active -> Stream.ofNullable(active.heldOn(key))
                        .filter(wait -> !wait.rests())
                        .map(wait -> new WaitIndex.Listed(
                                active.id().namesKnot() ? Waiting.Kind.CLEW : Waiting.Kind.BARRIER, wait)));
        return Stream.concat(held, inLedgerOn(key))
                .sorted(Comparator.comparingLong(listed -> listed.item().order()));
    }

    private Stream<WaitIndex.Listed> inLedgerOn(@Nullable String key) {
        return Stream.concat(
                log.ledger().requestsOn(key).stream().map(wait -> new WaitIndex.Listed(Waiting.Kind.REQUEST, wait)),
                log.ledger().failures().unhandledOn(key).map(wait -> new WaitIndex.Listed(Waiting.Kind.FAILURE, wait)));
    }

    private Function<LongPredicate, List<Waiting.Detail>> describe(Stream<WaitIndex.Listed> listed) {
        List<Details.Pending> pending =
                listed.map(next -> details.of(next.item())).toList();
        return unclaimed ->
                pending.stream().map(detail -> detail.apply(unclaimed)).toList();
    }
}
