package dev.bowline.actors;

import dev.bowline.config.Programme;
import dev.bowline.core.BlobStore;
import dev.bowline.core.Bookmark;
import dev.bowline.core.Emission;
import dev.bowline.core.Fact;
import dev.bowline.core.Kind;
import dev.bowline.core.Tuple;
import dev.bowline.core.json.Json;
import dev.bowline.core.reading.CauseFinder;
import dev.bowline.core.reading.Entry;
import dev.bowline.core.reading.KeyState;
import dev.bowline.core.reading.Overview;
import dev.bowline.core.reading.Reading;
import dev.bowline.core.reading.Waiting;
import dev.bowline.membrane.AlarmClock;
import dev.bowline.membrane.TextEvent;
import dev.bowline.membrane.Tracing;
import dev.bowline.persistence.Trim;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.Done;
import org.apache.pekko.NotUsed;
import org.apache.pekko.actor.Cancellable;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.stream.javadsl.Flow;
import org.apache.pekko.stream.javadsl.Source;
import org.jspecify.annotations.Nullable;

/**
 * A running machine. Thread-safe. No method blocks but {@link #close}, and every stage completes, if only to say that
 * the machine has failed or stopped; none runs its dependants on the machine's own threads.
 *
 * <p>Only Bowline implements this interface, and later releases may add methods to it.
 */
public interface Machine extends AutoCloseable {
    /** In place of an offset to read from: the first that no trim has removed. */
    long FIRST_KEPT = -1;

    String id();

    /** The same machine, for plain messages. */
    ActorRef<Command> ref();

    /** The actor system that it runs in, on which its streams can be run. */
    ActorSystem<?> system();

    /** The programme that it was started with, if it was given one. */
    Optional<Programme> programme();

    /** Where graph results and pictures are kept. */
    BlobStore blobs();

    /**
     * Completes when the journal is recovered and the programme loaded, or fails with a {@link MachineException}. There
     * is no need to wait for it: submissions queue until then. On a standby it completes after the takeover, and submissions
     * get {@link Reply.Overloaded} while another process is the writer.
     */
    CompletionStage<Done> started();

    /** Whether each of its logs can take submissions just now. It completes promptly and normally, in any state. */
    CompletionStage<Health> health();

    /** Appends these together or not at all. It completes when they are durable, or fails with a {@link SubmissionException}. */
    default CompletionStage<Receipt> emit(Emission... emissions) {
        return emit(List.of(emissions));
    }

    /** As {@link #emit(Emission...)}. */
    default CompletionStage<Receipt> emit(List<Emission> emissions) {
        return emit(null, emissions, null);
    }

    /** Emits under a submission id. A repeat gets the first receipt and appends nothing; other content is refused. */
    default CompletionStage<Receipt> emit(String id, List<Emission> emissions) {
        return emit(id, emissions, null);
    }

    /** Emits under a submission id, a bookmark or both. */
    CompletionStage<Receipt> emit(@Nullable String id, List<Emission> emissions, @Nullable Bookmark bookmark);

    /**
     * Emits, and completes with the first durable fact from then on that is on the emission's key and has one of these
     * types. Name {@code service.failed} among them if a failure should end the wait.
     *
     * <p>When the timeout has passed, on the wall clock, it fails with a {@link java.util.concurrent.TimeoutException}.
     * Only the wait ends then: the work goes on.
     */
    default CompletionStage<Fact> emitAndAwait(Emission emission, Duration timeout, String... outcomes) {
        return emitAndAwait(null, emission, timeout, outcomes);
    }

    /** As the other {@code emitAndAwait}, under a submission id. A repeat gives the outcome of the first. */
    CompletionStage<Fact> emitAndAwait(@Nullable String id, Emission emission, Duration timeout, String... outcomes);

    /**
     * Makes a submission of each emission, in order, and gives their receipts in that order. It slows its source down to
     * the machine's pace, and so is told {@code Overloaded} only if the machine's state is full. An emission that gets no receipt fails the stream with
     * a {@link SubmissionException}; some of those after it may have been written.
     */
    Flow<Emission, Receipt, NotUsed> ingress();

