package dev.bowline.actors;

import dev.bowline.actors.internal.Operation;
import dev.bowline.core.Bookmark;
import dev.bowline.core.StorageUnavailableException;
import dev.bowline.core.internal.CorrelationId;
import dev.bowline.core.internal.log.Admission;
import dev.bowline.core.internal.log.Outcome;
import dev.bowline.core.internal.log.Positions;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.internal.read.Deferred;
import dev.bowline.core.internal.read.ReadModel;
import dev.bowline.core.internal.step.MachineState;
import dev.bowline.membrane.internal.MembraneActor;
import dev.bowline.membrane.internal.Publication;
import dev.bowline.membrane.internal.QuiescenceWaiter;
import dev.bowline.persistence.internal.StoredHistory;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongPredicate;
import org.apache.pekko.Done;
import org.apache.pekko.actor.typed.ActorRef;

/** Carries out callers' operations on the machine actor's thread, with its inbox and its membrane. */
final class OperationHandler {
    private final Setup setup;
    private final Inbox inbox;
    private final HeadFollowers followers;
    private final Availability availability;
    private final ActorRef<MembraneActor.Command> membrane;
    private final DeadlineAlarm alarm;
    private final Courier courier;
    private final ProgrammeLoader loader;
    private final Retention retention;
    private final FeedIntake feeds;
    private final DurablePositions positions;

    private final Admission admission;
    /** The questions whose answers have left the inbox, and wait for a thread that may read. */
    private final AtomicInteger answering = new AtomicInteger();

    /** The questions about keys that are in the inbox. */
    private final Set<Internal.Invocation<?>> unanswered = new HashSet<>();

    private boolean stopping;

    OperationHandler(
            Setup setup,
            Inbox inbox,
            HeadFollowers followers,
            Availability availability,
            ActorRef<MembraneActor.Command> membrane,
            DeadlineAlarm alarm,
            Courier courier,
            ProgrammeLoader loader,
            Retention retention,
            FeedIntake feeds,
            DurablePositions positions) {
        this.setup = setup;
        this.inbox = inbox;
        this.followers = followers;
        this.availability = availability;
        this.membrane = membrane;
        this.alarm = alarm;
        this.courier = courier;
        this.loader = loader;
        this.retention = retention;
        this.feeds = feeds;
        this.positions = positions;
        this.admission = setup.launcher().admission();
    }

    /** Refuses all submissions from now on, and says whether it did so before. */
    boolean beginStopping() {
        boolean was = stopping;
        stopping = true;
        return was;
    }

    boolean isStopping() {
        return stopping;
    }

    /** Tells those who wait, if the machine may keep nobody waiting. */
    void turnAway() {
        availability.refusal().ifPresent(inbox::turnAway);
        availability.starvation().ifPresent(reason -> {
            Exception refusal = new StorageUnavailableException(reason, new IllegalStateException(reason));
            List.copyOf(unanswered).forEach(question -> question.result().completeExceptionally(refusal));
            unanswered.clear();
        });
    }

    void handle(Internal.Invocation<?> asked) {
        Operation<?> operation = asked.operation();
        if (operation instanceof Operation.Write write) {
            admit(write, false, asked::complete, submission -> inbox.offer(submission, asked::complete));
        } else if (operation instanceof Operation.AppendEach each) {
            gather(
                    each.submissions(),
                    asked::complete,
                    (next, reply) -> admit(
                            new Operation.Append(next), true, reply, submission -> inbox.offer(submission, reply)));
        } else if (operation instanceof Operation.WriteBatch batch) {
            offerBacklog(batch, asked);
        } else if (operation instanceof Operation.FeedBatch batch) {
            feeds.take(batch, hasStarted() && refusalOfAll().isEmpty(), asked);
        } else if (operation instanceof Operation.RenewHolds renew) {
            asked.complete(feeds.renew(renew));
        } else if (operation instanceof Operation.Deliver deliver) {
            offerArrivals(deliver, asked);
        } else if (operation instanceof Operation.ReportProgress report) {
            alarm.report(report.sources());
            feeds.release();
            asked.complete(Done.done());
        } else if (operation instanceof Operation.ReconsiderProgramme) {
            if (!stopping && hasStarted()) {
                loader.reconsider().ifPresent(load -> inbox.enqueue(load, loader::settled));
            }
            asked.complete(Done.done());
        } else if (operation instanceof Operation.AwaitHeadAfter follow) {
            followers.follow(follow.sequence(), asked::complete);
        } else if (operation instanceof Operation.AwaitText await) {
            setup.launcher().drafts().after(await.key(), await.cursor()).thenAccept(asked::complete);
        } else if (operation instanceof Operation.ReadHealth) {
            asked.complete(health());
        } else if (inbox.questions() + answering.get() + waitersLike(operation)
                < setup.settings().inboxSubmissions()) {
            handleInTurn(asked);
        } else {
            asked.result()
                    .completeExceptionally(new MachineException(
                            MachineException.Problem.DEFECT,
                            "too many callers are waiting (bowline.limits.inbox-submissions)",
                            null));
        }
    }

