package dev.bowline.actors;

import dev.bowline.actors.internal.Operation;
import dev.bowline.core.internal.CorrelationId;
import dev.bowline.core.internal.log.Admission;
import dev.bowline.core.internal.log.Outcome;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.internal.read.Deferred;
import dev.bowline.core.internal.read.ReadModel;
import dev.bowline.membrane.internal.MembraneActor;
import dev.bowline.membrane.internal.Publication;
import dev.bowline.membrane.internal.QuiescenceWaiter;
import dev.bowline.persistence.internal.StoredHistory;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongPredicate;
import org.apache.pekko.actor.typed.ActorRef;

/** Carries out callers' operations on the machine actor's thread, with its inbox and its membrane. */
final class OperationHandler {
    private final Setup setup;
    private final Inbox inbox;
    private final HeadFollowers followers;
    private final Availability availability;
    private final ActorRef<MembraneActor.Command> membrane;

    private final Admission admission;
    /** The questions whose answers have left the inbox, and wait for a thread that may read. */
    private final AtomicInteger answering = new AtomicInteger();

    private boolean stopping;

    OperationHandler(
            Setup setup,
            Inbox inbox,
            HeadFollowers followers,
            Availability availability,
            ActorRef<MembraneActor.Command> membrane) {
        this.setup = setup;
        this.inbox = inbox;
        this.followers = followers;
        this.availability = availability;
        this.membrane = membrane;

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

    void handle(Internal.Invocation<?> asked) {
        Operation<?> operation = asked.operation();
        if (operation instanceof Operation.Append append) {
            offer(append.submission(), false, asked::complete);
        } else if (operation instanceof Operation.AppendEach each) {
            offerEach(each.submissions(), asked);
        } else if (operation instanceof Operation.Intervene intervene) {
            intervene
                    .problem()
                    .ifPresentOrElse(
                            problem -> asked.complete(new Reply.Refused(problem)),
                            () -> offer(intervene.as(submissionOf(intervene.intervention())), false, asked::complete));
        } else if (operation instanceof Operation.AwaitHeadAfter follow) {
            followers.follow(follow.sequence(), asked::complete);
        } else if (operation instanceof Operation.ReadHealth) {
            asked.complete(availability.health(stopping, Duration.ofNanos(inbox.nanosUnderWay())));
        } else if (inbox.questions() + answering.get() < setup.settings().inboxSubmissions()) {
            handleInTurn(asked);
        } else {
            asked.result()
                    .completeExceptionally(new MachineException(
                            MachineException.Problem.DEFECT,
                            "too many callers are waiting (bowline.limits.inbox-submissions)",
                            null));
        }
    }

    private Submission submissionOf(Intervention intervention) {
        if (intervention instanceof Intervention.Respond respond) {
            return Publication.response(
                    new CorrelationId(respond.key(), respond.uid()), respond.result(), admission.limits());
        } else if (intervention instanceof Intervention.Retry retry) {
            return new Submission.Retry(new CorrelationId(retry.key(), retry.uid()));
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
            // A timer that is due holds up quiescence until it has fired.
            inbox.enqueue(
                    new Submission.Tick(),
                    outcome -> membrane.tell(new MembraneActor.Await(
                            new QuiescenceWaiter(await.key(), defects -> asked.complete(new Quiescence(defects))))));
        } else if (operation instanceof Operation.ReadHead) {
            afterDurable(() -> asked.complete(followers.head()));
        } else if (operation instanceof Operation.ListBookmarks) {
            read(asked, quick, ReadModel::bookmarks);
        } else if (operation instanceof Operation.ReadState state) {
            read(asked, quick, model -> model.state(state.key()));
        } else if (operation instanceof Operation.ListWaiting list) {
            Instant now = setup.clock().now();
            read(asked, quick, model -> model.waiting(list.query(), now));
        } else if (operation instanceof Operation.Explain explain) {
            read(asked, setup.reading(), model -> model.explain(explain.key(), explain.itemsMax()));
        } else {
            read(asked, setup.reading(), model -> model.overview(((Operation.ReadOverview) operation).key()));
        }
    }

    private void offer(Submission submission, boolean paced, Consumer<Reply> reply) {
        Optional<String> problem = submission instanceof Submission.Emissions emissions
                ? admission.problemWith(emissions)
                : Optional.empty();
        if (stopping) {
            reply.accept(new Reply.Refused("the machine " + setup.id() + " is stopping", true));
        } else if (problem.isPresent()) {
            reply.accept(new Reply.Refused(problem.get()));
        } else if (inbox.isFull() && !paced) {
            reply.accept(new Reply.Overloaded());
        } else {
            availability.refusal().ifPresentOrElse(reply, () -> inbox.offer(submission, reply));
        }
    }

    private void offerEach(List<Submission.Emissions> submissions, Internal.Invocation<?> asked) {
        Reply[] replies = new Reply[submissions.size()];
        AtomicInteger missing = new AtomicInteger(replies.length);
        for (int i = 0; i < replies.length; i++) {
            int index = i;
            offer(submissions.get(i), true, reply -> {
                replies[index] = reply;
                if (missing.decrementAndGet() == 0) {
                    asked.complete(List.of(replies));
                }
            });
        }
    }

    /** Runs the action once all that was submitted before is durable, and the membrane has been told of it. */
    void afterDurable(Runnable action) {
        inbox.enqueue(new Submission.Question(model -> (unclaimed, past) -> model), outcome -> action.run());
    }

    /** The processor copies what the answer needs. Once that is durable, the rest is done on one of these threads. */
    private void read(Internal.Invocation<?> asked, Executor threads, Function<ReadModel, Deferred<?>> question) {
        inbox.enqueue(new Submission.Question(question), outcome -> {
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
