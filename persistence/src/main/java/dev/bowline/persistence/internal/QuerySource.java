package dev.bowline.persistence.internal;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.pekko.actor.ClassicActorSystemProvider;
import org.apache.pekko.persistence.query.PersistenceQuery;
import org.apache.pekko.persistence.query.javadsl.CurrentEventsByPersistenceIdQuery;
import org.apache.pekko.stream.javadsl.Sink;

/** The commits in a journal plugin that the host has named, read through its Persistence Query. They have no index. */
public final class QuerySource implements CommitSource {
    private static final int BATCH_COMMITS = 16;
    private static final int BATCH_BYTES = 1 << 20;

    private final ClassicActorSystemProvider system;
    private final CurrentEventsByPersistenceIdQuery query;
    private final String persistenceId;

    public QuerySource(ClassicActorSystemProvider system, String queryPlugin, String persistenceId) {
        this.system = system;
        this.query =
                PersistenceQuery.get(system).getReadJournalFor(CurrentEventsByPersistenceIdQuery.class, queryPlugin);
        this.persistenceId = persistenceId;
    }

    @Override
    public List<CommitStore.Stored> read(long from, long to) {
        AtomicLong bytes = new AtomicLong();
        return query.currentEventsByPersistenceId(persistenceId, from, to)
                .take(BATCH_COMMITS)
                .map(event -> new CommitStore.Stored(event.sequenceNr(), (byte[]) event.event()))
                .takeWhile(commit -> bytes.addAndGet(commit.bytes().length) < BATCH_BYTES, true)
                .runWith(Sink.seq(), system)
                .toCompletableFuture()
                .join();
    }

    @Override
    public long highest() {
        throw new UnsupportedOperationException("only a running machine knows where a plugin's journal ends");
    }

    /** A snapshot plugin gives its snapshot only to a {@link SnapshotKeeper}. */
    @Override
    public Optional<CommitStore.Stored> loadSnapshot() {
        return Optional.empty();
    }

    @Override
    public void close() {}
}
