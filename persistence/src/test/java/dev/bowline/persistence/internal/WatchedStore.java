package dev.bowline.persistence.internal;

import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/** A journal in SQLite that counts the commits read from it, and that can be made to fail around its transactions. */
final class WatchedStore implements SqlCommits, Sql.Pool {
    final SqliteStore store;
    long commitsRead;

    /** Each transaction has two steps, its start and its end. This many are left before one fails. */
    long stepsLeft = Long.MAX_VALUE;

    static final class Killed extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    WatchedStore(MachineFolder folder) {
        store = SqliteStore.forWriting(folder);
    }

    private void failable(Runnable transaction) {
        step();
        transaction.run();
        step();
    }

    private void step() {
        if (stepsLeft-- == 0) {
            throw new Killed();
        }
    }

    @Override
    public List<CommitStore.Stored> read(long from, long to) {
        List<CommitStore.Stored> batch = store.read(from, to);
        commitsRead += batch.size();
        return batch;
    }

    @Override
    public <T> T read(Function<Sql, T> work) {
        return store.read(work);
    }

    @Override
    public void write(Consumer<Sql> work) {
        failable(() -> store.write(work));
    }

    @Override
    public void replace(List<CommitStore.Stored> commits) {
        failable(() -> store.replace(commits));
    }

    @Override
    public Optional<KeyIndex> index() {
        return Optional.of(new KeyIndex(this, ""));
    }

    @Override
    public Optional<TrimTables> trimTables() {
        return Optional.of(new TrimTables(this, ""));
    }

    @Override
    public TrimSession beginTrim() {
        return store.beginTrim(this);
    }

    @Override
    public long highest() {
        return store.highest();
    }

    @Override
    public Optional<CommitStore.Stored> loadSnapshot() {
        return store.loadSnapshot();
    }

    @Override
    public void close() {
        store.close();
    }
}
