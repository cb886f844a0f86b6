package dev.bowline.actors;

import dev.bowline.actors.internal.Awaited;
import dev.bowline.actors.internal.LogWriter;
import dev.bowline.actors.internal.Operation;
import dev.bowline.core.Emission;
import dev.bowline.core.Fact;
import dev.bowline.core.internal.log.CommitStamp;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.membrane.Stages;
import dev.bowline.persistence.internal.CommitCodec;
import dev.bowline.persistence.internal.CommitStore;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.Done;
import org.apache.pekko.actor.typed.ActorRef;
import org.jspecify.annotations.Nullable;

/** The handle of a machine that runs in this JVM. */
final class LocalMachine extends LogWriter {
    private final Setup setup;
    private final ActorRef<Command> ref;
    private final boolean ownsSystem;

    LocalMachine(Setup setup, ActorRef<Command> ref, boolean ownsSystem) {
        super(setup.launcher(), setup.journal());
        this.setup = setup;
        this.ref = ref;
        this.ownsSystem = ownsSystem;
    }

    @Override
    public String id() {
        return setup.id();
    }

    @Override
    public ActorRef<Command> ref() {
        return ref;
    }

    @Override
    public CompletionStage<Done> started() {
        return whenReached(setup.lifetime().started());
    }

    @Override
    public <R> CompletionStage<R> ask(Operation<R> operation) {
        CompletableFuture<R> result = new CompletableFuture<>();
        CompletionStage<R> given = offThread(
                operation instanceof Operation.ReadHealth ? result.exceptionally(this::healthAfterEnd) : result);
        ref.tell(Internal.Invocation.guarded(operation, result, setup.lifetime()));
        return given;
    }

    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
    private <R> R healthAfterEnd(Throwable cause) {
        return (R) Availability.afterEnd(id(), Stages.causeOf(cause));
    }

    @Override
    public CompletionStage<Fact> emitAndAwait(
            @Nullable String id, Emission emission, Duration timeout, String... outcomes) {
        Awaited awaited = new Awaited(emission.key(), List.of(outcomes), timeout);
        CompletableFuture<Fact> outcome = awaited.begin(system());
        CompletableFuture<Reply> reply = new CompletableFuture<>();
        CompletionStage<Void> unused = reply.thenAccept(answer -> {
            if (answer instanceof Receipt receipt) {
                watch(awaited, receipt.firstOffset(), outcome);
            } else {
                complete(() -> outcome.completeExceptionally(new SubmissionException(answer)));
            }
        });
        Operation.Append append =
                new Operation.Append(new Submission.Emissions(List.of(emission), id, null, traceOfCaller()));
        ref.tell(Internal.Invocation.guarded(append, reply, setup.lifetime()));
        return outcome;
    }

    /** Called as the receipt is given, which is before the tuples of its commit are matched. */
    private void watch(Awaited awaited, long fromOffset, CompletableFuture<Fact> outcome) {
        Watches.Watch watch = new Watches.Watch(awaited, fromOffset, new CompletableFuture<>());
        setup.lifetime().guard(outcome, cause -> complete(() -> outcome.completeExceptionally(cause)));
        setup.watches().add(watch);
        offThread(watch.found())
                .thenAccept(found ->
                        found.ifPresentOrElse(outcome::complete, () -> awaited.search(this, fromOffset, outcome)));
        CompletionStage<Fact> unused =
                outcome.whenComplete((fact, problem) -> setup.watches().remove(watch));
    }

    @Override
    public CompletionStage<Boolean> isSuperseded() {
        return ask(new Operation.ReadHead())
                .thenApplyAsync(head -> hasForeignCommitAfter(head.sequence()), setup.reading());
    }

    /** The start is read second, since a trim may remove that commit meanwhile. */
    private boolean hasForeignCommitAfter(long last) {
        List<CommitStore.Stored> next = setup.journal().source().read(last + 1, last + 1);
        CommitStamp stamp = next.isEmpty()
                ? setup.journal().start().removed()
                : CommitCodec.decode(next.get(0).bytes()).stamp();
        return stamp.sequence() > last && !setup.epoch().wrote(stamp);
    }

    @Override
    protected long spareStateBytes() {
        return StateRoom.spare();
    }

    @Override
    public CompletionStage<Done> termination() {
        return whenReached(setup.lifetime().ended());
    }

    @Override
    public CompletionStage<Done> stop() {
        ref.tell(Internal.Tick.STOP);
        return termination().handle((done, failure) -> Done.done()).thenCompose(done -> {
            if (!ownsSystem) {
                return CompletableFuture.completedStage(done);
            }
            system().terminate();
            return system().getWhenTerminated();
        });
    }

    /** Done already if that point of the machine's life has passed, so that it can be polled. */
    private CompletionStage<Done> whenReached(CompletionStage<Done> stage) {
        CompletableFuture<Done> point = stage.toCompletableFuture();
        return point.isDone() ? point.copy() : offThread(point);
    }

    private <T> CompletionStage<T> offThread(CompletionStage<T> stage) {
        return stage.whenCompleteAsync((value, problem) -> {}, this::complete);
    }
}
