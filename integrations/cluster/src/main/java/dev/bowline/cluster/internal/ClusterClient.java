package dev.bowline.cluster.internal;

import dev.bowline.actors.MachineException;
import dev.bowline.actors.Reply;
import dev.bowline.actors.internal.Blueprint;
import dev.bowline.actors.internal.Operation;
import dev.bowline.core.internal.log.Admission;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.json.JsonObject;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.pekko.Done;
import org.apache.pekko.actor.CoordinatedShutdown;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.Props;
import org.apache.pekko.actor.typed.javadsl.Behaviors;

/** One node's part in a clustered machine, from joining to leaving: its region, its calls, and its outboxes. */
final class ClusterClient {
    private static final AtomicLong NAMES = new AtomicLong();

    private final Blueprint blueprint;
    private final ActorSystem<?> system;
    private final boolean ownsSystem;
    private final Region region;
    private final int frameBytes;
    private final Caller caller;
    private final List<Outbox> outboxes;
    private final Admission admission;
    private final ActorRef<Frame> receiver;
    private final CompletionStage<Done> started;
    private final CompletableFuture<Done> ended = new CompletableFuture<>();
    private final AtomicBoolean leaving = new AtomicBoolean();
    private final AtomicBoolean over = new AtomicBoolean();
    private final List<Runnable> releases = new ArrayList<>();

    ClusterClient(
            Blueprint blueprint,
            boolean ownsSystem,
            ClusterSettings settings,
            List<String> logIds,
            Region region,
            Runnable stopControllers) {
        this.blueprint = blueprint;
        this.system = blueprint.system();
        this.ownsSystem = ownsSystem;
        this.region = region;
        this.frameBytes = Frame.bytesMax(system);
        this.admission = blueprint.admission();
        this.caller = new Caller(logIds, settings, this::send, system.executionContext());
        this.outboxes = IntStream.range(0, logIds.size())
                .mapToObj(partition -> new Outbox(blueprint.settings(), batch -> call(partition, batch)))
                .toList();
        this.receiver = spawn(Behaviors.receiveMessage(frame -> {
            caller.receive(frame);
            return Behaviors.same();
        }));
        releases.add(stopControllers);
        releases.add(
                system.scheduler()
                                .scheduleWithFixedDelay(
                                        settings.resendAfter(),
                                        settings.resendAfter(),
                                        caller::tick,
                                        system.executionContext())::cancel);
        this.started = all(IntStream.range(0, logIds.size())
                .mapToObj(partition -> caller.call(partition, new Operation.ReadHead(), true)));

        CoordinatedShutdown shutdown = CoordinatedShutdown.get(system);
        shutdown.addTask(CoordinatedShutdown.PhaseServiceStop(), receiver.path().name(), this::flush);
        shutdown.addTask(
                CoordinatedShutdown.PhaseBeforeActorSystemTerminate(),
                receiver.path().name(),
                () -> {
                    end(shutdown.getShutdownReason().equals(Optional.of(CoordinatedShutdown.clusterDowningReason())));
                    return CompletableFuture.completedFuture(Done.done());
                });
    }

    /** The values of all these stages, in their order. */
    static <T> CompletionStage<List<T>> inOrder(Stream<CompletionStage<T>> stages) {
        List<CompletableFuture<T>> each =
                stages.map(CompletionStage::toCompletableFuture).toList();
        return all(each.stream())
                .thenApply(done -> each.stream().map(CompletableFuture::join).toList());
    }

    private static CompletionStage<Done> all(Stream<? extends CompletionStage<?>> stages) {
        return CompletableFuture.allOf(
                        stages.map(CompletionStage::toCompletableFuture).toArray(CompletableFuture<?>[]::new))
                .thenApply(all -> Done.done());
    }

    <T> ActorRef<T> spawn(Behavior<T> behavior) {
        return system.systemActorOf(behavior, "bowline-cluster-" + NAMES.incrementAndGet(), Props.empty());
    }

    private void send(int partition, JsonObject message) {
        Frame.split(partition, message, frameBytes, receiver).forEach(region::send);
    }

    /** Why no partition would take this, if none would. */
    Optional<Reply> refusalOf(Submission.Emissions submission) {
        return leaving.get()
                ? Optional.of(new Reply.Refused("the machine " + blueprint.id() + " is stopping on this node", true))
                : admission.problemWith(submission).map(Reply.Refused::new);
    }

    CompletionStage<Reply> submit(int partition, Submission.Emissions submission, boolean paced) {
        return refusalOf(submission)
                .map(CompletableFuture::completedStage)
                .orElseGet(() -> outboxes.get(partition).add(submission, paced));
    }

    <R> CompletionStage<R> call(int partition, Operation<R> operation) {
        return caller.call(partition, operation, operation instanceof Operation.AwaitHeadAfter);
    }

    /** Makes the call once all that this node has submitted to the partition has its reply. */
    <R> CompletionStage<R> callAfterSubmissions(int partition, Operation<R> operation) {
        return outboxes.get(partition).flushed().thenCompose(done -> call(partition, operation));
    }

    CompletionStage<Done> started() {
        return started.thenApply(done -> done);
    }

    CompletionStage<Done> termination() {
        return ended.minimalCompletionStage();
    }

    /** This node leaves. The machine runs on, on the others. */
    CompletionStage<Done> stop() {
        if (ownsSystem) {
            system.terminate();
            return system.getWhenTerminated();
        }
        if (!leaving.get()) {
            flush().thenCompose(done -> region.handOver()).whenComplete((handedOver, problem) -> end(false));
        }
        return termination().exceptionally(failure -> Done.done());
    }

    private CompletionStage<Done> flush() {
        leaving.set(true);
        return all(outboxes.stream().map(Outbox::flushed))
                .toCompletableFuture()
                .completeOnTimeout(Done.done(), blueprint.settings().stopGrace().toMillis(), TimeUnit.MILLISECONDS);
    }

    private void end(boolean downed) {
        if (over.getAndSet(true)) {
            return;
        }
        MachineException cause = downed
                ? new MachineException(
                        MachineException.Problem.FAILED,
                        "the cluster has downed this node, so the machine " + blueprint.id() + " has left it",
                        null)
                : new MachineException(
                        MachineException.Problem.STOPPED,
                        "the machine " + blueprint.id() + " has stopped on this node",
                        null);
        caller.end(cause);
        releases.forEach(Runnable::run);
        boolean unused = downed ? ended.completeExceptionally(cause) : ended.complete(Done.done());
    }
}
