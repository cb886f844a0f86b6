package dev.bowline.cluster.internal;

import dev.bowline.actors.MachineException;
import dev.bowline.actors.Reply;
import dev.bowline.actors.internal.Blueprint;
import dev.bowline.actors.internal.Operation;
import dev.bowline.core.HeapShare;
import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.Stages;
import dev.bowline.persistence.internal.Storage;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.apache.pekko.Done;
import org.apache.pekko.actor.CoordinatedShutdown;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.Props;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One node's part in a clustered machine, from joining to leaving: its calls, its queues, and what it knows of the others. */
final class ClusterClient {
    private static final Logger LOG = LoggerFactory.getLogger(ClusterClient.class);
    private static final AtomicLong NAMES = new AtomicLong();

    final Blueprint blueprint;
    final ClusterSettings settings;
    final Network network;
    final Partitioning partitioning;
    final Nodes nodes;
    final StatusExchange statuses;

    private final ActorSystem<?> system;
    private final boolean ownsSystem;
    private final int frameBytes;
    private final Assembler assembler = new Assembler();
    private final Caller caller;
    private final List<WriteQueue> queues;
    private final ActorRef<Frame> receiver;

    private final CompletableFuture<Done> started = new CompletableFuture<>();
    private final CompletableFuture<Done> ended = new CompletableFuture<>();
    private final AtomicBoolean leaving = new AtomicBoolean();
    private final Deque<Runnable> releases = new ArrayDeque<>();
    private boolean isOver;

    /** It takes submissions from now on, and holds them until it is told to {@link #host}. */
    ClusterClient(
            Blueprint blueprint, boolean ownsSystem, ClusterSettings settings, List<String> logIds, Network network) {
        this.blueprint = blueprint;
        this.settings = settings;
        this.network = network;
        this.system = blueprint.system();
        this.ownsSystem = ownsSystem;
        this.frameBytes = Frame.bytesMax(system);
        this.partitioning = Partitioning.of(logIds.size(), blueprint.programme());
        this.nodes = new Nodes(logIds.size(), partitioning.forwards());
        String self = network.self();
        this.caller = new Caller(
                self,
                logIds,
                settings,
                (partition, message) -> frames(partition, message).forEach(network::toPartition),
                system.executionContext());
        WriteQueueRoom room = new WriteQueueRoom(HeapShare.SUBMISSIONS.bytes(), logIds.size());
        this.queues = IntStream.range(0, logIds.size())
                .mapToObj(partition -> new WriteQueue(
                        blueprint.settings(),
                        room,
                        blueprint.clock(),
                        blueprint.random().nextLong(),
                        batch -> call(partition, new Operation.WriteBatch(self, batch), Caller.Persistence.PATIENT)))
                .toList();
        this.statuses = new StatusExchange(
                network,
                nodes,
                blueprint.clock(),
                queues,
                (node, message) -> frames(Frame.STATUS, message).forEach(frame -> network.toNode(node, frame)));
        this.receiver = network.listen(Behaviors.receiveMessage(frame -> {
            receive(frame);
            return Behaviors.same();
        }));
        every(settings.statusEvery(), () -> {
            statuses.announce();
            queues.forEach(WriteQueue::tick);
        });
        every(settings.resendAfter(), () -> {
            synchronized (assembler) {
                assembler.sweep();
            }
            caller.tick();
            statuses.askTheSilent();
        });
        Gathering.inOrder(IntStream.range(0, logIds.size())
                        .mapToObj(partition -> call(partition, new Operation.ReadHead(), Caller.Persistence.PATIENT)))
                .whenComplete((heads, problem) -> {
                    boolean unused = problem == null
                            ? started.complete(Done.done())
                            : started.completeExceptionally(Stages.causeOf(problem));
                });
        leaveWithTheSystem();
    }

    private void leaveWithTheSystem() {
        CoordinatedShutdown shutdown = CoordinatedShutdown.get(system);
        String name = "bowline-cluster-" + NAMES.incrementAndGet();
        onEnd(shutdown.addCancellableTask(CoordinatedShutdown.PhaseServiceStop(), name, this::flush)::cancel);
        onEnd(shutdown.addCancellableTask(CoordinatedShutdown.PhaseBeforeActorSystemTerminate(), name, () -> {
            boolean downed =
                    shutdown.getShutdownReason().equals(Optional.of(CoordinatedShutdown.clusterDowningReason()));
            String reason = "the cluster has downed this node, so the machine " + blueprint.id() + " has left it";
            end(downed ? new MachineException(MachineException.Problem.FAILED, reason, null) : stopped());
            return CompletableFuture.completedFuture(Done.done());
        })::cancel);
    }

