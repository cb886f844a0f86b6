package dev.bowline.cluster.internal;

import dev.bowline.actors.Command;
import dev.bowline.actors.MachineException;
import dev.bowline.actors.Reply;
import dev.bowline.actors.internal.Awaited;
import dev.bowline.actors.internal.Blueprint;
import dev.bowline.actors.internal.Head;
import dev.bowline.actors.internal.OneLog;
import dev.bowline.actors.internal.Operation;
import dev.bowline.core.Emission;
import dev.bowline.core.Fact;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.persistence.internal.JournalReader;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.Done;
import org.apache.pekko.actor.typed.ActorRef;
import org.jspecify.annotations.Nullable;

/** One partition, from any node. */
final class RemoteLog extends OneLog {
    private final int partition;
    private final ClusterClient client;
    private final String id;
    private final ActorRef<Command> ref;

    RemoteLog(Blueprint blueprint, int partition, ClusterClient client, JournalReader journal) {
        super(blueprint, journal);
        this.id = journal.machineId();
        this.partition = partition;
        this.client = client;
        this.ref = client.spawn(MessageFront.of(this));
    }

    @Override
    public String id() {
        return id;
    }

    @Override
    public ActorRef<Command> ref() {
        return ref;
    }

    @Override
    public CompletionStage<Done> started() {
        return client.started();
    }

    @Override
    @SuppressWarnings("unchecked")
    public <R> CompletionStage<R> ask(Operation<R> operation) {
        return (CompletionStage<R>) carryOut(operation);
    }

    private CompletionStage<?> carryOut(Operation<?> operation) {
        if (operation instanceof Operation.Append append) {
            return submit(append.submission(), false);
        } else if (operation instanceof Operation.AppendEach each) {
            return ClusterClient.inOrder(each.submissions().stream().map(submission -> submit(submission, true)));
        } else if (operation instanceof Operation.Write write) {
            // These may have no id, so each is sent once only, when the partition has just been heard from.
            return ask(new Operation.ReadHead())
                    .thenCompose(head -> client.call(partition, write))
                    .exceptionally(
                            problem -> new Reply.Unknown(Verdict.of(problem).reason()));
        } else if (operation instanceof Operation.AwaitHeadAfter follow) {
            return headAfter(follow);
        }
        return client.callAfterSubmissions(partition, operation);
    }

    CompletionStage<Reply> submit(Submission.Emissions submission, boolean paced) {
        return client.submit(partition, submission, paced);
    }

    private CompletionStage<Head> headAfter(Operation.AwaitHeadAfter follow) {
        return client.call(partition, follow)
                .exceptionallyCompose(problem -> Verdict.of(problem).problem() == MachineException.Problem.STOPPED
                        ? CompletableFuture.completedStage(new Head(0, 0))
                        : CompletableFuture.failedStage(problem));
    }

    @Override
    public CompletionStage<Fact> emitAndAwait(
            @Nullable String id, Emission emission, Duration timeout, String... outcomes) {
        Awaited awaited = new Awaited(emission.key(), List.of(outcomes), timeout);
        CompletableFuture<Fact> outcome = awaited.begin(system());
        emit(id, List.of(emission), null).whenComplete((receipt, problem) -> {
            if (problem == null) {
                awaited.search(this, receipt.firstOffset(), outcome);
            } else {
                outcome.completeExceptionally(problem);
            }
        });
        return outcome;
    }

    @Override
    public CompletionStage<Done> termination() {
        return client.termination();
    }

    @Override
    public CompletionStage<Done> stop() {
        return client.stop();
    }
}
