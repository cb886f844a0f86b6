package dev.bowline.persistence.internal;

import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.pekko.persistence.AtomicWrite;
import org.apache.pekko.persistence.PersistentRepr;
import org.apache.pekko.persistence.journal.japi.AsyncWriteJournal;
import org.jspecify.annotations.Nullable;
import scala.concurrent.Future;

/** The journal plugin over {@link Stores}. It serves only log actors, whose events are bytes, written one at a time. */
public final class StoreJournal extends AsyncWriteJournal {
    private final Stores stores = Stores.of(context().system());

    @Override
    public Future<Iterable<Optional<Exception>>> doAsyncWriteMessages(Iterable<AtomicWrite> writes) {
        Iterator<AtomicWrite> all = writes.iterator();
        AtomicWrite write = all.next();
        boolean alone = write.size() == 1 && !all.hasNext();
        return stores.with(write.persistenceId(), store -> {
            if (!alone || !(write.payload().head().payload() instanceof byte[] commit)) {
                throw new IllegalArgumentException(
                        "this journal stores one Bowline commit at a time, and nothing else");
            }
            store.append(write.lowestSequenceNr(), commit);
            return List.of(Optional.empty());
        });
    }

    @Override
    public Future<Long> doAsyncReadHighestSequenceNr(String persistenceId, long from) {
        return stores.with(persistenceId, CommitStore::highest);
    }

    @Override
    public Future<@Nullable Void> doAsyncReplayMessages(
            String persistenceId, long from, long to, long max, Consumer<PersistentRepr> replay) {
        return stores.with(persistenceId, store -> {
            store.stream(from, to)
                    .limit(max)
                    .forEach(commit -> replay.accept(PersistentRepr.apply(
                            commit.bytes(), commit.sequence(), persistenceId, "", false, null, "")));
            return null;
        });
    }

    @Override
    public Future<Void> doAsyncDeleteMessagesTo(String persistenceId, long to) {
        return stores.with(persistenceId, store -> {
            throw new UnsupportedOperationException("only a trim deletes commits");
        });
    }
}
