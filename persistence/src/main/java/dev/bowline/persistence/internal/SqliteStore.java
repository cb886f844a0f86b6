package dev.bowline.persistence.internal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.bowline.core.DamagedJournalException;
import dev.bowline.core.JournalInUseException;
import dev.bowline.persistence.internal.CommitStore.Stored;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A machine's commits in one SQLite file, synced on every commit, and its snapshot in a file beside it. */
public final class SqliteStore implements CommitStore, SqlCommits, Sql.Pool {
    private static final int BATCH_BYTES = 1 << 20;
    private static final int BATCH_COMMITS = 1000;

    private enum Use {
        READING,
        /** It writes beside the holder of the {@link WriterLock}, and appends nothing. */
        TRIMMING,
        WRITING
    }

    private final MachineFolder folder;

    /** What was opened, last first. */
    private final Deque<AutoCloseable> resources = new ArrayDeque<>();

    private final Database reader;
    private final @Nullable Database writer;
    private final @Nullable HeadMark head;

    private SqliteStore(MachineFolder folder, Use use, boolean mayCreateFiles) {
        boolean writes = use == Use.WRITING;
        this.folder = folder;
        try {
            if (writes) {
                opened(WriterLock.acquire(folder));
                folder.deletePartials();
                PartialFolder.clearAbandoned(folder.data());
            }
            requireAcknowledgedCommits(mayCreateFiles);
            writer = use == Use.READING ? null : opened(Database.forWriting(folder));
            reader = opened(Database.forReading(folder, mayCreateFiles));
            head = writes ? opened(new HeadMark(folder.head())) : null;
        } catch (IOException e) {
            close();
            throw new UncheckedIOException("cannot open " + folder.path() + ": " + e, e);
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    /** Opens or creates the journal as its only writer. If it has one, this is a {@link JournalInUseException}. */
    public static SqliteStore forWriting(MachineFolder folder) {
        return new SqliteStore(folder, Use.WRITING, true);
    }

    /** Opens an existing journal, which a machine may be writing unless it is of an earlier release. */
    static SqliteStore forTrimming(MachineFolder folder) {
        WriterLock.requireNotRetired(folder);
        boolean isOld;
        try (SqliteStore found = forReading(folder)) {
            isOld = found.trimTables().isEmpty();
        }
        return new SqliteStore(folder, isOld ? Use.WRITING : Use.TRIMMING, true);
    }

    /** Opens an existing journal, which another process may be writing. */
    public static SqliteStore forReading(MachineFolder folder) {
        return forReading(folder, Files.isWritable(folder.path()));
    }

    static SqliteStore forReading(MachineFolder folder, boolean mayCreateFiles) {
        return new SqliteStore(folder, Use.READING, mayCreateFiles);
    }

    private <T extends AutoCloseable> T opened(T resource) {
        resources.push(resource);
        return resource;
    }

    /**
     * Looks without touching. SQLite discards a damaged write-ahead log when a writer closes, and an intact one when it
     * finds the file empty; what they still hold may be worth rescuing.
     */
    private void requireAcknowledgedCommits(boolean mayCreateFiles) throws IOException {
        long acknowledged = HeadMark.read(folder.head());
        long highest = 0;
        if (acknowledged > 0 && Files.exists(folder.journal()) && Files.size(folder.journal()) > 0) {
            try (Database journal = Database.forReading(folder, mayCreateFiles)) {
                highest = journal.highest();
            }
        }
        if (highest < acknowledged) {
            throw new DamagedJournalException("the journal " + folder.journal() + " ends at commit " + highest
                    + ", but commit " + acknowledged
                    + " was acknowledged: it was cut short or replaced. Restore a backup, or delete "
                    + folder.head() + " to go on without what is missing");
        }
    }

    @Override
    public synchronized void append(long sequence, byte[] bytes) {
        if (writer == null || head == null) {
            throw new IllegalStateException(folder.journal() + " was opened for reading");
        }
        writer.attempt("write commit " + sequence + " to", sql -> insert(new Stored(sequence, bytes), sql));
        try {
            head.write(sequence);
        } catch (IOException e) {
            throw new UncheckedIOException("cannot write " + folder.head() + ": " + e, e);
        }
    }

    @Override
    public List<Stored> read(long from, long to) {
        // A trim leaves the rows of its last few commits, filled with zeros.
        String first = reader.hasAllTables() ? "max(?, " + Database.LAST_REMOVED + " + 1)" : "?";
        return reader.attempt("read from commit " + from + " of", sql -> {
            List<Stored> batch = new ArrayList<>();
            long[] size = {0};
            sql.scan(
                    "SELECT sequence, bytes FROM commits WHERE sequence BETWEEN " + first + " AND ? ORDER BY sequence",
                    row -> {
                        byte[] bytes = requireNonNullElse(row.getBytes(2), new byte[0]);
                        batch.add(new Stored(row.getLong(1), bytes));
                        size[0] += bytes.length;
                        return size[0] < BATCH_BYTES && batch.size() < BATCH_COMMITS;
                    },
                    from,
                    to);
            return batch;
        });
    }

    private static Stored insert(Stored commit, Sql sql) {
        sql.execute("INSERT INTO commits VALUES (?, ?)", commit.sequence(), commit.bytes());
        return commit;
    }

    @Override
    public void replace(List<Stored> commits) {
        write(sql -> commits.forEach(commit ->
                sql.execute("UPDATE commits SET bytes = ? WHERE sequence = ?", commit.bytes(), commit.sequence())));
    }

    @Override
    public void migrated() {
        try {
            requireNonNull(writer).allowShrinking();
        } catch (UncheckedIOException noRoomForTheCopy) {
            // A start must not fail for that. A trim tries again, once it has deleted what it can.
        }
    }

    @Override
    public Optional<KeyIndex> index() {
        return reader.hasAllTables() ? Optional.of(new KeyIndex(this, "")) : Optional.empty();
    }

    @Override
    public Optional<TrimTables> trimTables() {
        return reader.hasAllTables() ? Optional.of(new TrimTables(this, "")) : Optional.empty();
    }

    @Override
    public TrimSession beginTrim() {
        return beginTrim(this);
    }

    /** All its transactions go through this pool. */
    TrimSession beginTrim(Sql.Pool pool) {
        return new SqliteTrim(folder, pool, requireNonNull(writer), head == null);
    }

    @Override
    public <T> T read(Function<Sql, T> work) {
        return reader.attempt("read", work);
    }

    @Override
    public void write(Consumer<Sql> work) {
        requireNonNull(writer)
                .attempt(
                        "write",
                        connection -> connection.inTransaction(Database.BEGIN_WRITING, sql -> {
                            work.accept(sql);
                            return sql;
                        }));
    }

    @Override
    public long highest() {
        return reader.highest();
    }

    @Override
    public void saveSnapshot(Stored snapshot) {
        new SnapshotFile(folder).save(snapshot, new TrimTables(this, "")::start);
    }

    @Override
    public Optional<Stored> loadSnapshot() {
        return new SnapshotFile(folder).load(this::highest);
    }

    @Override
    public void deleteSnapshot() {
        new SnapshotFile(folder).delete();
    }

    /** Appends all that the source gives with one sync, to a journal that no machine is using. */
    void fill(Consumer<Consumer<Stored>> source) {
        write(sql -> source.accept(commit -> insert(commit, sql)));
    }

    @Override
    public synchronized void close() {
        Exception problem = null;
        while (!resources.isEmpty()) {
            try {
                resources.pop().close();
            } catch (Exception e) {
                problem = e;
            }
        }
        if (problem != null) {
            throw new IllegalStateException("cannot close " + folder.journal(), problem);
        }
    }
}
