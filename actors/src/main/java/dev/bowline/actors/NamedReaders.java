package dev.bowline.actors;

import static java.util.Objects.requireNonNull;

import dev.bowline.actors.internal.Head;
import dev.bowline.core.Bookmark;
import dev.bowline.core.internal.log.Outcome;
import dev.bowline.core.internal.log.Positions;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.json.JsonObject;
import io.micrometer.core.instrument.Gauge;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts one log's named readers, saves their positions, and measures them. Only the machine actor's thread calls it. */
final class NamedReaders {
    private static final Logger LOG = LoggerFactory.getLogger(NamedReaders.class);

    private final Setup setup;
    private final Inbox inbox;
    private final DurablePositions positions;
    private final Executor machineThread;

    // By the source of the bookmark.
    private final Map<String, ReaderRun> runs = new LinkedHashMap<>();
    private final Map<String, Bookmark> lastSaved = new HashMap<>();
    private final Map<String, List<Gauge>> gauges = new HashMap<>();

    private volatile long nextOffset;
    private long firstOffset;
    private boolean paused;
    private boolean finished;

    NamedReaders(Setup setup, Inbox inbox, DurablePositions positions, Executor machineThread) {
        this.setup = setup;
        this.inbox = inbox;
        this.positions = positions;
        this.machineThread = machineThread;
    }

    void recovered(Recovery.Position found) {
        firstOffset = found.firstOffset();
        paused = false;
        follow(found.head());
    }

    /** Call once the programme is loaded, and before the readers are told of that. New bookmarks go ahead of all that waits. */
    void start() {
        for (NamedReader reader : setup.recipe().readers()) {
            String source = Positions.READER + reader.name();
            Bookmark start = positions.of(source).orElseGet(() -> {
                Bookmark first = new Bookmark(source, reader.fromFirst ? firstOffset : nextOffset, JsonObject.EMPTY);
                inbox.enqueueFirst(new Submission.SetBookmark(first, true), outcome -> saved(source, outcome));
                return first;
            });
            Runnable save = () -> machineThread.execute(() -> save(source));
            ReaderRun run = reader.handler != null
                    ? new HandlerRun(reader, reader.handler, start, setup, save)
                    : new BatchRun(reader, requireNonNull(reader.opener), start, setup, save);
            runs.put(source, run);
            lastSaved.put(source, start);
            measure(reader.name(), source, () -> run.bookmark().sequence(), run::stuck, () -> run.isRunning() ? 1 : 0);
        }
        positions.under(Positions.READER).stream()
                .filter(bookmark -> !runs.containsKey(bookmark.source()))
                .forEach(this::reportUnread);
    }

    private void reportUnread(Bookmark bookmark) {
        String name = bookmark.source().substring(Positions.READER.length());
        LOG.warn(
                "machine {}: the reader {} is not registered, and no trim will pass its offset {}. If it is gone for good, drop the bookmark {}",
                setup.id(),
                name,
                bookmark.sequence(),
                bookmark.source());
        measure(name, bookmark.source(), bookmark::sequence, () -> 0, () -> 0);
    }

    private void measure(
            String name, String source, Supplier<Long> position, Supplier<Number> stuck, Supplier<Number> running) {
        Supplier<Number> lag = () -> Math.max(0, nextOffset - position.get());
        gauges.put(
                source,
                List.of(
                        gauge(
                                "lag",
                                name,
                                lag,
                                "Tuples from the first that a named reader needs to the end of the log"),
                        gauge("stuck", name, stuck, "Keys, or batches, on which a named reader is failing"),
                        gauge("running", name, running, "1 while a named reader runs, and otherwise 0")));
    }

    private Gauge gauge(String what, String reader, Supplier<Number> value, String description) {
        return Gauge.builder("bowline.reader." + what, value)
                .description(description)
                .tags("machine", setup.id(), "reader", reader)
                .register(setup.meters().registry());
    }

    void follow(Head head) {
        nextOffset = head.nextOffset();
        runs.values().forEach(run -> run.follow(paused ? null : head));
    }

    /** Another process may become the writer, and deliver the same facts. */
    void pause() {
        paused = true;
        runs.values().forEach(run -> run.follow(null));
    }

    /** A reader that is running stores its bookmark again, since a trim must not pass it. */
    void moved(List<Bookmark> bookmarks) {
        bookmarks.stream().filter(Positions::isDropped).map(Bookmark::source).forEach(source -> {
            ReaderRun run = runs.get(source);
            if (run != null && run.isRunning()) {
                lastSaved.remove(source);
                save(source);
            } else {
                runs.remove(source);
                unmeasure(gauges.getOrDefault(source, List.of()));
            }
        });
    }

    /** Submits each position that has moved. */
    void save() {
        runs.keySet().forEach(this::save);
    }

    private void save(String source) {
        ReaderRun run = runs.get(source);
        Bookmark now = run == null || finished ? null : run.bookmark();
        if (now != null && !now.equals(lastSaved.put(source, now))) {
            inbox.enqueue(new Submission.SetBookmark(now, true), outcome -> saved(source, outcome));
        }
    }

    private void saved(String source, Outcome outcome) {
        ReaderRun run = runs.get(source);
        if (run != null && outcome instanceof Outcome.Rejected rejected) {
            run.halt("its position cannot be saved: " + rejected.reason());
        }
    }

    /** No more calls begin. The result completes once those under way have ended. */
    CompletionStage<Void> drain() {
        return CompletableFuture.allOf(
                runs.values().stream().map(ReaderRun::stop).toArray(CompletableFuture<?>[]::new));
    }

    /** Saves the positions for the last time. */
    void finish() {
        save();
        finished = true;
    }

    /** Interrupts the calls that are still under way. */
    void stop() {
        runs.values().forEach(ReaderRun::abort);
        gauges.values().forEach(this::unmeasure);
        gauges.clear();
    }

    private void unmeasure(List<Gauge> all) {
        all.forEach(setup.meters().registry()::remove);
    }
}