    /** Does this at intervals until the node ends, or the result is run. */
    Runnable every(Duration interval, Runnable task) {
        Runnable cancel =
                system.scheduler().scheduleWithFixedDelay(interval, interval, task, system.executionContext())::cancel;
        onEnd(cancel);
        return cancel;
    }

    /** Runs when the node ends, before those that were added earlier; or now, if it has ended. */
    void onEnd(Runnable release) {
        synchronized (releases) {
            if (!isOver) {
                releases.push(release);
                return;
            }
        }
        release.run();
    }

    <T> ActorRef<T> spawn(Behavior<T> behavior) {
        return system.systemActorOf(behavior, "bowline-cluster-" + NAMES.incrementAndGet(), Props.empty());
    }

    private List<Frame> frames(int partition, JsonObject message) {
        return Frame.split(partition, message, frameBytes, receiver);
    }

    private void receive(Frame frame) {
        Optional<JsonObject> whole;
        synchronized (assembler) {
            whole = assembler.add(frame);
        }
        try {
            if (frame.partition() == Frame.STATUS) {
                whole.ifPresent(statuses::hear);
            } else {
                whole.ifPresent(message ->
                        caller.hear(frame.partition(), message.path("call").asLong(), Verdict.fromJson(message)));
            }
        } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
            LOG.warn("machine {}: a message from another node cannot be read: {}", blueprint.id(), e.getMessage());
        }
    }

    /** From now on the node reaches the partitions, and may be given some to run on these storages. */
    void host(Deployment deployment, List<Storage> storages) {
        statuses.runs(deployment.rank());
        statuses.announce();
        network.host(partition -> PartitionActor.create(partition, storages.get(partition), deployment, this));
        caller.sendAll();
    }

    /** Why no partition would take this, if none would. */
    Optional<Reply> refusalOf(Operation.Write write) {
        if (leaving.get()) {
            return Optional.of(new Reply.Refused("the machine " + blueprint.id() + " is stopping on this node", true));
        }
        return write.problem(blueprint.admission()).map(Reply.Refused::new);
    }

    WriteQueue writeQueue(int partition) {
        return queues.get(partition);
    }

    <R> CompletableFuture<R> call(int partition, Operation<R> operation, Caller.Persistence persistence) {
        return caller.call(partition, operation, persistence);
    }

    CompletionStage<Done> started() {
        return started.copy();
    }

    boolean isStarting() {
        return !started.isDone();
    }

    CompletionStage<Done> termination() {
        return ended.copy();
    }

    /** This node leaves. The machine runs on, on the others. */
    CompletionStage<Done> stop() {
        if (ownsSystem) {
            system.terminate();
            return system.getWhenTerminated();
        }
        leave(stopped());
        return termination().exceptionally(failure -> Done.done());
    }

    /** This node cannot run the machine, so it leaves its partitions to the others. */
    void refuse(MachineException cause) {
        started.completeExceptionally(cause);
        leave(cause);
    }

    private void leave(MachineException cause) {
        if (!leaving.getAndSet(true)) {
            flush().thenCompose(done -> network.leave()).whenComplete((left, problem) -> end(cause));
        }
    }

    private CompletionStage<Done> flush() {
        leaving.set(true);
        CompletableFuture<Done> flushed = new CompletableFuture<>();
        Gathering.inOrder(queues.stream().map(queue -> queue.flushed(null, Integer.MAX_VALUE)))
                .thenRun(() -> flushed.complete(Done.done()));
        system.scheduler()
                .scheduleOnce(
                        blueprint.settings().stopGrace(),
                        () -> flushed.complete(Done.done()),
                        system.executionContext());
        return flushed;
    }

    private MachineException stopped() {
        return new MachineException(
                MachineException.Problem.STOPPED, "the machine " + blueprint.id() + " has stopped on this node", null);
    }

    /** Ends the node at once, with no handover. */
    void end(MachineException cause) {
        synchronized (releases) {
            if (isOver) {
                return;
            }
            isOver = true;
        }
        leaving.set(true);
        caller.end(cause);
        queues.forEach(WriteQueue::end);
        releases.forEach(Runnable::run);
        boolean unused = cause.problem() == MachineException.Problem.STOPPED
                ? ended.complete(Done.done())
                : ended.completeExceptionally(cause);
    }
}
