package dev.bowline.actors;

import dev.bowline.actors.internal.Head;
import dev.bowline.core.Bookmark;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Entry;
import io.micrometer.observation.Observation;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Runs a {@link NamedReader#of}, as its {@link KeyQueues} say. */
final class HandlerRun extends ReaderRun {
    /** With this many keys stuck, the fault is not theirs. */
    private static final int STUCK_MAX = 1000;

    private final NamedReader.Handler handler;
    private final Bookmark start;
    private final KeyQueues queues;
    private boolean isRestored;
    private boolean isScanning;

    HandlerRun(NamedReader reader, NamedReader.Handler handler, Bookmark start, Setup setup, Runnable save) {
        super(reader, setup, save);
        this.handler = handler;
        this.start = start;
        this.isRestored = !start.place().has("behind");
        long next = isRestored ? start.sequence() : start.place().path("next").asLong();
        this.queues = new KeyQueues(next, reader.concurrency, HELD_BYTES, STUCK_MAX);
    }

    @Override
    @Nullable
    Turn next(Head head) {
        long from = queues.scanned();
        if (!isScanning && (!isRestored || (from < head.nextOffset() && queues.hasRoom()))) {
            isScanning = true;
            return Turn.reading(isRestored ? () -> scan(from, head) : () -> restore(head));
        }
        KeyQueues.Turn turn = queues.next();
        if (turn instanceof KeyQueues.Fetch fetch) {
            return Turn.reading(() -> fetch(fetch, head));
        }
        return turn instanceof KeyQueues.Call call ? Turn.calling(() -> deliver(call.fact())) : null;
    }

    /** A bookmark holds no key, so that erasure need not reach it. */
    private void restore(Head head) {
        List<Long> offsets = start.place().path("behind").asArray().stream()
                .map(Json::asLong)
                .toList();
        List<@Nullable String> keys = new ArrayList<>();
        offsets.forEach(offset -> keys.add(pages.keyAt(offset, head)));
        synchronized (this) {
            for (int i = 0; i < offsets.size(); i++) {
                queues.restore(keys.get(i), offsets.get(i));
            }
            isRestored = true;
            isScanning = false;
        }
    }

    private void scan(long from, Head head) {
        ReaderPages.Page page = pages.scan(from, head, HELD_BYTES / 4);
        synchronized (this) {
            queues.scanned(page.facts(), page.next());
            isScanning = false;
            moved(page.next() - from - page.facts().size());
        }
    }

    private void fetch(KeyQueues.Fetch fetch, Head head) {
        ReaderPages.Page page = pages.fetch(fetch, head);
        synchronized (this) {
            queues.fetched(fetch.key(), page.facts(), page.next());
            moved(0);
        }
    }

    private void deliver(Entry fact) {
        String key = fact.tuple().key();
        Optional<Throwable> thrown = call(key, fact.offset(), () -> {
            Observation observation = setup.launcher().tracing().receive("bowline.reader", fact.trace());
            observation.lowCardinalityKeyValue("reader", reader.name());
            observation.<Exception>observeChecked(() -> handler.handle(deliveryOf(fact)));
        });
        synchronized (this) {
            if (thrown.isEmpty()) {
                queues.delivered(key);
                moved(1);
            } else {
                String where = "at offset " + fact.offset() + " on key " + key;
                failed(where, queues.failed(key), thrown.get(), () -> queues.retry(key));
            }
        }
    }

    @Override
    synchronized Bookmark bookmark() {
        if (!isRestored) {
            return start;
        }
        KeyQueues.Progress progress = queues.progress();
        return new Bookmark(
                start.source(),
                progress.lowest(),
                progress.behind().isEmpty()
                        ? JsonObject.EMPTY
                        : JsonObject.of("next", progress.next(), "behind", JsonArray.copyOf(progress.behind())));
    }

    @Override
    synchronized int stuck() {
        return queues.stuck();
    }
}
