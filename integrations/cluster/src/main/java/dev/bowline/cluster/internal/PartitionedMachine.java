package dev.bowline.cluster.internal;

import dev.bowline.actors.Command;
import dev.bowline.actors.Health;
import dev.bowline.actors.Machine;
import dev.bowline.actors.Reply;
import dev.bowline.actors.SubmissionException;
import dev.bowline.actors.internal.AbstractMachine;
import dev.bowline.actors.internal.Blueprint;
import dev.bowline.actors.internal.Operation;
import dev.bowline.core.BlobStore;
import dev.bowline.core.Emission;
import dev.bowline.core.Fact;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.log.Fingerprint;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.reading.CauseFinder;
import dev.bowline.core.reading.Entry;
import dev.bowline.core.reading.Overview;
import dev.bowline.core.reading.Waiting;
import dev.bowline.persistence.Trim;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.IntStream;
import org.apache.pekko.Done;
import org.apache.pekko.NotUsed;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.stream.javadsl.Source;
import org.jspecify.annotations.Nullable;

/** A machine whose keys are spread over several logs. What concerns one key goes to its log, and the rest to all. */
final class PartitionedMachine extends AbstractMachine {
    private static final int TRIMS_AT_ONCE = 4;

    private final ClusterClient client;
    private final List<RemoteLog> logs;
    private final Partitioning partitioning;
    private final ActorRef<Command> ref;

    PartitionedMachine(Blueprint blueprint, ClusterClient client, List<RemoteLog> logs) {
        super(blueprint);
        this.client = client;
        this.logs = logs;
        this.partitioning = client.partitioning;
        this.ref = client.spawn(MessageFront.of(this));
    }

    @Override
    public String id() {
        return blueprint.id();
    }

    @Override
    public ActorRef<Command> ref() {
        return ref;
    }

    @Override
    public BlobStore blobs() {
        return logs.get(0).blobs();
    }

    @Override
    public CompletionStage<Done> started() {
        return client.started();
    }

    @Override
    public List<Machine> partitions() {
        return List.copyOf(logs);
    }

    @Override
    public RemoteLog partitionOf(@Nullable String key) {
        return logs.get(partitioning.of(key));
    }

    @Override
    @SuppressWarnings("unchecked")
    public <R> CompletionStage<R> ask(Operation<R> operation) {
        return (CompletionStage<R>) carryOut(operation);
    }

    private CompletionStage<?> carryOut(Operation<?> operation) {
        if (operation instanceof Operation.Append append) {
            return submit(append.submission(), false);
        } else if (operation instanceof Operation.AppendEach each) {
            return Gathering.inOrder(each.submissions().stream().map(submission -> submit(submission, true)));
        } else if (operation instanceof Operation.AwaitQuiescence await) {
            return new Settling(logs, partitioning, await.key()).await();
        } else if (operation instanceof Operation.OnKey<?> onKey
                && (onKey.key() != null || !(onKey instanceof Operation.OnKeyOrAll))) {
            return partitionOf(onKey.key()).ask(operation);
        } else if (operation instanceof Operation.ReadHealth health) {
            return Gathering.inOrder(logs.stream().map(log -> log.ask(health)))
                    .thenApply(all -> new Health(
                            all.stream().flatMap(one -> one.logs().stream()).toList()));
        } else if (operation instanceof Operation.Explain explain) {
            return Source.from(logs)
                    .mapAsync(1, log -> log.ask(explain))
                    .runReduce((first, second) -> Merging.readings(first, second, explain.itemsMax()), system());
        } else if (operation instanceof Operation.TrimLog trim) {
            return trimAll(trim);
        } else if (operation instanceof Operation.ListWaiting list) {
            return CompletableFuture.completedStage(list.query()).thenCompose(this::waitingInAll);
        }
        return CompletableFuture.failedStage(
                perPartition(operation instanceof Operation.ListBookmarks ? "a bookmark" : "an overview of all keys"));
    }

    /** The first partition goes last, and sweeps the blobs of all. */
    private CompletionStage<Trim> trimAll(Operation.TrimLog trim) {
        return Source.from(logs.subList(1, logs.size()))
                .mapAsyncUnordered(TRIMS_AT_ONCE, log -> log.ask(new Operation.TrimLog(trim.cutoff(), false)))
                .runReduce(Trim::plus, system())
                .thenComposeAsync(others -> logs.get(0).ask(trim).thenApply(others::plus), system().executionContext());
    }

    private Optional<Reply> refusalOf(Submission.Emissions whole) {
        return client.refusalOf(new Operation.Append(whole))
                .or(() -> partitioning.problemWith(whole).map(Reply.Refused::new));
    }