    /** Answers a {@code via: caller} request. A result that breaks its schema is refused, and the request stays open. */
    default CompletionStage<Receipt> respond(@Nullable String key, String uid, @Nullable Object result) {
        return intervene(null, new Intervention.Respond(key, uid, Json.of(result)));
    }

    /** Fails every open request on the key with the cause {@code cancelled}. The receipt counts them. */
    default CompletionStage<Receipt> cancel(@Nullable String key) {
        return intervene(null, new Intervention.Cancel(key));
    }

    /** Sends a failed or open request again under its old idempotency key, for one more final answer. */
    default CompletionStage<Receipt> retry(@Nullable String key, String uid) {
        return intervene(null, new Intervention.Retry(key, uid));
    }

    /**
     * Takes the unhandled failure at this offset off the list of what is {@linkplain #waiting waiting}. Its request can still be
     * retried.
     */
    default CompletionStage<Receipt> dismiss(@Nullable String key, long offset) {
        return intervene(null, new Intervention.Dismiss(key, offset));
    }

    /**
     * Cancels the key's open requests and drops all its state, so that it is new again. No knot or bind hears of that. Its data
     * leaves the journal once a trim has passed the {@code sys.forgotten} that this appends.
     */
    default CompletionStage<Receipt> forget(String key) {
        return intervene(null, new Intervention.Forget(key));
    }

    /**
     * Responds, cancels, retries, dismisses or forgets under a submission id. A repeat gets the first receipt and does nothing; other
     * content is refused.
     */
    CompletionStage<Receipt> intervene(@Nullable String id, Intervention intervention);

    /**
     * Completes once all that was submitted before is durable and no controller's answer is outstanding. If a defect
     * keeps a request open, it fails with a {@link MachineException} that says what. It does not wait for named readers.
     */
    CompletionStage<Done> quiescence();

    /** As {@link #quiescence()}, but it waits only for the answers on one key. */
    CompletionStage<Done> quiescence(String key);

    /**
     * The durable tuples from this offset on: history, then live, with no gap or repeat. It outlasts an outage. When the machine stops, it
     * completes if the reader had seen everything and fails if not. It fails with a {@link dev.bowline.core.TrimmedException} at
     * an offset that a trim has removed; a request that can still be answered is given first.
     */
    Source<Tuple, NotUsed> tuples(long fromOffset);

    /** Those of {@link #tuples(long)} that are on this key. Its history is found through an index. */
    Source<Tuple, NotUsed> tuples(long fromOffset, String key);

    /** Those of {@link #tuples(long)} that are facts of one of these types. */
    default Source<Tuple, NotUsed> facts(long fromOffset, String... factTypes) {
        Set<String> wanted = Set.copyOf(List.of(factTypes));
        return tuples(fromOffset)
                .filter(tuple -> tuple.kind() == Kind.FACT
                        && wanted.contains(tuple.fact().type()));
    }

    /** The tuples from this offset up to the end of all that was submitted before the stream was run. */
    Source<Tuple, NotUsed> history(long fromOffset);

    /** Those of {@link #history(long)} that are on this key. */
    Source<Tuple, NotUsed> history(long fromOffset, String key);

    /** The log from this offset back to its start, with what each tuple came from; on one key, or with null on all. */
    Source<Entry, NotUsed> backwards(long fromOffset, @Nullable String key);

    /**
     * The text that models generate on this key, as it comes; of a call that is under way, from its start. A call that generates
     * none gives no event. The stream does not hold a controller up, and it completes when the machine stops.
     */
    Source<TextEvent, NotUsed> follow(String key);

    /**
     * All that the machine holds on one key, once all that was submitted before is durable. It reads nothing from the journal.
     */
    CompletionStage<KeyState> state(@Nullable String key);

    /** A page of what is waiting, oldest first. It costs no more than its size, and reads nothing from the journal. */
    CompletionStage<Waiting> waiting(Waiting.Query query);

