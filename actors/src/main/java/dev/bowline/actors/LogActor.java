package dev.bowline.actors;

import static java.util.Objects.requireNonNull;

import com.typesafe.config.Config;
import dev.bowline.actors.internal.Head;
import dev.bowline.actors.internal.Settings;
import dev.bowline.core.Bookmark;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.log.Commit;
import dev.bowline.core.internal.log.CommitStamp;
import dev.bowline.core.internal.log.Draft;
import dev.bowline.core.internal.log.LogState;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.internal.processor.Derived;
import dev.bowline.core.internal.processor.Load;
import dev.bowline.core.internal.processor.Wave;
import dev.bowline.persistence.internal.CommitCodec;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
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
import org.jspecify.annotations.Nullable;

/**
 * The only giver of offsets. It takes a group's submissions one by one, runs each wave to its end with the processor,
 * persists them all as one {@link Commit}, and only then says so.
 *
 * <p>Pekko replays events with no back-pressure, which would put a long log in the mailbox. So this actor starts from
 * books that {@link Rebuild} has rebuilt through a query, and Pekko only tells it where the journal ends.
 */
final class LogActor extends EventSourcedBehavior<LogActor.Command, Commit, Head> {
    sealed interface Command {}

    /** Writes as much of the group as one commit holds. Send the next only after its {@code Committed}. */
    record Append(List<Submission> group) implements Command {}

    record Processed(List<Derived> derived) implements Command {}

    record Planned(Load load) implements Command {}

    /** The group being written, and how far that has come. */
    private static final class Writing {
        final List<Submission> group;
        final Draft draft;

        @Nullable
        Wave wave;

        Writing(List<Submission> group, Draft draft) {
            this.group = group;
            this.draft = draft;
        }

        Submission current() {
            return group.get(draft.outcomes().size());
        }
    }

    private final ActorContext<Command> context;
    private final Setup setup;
    private final LogState books;
    private final ActorRef<ProcessorActor.Command> processor;
    private final Consumer<Internal.Committed> machine;
    private final ObjLongConsumer<CommitStamp> snapshots;

    private @Nullable Writing writing;

    /** A log that calls {@code machine} and then {@code snapshots}, on its own thread, after each durable commit. */
    static Behavior<Command> create(
            Setup setup,
            LogState books,
            ActorRef<ProcessorActor.Command> processor,
            Consumer<Internal.Committed> machine,
            ObjLongConsumer<CommitStamp> snapshots) {
        return Behaviors.setup(context -> new LogActor(context, setup, books, processor, machine, snapshots));
    }

    private LogActor(
            ActorContext<Command> context,
            Setup setup,
            LogState books,
            ActorRef<ProcessorActor.Command> processor,
            Consumer<Internal.Committed> machine,
            ObjLongConsumer<CommitStamp> snapshots) {
        super(PersistenceId.ofUniqueId(setup.plugins().persistenceId()));
        this.context = context;
        this.setup = setup;
        this.books = books;
        this.processor = processor;
        this.machine = machine;
        this.snapshots = snapshots;
    }

    @Override
    public Head emptyState() {
        return new Head(books.lastSequence(), books.nextOffset());
    }

    @Override
    public EventHandler<Head, Commit> eventHandler() {
        return (head, commit) -> {
            if (commit.sequence() != head.sequence() + 1 || commit.firstOffset() != head.nextOffset()) {
                throw new IllegalStateException("commit " + commit.sequence() + " does not follow " + head);
            }
            return new Head(commit.sequence(), commit.nextOffset());
        };
    }

    @Override
    public CommandHandler<Command, Commit, Head> commandHandler() {
        return newCommandHandlerBuilder()
                .forAnyState()
                .onCommand(Append.class, this::onAppend)
                .onCommand(Processed.class, this::onProcessed)
                .onCommand(Planned.class, this::onPlanned)
                .build();
    }

    private Effect<Commit, Head> onAppend(Append append) {
        writing = new Writing(
                append.group(),
                new Draft(books, setup.clock().now(), setup.tenure().epoch()));
        return advance(writing);
    }

    /** Starts on the next submission that needs the processor, or persists the draft if there is none. */
    private Effect<Commit, Head> advance(Writing work) {
        Settings settings = setup.settings();
        while (work.draft.outcomes().size() < work.group.size()
                && !work.draft.hasReached(settings.groupTuples(), settings.groupBytes())) {
            if (work.current() instanceof Submission.Programme programme) {
                processor.tell(new ProcessorActor.Plan(programme, context.getSelf()));
                return Effect().none();
            } else if (winds(work, books.decide(work.current()))) {
                return Effect().none();
            }
        }
        return persist(work.draft);
    }

    private boolean winds(Writing work, LogState.Decision decision) {
        if (decision instanceof LogState.Wind wind) {
            work.wave = new Wave(
                    books.nextOffset(), wind.emissions(), setup.settings().limits());
            processor.tell(new ProcessorActor.Generation(work.wave.generation(), context.getSelf()));
            return true;
        }
        work.draft.settle(work.current(), ((LogState.Settle) decision).outcome());
        return false;
    }

    private Effect<Commit, Head> onPlanned(Planned planned) {
        Writing work = requireNonNull(writing);
        boolean mayDropState = ((Submission.Programme) work.current()).mayDropState();
        return winds(work, books.decideLoad(planned.load(), mayDropState))
                ? Effect().none()
                : advance(work);
    }

    private Effect<Commit, Head> onProcessed(Processed processed) {
        Writing work = requireNonNull(writing);
        Wave wave = requireNonNull(work.wave);
        wave.extend(processed.derived());
        if (!wave.isOver()) {
            processor.tell(new ProcessorActor.Generation(wave.generation(), context.getSelf()));
            return Effect().none();
        }
        work.draft.add(work.current(), wave);
        return advance(work);
    }

    private Effect<Commit, Head> persist(Draft draft) {
        writing = null;
        Optional<Commit> commit = draft.seal();
        List<Tuple> tuples = commit.map(Commit::tuples).orElse(List.of());
        List<Bookmark> bookmarks = commit.map(Commit::bookmarks).orElse(List.of());
        return (commit.isPresent() ? Effect().persist(commit.get()) : Effect().none()).thenRun((Head head) -> {
            machine.accept(new Internal.Committed(
                    draft.outcomes(),
                    tuples,
                    draft.changes(),
                    bookmarks,
                    head,
                    books.ledger().openRequests().size()));
            commit.ifPresent(stored -> snapshots.accept(stored.origin(), draft.weight()));
        });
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
        return setup.plugins().journal();
    }

    @Override
    public String snapshotPluginId() {
        return setup.plugins().snapshots();
    }

    @Override
    public Optional<Config> journalPluginConfig() {
        return Optional.of(setup.plugins().settings());
    }

    @Override
    public Optional<Config> snapshotPluginConfig() {
        return journalPluginConfig();
    }

    /** Commits are stored as bytes in Bowline's own format, so the host's serializers are not involved. */
    @Override
    public EventAdapter<Commit, byte[]> eventAdapter() {
        return new EventAdapter<>() {
            @Override
            public byte[] toJournal(Commit commit) {
                return CommitCodec.encode(commit);
            }

            @Override
            public String manifest(Commit commit) {
                return "";
            }

            @Override
            public EventSeq<Commit> fromJournal(byte[] bytes, String manifest) {
                return EventSeq.single(CommitCodec.decode(bytes));
            }
        };
    }
}
