package dev.bowline.actors;

import dev.bowline.actors.internal.Awaited;
import dev.bowline.actors.internal.Failures;
import dev.bowline.actors.internal.Head;
import dev.bowline.actors.internal.LogWriter;
import dev.bowline.core.BlobStore;
import dev.bowline.core.Bookmark;
import dev.bowline.core.Emission;
import dev.bowline.core.Fact;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.internal.processor.CorrelationId;
import dev.bowline.core.json.Json;
import dev.bowline.membrane.internal.MembraneActor;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.pekko.Done;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorSystem;
import org.jspecify.annotations.Nullable;

/** The handle of a machine that runs in this JVM. */
final class LocalMachine extends LogWriter {

    private final Setup setup;
    private final ActorSystem<?> system;
    private final ActorRef<Command> ref;
    private final boolean ownsSystem;

    LocalMachine(Setup setup, ActorSystem<?> system, ActorRef<Command> ref, boolean ownsSystem) {
        super(setup.commits(), setup.strategies());
        this.setup = setup;
        this.system = system;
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
    public ActorSystem<?> system() {
        return system;
    }

    @Override
    public BlobStore blobs() {
        return setup.blobs();
    }

    @Override
    public CompletionStage<Done> started() {
        return offThread(setup.lifetime().started());
    }

    @Override
    public CompletionStage<Receipt> emit(@Nullable String id, List<Emission> emissions, @Nullable Bookmark bookmark) {
        Submission submission = new Submission.Emissions(List.copyOf(emissions), id, bookmark);
        return submit(reply -> new Internal.Offer(submission, reply));
    }

    @Override
    public CompletionStage<Fact> emitAndAwait(
            @Nullable String id, Emission emission, Duration timeout, String... outcomes) {
        Awaited awaited = new Awaited(emission.key(), List.of(outcomes), timeout);
        CompletableFuture<Fact> outcome = awaited.begin(system);
        Consumer<Reply> reply = answer -> {
            if (answer instanceof Receipt receipt) {
                watch(awaited, receipt.firstOffset(), outcome);
            } else {
                complete(() -> outcome.completeExceptionally(new SubmissionException(answer)));
            }
        };
        ref.tell(new Internal.Offer(
                new Submission.Emissions(List.of(emission), id, null), Messages.guarded(reply, setup.lifetime())));
        return outcome;
    }

    /** Called as the receipt is given, which is before the tuples of its commit are matched. */
    private void watch(Awaited awaited, long fromOffset, CompletableFuture<Fact> outcome) {
        Watches.Watch watch = new Watches.Watch(awaited, fromOffset, new CompletableFuture<>());
        Consumer<Done> over =
                setup.lifetime().guard(done -> {}, cause -> complete(() -> outcome.completeExceptionally(cause)));
        setup.watches().add(watch);
        offThread(watch.found())
                .thenAccept(found -> found.ifPresentOrElse(
                        outcome::complete, () -> awaited.search(tuples(fromOffset), outcome, system)));
        CompletionStage<Fact> unused = outcome.whenComplete((fact, problem) -> {
            setup.watches().remove(watch);
            over.accept(Done.done());
        });
    }

    @Override
    public CompletionStage<List<Reply>> submitEach(List<Submission.Emissions> batch) {
        CompletableFuture<List<Reply>> replies = new CompletableFuture<>();
        Consumer<List<Reply>> all = setup.lifetime()
                .guard(
                        replies::complete,
                        cause -> replies.complete(
                                Collections.nCopies(batch.size(), new Reply.Refused(Failures.describe(cause), true))));
        Reply[] given = new Reply[batch.size()];
        AtomicInteger missing = new AtomicInteger(given.length);
        ref.tell(new Internal.Paced(IntStream.range(0, given.length)
                .mapToObj(i -> new Internal.Offer(batch.get(i), reply -> {
                    given[i] = reply;
                    if (missing.decrementAndGet() == 0) {
                        all.accept(List.of(given));
                    }
                }))
                .toList()));
        return offThread(replies);
    }

    @Override
    public CompletionStage<Receipt> respond(@Nullable String key, String uid, @Nullable Object result) {
        Json json = Json.of(result);
        return submit(reply -> Messages.respond(new CorrelationId(key, uid), json, reply, ref));
    }

    @Override
    public CompletionStage<Receipt> cancel(@Nullable String key) {
        return submit(reply -> Messages.cancel(key, reply));
    }

    @Override
    public CompletionStage<Receipt> retry(@Nullable String key, String uid) {
        return submit(reply -> Messages.retry(key, uid, reply));
    }

    @Override
    public CompletionStage<Done> quiescence() {
        return awaitQuiescence(null);
    }

    @Override
    public CompletionStage<Done> quiescence(String key) {
        return awaitQuiescence(key);
    }

    @Override
    public CompletionStage<Cut> cut(boolean withUnclaimed) {
        return view((view, reply) -> {
            if (withUnclaimed) {
                view.membrane()
                        .tell(new MembraneActor.ListUnclaimed(
                                unclaimed -> reply.accept(new Cut(view.head(), unclaimed))));
            } else {
                reply.accept(new Cut(view.head(), Set.of()));
            }
        });
    }

    @Override
    public CompletionStage<Optional<Head>> headAfter(long sequence) {
        return offThread(setup.headAfter(sequence, ref));
    }

    @Override
    public CompletionStage<Boolean> isSuperseded() {
        return cut(false)
                .thenCompose(cut -> setup.commits().originOf(cut.head().sequence() + 1))
                .thenApply(next -> next.isPresent() && !setup.tenure().wrote(next.get()));
    }

    @Override
    public CompletionStage<Map<String, Bookmark>> bookmarks() {
        return view((view, reply) -> reply.accept(Map.copyOf(view.bookmarks())));
    }

    @Override
    public CompletionStage<Done> termination() {
        return offThread(setup.lifetime().ended());
    }

    @Override
    public CompletionStage<Done> stop() {
        ref.tell(Internal.Tick.STOP);
        return termination().handle((done, failure) -> Done.done()).thenCompose(done -> {
            if (!ownsSystem) {
                return CompletableFuture.completedStage(done);
            }
            system.terminate();
            return system.getWhenTerminated();
        });
    }

    private CompletionStage<Receipt> submit(Function<Consumer<Reply>, Internal> message) {
        CompletableFuture<Receipt> receipt = new CompletableFuture<>();
        ref.tell(message.apply(Messages.guarded(
                reply -> complete(() -> {
                    if (reply instanceof Receipt durable) {
                        receipt.complete(durable);
                    } else {
                        receipt.completeExceptionally(new SubmissionException(reply));
                    }
                }),
                setup.lifetime())));
        return receipt;
    }

    private CompletionStage<Done> awaitQuiescence(@Nullable String key) {
        CompletableFuture<Quiescence> quiet = new CompletableFuture<>();
        ref.tell(Messages.awaitQuiescence(key, setup.lifetime().guard(quiet::complete, quiet::completeExceptionally)));
        return offThread(quiet).thenApply(quiescence -> {
            if (quiescence.defects().isEmpty()) {
                return Done.done();
            }
            List<String> defects = quiescence.defects();
            String more = defects.size() > 1 ? " (and " + (defects.size() - 1) + " more)" : "";
            throw new MachineException(MachineException.Problem.DEFECT, defects.get(0) + more, null);
        });
    }

    private <T> CompletionStage<T> view(BiConsumer<Internal.View, Consumer<T>> question) {
        CompletableFuture<T> answer = new CompletableFuture<>();
        Consumer<Runnable> once = setup.lifetime().guard(Runnable::run, answer::completeExceptionally);
        ref.tell(new Internal.After(
                view -> question.accept(view, value -> once.accept(() -> answer.complete(value))),
                full -> once.accept(() -> answer.completeExceptionally(full))));
        return offThread(answer);
    }

    private <T> CompletionStage<T> offThread(CompletionStage<T> stage) {
        return stage.whenCompleteAsync((value, problem) -> {}, this::complete);
    }

    /** Runs a completion on the system's default dispatcher, or here once the system has ended. */
    private void complete(Runnable completion) {
        if (system.getWhenTerminated().toCompletableFuture().isDone()) {
            completion.run();
        } else {
            system.executionContext().execute(completion);
        }
    }
}