    /** These may wait for long, so they count only against their own kind. Another operation may be what releases them. */
    private int waitersLike(Operation<?> operation) {
        if (operation instanceof Operation.AwaitQuiescence) {
            return alarm.waiters();
        } else if (operation instanceof Operation.AwaitForwarded) {
            return courier.waiters();
        }
        return operation instanceof Operation.TrimLog ? retention.waiters() : 0;
    }

    private boolean hasStarted() {
        return setup.lifetime().started().toCompletableFuture().isDone();
    }

    private Submission submissionOf(Intervention intervention) {
        if (intervention instanceof Intervention.Respond respond) {
            return Publication.response(
                    new CorrelationId(respond.key(), respond.uid()), respond.result(), admission.limits());
        } else if (intervention instanceof Intervention.Retry retry) {
            return new Submission.Retry(new CorrelationId(retry.key(), retry.uid()));
        } else if (intervention instanceof Intervention.Forget forget) {
            return new Submission.Erasure(forget.key());
        }
        return intervention instanceof Intervention.Dismiss dismiss
                ? new Submission.Dismissal(dismiss.key(), dismiss.offset())
                : new Submission.Cancellation(intervention.key(), "cancelled by a caller");
    }

    /** Those that wait until all that was submitted before is durable. */
    private void handleInTurn(Internal.Invocation<?> asked) {
        Operation<?> operation = asked.operation();
        // What reads no journal must not queue behind what does.
        Executor quick = setup.launcher().system().executionContext();
        if (operation instanceof Operation.AwaitQuiescence await) {
            alarm.afterDue(() -> membrane.tell(new MembraneActor.Await(
                    new QuiescenceWaiter(await.key(), defects -> asked.complete(new Quiescence(defects))))));
        } else if (operation instanceof Operation.AwaitForwarded await) {
            afterDurable(() -> courier.await(await, followers.head().nextOffset(), asked));
        } else if (operation instanceof Operation.CheckId check) {
            read(asked, quick, model -> model.reuseOf(check.id(), check.fingerprint()));
        } else if (operation instanceof Operation.TrimLog trim) {
            retention.trim(trim).whenComplete((done, problem) -> {
                if (problem == null) {
                    asked.complete(done);
                } else {
                    asked.result().completeExceptionally(problem);
                }
            });
        } else if (operation instanceof Operation.ReadHead) {
            afterDurable(() -> asked.complete(followers.head()));
        } else if (operation instanceof Operation.SetBookmark set) {
            setBookmark(set, asked);
        } else if (operation instanceof Operation.ListBookmarks) {
            read(asked, quick, ReadModel::bookmarks);
        } else if (operation instanceof Operation.ReadState state) {
            readForCaller(asked, quick, model -> model.state(state.key()));
        } else if (operation instanceof Operation.ListWaiting list) {
            Instant now = setup.clock().now();
            readForCaller(asked, quick, model -> model.waiting(list.query(), now));
        } else if (operation instanceof Operation.Explain explain) {
            readForCaller(asked, setup.reading(), model -> model.explain(explain.key(), explain.itemsMax()));
        } else {
            readForCaller(asked, setup.reading(), model -> model.overview(((Operation.ReadOverview) operation).key()));
        }
    }

    private void setBookmark(Operation.SetBookmark set, Internal.Invocation<?> asked) {
        Bookmark bookmark = set.bookmark();
        Optional<Reply> standby = availability.refusal().filter(refusal -> Positions.isDropped(bookmark));
        if (standby.isPresent()) {
            asked.result().completeExceptionally(new SubmissionException(standby.get()));
            return;
        }
        inbox.enqueue(new Submission.SetBookmark(bookmark, set.replaces()), outcome -> {
            if (outcome instanceof Outcome.Rejected rejected) {
                asked.result().completeExceptionally(new IllegalArgumentException(rejected.reason()));
                return;
            } else if (Positions.isDropped(bookmark)) {
                feeds.dropped(bookmark.source());
            }
            asked.complete(positions.of(bookmark.source()).orElse(bookmark));
        });
    }

