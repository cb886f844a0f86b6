package dev.bowline.cluster.internal;

import dev.bowline.actors.Command;
import dev.bowline.actors.Health;
import dev.bowline.actors.MachineException;
import dev.bowline.actors.Reply;
import dev.bowline.actors.internal.Awaited;
import dev.bowline.actors.internal.Head;
import dev.bowline.actors.internal.OneLog;
import dev.bowline.actors.internal.Operation;
import dev.bowline.core.Emission;
import dev.bowline.core.Fact;
import dev.bowline.core.internal.read.CausesAcross;
import dev.bowline.core.reading.CauseFinder;
import dev.bowline.membrane.Stages;
import dev.bowline.persistence.internal.JournalReader;
import dev.bowline.persistence.internal.Storage;
import dev.bowline.persistence.internal.StoredHistory;
import dev.bowline.persistence.internal.WriteAccess;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.IntFunction;
import org.apache.pekko.Done;
import org.apache.pekko.actor.typed.ActorRef;
import org.jspecify.annotations.Nullable;

/** One partition, from any node. */
final class RemoteLog extends OneLog {
    private final int partition;
    private final ClusterClient client;
    private final List<Storage> storages;
    private final ActorRef<Command> ref;

    /** {@code storages} are those of all the partitions. */
    RemoteLog(int partition, ClusterClient client, List<Storage> storages) {
        super(client.blueprint, storages.get(partition).journal());
        this.partition = partition;
        this.client = client;
        this.storages = storages;
        this.ref = client.spawn(MessageFront.of(this));
    }

    @Override
    public String id() {
        return storages.get(partition).journal().machineId();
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
        if (operation instanceof Operation.Write write) {
            return submit(write, false);
        } else if (operation instanceof Operation.AppendEach each) {
            return Gathering.inOrder(
                    each.submissions().stream().map(submission -> submit(new Operation.Append(submission), true)));
        } else if (operation instanceof Operation.FeedBatch
                || (operation instanceof Operation.SetBookmark set && !set.replaces())) {
            // A feed keeps its own order, and outlasts its log's absence.
            return client.call(partition, operation, Caller.Persistence.PATIENT);
        } else if (operation instanceof Operation.RenewHolds) {
            return client.call(partition, operation, Caller.Persistence.BRIEF);
        } else if (operation instanceof Operation.AwaitHeadAfter follow) {
            return headAfter(follow);
        } else if (operation instanceof Operation.ReadHealth health) {
            return client.call(partition, health, Caller.Persistence.BRIEF)
                    .handle((told, problem) -> problem == null ? seenFromHere(told) : healthAfter(Verdict.of(problem)));
        }
        // A stream begins by reading the head, and must outlast whatever its reading does.
        boolean isPatient = operation instanceof Operation.ReadHead;
        return client.writeQueue(partition)
                .flushed(
                        operation instanceof Operation.OnKey<?> onKey ? onKey.key() : null,
                        isPatient ? Integer.MAX_VALUE : client.settings.statusesUntilGivingUp())
                .thenCompose(done -> client.call(
                        partition, operation, isPatient ? Caller.Persistence.PATIENT : Caller.Persistence.BOUNDED));
    }

    private CompletionStage<Reply> submit(Operation.Write write, boolean paced) {
        return client.refusalOf(write)
                .or(() -> write instanceof Operation.Append append
                        ? client.partitioning
                                .problemWith(append.submission(), partition)
                                .map(Reply.Refused::new)
                        : Optional.empty())
                .map(CompletableFuture::completedStage)
                .orElseGet(() -> client.writeQueue(partition).add(write, paced, WriteQueue.CLEAR));
    }

    private CompletionStage<Head> headAfter(Operation.AwaitHeadAfter follow) {
        return client.call(partition, follow, Caller.Persistence.PATIENT)
                .exceptionallyCompose(problem -> Verdict.of(problem).problem() == MachineException.Problem.STOPPED
                        ? CompletableFuture.completedStage(new Head(0, 0))
                        : CompletableFuture.failedStage(problem));
    }

    /** This node reads the log from the database, so it needs that too. */
    private Health seenFromHere(Health told) {
        return told.ready() && storages.get(partition).access().state() instanceof WriteAccess.Unreachable away
                ? health(Health.Status.UNAVAILABLE, away.reason())
                : told;
    }

    private Health healthAfter(Verdict.Failed failure) {
        CompletableFuture<Done> end = termination().toCompletableFuture();
        if (end.isDone() && !end.isCompletedExceptionally()) {
            return health(Health.Status.STOPPED, null);
        } else if (end.isDone() || !failure.mayPass()) {
            return health(Health.Status.FAILED, failure.reason());
        } else if (storages.get(partition).access().state() instanceof WriteAccess.Unreachable away) {
            return health(Health.Status.UNAVAILABLE, away.reason());
        }
        return health(client.isStarting() ? Health.Status.STARTING : Health.Status.UNAVAILABLE, failure.reason());
    }

    private Health health(Health.Status status, @Nullable String reason) {
        return new Health(List.of(new Health.Log(id(), status, reason)));
    }

    @Override
    protected List<CauseFinder.Step> causesIn(StoredHistory own, long offset, int stepsMax) {
        if (storages.size() == 1) {
            return own.causes(offset, stepsMax);
        }
        Map<Integer, StoredHistory> histories = new HashMap<>(Map.of(partition, own));
        IntFunction<StoredHistory> historyOf = index -> histories.computeIfAbsent(index, other -> {
            JournalReader journal = storages.get(other).journal();
            return new StoredHistory(
                    journal, blueprint.strategies(), journal.source().highest());
        });
        return CausesAcross.chain(
                partition,
                offset,
                stepsMax,
                (index, at, steps) -> historyOf.apply(index).causes(at, steps),
                index -> storages.get(index).journal().machineId());
    }

    /** As in one log, what was written on other keys on the way to the outcome is there by the time that it is given. */
    @Override
    public CompletionStage<Fact> emitAndAwait(
            @Nullable String id, Emission emission, Duration timeout, String... outcomes) {
        Awaited awaited = new Awaited(emission.key(), List.of(outcomes), timeout);
        CompletableFuture<Fact> outcome = awaited.begin(system());
        CompletableFuture<Fact> found = new CompletableFuture<>();
        emit(id, List.of(emission), null).whenComplete((receipt, problem) -> {
            if (problem == null) {
                awaited.search(this, receipt.firstOffset(), found);
            } else {
                found.completeExceptionally(problem);
            }
        });
        CompletionStage<Fact> delivered = client.partitioning.forwards()
                ? found.thenCompose(
                        fact -> forwardedFrom(emission.key(), outcome).thenApply(forwarded -> fact))
                : found;
        delivered.whenComplete((fact, problem) -> {
            boolean unused =
                    problem == null ? outcome.complete(fact) : outcome.completeExceptionally(Stages.causeOf(problem));
        });
        CompletionStage<Fact> unused = outcome.whenComplete((fact, problem) -> found.cancel(false));
        return outcome;
    }

    /** The call is given up once the outcome is no longer awaited. */
    private CompletionStage<?> forwardedFrom(@Nullable String key, CompletionStage<?> outcome) {
        CompletableFuture<?> call =
                client.call(partition, new Operation.AwaitForwarded(key, Long.MAX_VALUE), Caller.Persistence.PATIENT);
        outcome.whenComplete((fact, problem) -> call.cancel(false));
        return call;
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
