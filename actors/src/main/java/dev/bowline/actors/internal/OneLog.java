package dev.bowline.actors.internal;

import dev.bowline.core.BlobStore;
import dev.bowline.core.Tuple;
import dev.bowline.core.reading.CauseFinder;
import dev.bowline.core.reading.Entry;
import dev.bowline.core.reading.Overview;
import dev.bowline.persistence.internal.JournalReader;
import dev.bowline.persistence.internal.Rebuild;
import dev.bowline.persistence.internal.StoredHistory;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.pekko.NotUsed;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.DispatcherSelector;
import org.apache.pekko.japi.Pair;
import org.apache.pekko.stream.javadsl.Source;
import org.jspecify.annotations.Nullable;

/**
 * A machine with one log, wherever its writer runs. The log is pulled from the journal up to the durable head, and the writer is
 * asked only to say where that is; so a slow reader holds up nobody and misses nothing.
 */
public abstract class OneLog extends AbstractMachine {
    /** How many entries a stream reads at a time, or fewer if they come to this many bytes. */
    private static final int BATCH_ENTRIES = 1024;

    private static final int BATCH_BYTES = 1 << 20;

    private final JournalReader journal;
    private final Executor reading;

    protected OneLog(Blueprint blueprint, JournalReader journal) {
        super(blueprint);
        this.journal = journal;
        this.reading = readingThreads(blueprint.system());
    }

    public static Executor readingThreads(ActorSystem<?> system) {
        return system.dispatchers().lookup(DispatcherSelector.fromConfig("bowline.reading-dispatcher"));
    }

    @Override
    public final BlobStore blobs() {
        return journal.blobs();
    }

    @Override
    public final Source<Tuple, NotUsed> tuples(long fromOffset) {
        return live(fromOffset, null);
    }

    @Override
    public final Source<Tuple, NotUsed> tuples(long fromOffset, String key) {
        return live(fromOffset, key);
    }

    /** Each time that the head has moved, what lies between. It completes when the machine stops. */
    private Source<Tuple, NotUsed> live(long from, @Nullable String key) {
        return Source.unfoldAsync(
                        new Head(0, 0),
                        last -> ask(new Operation.AwaitHeadAfter(last.sequence()))
                                .thenApply(head -> Optional.of(Pair.create(head, Pair.create(last, head)))
                                        .filter(moved -> head.sequence() > last.sequence())))
                .flatMapConcat(stretch -> between(stretch.first(), stretch.second(), from, key));
    }

    @Override
    public final Source<Tuple, NotUsed> history(long fromOffset) {
        return atHead(head -> between(new Head(0, 0), head, fromOffset, null));
    }

    @Override
    public final Source<Tuple, NotUsed> history(long fromOffset, String key) {
        return atHead(head -> between(new Head(0, 0), head, fromOffset, key));
    }

    @Override
    public final Source<Entry, NotUsed> backwards(long fromOffset, @Nullable String key) {
        return atHead(head -> read(() -> journal.backwards(key, fromOffset, head.sequence())));
    }

    private <T> Source<T, NotUsed> atHead(Function<Head, Source<T, NotUsed>> source) {
        return Source.lazyCompletionStage(() -> ask(new Operation.ReadHead())).flatMapConcat(source::apply);
    }

    private Source<Tuple, NotUsed> between(Head after, Head head, long from, @Nullable String key) {
        if (from >= head.nextOffset()) {
            return Source.empty();
        }
        return read(() -> {
                    long first =
                            from <= after.nextOffset() ? after.sequence() + 1 : journal.holding(from, head.sequence());
                    return key == null
                            ? journal.entries(first, head.sequence(), from)
                            : journal.entriesOn(key, first, head.sequence(), from);
                })
                .map(Entry::tuple);
    }

    /** Reads a batch at a time, as it is demanded, on threads that may block. What came before damage is given first. */
    private Source<Entry, NotUsed> read(Supplier<Stream<Entry>> entries) {
        return Source.lazyCompletionStage(
                        () -> CompletableFuture.supplyAsync(() -> entries.get().iterator(), reading))
                .flatMapConcat(all -> Source.unfoldAsync(
                        Optional.<RuntimeException>empty(),
                        failure -> failure.isPresent()
                                ? CompletableFuture.failedStage(failure.get())
                                : CompletableFuture.supplyAsync(() -> nextBatch(all), reading)))
                .mapConcat(batch -> batch);
    }

    private static Optional<Pair<Optional<RuntimeException>, List<Entry>>> nextBatch(Iterator<Entry> entries) {
        List<Entry> batch = new ArrayList<>();
        try {
            for (long bytes = 0; batch.size() < BATCH_ENTRIES && bytes < BATCH_BYTES && entries.hasNext(); ) {
                batch.add(entries.next());
                bytes += batch.get(batch.size() - 1).tuple().payload().weight();
            }
        } catch (RuntimeException e) {
            return Optional.of(Pair.create(Optional.of(e), batch));
        }
        return batch.isEmpty() ? Optional.empty() : Optional.of(Pair.create(Optional.empty(), batch));
    }

    @Override
    public final CompletionStage<List<CauseFinder.Step>> causes(long offset, int stepsMax) {
        return inHistory(history -> history.causes(offset, stepsMax));
    }

    @Override
    public final CompletionStage<Overview> overview(@Nullable String key, long offset) {
        return inHistory(history -> Rebuild.stateAt(journal, blueprint.strategies(), offset, history.last())
                .readModel()
                .overview(key)
                .complete(request -> false, history));
    }

    private <T> CompletionStage<T> inHistory(Function<StoredHistory, T> question) {
        return ask(new Operation.ReadHead())
                .thenApplyAsync(
                        head -> question.apply(new StoredHistory(journal, blueprint.strategies(), head.sequence())),
                        reading)
                .whenCompleteAsync((answer, problem) -> {}, this::complete);
    }

    /** Runs a completion on the system's default dispatcher, or here once the system has ended. */
    protected final void complete(Runnable completion) {
        if (system().getWhenTerminated().toCompletableFuture().isDone()) {
            completion.run();
        } else {
            system().executionContext().execute(completion);
        }
    }
}