    /** Either replies at once, or passes the write on as a submission. A {@code paced} one is taken by a full inbox too. */
    private void admit(Operation.Write write, boolean paced, Consumer<Reply> reply, Consumer<Submission> admitted) {
        Optional<String> problem = write.problem(admission);
        Optional<Reply> refusal = refusalOfAll();
        if (refusal.isPresent()) {
            reply.accept(refusal.get());
        } else if (problem.isPresent()) {
            reply.accept(new Reply.Refused(problem.get()));
        } else if (inbox.isFull() && !paced) {
            reply.accept(new Reply.Overloaded());
        } else if (write instanceof Operation.Intervene intervene) {
            admitted.accept(intervene.as(submissionOf(intervene.intervention())));
        } else {
            admitted.accept(((Operation.Append) write).submission());
        }
    }

    private Optional<Reply> refusalOfAll() {
        return stopping
                ? Optional.of(new Reply.Refused("the machine " + setup.id() + " is stopping", true))
                : availability.refusal();
    }

    private void offerBacklog(Operation.WriteBatch batch, Internal.Invocation<?> asked) {
        long number = inbox.nextBatch();
        Instant now = setup.clock().now();
        gather(batch.writes(), asked::complete, (next, reply) -> {
            // A source's clock may be ahead.
            MachineState.Intake taken = new MachineState.Intake(next.time().isAfter(now) ? now : next.time(), number);
            admit(next.write(), true, reply, submission -> inbox.offer(submission, batch.source(), taken, now, reply));
        });
    }

    /** One that is turned away leaves those after it out of turn. If the first is out of turn, the two logs do not match. */
    private void offerArrivals(Operation.Deliver deliver, Internal.Invocation<?> asked) {
        gather(
                deliver.forwards(),
                replies -> {
                    if (replies.get(0) instanceof Reply.Refused refused && !refused.machineEnded()) {
                        asked.result().completeExceptionally(new IllegalArgumentException(refused.reason()));
                    } else {
                        asked.complete((int) replies.stream()
                                .takeWhile(Receipt.class::isInstance)
                                .count());
                    }
                },
                (next, reply) -> refusalOfAll()
                        .ifPresentOrElse(
                                reply,
                                () -> inbox.offer(
                                        new Submission.Arrival(deliver.from(), deliver.sent(), next), reply)));
    }

    /** Offers each item, and gives all their replies together. There is at least one. */
    private static <T> void gather(List<T> items, Consumer<List<Reply>> all, BiConsumer<T, Consumer<Reply>> offer) {
        Reply[] replies = new Reply[items.size()];
        AtomicInteger missing = new AtomicInteger(replies.length);
        for (int i = 0; i < replies.length; i++) {
            int index = i;
            offer.accept(items.get(i), reply -> {
                replies[index] = reply;
                if (missing.decrementAndGet() == 0) {
                    all.accept(List.of(replies));
                }
            });
        }
    }

    /** A log that could write may yet have something to tell its operator. */
    private Health health() {
        Health health = availability.health(stopping, Duration.ofNanos(inbox.nanosUnderWay()));
        Optional<String> defect = courier.defect();
        Health.Status status = defect.isPresent() ? Health.Status.FAILED : Health.Status.READY;
        return defect.or(loader::refusal)
                .filter(reason -> health.ready())
                .map(reason -> new Health(List.of(new Health.Log(setup.id(), status, reason))))
                .orElse(health);
    }

    /** Runs the action once all that was submitted before is durable, and the membrane has been told of it. */
    void afterDurable(Runnable action) {
        inbox.enqueue(new Submission.Question(model -> (unclaimed, past) -> model), outcome -> action.run());
    }

    /** As {@link #read}, for one who may hold a connection meanwhile. */
    private void readForCaller(
            Internal.Invocation<?> asked, Executor threads, Function<ReadModel, Deferred<?>> question) {
        unanswered.add(asked);
        if (availability.starvation().isPresent()) {
            turnAway();
        } else {
            read(asked, threads, question);
        }
    }

    /** The processor copies what the answer needs. Once that is durable, the rest is done on one of these threads. */
    private void read(Internal.Invocation<?> asked, Executor threads, Function<ReadModel, Deferred<?>> question) {
        inbox.enqueue(new Submission.Question(question), outcome -> {
            unanswered.remove(asked);
            Deferred<?> answer = ((Outcome.Answered) outcome).answer();
            StoredHistory past = new StoredHistory(
                    setup.journal(),
                    setup.recipe().strategies(),
                    followers.head().sequence());
            CompletableFuture<LongPredicate> routed = new CompletableFuture<>();
            answering.incrementAndGet();
            CompletionStage<?> answered = routed.thenApplyAsync(unclaimed -> answer.complete(unclaimed, past), threads);
            answered.whenComplete((value, problem) -> {
                answering.decrementAndGet();
                if (problem == null) {
                    asked.complete(value);
                } else {
                    asked.result().completeExceptionally(problem);
                }
            });
            membrane.tell(new MembraneActor.FindUnclaimed(routed::complete));
        });
    }
}