    private CompletionStage<Reply> submit(Submission.Emissions whole, boolean paced) {
        Optional<Reply> refusal = refusalOf(whole);
        if (refusal.isPresent()) {
            return CompletableFuture.completedStage(refusal.get());
        }
        String id = whole.id();
        Map<Integer, List<Emission>> parts = partitioning.split(whole.emissions());
        CompletableFuture<Optional<Reply>> clearance =
                id == null || parts.size() == 1 ? WriteQueue.CLEAR : reuseOf(id, parts);
        return Gathering.inOrder(parts.entrySet().stream()
                        .map(part -> client.writeQueue(part.getKey())
                                .add(
                                        new Operation.Append(
                                                new Submission.Emissions(part.getValue(), id, null, whole.trace())),
                                        paced,
                                        clearance)))
                .thenApply(Merging::replies);
    }

    /**
     * The refusal, if one of these partitions has had other content under the id, so that the others write nothing either. One
     * that is away is not waited for, since that would hold up the rest.
     */
    private CompletableFuture<Optional<Reply>> reuseOf(String id, Map<Integer, List<Emission>> parts) {
        return Gathering.inOrder(parts.entrySet().stream()
                        .map(part -> client.call(
                                        part.getKey(),
                                        new Operation.CheckId(id, Fingerprint.of(part.getValue())),
                                        Caller.Persistence.BRIEF)
                                .exceptionally(away -> "")))
                .thenApply(reasons -> reasons.stream()
                        .filter(reason -> !reason.isEmpty())
                        .findFirst()
                        .<Reply>map(Reply.Refused::new))
                .toCompletableFuture();
    }

    private CompletionStage<Waiting> waitingInAll(Waiting.Query query) {
        List<String> cursors = Merging.cursors(query.after(), logs.size());
        return Gathering.inOrder(IntStream.range(0, logs.size())
                        .mapToObj(n ->
                                logs.get(n).waiting(query.after(cursors.get(n).isEmpty() ? null : cursors.get(n)))))
                .thenApply(pages -> Merging.waiting(pages, cursors, query.limit()));
    }

    @Override
    public CompletionStage<Fact> emitAndAwait(
            @Nullable String id, Emission emission, Duration timeout, String... outcomes) {
        return refusalOf(new Submission.Emissions(List.of(emission), id, null))
                .<CompletionStage<Fact>>map(refusal -> CompletableFuture.failedStage(new SubmissionException(refusal)))
                .orElseGet(() -> partitionOf(emission.key()).emitAndAwait(id, emission, timeout, outcomes));
    }

    @Override
    public Source<Tuple, NotUsed> tuples(long fromOffset) {
        return fromOffset > 0
                ? Source.failed(perPartition("an offset"))
                : Source.from(logs).flatMapMerge(logs.size(), log -> log.tuples(fromOffset));
    }

    @Override
    public Source<Tuple, NotUsed> tuples(long fromOffset, String key) {
        return partitionOf(key).tuples(fromOffset, key);
    }

    @Override
    public Source<Tuple, NotUsed> history(long fromOffset) {
        return fromOffset > 0
                ? Source.failed(perPartition("an offset"))
                : Source.from(logs).flatMapConcat(log -> log.history(fromOffset));
    }

    @Override
    public Source<Tuple, NotUsed> history(long fromOffset, String key) {
        return partitionOf(key).history(fromOffset, key);
    }

    @Override
    public Source<Entry, NotUsed> backwards(long fromOffset, @Nullable String key) {
        return key == null
                ? Source.failed(perPartition("an offset"))
                : partitionOf(key).backwards(fromOffset, key);
    }

    @Override
    public CompletionStage<Overview> overview(@Nullable String key, long offset) {
        return key == null
                ? CompletableFuture.failedStage(perPartition("an offset"))
                : partitionOf(key).overview(key, offset);
    }

    @Override
    public CompletionStage<List<CauseFinder.Step>> causes(long offset, int stepsMax) {
        return CompletableFuture.failedStage(perPartition("an offset"));
    }

    @Override
    public CompletionStage<Long> firstOffset() {
        return CompletableFuture.failedStage(perPartition("an offset"));
    }

    private IllegalArgumentException perPartition(String what) {
        return new IllegalArgumentException(what + " belongs to one of the " + logs.size() + " logs of " + id()
                + "; ask partitionOf(key), or each of partitions()");
    }

    @Override
    public CompletionStage<Done> termination() {
        return client.termination();
    }

    @Override
    public CompletionStage<Done> stop() {
        return client.stop();
    }
}
