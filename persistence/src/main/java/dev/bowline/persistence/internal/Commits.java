package dev.bowline.persistence.internal;

import dev.bowline.core.internal.log.Commit;
import dev.bowline.core.internal.log.CommitStamp;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.Done;
import org.apache.pekko.NotUsed;
import org.apache.pekko.actor.ClassicActorSystemProvider;
import org.apache.pekko.pattern.Patterns;
import org.apache.pekko.persistence.query.PersistenceQuery;
import org.apache.pekko.persistence.query.javadsl.CurrentEventsByPersistenceIdQuery;
import org.apache.pekko.stream.javadsl.Sink;
import org.apache.pekko.stream.javadsl.Source;

/** Reads a machine's commits through Pekko Persistence Query, so from any journal plugin. Thread-safe. */
public final class Commits {
    private static final int CACHED_MAX = 4;

    private final ClassicActorSystemProvider system;
    private final CurrentEventsByPersistenceIdQuery query;
    private final String persistenceId;

    /** Requests that wait are read back oldest first, so many in a row come from one commit. */
    private final Map<Long, CompletionStage<Commit>> recent = new LinkedHashMap<>();

    public Commits(ClassicActorSystemProvider system, Plugins plugins) {
        this.system = system;
        this.query = PersistenceQuery.get(system)
                .getReadJournalFor(CurrentEventsByPersistenceIdQuery.class, plugins.query(), plugins.settings());
        this.persistenceId = plugins.persistenceId();
    }

    /** The commits from the cursor up to and with {@code last}, all of which must exist. It can be run once. */
    public Source<Commit, NotUsed> read(CommitCursor cursor, long last) {
        if (cursor.nextSequence() > last) {
            return Source.empty();
        }
        return query.currentEventsByPersistenceId(persistenceId, cursor.nextSequence(), last)
                .map(event -> Optional.of(cursor.next(event.sequenceNr(), (byte[]) event.event())))
                .concatLazy(Source.lazySingle(() -> {
                    cursor.requireReached(last);
                    return Optional.empty();
                }))
                .mapConcat(commit -> commit.stream().toList());
    }

    public synchronized CompletionStage<Commit> at(long sequence) {
        CompletionStage<Commit> commit = recent.remove(sequence);
        if (commit == null || commit.toCompletableFuture().isCompletedExceptionally()) {
            commit = fetch(sequence);
        }
        recent.put(sequence, commit);
        if (recent.size() > CACHED_MAX) {
            recent.remove(recent.keySet().iterator().next());
        }
        return commit;
    }

    /** Not {@code Sink.head}, whose stage runs its dependants on the common pool and not in the actor system. */
    private CompletionStage<Commit> fetch(long sequence) {
        CompletableFuture<Commit> commit = new CompletableFuture<>();
        read(new CommitCursor(sequence), sequence)
                .map(commit::complete)
                .to(Sink.onComplete(end -> {
                    if (end.isFailure()) {
                        commit.completeExceptionally(end.failed().get());
                    }
                }))
                .run(system);
        return commit;
    }

    /** The stamp of this commit, if the journal has it. */
    public CompletionStage<Optional<CommitStamp>> originOf(long sequence) {
        return query.currentEventsByPersistenceId(persistenceId, sequence, sequence)
                .map(event ->
                        CommitCodec.decode(sequence, (byte[]) event.event()).origin())
                .runWith(Sink.headOption(), system);
    }

    /** Completes after this long on the wall clock. */
    public CompletionStage<Done> pause(Duration span) {
        return Patterns.after(span, system, () -> CompletableFuture.completedStage(Done.done()));
    }

    /** The commit that holds this offset, which {@code last} must have reached. Most readers start near the end. */
    public CompletionStage<Long> holding(long offset, long last) {
        return holdingWithin(offset, last, 1);
    }

    private CompletionStage<Long> holdingWithin(long offset, long high, long stride) {
        long low = high - stride + 1;
        if (low <= 1 || offset <= 0) {
            return holding(offset, 1, high);
        }
        return at(low).thenCompose(commit -> commit.firstOffset() <= offset
                ? holding(offset, low, high)
                : holdingWithin(offset, low - 1, 8 * stride));
    }

    /** The first commit from {@code low} to {@code high} that ends after this offset, or {@code high + 1}. */
    private CompletionStage<Long> holding(long offset, long low, long high) {
        if (low > high || offset <= 0) {
            return CompletableFuture.completedStage(low);
        }
        long middle = (low + high) >>> 1;
        return at(middle)
                .thenCompose(commit -> commit.nextOffset() > offset
                        ? holding(offset, low, middle - 1)
                        : holding(offset, middle + 1, high));
    }
}
