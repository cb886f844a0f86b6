package dev.bowline.actors;

import static java.util.Objects.requireNonNullElse;

import dev.bowline.actors.internal.Head;
import dev.bowline.core.internal.log.Commit;
import dev.bowline.core.internal.step.MachineState;
import dev.bowline.persistence.internal.CommitCodec;
import dev.bowline.persistence.internal.Plugins;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.pekko.actor.DeadLetterSuppression;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.persistence.typed.EventAdapter;
import org.apache.pekko.persistence.typed.EventSeq;
import org.apache.pekko.persistence.typed.PersistenceId;
import org.apache.pekko.persistence.typed.RecoveryCompleted;
import org.apache.pekko.persistence.typed.javadsl.CommandHandler;
import org.apache.pekko.persistence.typed.javadsl.Effect;
import org.apache.pekko.persistence.typed.javadsl.EventHandler;
import org.apache.pekko.persistence.typed.javadsl.EventSourcedBehavior;
import org.apache.pekko.persistence.typed.javadsl.Recovery;
import org.apache.pekko.persistence.typed.javadsl.SignalHandler;

/**
 * The only giver of offsets. It hands the processor a group with its first offset, checks the commit that comes back, persists
 * it as one event, and only then says so. It takes no commands while it persists, so it hands over the next group first.
 *
 * <p>Pekko replays events with no back-pressure, which would put a long log in the mailbox. So state is rebuilt before this
 * actor starts, and Pekko only tells it where the journal ends.
 */
final class LogActor extends EventSourcedBehavior<LogActor.Command, CommitEvent, Head> {
    sealed interface Command extends DeadLetterSuppression {}

    /** Its submissions are written in order, after those of earlier groups. */
    record Append(List<MachineState.Stamped> group) implements Command {}

    /** The processor's step over the front of the group that it was given. */
    record Wound(MachineState.Stepped step, Optional<CommitEvent> event) implements Command {
        Wound(MachineState.Stepped step) {
            this(step, step.commit().map(CommitEvent::new));
        }
    }

    private final ActorContext<Command> context;
    private final Plugins plugins;
    private final Head start;
    private final ActorRef<ProcessorActor.Wind> processor;
    private final WriteUnderWay write;
    private final Consumer<Internal.Committed> machine;
    private final Deque<List<MachineState.Stamped>> waiting = new ArrayDeque<>();

    /** The group that the processor has; empty while it is idle. */
    private List<MachineState.Stamped> winding = List.of();

    static Behavior<Command> create(
            Plugins plugins,
            Head start,
            ActorRef<ProcessorActor.Wind> processor,
            WriteUnderWay write,
            Consumer<Internal.Committed> machine) {
        return Behaviors.setup(context -> new LogActor(context, plugins, start, processor, write, machine));
    }

    private LogActor(
            ActorContext<Command> context,
            Plugins plugins,
            Head start,
            ActorRef<ProcessorActor.Wind> processor,
            WriteUnderWay write,
            Consumer<Internal.Committed> machine) {
        super(PersistenceId.ofUniqueId(plugins.persistenceId()));
        this.context = context;
        this.plugins = plugins;
        this.start = start;
        this.processor = processor;
        this.write = write;
        this.machine = machine;
    }

    @Override
    public Head emptyState() {
        return start;
    }

    @Override
    public EventHandler<Head, CommitEvent> eventHandler() {
        return (head, event) -> {
            Commit commit = event.commit();
            if (commit.sequence() != head.sequence() + 1 || commit.firstOffset() != head.nextOffset()) {
                throw new IllegalStateException("commit " + commit.sequence() + " does not follow " + head);
            }
            return new Head(commit.sequence(), commit.nextOffset());
        };
    }

    @Override
    public CommandHandler<Command, CommitEvent, Head> commandHandler() {
        return newCommandHandlerBuilder()
                .forAnyState()
                .onCommand(Append.class, this::onAppend)
                .onCommand(Wound.class, this::onWound)
                .build();
    }

    private Effect<CommitEvent, Head> onAppend(Head head, Append append) {
        waiting.add(append.group());
        if (winding.isEmpty()) {
            handOver(List.of(), head.nextOffset());
        }
        return Effect().none();
    }

    private Effect<CommitEvent, Head> onWound(Head head, Wound wound) {
        Optional<Commit> commit = wound.step().commit();
        int taken = wound.step().outcomes().size();
        handOver(
                winding.subList(taken, winding.size()),
                commit.map(Commit::nextOffset).orElse(head.nextOffset()));
        write.begin(wound.step());
        return (commit.isPresent()
                        ? Effect().persist(wound.event().orElseThrow())
                        : Effect().none())
                .thenRun((Head durable) -> {
                    write.end();
                    machine.accept(new Internal.Committed(wound.step(), durable));
                });
    }

    /** What a full commit left of its group goes first in the next. */
    private void handOver(List<MachineState.Stamped> rest, long firstOffset) {
        winding = new ArrayList<>(rest);
        winding.addAll(requireNonNullElse(waiting.poll(), List.of()));
        if (!winding.isEmpty()) {
            processor.tell(new ProcessorActor.Wind(winding, firstOffset, context.getSelf()));
        }
    }

    @Override
    public SignalHandler<Head> signalHandler() {
        return newSignalHandlerBuilder()
                .onSignal(RecoveryCompleted.instance(), head -> {
                    if (lastSequenceNumber(context) != head.sequence()) {
                        throw new IllegalStateException(
                                "the journal has grown since it was recovered; is something else writing it?");
                    }
                })
                .build();
    }

    @Override
    public Recovery recovery() {
        return Recovery.disabled();
    }

    @Override
    public String journalPluginId() {
        return plugins.journal();
    }

    @Override
    public String snapshotPluginId() {
        return plugins.snapshots();
    }

    /** Commits are stored as bytes in Bowline's own format, so the host's serializers are not involved. */
    @Override
    public EventAdapter<CommitEvent, byte[]> eventAdapter() {
        return new EventAdapter<>() {
            @Override
            public byte[] toJournal(CommitEvent event) {
                return event.encode();
            }

            @Override
            public String manifest(CommitEvent event) {
                return "";
            }

            @Override
            public EventSeq<CommitEvent> fromJournal(byte[] bytes, String manifest) {
                return EventSeq.single(new CommitEvent(CommitCodec.decode(bytes)));
            }
        };
    }
}
