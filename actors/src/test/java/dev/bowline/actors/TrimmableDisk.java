package dev.bowline.actors;

import dev.bowline.persistence.internal.CommitStore;
import dev.bowline.persistence.internal.CommitStore.Stored;
import dev.bowline.persistence.internal.KeyIndex;
import dev.bowline.persistence.internal.LogStart;
import dev.bowline.persistence.internal.Sql;
import dev.bowline.persistence.internal.SqlCommits;
import dev.bowline.persistence.internal.TrimSession;
import dev.bowline.persistence.internal.TrimTables;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Lets the real trim work on a {@link MemoryDisk}, with its tables in a database in memory. Deleted commits are only hidden from
 * machines, so an audit still has every commit that was ever written. It is for one thread.
 */
public final class TrimmableDisk implements AutoCloseable {
    public final MemoryDisk disk;
    final TrimTables tables;

    /** Every checkpoint that a trim ever left behind. */
    final List<Stored> checkpoints = new ArrayList<>();

    private final Sql sql;
    private final Runnable betweenSteps;
    private final Consumer<String> seen;
    private long firstKept = 1;
    private int stepsLeft = -1;
    private boolean isTrimming;

    /** {@code betweenSteps} is run before and after each write of a trim, as other threads would be. */
    public TrimmableDisk(MemoryDisk disk, Runnable betweenSteps, Consumer<String> seen) {
        this.disk = disk;
        this.betweenSteps = betweenSteps;
        this.seen = seen;
        try {
            this.sql = new Sql(DriverManager.getConnection("jdbc:sqlite::memory:"), IllegalStateException::new);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
        KeyIndex.TABLES.forEach(sql::execute);
        TrimTables.TABLES.forEach(sql::execute);
        this.tables = new TrimTables(new Connection(null), "");
    }

    /** A trim dies after so many more steps, two for each write. None does if this is negative. */
    public void killTrimAfter(int steps) {
        stepsLeft = steps;
    }

    public CommitStore open() {
        return new Connection(disk.open());
    }

    /** The number of the first commit that has not been deleted. */
    long firstKept() {
        return firstKept;
    }

    @Override
    public void close() {
        sql.close();
    }

    private final class Connection implements CommitStore, SqlCommits, Sql.Pool {
        private final CommitStore store;
        private boolean closed;

        Connection(CommitStore store) {
            this.store = store;
        }

        @Override
        public <T> T read(Function<Sql, T> work) {
            if (closed) {
                throw new IllegalStateException("the store is closed");
            }
            return work.apply(sql);
        }

        @Override
        public List<Stored> read(long from, long to) {
            return store.read(Math.max(from, firstKept), to);
        }

        @Override
        public void write(Consumer<Sql> work) {
            read(open -> open.inTransaction(inside -> {
                work.accept(inside);
                return inside;
            }));
        }

        @Override
        public void append(long sequence, byte[] bytes) {
            store.append(sequence, bytes);
        }

        @Override
        public long highest() {
            return store.highest();
        }

        @Override
        public void saveSnapshot(Stored snapshot) {
            if (snapshot.sequence() >= tables.start().removed().sequence()) {
                store.saveSnapshot(snapshot);
            }
        }

        @Override
        public Optional<Stored> loadSnapshot() {
            return store.loadSnapshot();
        }

        @Override
        public void deleteSnapshot() {
            store.deleteSnapshot();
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
            if (isTrimming) {
                throw new IllegalStateException("the disk failed: a trim cannot wait for another on one thread");
            }
            isTrimming = true;
            return new Session(this);
        }

        @Override
        public void replace(List<Stored> commits) {
            throw new AssertionError("no commit is of an old format");
        }

        @Override
        public void close() {
            closed = true;
            store.close();
        }
    }

    private final class Session implements TrimSession {
        private final Connection connection;
        private final LogStart from = tables.start();

        Session(Connection connection) {
            this.connection = connection;
        }

        private void step() {
            int before = disk.size();
            betweenSteps.run();
            if (disk.size() > before) {
                seen.accept("commit during a trim");
            }
            if (stepsLeft >= 0 && stepsLeft-- == 0) {
                seen.accept(tables.start().equals(from) ? "trim killed early" : "trim killed late");
                throw new IllegalStateException("the disk failed: the trim was killed");
            }
        }

        @Override
        public <T> T read(Function<Sql, T> work) {
            return connection.read(work);
        }

        @Override
        public void write(Consumer<Sql> work) {
            step();
            connection.write(work);
            step();
        }

        @Override
        public void deleteCommits(LogStart start) {
            while (firstKept < start.commit()) {
                write(unused -> firstKept = Math.min(start.commit(), firstKept + 8));
            }
        }

        @Override
        public void deleteSnapshot(LogStart start) {
            write(unused -> connection
                    .loadSnapshot()
                    .filter(snapshot -> snapshot.sequence() < start.removed().sequence())
                    .ifPresent(snapshot -> connection.deleteSnapshot()));
        }

        @Override
        public void reclaim() {
            seen.accept(tables.start().equals(from) ? "trim of nothing" : "trim");
        }

        @Override
        public void close() {
            isTrimming = false;
            tables.checkpoints().all().stream()
                    .filter(label -> checkpoints.stream().noneMatch(known -> known.sequence() == label.sequence()))
                    .flatMap(label -> tables.checkpoints().load(label).stream())
                    .forEach(found -> checkpoints.add(new Stored(found.commit().sequence(), found.encode())));
        }
    }
}