    /** What the machine has done, and all that it is waiting for. Where that is much, ask {@link #waiting} for a page. */
    default CompletionStage<Reading> explain() {
        return explain(null, Integer.MAX_VALUE);
    }

    /** As {@link #explain()}, for one key. It reads that key's history. */
    default CompletionStage<Reading> explain(String key) {
        return explain(key, Integer.MAX_VALUE);
    }

    /** On one key, or with null on all; with only the oldest so many of each sort that waits. It counts what it omits. */
    CompletionStage<Reading> explain(@Nullable String key, int itemsMax);

    /** Each knot and bind with its counts, and the oldest that waits; on one key, or with null on all. */
    CompletionStage<Overview> overview(@Nullable String key);

    /**
     * As {@link #overview(String)}, just after the wave that holds this offset. It replays the log from the snapshot or checkpoint
     * before that, into a second copy of the machine's state; if the heap has no room for that, it fails with an
     * {@link IllegalArgumentException}.
     */
    CompletionStage<Overview> overview(@Nullable String key, long offset);

    /** The tuple at this offset and all that led to it, in log order. What led to it in other partitions comes before. */
    default CompletionStage<List<CauseFinder.Step>> causes(long offset) {
        return causes(offset, Integer.MAX_VALUE);
    }

    /** The latest of {@link #causes(long)}, no more than so many, and fewer if they are too large for the heap. */
    CompletionStage<List<CauseFinder.Step>> causes(long offset, int stepsMax);

    /** The last bookmark of each source, as of all that was submitted before. */
    CompletionStage<Map<String, Bookmark>> bookmarks();

    /**
     * Removes a source's bookmark, if it has one, from all partitions. A feed then holds no deadlines back, a named reader holds no
     * trim back, and either starts afresh when it is next used.
     */
    CompletionStage<Done> dropBookmark(String source);

    /**
     * Opens the feed of this name, once the machine has started.
     *
     * @param identity tells the source from another that takes its name, as a topic's id does. With any other than the feed first
     *     had, the stage fails with an {@link IllegalArgumentException}
     * @param start its position, if it is new
     */
    CompletionStage<Feed> feed(String name, String identity, long start);

    /** Why a feed's item with these facts would be refused, if that can be told without the machine's state. */
    Optional<String> refusal(List<Emission> facts);

    /**
     * Says that the feed of this name, and those whose names go on from it with a slash, are being looked after, until this is
     * cancelled. Their deadlines then wait for as long as they are behind, though their source is away or they cannot be opened.
     */
    Cancellable attendFeeds(String name);

    /** What carries traces onto its log and off it. */
    Tracing tracing();

    /** The clock of its submissions and deadlines. */
    AlarmClock clock();

    /**
     * Removes the commits that are older than this span by the machine's clock, behind a checkpoint, and gives their space back.
     * Open work stays whole, and submissions go on meanwhile. It fails with an {@link IllegalArgumentException} if a knot has no
     * codec, or the journal is neither SQLite's nor PostgreSQL's.
     */
    CompletionStage<Trim> trim(Duration keep);

    /** The first offset that no trim has removed. To read an earlier one is a {@link dev.bowline.core.TrimmedException}. */
    CompletionStage<Long> firstOffset();

    /** The logs that make up this machine, each as a machine: itself alone, unless it is partitioned in a cluster. */
    default List<Machine> partitions() {
        return List.of(this);
    }

    /** The one of {@link #partitions} that holds this key. */
    default Machine partitionOf(@Nullable String key) {
        return this;
    }

    /** Completes when the machine has stopped and its journal is free, or fails with the reason that the machine did. */
    CompletionStage<Done> termination();

    /**
     * Refuses further submissions, writes those it has, waits a little for answers in flight and releases the journal.
     * A machine with its own actor system ends that too. It completes normally even if the machine had failed.
     */
    CompletionStage<Done> stop();

    /** {@link #stop}s, and blocks until that is done. */
    @Override
    default void close() {
        stop().toCompletableFuture().join();
    }
}
