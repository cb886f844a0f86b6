package dev.bowline.actors;

import static java.util.Objects.requireNonNull;

import dev.bowline.actors.internal.Operation;
import dev.bowline.core.Bookmark;
import dev.bowline.core.Emission;
import dev.bowline.core.Trace;
import dev.bowline.core.internal.log.Positions;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.internal.step.DeadlineHolds;
import dev.bowline.core.internal.step.MachineState;
import dev.bowline.membrane.AlarmClock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes feeds' batches into the inbox, and holds deadlines back for what they have yet to send. Only the machine actor's thread calls it. */
final class FeedIntake {
    private static final Logger LOG = LoggerFactory.getLogger(FeedIntake.class);

    /** The longest that a reply is kept back. */
    private static final Duration WAIT_MAX = Duration.ofSeconds(1);

    /** A reply that is kept back until the other sources have come as far as its feed has. */
    private record Waiting(String source, Instant time, Internal.Invocation<?> asked, Operation.BatchResult reply) {}

    private final Setup setup;
    private final Inbox inbox;
    private final DeadlineHolds holds;
    private final DeadlineAlarm alarm;
    private final DurablePositions positions;
    private final Executor machineThread;
    private final List<Waiting> waiting = new ArrayList<>();

    FeedIntake(
            Setup setup,
            Inbox inbox,
            DeadlineHolds holds,
            DeadlineAlarm alarm,
            DurablePositions positions,
            Executor machineThread) {
        this.setup = setup;
        this.inbox = inbox;
        this.holds = holds;
        this.alarm = alarm;
        this.positions = positions;
        this.machineThread = machineThread;
    }

    /** Any feed may have a backlog from while the log was away, and that comes before the deadlines that passed meanwhile. */
    void recovered() {
        List<Bookmark> feeds = positions.under(Positions.FEED);
        if (!feeds.isEmpty()) {
            feeds.forEach(feed -> holds.feeds()
                    .report(feed.source(), Instant.EPOCH, setup.clock().now()));
            inbox.holdAgain();
        }
    }

    void warnOfHoldsThatRanOut() {
        for (String source : holds.feeds().takeRunOut()) {
            LOG.warn(
                    "machine {}: deadlines no longer wait for {}, from which it has taken nothing for bowline.deadline-hold. If that feed has gone for good, drop its bookmark",
                    setup.id(),
                    source);
        }
    }

    int renew(Operation.RenewHolds renewal) {
        int renewed = holds.feeds()
                .renew(renewal.source(), renewal.joining(), setup.clock().now());
        alarm.holdsMoved();
        return renewed;
    }

    void dropped(String source) {
        holds.feeds().setShutOut(source, false);
        report(source, Instant.MAX);
    }

    /** Unless the log {@code isOpen}, the feed is told to try again. */
    void take(Operation.FeedBatch batch, boolean isOpen, Internal.Invocation<?> asked) {
        Bookmark from = batch.from();
        Optional<Bookmark> found =
                positions.of(from.source()).filter(last -> last.place().equals(from.place()));
        if (!isOpen) {
            asked.complete(new Operation.BatchResult(from.sequence(), 0, false, false, null));
        } else if (found.isEmpty() || found.get().sequence() < from.sequence()) {
            asked.result()
                    .completeExceptionally(new IllegalArgumentException("the bookmark " + from.source() + " of "
                            + setup.id() + " was at " + from.sequence() + ", but "
                            + found.map(last -> "is now at " + last.sequence()).orElse("has been dropped")));
        } else if (batch.items().isEmpty() && batch.next() <= found.get().sequence()) {
            holds.feeds().setShutOut(from.source(), false);
            report(from.source(), batch.upTo());
            asked.complete(new Operation.BatchResult(found.get().sequence(), 0, true, false, null));
        } else {
            report(from.source(), timeOf(batch, 0));
            if (inbox.isFull()) {
                asked.complete(new Operation.BatchResult(from.sequence(), 0, false, false, null));
            } else {
                new Taking(batch, asked).offer();
            }
        }
    }

