package dev.bowline.outbox;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.bowline.actors.Feed;
import dev.bowline.actors.Machine;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonException;
import dev.bowline.membrane.Stages;
import dev.bowline.outbox.OutboxTables.Batch;
import dev.bowline.outbox.OutboxTables.Row;
import dev.bowline.outbox.OutboxTables.Survey;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.pekko.Done;
import org.apache.pekko.actor.Cancellable;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.DispatcherSelector;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Moves committed rows to the log, a batch in each <em>round</em>. A round reads afresh all that it goes by, so any may fail, and
 * relays in other processes may run beside it. Rounds take turns on the machine's blocking threads, where the test kit sees them.
 *
 * <p>Deadlines fire only up to the time that the last round gave, so they wait by themselves while rounds fail or hang.
 */
final class Relay {
    private static final Logger LOG = LoggerFactory.getLogger(Relay.class);
    private static final String FEED = "outbox";
    private static final Feed.Refusals NO_ITEMS = (item, reason) -> CompletableFuture.completedStage(item);

    /** It goes by what is left in the table, whichever relay sends that. */
    private static final class Flush {
        final CompletableFuture<Done> done = new CompletableFuture<>();
        private long lastId = Long.MAX_VALUE;

        /** For each survey that began after it was asked for. The first says which rows it waits for. */
        void check(Survey survey) {
            lastId = Math.min(lastId, survey.lastId());
            if (survey.isDoneUpTo(lastId)) {
                done.complete(Done.done());
            }
        }
    }

    private final Machine machine;
    private final OutboxTables tables;
    private final Executor threads;
    private final AtomicBoolean isNudged = new AtomicBoolean();
    private final ReentrantLock turn = new ReentrantLock();
    private final Set<Flush> flushes = ConcurrentHashMap.newKeySet();

    /** Completes with the reason. */
    private final CompletableFuture<String> stopped = new CompletableFuture<>();

    /** What the round waits for from the machine. */
    private volatile CompletableFuture<?> awaited = stopped;

    /** As far as is known, no committed row from before this time is waiting. */
    private volatile Instant caughtUp;

    private volatile boolean isIdle;
    private volatile long refused;
    private volatile @Nullable String problem;

    Relay(Machine machine, OutboxTables tables) {
        this.machine = machine;
        this.tables = tables;
        this.threads =
                machine.system().dispatchers().lookup(DispatcherSelector.fromConfig("bowline.blocking-dispatcher"));
        this.caughtUp = machine.clock().now();
    }

    void start(Duration poll) {
        ActorSystem<?> system = machine.system();
        Cancellable polling =
                system.scheduler().scheduleWithFixedDelay(poll, poll, this::nudge, system.executionContext());
        Cancellable attending = machine.attendFeeds(FEED);
        var unused = stopped.thenRun(() -> {
            attending.cancel();
            polling.cancel();
            awaited.cancel(false);
            fail(flushes, stopped.join());
        });
        machine.termination().whenComplete((done, cause) -> stopped.complete("its machine has ended"));
        machine.started().thenRun(this::nudge);
        nudge();
    }

    /** At most one round waits behind the one that runs. */
    void nudge() {
        if (!stopped.isDone() && isNudged.compareAndSet(false, true)) {
            try {
                threads.execute(this::takeTurn);
            } catch (RejectedExecutionException untilTheNextPoll) {
                isNudged.set(false);
            }
        }
    }

    CompletionStage<Done> flush() {
        Flush flush = new Flush();
        flushes.add(flush);
        if (stopped.isDone()) {
            fail(flushes, stopped.join());
        }
        nudge();
        return flush.done.whenCompleteAsync((done, cause) -> flushes.remove(flush));
    }

    Outbox.Status status() {
        Duration age = Duration.between(caughtUp, machine.clock().now());
        String reason = stopped.isDone() ? stopped.join() : problem;
        return new Outbox.Status(isIdle || age.isNegative() ? Duration.ZERO : age, refused, reason);
    }

    <T> CompletableFuture<T> inBackground(Callable<T> work) {
        return CompletableFuture.supplyAsync(
                () -> {
                    try {
                        return work.call();
                    } catch (Exception e) {
                        throw new CompletionException(e);
                    }
                },
                threads);
    }

