package dev.bowline.cluster.internal;

import dev.bowline.actors.Command;
import dev.bowline.actors.Machine;
import dev.bowline.actors.Receipt;
import dev.bowline.actors.Reply;
import dev.bowline.actors.SubmissionException;
import dev.bowline.actors.internal.Ingress;
import dev.bowline.core.BlobStore;
import dev.bowline.core.Bookmark;
import dev.bowline.core.Emission;
import dev.bowline.core.Fact;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.reading.CauseFinder;
import dev.bowline.core.reading.Reading;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.Done;
import org.apache.pekko.NotUsed;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.stream.javadsl.Flow;
import org.apache.pekko.stream.javadsl.Source;
import org.jspecify.annotations.Nullable;

/** A machine whose keys are spread over several logs. What concerns one key goes to its log, and the rest to all. */
final class PartitionedMachine implements Machine {
    private final String id;
    private final ClusterClient presence;
    private final List<RemoteLog> logs;
    private final Partitioning partitioning;
    private final ActorRef<Command> ref;

    PartitionedMachine(String id, ClusterClient presence, List<RemoteLog> logs) {
        this.id = id;
        this.presence = presence;
        this.logs = logs;
        this.partitioning = new Partitioning(logs.size());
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
        return logs.get(0).blobs();
    }

    @Override
    public CompletionStage<Done> started() {
        return presence.started();
    }

    @Override
    public List<Machine> partitions() {
        return List.copyOf(logs);
    }

    @Override
    public Machine partitionOf(@Nullable String key) {
        return logs.get(partitioning.of(key));
    }

    @Override
    public CompletionStage<Receipt> emit(@Nullable String id, List<Emission> emissions, @Nullable Bookmark bookmark) {
        return RemoteLog.receiptOf(submit(new Submission.Emissions(List.copyOf(emissions), id, bookmark), false));
    }

    private CompletionStage<Reply> submit(Submission.Emissions whole, boolean paced) {
        Optional<Reply> refusal = presence.refusalOf(whole)
                .or(() -> partitioning.problemWith(whole).map(Reply.Refused::new));
        if (refusal.isPresent()) {
            return CompletableFuture.completedStage(refusal.get());
        }
        return RemoteLog.inOrder(partitioning.split(whole.emissions()).entrySet().stream()
                        .map(part -> logs.get(part.getKey())
                                .submit(new Submission.Emissions(part.getValue(), whole.id(), null), paced))
                        .toList())
                .thenApply(Merging::replies);
    }

    @Override
    public CompletionStage<Fact> emitAndAwait(
            @Nullable String id, Emission emission, Duration timeout, String... outcomes) {
        return partitioning
                .problemWith(new Submission.Emissions(List.of(emission), id, null))
                .<CompletionStage<Fact>>map(
                        problem -> CompletableFuture.failedStage(new SubmissionException(new Reply.Refused(problem))))
                .orElseGet(() -> partitionOf(emission.key()).emitAndAwait(id, emission, timeout, outcomes));
    }

    @Override
    public Flow<Emission, Receipt, NotUsed> ingress() {
        return Ingress.through(batch -> RemoteLog.inOrder(
                batch.stream().map(submission -> submit(submission, true)).toList()));
    }

    @Override
    public CompletionStage<Receipt> respond(@Nullable String key, String uid, @Nullable Object result) {
        return partitionOf(key).respond(key, uid, result);
    }

    @Override
    public CompletionStage<Receipt> cancel(@Nullable String key) {
        return partitionOf(key).cancel(key);
    }

    @Override
    public CompletionStage<Receipt> retry(@Nullable String key, String uid) {
        return partitionOf(key).retry(key, uid);
    }

    @Override
    public CompletionStage<Done> quiescence() {
        return ClusterClient.all(logs.stream().map(Machine::quiescence));
    }

    @Override
    public CompletionStage<Done> quiescence(String key) {
        return partitionOf(key).quiescence(key);
    }

    @Override
    public Source<Tuple, NotUsed> tuples(long fromOffset) {
        return fromOffset > 0
                ? Source.failed(perPartition("an offset"))
                : Source.from(logs).flatMapMerge(logs.size(), log -> log.tuples(0));
    }

    @Override
    public Source<Tuple, NotUsed> tuples(long fromOffset, String key) {
        return partitionOf(key).tuples(fromOffset, key);
    }

    @Override
    public Source<Tuple, NotUsed> history(long fromOffset) {
        return fromOffset > 0
                ? Source.failed(perPartition("an offset"))
                : Source.from(logs).flatMapConcat(log -> log.history(0));
    }

    @Override
    public CompletionStage<Reading> explain() {
        return Source.from(logs).mapAsync(1, Machine::explain).runReduce(Merging::readings, system());
    }

    @Override
    public CompletionStage<Reading> explain(String key) {
        return partitionOf(key).explain(key);
    }

    @Override
    public CompletionStage<List<CauseFinder.Step>> causes(long offset) {
        return CompletableFuture.failedStage(perPartition("an offset"));
    }

    @Override
    public CompletionStage<Map<String, Bookmark>> bookmarks() {
        return CompletableFuture.failedStage(perPartition("a bookmark"));
    }

    private IllegalArgumentException perPartition(String what) {
        return new IllegalArgumentException(what + " belongs to one of the " + logs.size() + " logs of " + id
                + "; ask partitionOf(key), or each of partitions()");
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
