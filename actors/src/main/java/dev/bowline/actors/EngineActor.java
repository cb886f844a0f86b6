package dev.bowline.actors;

import static java.util.Objects.requireNonNull;

import dev.bowline.actors.internal.Failures;
import dev.bowline.actors.internal.Head;
import dev.bowline.core.Bookmark;
import dev.bowline.core.internal.log.Change;
import dev.bowline.core.internal.log.LogState;
import dev.bowline.persistence.internal.SnapshotKeeper;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.ChildFailed;
import org.apache.pekko.actor.typed.Terminated;
import org.apache.pekko.actor.typed.javadsl.AbstractBehavior;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Adapter;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.actor.typed.javadsl.Receive;
import org.apache.pekko.stream.Materializer;
import org.jspecify.annotations.Nullable;

/**
 * One life of the log and the processor. It rebuilds their state from the journal and starts them; when either stops,
 * it says why and stops the other, because their state may be ahead of what is stored.
 */
final class EngineActor extends AbstractBehavior<EngineActor.Command> {
    sealed interface Command {}

    private record Found(
            SnapshotKeeper.@Nullable Found found, @Nullable Throwable problem, boolean withSnapshot)
            implements Command {}

    private record Rebuilt(
            @Nullable Rebuild rebuild, @Nullable Throwable problem) implements Command {}

    private final Setup setup;
    private final OptionalLong announced;
    private final Consumer<Internal> machine;
    private Consumer<SnapshotKeeper.Save> keeper = save -> {};

    /** {@code announced} is the last commit that the membrane has heard of; empty when the machine is starting. */
    static Behavior<Command> create(Setup setup, OptionalLong announced, Consumer<Internal> machine) {
        return Behaviors.setup(context -> new EngineActor(context, setup, announced, machine).find(true));
    }

    private EngineActor(
            ActorContext<Command> context, Setup setup, OptionalLong announced, Consumer<Internal> machine) {
        super(context);
        this.setup = setup;
        this.announced = announced;
        this.machine = machine;
    }

    @Override
    public Receive<Command> createReceive() {
        return newReceiveBuilder()
                .onMessage(Found.class, this::onFound)
                .onMessage(Rebuilt.class, this::onRebuilt)
                .onSignal(ChildFailed.class, failed -> broken(failed.getCause()))
                .onSignal(
                        Terminated.class,
                        stopped -> broken(new IllegalStateException(
                                stopped.getRef().path().name() + " stopped")))
                .build();
    }

    private Behavior<Command> find(boolean withSnapshot) {
        CompletableFuture<SnapshotKeeper.Found> found = new CompletableFuture<>();
        var actor = Adapter.actorOf(getContext(), SnapshotKeeper.props(setup.plugins(), withSnapshot, found));
        keeper = save -> actor.tell(save, org.apache.pekko.actor.ActorRef.noSender());
        getContext().pipeToSelf(found, (result, problem) -> new Found(result, problem, withSnapshot));
        return this;
    }

    private Behavior<Command> onFound(Found found) {
        if (found.found() != null) {
            Materializer streams = Materializer.createMaterializer(getContext());
            getContext().pipeToSelf(new Rebuild(setup, announced).run(found.found(), streams), Rebuilt::new);
            return this;
        } else if (found.withSnapshot()) {
            Rebuild.warnOfSnapshot(setup.id(), requireNonNull(found.problem()));
            return find(false);
        }
        return broken(requireNonNull(found.problem()));
    }

    private Behavior<Command> onRebuilt(Rebuilt rebuilt) {
        Rebuild rebuild = rebuilt.rebuild();
        if (rebuild == null) {
            return broken(requireNonNull(rebuilt.problem()));
        }
        LogState books = rebuild.replay().books();
        Head head = new Head(books.lastSequence(), books.nextOffset());
        Map<String, Bookmark> bookmarks = books.bookmarks();
        List<Change> changes = rebuild.changes();
        int openRequests = books.ledger().openRequests().size();
        ActorRef<ProcessorActor.Command> processor = getContext()
                .spawn(ProcessorActor.create(rebuild.replay().processor()), "processor", Setup.ENGINE_DISPATCHER);
        Snapshots snapshots = new Snapshots(setup, rebuild, processor, keeper);
        ActorRef<LogActor.Command> log = getContext()
                .spawn(
                        LogActor.create(setup, books, processor, machine::accept, snapshots::afterCommit),
                        "log",
                        Setup.ENGINE_DISPATCHER);
        getContext().watch(processor);
        getContext().watch(log);
        machine.accept(new Internal.Recovered(
                log,
                head,
                bookmarks,
                changes,
                Set.copyOf(rebuild.replay().diverged().keySet()),
                openRequests));
        return this;
    }

    private Behavior<Command> broken(Throwable cause) {
        machine.accept(new Internal.Broken(Failures.rootOf(cause)));
        return Behaviors.stopped();
    }
}
