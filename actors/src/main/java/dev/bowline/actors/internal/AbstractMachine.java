package dev.bowline.actors.internal;

import static java.util.Objects.requireNonNull;

import dev.bowline.actors.Feed;
import dev.bowline.actors.Health;
import dev.bowline.actors.Intervention;
import dev.bowline.actors.Machine;
import dev.bowline.actors.MachineException;
import dev.bowline.actors.Receipt;
import dev.bowline.actors.SubmissionException;
import dev.bowline.config.Programme;
import dev.bowline.core.Bookmark;
import dev.bowline.core.Emission;
import dev.bowline.core.Trace;
import dev.bowline.core.internal.log.Positions;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.reading.KeyState;
import dev.bowline.core.reading.Overview;
import dev.bowline.core.reading.Reading;
import dev.bowline.core.reading.Waiting;
import dev.bowline.membrane.AlarmClock;
import dev.bowline.membrane.Stages;
import dev.bowline.membrane.TextEvent;
import dev.bowline.membrane.Tracing;
import dev.bowline.membrane.internal.TextCursor;
import dev.bowline.persistence.Trim;
import dev.bowline.persistence.internal.Trimming;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.Collectors;
import org.apache.pekko.Done;
import org.apache.pekko.NotUsed;
import org.apache.pekko.actor.Cancellable;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.japi.Pair;
import org.apache.pekko.stream.javadsl.Flow;
import org.apache.pekko.stream.javadsl.Source;
import org.jspecify.annotations.Nullable;

/** A {@link Machine} whose methods are {@link Operation}s. A subclass says only how one is carried out. */
public abstract class AbstractMachine implements Machine {
    protected final Blueprint blueprint;

    protected AbstractMachine(Blueprint blueprint) {
        this.blueprint = blueprint;
    }

    /** Its result, which is not given on the machine's own threads. It takes effect after the appends that this thread asked for before. */
    public abstract <R> CompletionStage<R> ask(Operation<R> operation);

    @Override
    public final ActorSystem<?> system() {
        return blueprint.system();
    }

    @Override
    public final Optional<Programme> programme() {
        return blueprint.programme();
    }

    @Override
    public final CompletionStage<Receipt> emit(
            @Nullable String id, List<Emission> emissions, @Nullable Bookmark bookmark) {
        return write(
                new Operation.Append(new Submission.Emissions(List.copyOf(emissions), id, bookmark, traceOfCaller())));
    }

    protected final Trace traceOfCaller() {
        return tracing().send("bowline.emit");
    }

    @Override
    public final Optional<String> refusal(List<Emission> facts) {
        return blueprint.admission().problemWithFacts(facts);
    }

    @Override
    public final Tracing tracing() {
        return blueprint.tracing();
    }

    @Override
    public final AlarmClock clock() {
        return blueprint.clock();
    }

    @Override
    public final CompletionStage<Feed> feed(String name, String identity, long start) {
        return MachineFeed.open(this, name, identity, start);
    }

    @Override
    public final Cancellable attendFeeds(String name) {
        return Attendance.begin(this, name);
    }

    @Override
    public final CompletionStage<Done> dropBookmark(String source) {
        if (!Positions.isListed(source)) {
            throw new IllegalArgumentException("the bookmark " + source + " is the machine's own");
        }
        Operation.SetBookmark drop = new Operation.SetBookmark(Positions.dropped(source), true);
        return CompletableFuture.allOf(partitions().stream()
                        .map(log -> ((AbstractMachine) log).ask(drop).toCompletableFuture())
                        .toArray(CompletableFuture<?>[]::new))
                .thenApply(dropped -> Done.done());
    }

    @Override
    public final Flow<Emission, Receipt, NotUsed> ingress() {
        return Ingress.through(this::traceOfCaller, batch -> ask(new Operation.AppendEach(batch)));
    }

    @Override
    public final CompletionStage<Receipt> intervene(@Nullable String id, Intervention intervention) {
        return write(new Operation.Intervene(id, intervention));
    }

    /** It fails with the {@link SubmissionException} itself, and not with a wrapper. */
    private CompletionStage<Receipt> write(Operation.Write operation) {
        CompletableFuture<Receipt> receipt = new CompletableFuture<>();
        ask(operation).whenComplete((reply, problem) -> {
            boolean unused = reply instanceof Receipt durable
                    ? receipt.complete(durable)
                    : receipt.completeExceptionally(problem == null ? new SubmissionException(reply) : problem);
        });
        return receipt;
    }

    @Override
    public final CompletionStage<Done> quiescence() {
        return awaitQuiescence(null);
    }

    @Override
    public final CompletionStage<Done> quiescence(String key) {
        return awaitQuiescence(key);
    }

    private CompletionStage<Done> awaitQuiescence(@Nullable String key) {
        return ask(new Operation.AwaitQuiescence(key)).thenApply(quiescence -> {
            List<String> defects = quiescence.defects();
            if (defects.isEmpty()) {
                return Done.done();
            }
            String more = defects.size() > 1 ? " (and " + (defects.size() - 1) + " more)" : "";
            throw new MachineException(MachineException.Problem.DEFECT, defects.get(0) + more, null);
        });
    }

    @Override
    public final CompletionStage<Health> health() {
        return ask(new Operation.ReadHealth());
    }

    @Override
    public final Source<TextEvent, NotUsed> follow(String key) {
        requireNonNull(key, "the key to follow is null");
        return Source.unfoldAsync(
                        TextCursor.START,
                        cursor -> ask(new Operation.AwaitText(key, cursor))
                                .thenApply(step -> Optional.of(Pair.create(step.next(), step.events())))
                                .exceptionallyCompose(problem -> isStop(problem)
                                        ? CompletableFuture.completedStage(Optional.empty())
                                        : CompletableFuture.failedStage(problem)))
                .mapConcat(events -> events);
    }

    private static boolean isStop(Throwable problem) {
        return Stages.causeOf(problem) instanceof MachineException end
                && end.problem() == MachineException.Problem.STOPPED;
    }

    @Override
    public final CompletionStage<KeyState> state(@Nullable String key) {
        return ask(new Operation.ReadState(key));
    }

    @Override
    public final CompletionStage<Waiting> waiting(Waiting.Query query) {
        return ask(new Operation.ListWaiting(query));
    }

    @Override
    public final CompletionStage<Reading> explain(@Nullable String key, int itemsMax) {
        if (itemsMax < 1) {
            throw new IllegalArgumentException("itemsMax must be at least 1, but is " + itemsMax);
        }
        return ask(new Operation.Explain(key, itemsMax));
    }

    @Override
    public final CompletionStage<Overview> overview(@Nullable String key) {
        return ask(new Operation.ReadOverview(key));
    }

    @Override
    public final CompletionStage<Trim> trim(Duration keep) {
        return ask(new Operation.TrimLog(Trimming.cutoff(blueprint.clock().now(), keep), true));
    }

    @Override
    public final CompletionStage<Map<String, Bookmark>> bookmarks() {
        return ask(new Operation.ListBookmarks())
                .thenApply(
                        marks -> marks.stream().collect(Collectors.toUnmodifiableMap(Bookmark::source, mark -> mark)));
    }
}
