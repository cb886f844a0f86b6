package dev.bowline.actors;

import static java.util.Objects.requireNonNull;

import dev.bowline.actors.internal.Failures;
import dev.bowline.membrane.Stages;
import dev.bowline.persistence.internal.Outages;
import dev.bowline.persistence.internal.SnapshotKeeper;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.pekko.actor.DeadLetterSuppression;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.ChildFailed;
import org.apache.pekko.actor.typed.Terminated;
import org.apache.pekko.actor.typed.javadsl.AbstractBehavior;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Adapter;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.actor.typed.javadsl.Receive;
import org.jspecify.annotations.Nullable;

/**
 * One life of the log and the processor. It rebuilds their state from the journal and starts them; when either stops,
 * it says why and stops the other, because their state may be ahead of what is stored.
 */
final class EngineActor extends AbstractBehavior<EngineActor.Command> {
    private static final String LOG = "log";

    sealed interface Command extends DeadLetterSuppression {}

    private record JournalOpened(
            SnapshotKeeper.@Nullable Found found, @Nullable Throwable problem, boolean withSnapshot)
            implements Command {}

    private record Rebuilt(
            @Nullable Recovery recovery, @Nullable Throwable problem) implements Command {}

    private final Setup setup;
    private final OptionalLong announced;
    private final Consumer<Internal> machine;
    private final WriteUnderWay write;
    private Consumer<SnapshotKeeper.Save> keeper = save -> {};

    /** {@code announced} is the last commit that the membrane has heard of; empty when the machine is starting. */
    static Behavior<Command> create(
            Setup setup, OptionalLong announced, WriteUnderWay write, Consumer<Internal> machine) {
        return Behaviors.setup(context -> new EngineActor(context, setup, announced, write, machine).find(true));
    }

    private EngineActor(
            ActorContext<Command> context,
            Setup setup,
            OptionalLong announced,
            WriteUnderWay write,
            Consumer<Internal> machine) {
        super(context);
        this.write = write;
        this.setup = setup;
        this.announced = announced;
        this.machine = machine;
    }

    @Override
    public Receive<Command> createReceive() {
        return newReceiveBuilder()
                .onMessage(JournalOpened.class, this::onJournalOpened)
                .onMessage(Rebuilt.class, this::onRebuilt)
                .onSignal(ChildFailed.class, failed -> broken(failed.getCause(), failed.getRef()))
                .onSignal(
                        Terminated.class,
                        stopped -> broken(
                                new IllegalStateException(
                                        stopped.getRef().path().name() + " stopped"),
                                stopped.getRef()))
                .build();
    }

    private Behavior<Command> find(boolean withSnapshot) {
        CompletableFuture<SnapshotKeeper.Found> found = new CompletableFuture<>();
        var actor = Adapter.actorOf(
                getContext(), SnapshotKeeper.props(setup.storage().plugins(), withSnapshot, found));
        keeper = save -> actor.tell(save, org.apache.pekko.actor.ActorRef.noSender());
        Stages.pipe(
                found, getContext().getSelf(), (result, problem) -> new JournalOpened(result, problem, withSnapshot));
        return this;
    }

    private Behavior<Command> onJournalOpened(JournalOpened found) {
        if (found.found() != null) {
            Stages.pipe(
                    CompletableFuture.supplyAsync(
                            () -> {
                                setup.controllers().startOrEnd();
                                return Recovery.run(setup, announced, write.step(), requireNonNull(found.found()));
                            },
                            setup.reading()),
                    getContext().getSelf(),
                    Rebuilt::new);
            return this;
        } else if (found.withSnapshot()
                && !Outages.isOutage(
                        requireNonNull(found.problem()), setup.storage().plugins())) {
            Recovery.warnOfSnapshot(setup, Failures.describe(Failures.rootOf(requireNonNull(found.problem()))));
            return find(false);
        }
        return broken(requireNonNull(found.problem()), null);
    }

    private Behavior<Command> onRebuilt(Rebuilt rebuilt) {
        Recovery recovery = rebuilt.recovery();
        if (recovery == null) {
            return broken(requireNonNull(rebuilt.problem()), null);
        }
        write.end();
        ActorRef<ProcessorActor.Wind> processor = getContext()
                .spawn(
                        ProcessorActor.create(recovery.state(), setup::writer, () -> write.submissions() > 0),
                        "processor",
                        Setup.ENGINE_DISPATCHER);
        ActorRef<LogActor.Command> log = getContext()
                .spawn(
                        LogActor.create(
                                setup.storage().plugins(),
                                recovery.position().head(),
                                processor,
                                write,
                                machine::accept),
                        LOG,
                        Setup.ENGINE_DISPATCHER);
        getContext().watch(processor);
        getContext().watch(log);
        machine.accept(new Internal.Recovered(log, keeper, recovery.position()));
        return this;
    }

    /** If the log has stopped, it was writing one commit at most. If the processor has, any submission may be what stopped it. */
    private Behavior<Command> broken(Throwable cause, @Nullable ActorRef<?> child) {
        int suspect = child != null && child.path().name().equals(LOG) ? write.submissions() : Integer.MAX_VALUE;
        machine.accept(new Internal.Broken(Failures.rootOf(cause), suspect));
        return Behaviors.stopped();
    }
}
