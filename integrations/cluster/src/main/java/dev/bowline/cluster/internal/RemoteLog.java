package dev.bowline.cluster.internal;

import dev.bowline.actors.Command;
import dev.bowline.actors.MachineException;
import dev.bowline.actors.Receipt;
import dev.bowline.actors.Reply;
import dev.bowline.actors.SubmissionException;
import dev.bowline.actors.internal.Awaited;
import dev.bowline.actors.internal.Head;
import dev.bowline.actors.internal.OneLog;
import dev.bowline.core.BlobStore;
import dev.bowline.core.Bookmark;
import dev.bowline.core.Emission;
import dev.bowline.core.Fact;
import dev.bowline.core.Strategies;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.persistence.internal.Commits;
import dev.bowline.persistence.internal.Storage;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.Collectors;
import org.apache.pekko.Done;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorSystem;
import org.jspecify.annotations.Nullable;

/** One partition, from any node. */
final class RemoteLog extends OneLog {
    private record Follower(long sequence, CompletionStage<Optional<Head>> head) {}

    private final String id;
    private final int partition;
    private final ClusterClient presence;
    private final BlobStore blobs;
    private final ActorRef<Command> ref;
    /** Readers that have caught up all wait for the same commit, and share one call. */
    private @Nullable Follower latest;

    RemoteLog(String id, int partition, ClusterClient presence, Storage storage, Strategies strategies) {
        super(new Commits(presence.system(), storage.plugins()), strategies);
        this.id = id;
        this.partition = partition;
        this.presence = presence;
        this.blobs = storage.blobs();
        this.ref = presence.spawn(MessageFront.of(this));
    }

    @Override
    public String id() {
        return id;
    }

    @Override
    public ActorRef<Command> ref() {
        return ref;
    }

    @Override
    public ActorSystem<?> system() {
        return presence.system();
    }

    @Override
    public BlobStore blobs() {
        return blobs;
    }

    @Override
    public CompletionStage<Done> started() {
        return presence.started();
    }

    @Override
    public CompletionStage<Receipt> emit(@Nullable String id, List<Emission> emissions, @Nullable Bookmark bookmark) {
        return receiptOf(submit(new Submission.Emissions(List.copyOf(emissions), id, bookmark), false));
    }

    CompletionStage<Reply> submit(Submission.Emissions submission, boolean paced) {
        return presence.submit(partition, submission, paced);
    }

    /** It fails with the {@link SubmissionException} itself, as a local machine's stage does. */
    static CompletionStage<Receipt> receiptOf(CompletionStage<Reply> reply) {
        CompletableFuture<Receipt> receipt = new CompletableFuture<>();
        reply.thenAccept(given -> {
            boolean unused = given instanceof Receipt durable
                    ? receipt.complete(durable)
                    : receipt.completeExceptionally(new SubmissionException(given));
        });
        return receipt;
    }

    @Override
    public CompletionStage<List<Reply>> submitEach(List<Submission.Emissions> submissions) {
        return inOrder(
                submissions.stream().map(submission -> submit(submission, true)).toList());
    }

    static <T> CompletionStage<List<T>> inOrder(List<CompletionStage<T>> stages) {
        return ClusterClient.all(stages.stream())
                .thenApply(done -> stages.stream()
                        .map(stage -> stage.toCompletableFuture().join())
                        .toList());
    }

    @Override
    public CompletionStage<Fact> emitAndAwait(
            @Nullable String id, Emission emission, Duration timeout, String... outcomes) {
        Awaited awaited = new Awaited(emission.key(), List.of(outcomes), timeout);
        CompletableFuture<Fact> outcome = awaited.begin(system());
        emit(id, List.of(emission), null).whenComplete((receipt, problem) -> {
            if (problem == null) {
                awaited.search(tuples(receipt.firstOffset()), outcome, system());
            } else {
                outcome.completeExceptionally(problem);
            }
        });
        return outcome;
    }

    @Override
    public CompletionStage<Receipt> respond(@Nullable String key, String uid, @Nullable Object result) {
        return intervene(Call.Operation.RESPOND, JsonArray.of(key, uid, result));
    }

    @Override
    public CompletionStage<Receipt> cancel(@Nullable String key) {
        return intervene(Call.Operation.CANCEL, JsonArray.of(Json.of(key)));
    }

    @Override
    public CompletionStage<Receipt> retry(@Nullable String key, String uid) {
        return intervene(Call.Operation.RETRY, JsonArray.of(key, uid));
    }

    /** These have no id, so each is sent once only, when the partition has just been heard from. */
    private CompletionStage<Receipt> intervene(Call.Operation operation, JsonArray argument) {
        return receiptOf(cut(false)
                .thenCompose(cut -> presence.call(partition, new Call(operation, argument)))
                .handle((reply, problem) -> problem == null
                        ? Wire.reply(Wire.row(reply))
                        : new Reply.Unknown(Verdict.of(problem).reason())));
    }

    @Override
    public CompletionStage<Done> quiescence() {
        return ask(Call.Operation.QUIESCENCE, null).thenApply(quiet -> Done.done());
    }

    @Override
    public CompletionStage<Done> quiescence(String key) {
        return ask(Call.Operation.QUIESCENCE, key).thenApply(quiet -> Done.done());
    }

    @Override
    public CompletionStage<Map<String, Bookmark>> bookmarks() {
        return ask(Call.Operation.BOOKMARKS, null)
                .thenApply(marks -> Wire.list(marks, Wire::bookmark).stream()
                        .collect(Collectors.toUnmodifiableMap(Bookmark::source, mark -> mark)));
    }

    @Override
    public CompletionStage<Cut> cut(boolean withUnclaimed) {
        return ask(Call.Operation.CUT, withUnclaimed).thenApply(Wire::cut);
    }

    private CompletionStage<Json> ask(Call.Operation operation, @Nullable Object argument) {
        return presence.callAfterSubmissions(partition, new Call(operation, argument));
    }

    @Override
    public synchronized CompletionStage<Optional<Head>> headAfter(long sequence) {
        if (latest == null
                || latest.sequence() != sequence
                || latest.head().toCompletableFuture().isDone()) {
            latest = new Follower(
                    sequence,
                    presence.call(partition, new Call(Call.Operation.HEAD_AFTER, sequence))
                            .thenApply(cut -> Optional.of(Wire.cut(cut).head()))
                            .exceptionallyCompose(
                                    problem -> Verdict.of(problem).problem() == MachineException.Problem.STOPPED
                                            ? CompletableFuture.completedStage(Optional.empty())
                                            : CompletableFuture.failedStage(problem)));
        }
        return latest.head();
    }

    @Override
    public CompletionStage<Done> termination() {
        return presence.termination();
    }

    @Override
    public CompletionStage<Done> stop() {
        return presence.stop();
    }
}