    void close() {
        stopped.complete("it is closed");
        try {
            if (turn.tryLock(5, SECONDS)) {
                turn.unlock();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void takeTurn() {
        List<Flush> asked = new ArrayList<>();
        turn.lock();
        try {
            isNudged.set(false);
            asked.addAll(flushes);
            if (!stopped.isDone()) {
                round(asked);
            }
        } catch (SQLException | RuntimeException e) {
            report(Stages.causeOf(e), asked);
        } finally {
            turn.unlock();
        }
    }

    private void round(List<Flush> asked) throws SQLException {
        Instant now = machine.clock().now();
        isIdle = false;
        Survey survey = tables.survey();
        caughtUp = survey.oldest().orElse(now);
        refused = survey.refused();
        if (machine.started().toCompletableFuture().isDone()) {
            relay(survey);
        }
        isIdle = survey.heads().isEmpty();
        if (problem != null) {
            problem = null;
            LOG.warn("The outbox of {} goes on", machine.id());
        }
        asked.forEach(flush -> flush.check(survey));
    }

    /** The feed is opened each time for the log's position, which another relay may have moved. */
    private void relay(Survey survey) throws SQLException {
        CounterRow counter = survey.counter();
        Feed feed = fromMachine(machine.feed(FEED, counter.feedId(), CounterRow.FIRST));
        long position = feed.position();
        counter.requireNotAhead(position);
        if (survey.heads().isEmpty() && position == counter.next()) {
            fromMachine(feed.send(List.of(), position, caughtUp, NO_ITEMS));
            return;
        }
        Batch batch = tables.take(position);
        send(batch, feed);
        if (tables.finish(batch) || !batch.rows().isEmpty()) {
            nudge();
        }
    }

    /** More may be waiting, so deadlines after the batch are held until the next round. */
    private void send(Batch batch, Feed feed) throws SQLException {
        Map<Long, Row> rows = new HashMap<>();
        List<Feed.Item> items = new ArrayList<>();
        for (Row row : batch.rows()) {
            if (row.place() < feed.position()) {
                continue;
            } else if (row.body() == null) {
                refuse(row, Body.tooLarge(row.bytes()));
                continue;
            }
            try {
                Body body = Body.fromJson(Json.parse(row.body()));
                items.add(new Feed.Item(row.place(), row.time(), body.facts(), body.trace()));
                rows.put(row.place(), row);
            } catch (JsonException e) {
                refuse(row, "its body cannot be read: " + e.getMessage());
            }
        }
        Instant upTo = items.isEmpty() ? caughtUp : items.get(items.size() - 1).time();
        fromMachine(feed.send(
                items,
                batch.next(),
                upTo,
                (item, reason) -> inBackground(() -> refuse(requireNonNull(rows.get(item.position())), reason))));
    }

    private Done refuse(Row row, String cause) throws SQLException {
        if (tables.refuse(row, cause)) {
            LOG.error("{} refuses row {} of bowline_outbox, which stays there: {}", machine.id(), row.id(), cause);
        }
        return Done.done();
    }

    private <T> T fromMachine(CompletionStage<T> stage) {
        CompletableFuture<T> result = stage.toCompletableFuture();
        awaited = result;
        if (stopped.isDone()) {
            result.cancel(false);
        }
        return result.join();
    }

    /** A driver's message may hold the database's URL, so only the logger gets it. */
    private void report(Throwable cause, List<Flush> asked) {
        String now = cause instanceof SQLException sql
                ? "its database fails, with the SQL state " + sql.getSQLState()
                : String.valueOf(cause.getMessage());
        boolean needsAPerson = cause instanceof CounterRow.Mismatch || cause instanceof IllegalArgumentException;
        boolean isNews = !stopped.isDone() && !now.equals(problem);
        problem = now;
        if (isNews && needsAPerson) {
            LOG.error("The outbox of {} cannot go on: {}", machine.id(), now);
        } else if (isNews) {
            LOG.warn("The outbox of {} will try again: {}", machine.id(), now, cause);
        }
        if (needsAPerson) {
            fail(asked, now);
        }
    }

    private void fail(Collection<Flush> asked, String reason) {
        String message = "the outbox of " + machine.id() + " cannot go on: " + reason;
        asked.forEach(flush -> flush.done.completeExceptionally(new IllegalStateException(message)));
    }
}