    /** How far the feed has come when so many of the batch's items are on the log. A source's clock may be ahead. */
    private Instant timeOf(Operation.FeedBatch batch, int taken) {
        return taken < batch.items().size()
                ? notAfter(setup.clock().now(), batch.items().get(taken).time())
                : batch.upTo();
    }

    private static Instant notAfter(Instant now, Instant time) {
        return time.isAfter(now) ? now : time;
    }

    private void report(String source, Instant upTo) {
        holds.feeds().report(source, upTo, setup.clock().now());
        alarm.holdsMoved();
        release();
    }

    /** Replies to the feeds that need wait no longer. */
    void release() {
        Instant now = setup.clock().now();
        waiting.removeIf(next -> {
            if (!holds.horizon(now, next.source(), next.time()).isBefore(next.time())) {
                next.asked().complete(next.reply());
            }
            return next.asked().result().isDone();
        });
    }

    /** One batch on its way through the inbox. Once one of its submissions is turned away, all that follow are out of turn. */
    private final class Taking {
        private final Operation.FeedBatch batch;
        private final Internal.Invocation<?> asked;
        private final long number = inbox.nextBatch();
        private final Instant now = setup.clock().now();
        private final Consumer<Reply> hear = this::hear;
        private int unanswered;
        private int taken;

        /** What ended the batch early. */
        private @Nullable Reply stop;

        Taking(Operation.FeedBatch batch, Internal.Invocation<?> asked) {
            this.batch = batch;
            this.asked = asked;
        }

        void offer() {
            long from = batch.from().sequence();
            for (Feed.Item item : batch.items()) {
                offer(from, item.position() + 1, item.emissions(), item.trace(), notAfter(now, item.time()));
                from = item.position() + 1;
            }
            if (from < batch.next()) {
                offer(from, batch.next(), List.of(), Trace.NONE, notAfter(now, batch.upTo()));
            }
        }

        private void offer(long from, long to, List<Emission> emissions, Trace trace, Instant time) {
            Bookmark after =
                    new Bookmark(batch.from().source(), to, batch.from().place());
            Submission fed = new Submission.Fed(from, new Submission.Emissions(emissions, null, after, trace));
            unanswered++;
            inbox.offer(fed, after.source(), new MachineState.Intake(time, number), now, hear);
        }

        private void hear(Reply reply) {
            if (stop == null && reply instanceof Receipt) {
                taken++;
            } else if (stop == null) {
                stop = reply;
            }
            if (--unanswered == 0) {
                finish();
            }
        }

        private void finish() {
            String source = batch.from().source();
            int items = Math.min(taken, batch.items().size());
            String refusal = stop instanceof Reply.Refused refused && !refused.machineEnded() ? refused.reason() : null;
            Optional<Bookmark> found = positions.of(source);
            Instant time = timeOf(batch, items);
            boolean isPostponed = Operation.WriteBatch.POSTPONED.equals(stop)
                    && items < batch.items().size()
                    && found.isPresent();
            boolean waits = isPostponed
                    && holds.horizon(setup.clock().now(), source, time).isBefore(time);
            Operation.BatchResult reply = new Operation.BatchResult(
                    found.orElse(batch.from()).sequence(), items, stop == null, waits, refusal);
            if (waits) {
                waiting.add(new Waiting(source, time, asked, reply));
                AlarmClock clock = setup.steadyClock();
                AlarmClock.Alarm patience =
                        clock.set(clock.now().plus(WAIT_MAX), () -> machineThread.execute(() -> asked.complete(reply)));
                CompletionStage<?> unused = asked.result().whenComplete((value, problem) -> patience.cancel());
            } else {
                asked.complete(reply);
            }
            boolean isShutOut =
                    taken == 0 && stop instanceof Reply.Overloaded && !Operation.WriteBatch.POSTPONED.equals(stop);
            if (holds.feeds().setShutOut(source, isShutOut) && isShutOut) {
                LOG.warn(
                        "machine {}: {} waits, since {}",
                        setup.id(),
                        source,
                        ((Reply.Overloaded) requireNonNull(stop)).reason());
            }
            report(source, found.isPresent() ? time : Instant.MAX);
        }
    }
}
