package dev.bowline.actors;

import static java.util.Objects.requireNonNull;

import dev.bowline.core.reading.Entry;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Decides which fact a reader's handler gets next. One scan of the log fills a queue for each key. A key that fails, or that would
 * take more than its share of memory, falls behind the scan: only an offset is kept, from which its facts are fetched later. It has
 * no threads, clock or I/O, and is not thread-safe.
 */
final class KeyQueues {
    /** In place of an offset. */
    static final long NONE = Long.MAX_VALUE;

    /**
     * What has been delivered: all before {@code next}, but for each offset in {@code behind} the facts on its key from there on.
     *
     * @param behind in order
     */
    record Progress(long next, List<Long> behind) {
        long lowest() {
            return behind.isEmpty() ? next : behind.get(0);
        }
    }

    /** Work on one key, which has no other under way. */
    sealed interface Turn {}

    /** It ends with {@link #delivered} or {@link #failed}. */
    record Call(Entry fact) implements Turn {}

    /** Asks for a key's facts in a range of offsets, until they take so many bytes. It ends with {@link #fetched}. */
    record Fetch(@Nullable String key, long from, long until, long bytes) implements Turn {}

    /** What one key has yet to be given. */
    private static final class KeyQueue {
        final @Nullable String key;
        final Deque<Entry> queue = new ArrayDeque<>(1);
        long bytes;

        /** The first of its facts that the scan has passed and that is not in the queue. */
        long unread = NONE;

        /** The first that the scan has passed since the last fetch began. */
        long missed = NONE;

        /** How many at the front of the queue were fetched. They go first, so that few fetches are in memory at once. */
        int fetched;

        int failures;

        /** Where the scan was when its retry fell due. The facts before that go first. */
        long dueAt;

        KeyQueue(@Nullable String key) {
            this.key = key;
        }

        long first() {
            return queue.isEmpty() ? unread : queue.element().offset();
        }
    }

    private final int concurrency;
    private final long heldMax;
    private final int stuckMax;
    private final Map<@Nullable String, KeyQueue> backlogs = new HashMap<>();
    private final NavigableSet<KeyQueue> ready =
            new TreeSet<>(Comparator.<KeyQueue, Boolean>comparing(backlog -> backlog.fetched == 0)
                    .thenComparingLong(KeyQueue::first));
    private final Deque<KeyQueue> due = new ArrayDeque<>();

    private long scanned;

    /** No fact from here on has been given to the handler. */
    private long untried;

    private long held;
    private int running;
    private int retrying;
    private int stuck;

    /** The scan waits while the queues hold {@code heldMax} bytes, and all but retries wait while {@code stuckMax} keys fail. */
    KeyQueues(long next, int concurrency, long heldMax, int stuckMax) {
        this.scanned = next;
        this.untried = next;
        this.concurrency = concurrency;
        this.heldMax = heldMax;
        this.stuckMax = stuckMax;
    }

    /** Takes one of {@link Progress#behind}, before the first scan. */
    void restore(@Nullable String key, long offset) {
        KeyQueue backlog = new KeyQueue(key);
        backlog.unread = offset;
        backlogs.put(key, backlog);
        ready.add(backlog);
    }

    /** Where the scan goes on. */
    long scanned() {
        return scanned;
    }

    boolean hasRoom() {
        return held < heldMax;
    }

    /** Takes the wanted facts from where the scan was up to {@code next}. */
    void scanned(List<Entry> facts, long next) {
        for (Entry fact : facts) {
            KeyQueue backlog = backlogs.computeIfAbsent(fact.tuple().key(), KeyQueue::new);
            boolean isNew = backlog.first() == NONE;
            if (backlog.unread != NONE || (concurrency > 1 && backlog.bytes >= share())) {
                backlog.unread = Math.min(backlog.unread, fact.offset());
                backlog.missed = Math.min(backlog.missed, fact.offset());
            } else {
                hold(backlog, fact);
            }
            if (isNew) {
                ready.add(backlog);
            }
        }
        scanned = next;
    }

    /** So that the keys whose calls are slow leave room for a call on another. */
    private long share() {
        return heldMax / concurrency;
    }

    private void hold(KeyQueue backlog, Entry fact) {
        backlog.queue.add(fact);
        backlog.bytes += fact.footprint();
        held += fact.footprint();
    }

    /** The next turn, if one may begin. */
    @Nullable
    Turn next() {
        KeyQueue backlog = running < concurrency ? choose() : null;
        if (backlog == null) {
            return null;
        }
        running++;
        retrying += backlog.failures > 0 ? 1 : 0;
        if (backlog.queue.isEmpty()) {
            backlog.missed = NONE;
            return new Fetch(backlog.key, backlog.unread, scanned, backlog.failures > 0 ? 1 : share());
        }
        untried = Math.max(untried, backlog.first() + 1);
        return new Call(backlog.queue.element());
    }

    /** Retries take half the calls at most, since they may all hang. */
    private @Nullable KeyQueue choose() {
        KeyQueue first = ready.isEmpty() ? null : ready.first();
        if (first != null && first.fetched > 0) {
            return ready.pollFirst();
        }
        boolean hasFresh = first != null && stuck < stuckMax;
        boolean mayRetry = !due.isEmpty() && retrying < Math.max(1, concurrency / 2);
        if (mayRetry
                && (!hasFresh || due.element().dueAt <= requireNonNull(first).first())) {
            return due.remove();
        }
        return hasFresh ? ready.pollFirst() : null;
    }

    /** {@code next} is the offset of the key's first fact in the range that is left out, or {@link #NONE}. */
    void fetched(@Nullable String key, List<Entry> facts, long next) {
        KeyQueue backlog = endTurn(key);
        facts.forEach(fact -> hold(backlog, fact));
        backlog.fetched = facts.size();
        backlog.unread = Math.min(next, backlog.missed);
        goOn(backlog);
    }

    void delivered(@Nullable String key) {
        KeyQueue backlog = endTurn(key);
        long bytes = backlog.queue.remove().footprint();
        backlog.bytes -= bytes;
        held -= bytes;
        backlog.fetched = Math.max(0, backlog.fetched - 1);
        stuck -= backlog.failures > 0 ? 1 : 0;
        backlog.failures = 0;
        goOn(backlog);
    }

    /** The key waits for {@link #retry}. It gives how many times in a row that fact has failed. */
    int failed(@Nullable String key) {
        KeyQueue backlog = endTurn(key);
        backlog.unread = backlog.first();
        backlog.queue.clear();
        held -= backlog.bytes;
        backlog.bytes = 0;
        backlog.fetched = 0;
        stuck += backlog.failures == 0 ? 1 : 0;
        return ++backlog.failures;
    }

    void retry(@Nullable String key) {
        KeyQueue backlog = requireNonNull(backlogs.get(key));
        backlog.dueAt = scanned;
        due.add(backlog);
    }

    private KeyQueue endTurn(@Nullable String key) {
        KeyQueue backlog = requireNonNull(backlogs.get(key));
        running--;
        retrying -= backlog.failures > 0 ? 1 : 0;
        return backlog;
    }

    private void goOn(KeyQueue backlog) {
        if (backlog.first() == NONE) {
            backlogs.remove(backlog.key);
        } else {
            ready.add(backlog);
        }
    }

    /** How many keys failed at their last call. */
    int stuck() {
        return stuck;
    }

    Progress progress() {
        List<Long> firsts =
                backlogs.values().stream().map(KeyQueue::first).sorted().toList();
        return new Progress(
                firsts.stream().filter(first -> first >= untried).findFirst().orElse(scanned),
                firsts.stream().filter(first -> first < untried).toList());
    }
}
