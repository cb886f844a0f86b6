package dev.bowline.actors.internal;

import dev.bowline.core.BlobStore;
import dev.bowline.core.HeapShare;
import dev.bowline.core.TrimmedException;
import dev.bowline.core.Tuple;
import dev.bowline.core.reading.CauseFinder;
import dev.bowline.core.reading.Entry;
import dev.bowline.core.reading.Overview;
import dev.bowline.persistence.internal.JournalReader;
import dev.bowline.persistence.internal.LazyStreams;
import dev.bowline.persistence.internal.Rebuild;
import dev.bowline.persistence.internal.StoredHistory;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.pekko.NotUsed;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.DispatcherSelector;
import org.apache.pekko.stream.javadsl.Source;
import org.jspecify.annotations.Nullable;

/**
 * A machine with one log, wherever its writer runs. The log is pulled from the journal up to the durable head, and the writer is
 * asked only to say where that is; so a slow reader holds up nobody and misses nothing.
 */
public abstract class OneLog extends AbstractMachine {
    /** How many streams may read at once. One read of a commit that holds a large payload takes about 32 MiB. */
    private static final int READERS_MAX = (int) Math.max(1, HeapShare.READING.atMost(1L << 40) / (32 << 20));

    private final JournalReader journal;
    private final Executor reading;
    private final Patience streaming;
    private final HeadWatch heads = new HeadWatch(sequence -> ask(new Operation.AwaitHeadAfter(sequence)));

    protected OneLog(Blueprint blueprint, JournalReader journal) {
        super(blueprint);
        this.journal = journal;
        this.reading = readingThreads(blueprint.system());
        this.streaming = new Patience(
                blueprint.system(),
                blueprint.settings(),
                new LimitedExecutor(reading, READERS_MAX),
                () -> termination().toCompletableFuture().isDone(),
                0);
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
        return Source.fromGraph(new LogSource(
                        last -> heads.after(last.sequence()),
                        true,
                        (last, head) -> between(last, head, from, key),
                        streaming))
                .map(Entry::tuple);
    }

    @Override
    public final Source<Tuple, NotUsed> history(long fromOffset) {
        return upToHead((start, head) -> between(start, head, fromOffset, null)).map(Entry::tuple);
    }

    @Override
    public final Source<Tuple, NotUsed> history(long fromOffset, String key) {
        return upToHead((start, head) -> between(start, head, fromOffset, key)).map(Entry::tuple);
    }

    @Override
    public final Source<Entry, NotUsed> backwards(long fromOffset, @Nullable String key) {
        return upToHead((start, head) -> Optional.of(new LogCursor(fromOffset, -1, from -> {
            if (from == fromOffset) {
                journal.start().requireOffset(from);
            }
            return journal.backwards(key, from, head.sequence());
        })));
    }

    private Source<Entry, NotUsed> upToHead(BiFunction<Head, Head, Optional<LogCursor>> wanted) {
        return Source.fromGraph(
                new LogSource(start -> ask(new Operation.ReadHead()).toCompletableFuture(), false, wanted, streaming));
    }

    private Optional<LogCursor> between(Head after, Head head, long fromOffset, @Nullable String key) {
        if (fromOffset >= head.nextOffset()) {
            return Optional.empty();
        }
        long next = after.sequence() == 0 ? fromOffset : Math.max(fromOffset, after.nextOffset());
        return Optional.of(new LogCursor(next, 1, from -> {
            try {
                return entries(after, head, from < 0 ? journal.start().offset() : from, key);
            } catch (TrimmedException e) {
                Entry request = Optional.of(new StoredHistory(journal, blueprint.strategies(), head.sequence()))
                        .flatMap(history -> from == fromOffset ? history.request(from) : Optional.empty())
                        .filter(kept -> key == null || key.equals(kept.tuple().key()))
                        .orElseThrow(() -> e);
                return LazyStreams.flatten(
                        Stream.of(from, from + 1),
                        at -> at == from ? Stream.of(request) : entries(after, head, at, key));
            }
        }));
    }

    private Stream<Entry> entries(Head after, Head head, long from, @Nullable String key) {
        long first = from <= after.nextOffset() ? after.sequence() + 1 : journal.holding(from, head.sequence());
        return key == null
                ? journal.entries(first, head.sequence(), from)
                : journal.entriesOn(key, first, head.sequence(), from);
    }

    @Override
    public final CompletionStage<List<CauseFinder.Step>> causes(long offset, int stepsMax) {
        return inHistory(history -> causesIn(history, offset, stepsMax));
    }

    /** It blocks. */
    protected List<CauseFinder.Step> causesIn(StoredHistory history, long offset, int stepsMax) {
        return history.causes(offset, stepsMax);
    }

    @Override
    public final CompletionStage<Overview> overview(@Nullable String key, long offset) {
        // Half, since the studio replays two moments at once.
        long bytesMax = Math.max(HeapShare.READING.bytes(), spareStateBytes()) / 2;
        return inHistory(history -> Rebuild.stateAt(journal, blueprint.strategies(), offset, history.last(), bytesMax)
                .readModel()
                .overview(key)
                .complete(request -> false, history));
    }

    @Override
    public final CompletionStage<Long> firstOffset() {
        return inHistory(history -> journal.start().offset());
    }

    /** What the machines of this JVM are known to leave unused of their share of the heap. */
    protected long spareStateBytes() {
        return 0;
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
