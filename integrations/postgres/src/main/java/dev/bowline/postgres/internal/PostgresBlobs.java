package dev.bowline.postgres.internal;

import dev.bowline.core.DamagedJournalException;
import dev.bowline.persistence.internal.Digests;
import dev.bowline.persistence.internal.JournalReader;
import dev.bowline.persistence.internal.LogIds;
import dev.bowline.persistence.internal.Sql;
import dev.bowline.persistence.internal.SweepableBlobs;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * One machine's blobs. All machines of a database share the {@link BlobContent}, so each has a row in {@code bowline_blob_owner} for
 * every blob that it has put, and the content goes with its last owner.
 */
record PostgresBlobs(Sql.Pool pool, String machineId) implements SweepableBlobs {
    /** By the server's clock, in microseconds. */
    private static final String NOW = "(extract(epoch FROM clock_timestamp()) * 1000000)::bigint";

    /** Of two puts at once, the one that saw the earlier heads may be the later to get the row. */
    private static final String NOTE = """
            INSERT INTO bowline_blob_owner AS owner SELECT ?, ?, ARRAY(
                SELECT coalesce((SELECT max(sequence_number) FROM bowline_journal WHERE persistence_id = log), 0)
                FROM bowline_machine, generate_series(0, partitions - 1) AS place,
                  concat(id, CASE WHEN partitions > 1 THEN '%s' || place END) AS log
                WHERE id = ? ORDER BY place), %s, FALSE
            ON CONFLICT (machine, digest) DO UPDATE
              SET heads = greatest(owner.heads, excluded.heads), put_at = excluded.put_at, named = FALSE""".formatted(LogIds.PARTITION_MARK, NOW);

    /** For any log of the machine. */
    static PostgresBlobs of(Sql.Pool pool, String logId) {
        return new PostgresBlobs(pool, LogIds.machineOf(logId));
    }

    @Override
    public String put(byte[] content) {
        String digest = Digests.of(content);
        pool.write(sql -> sql.execute(NOTE, machineId, digest, machineId));
        new BlobContent(pool).write(digest, content);
        return digest;
    }

    /** Stores a blob of a copy, which no commit is about to name. */
    void copy(byte[] content) {
        String digest = Digests.of(content);
        own(digest);
        new BlobContent(pool).write(digest, content);
    }

    void own(String digest) {
        pool.write(sql -> sql.execute(
                "INSERT INTO bowline_blob_owner (machine, digest) VALUES (?, ?) ON CONFLICT DO NOTHING",
                machineId,
                digest));
    }

    @Override
    public byte[] get(String digest) {
        return new BlobContent(pool).read(digest);
    }

    @Override
    public List<JournalReader> openLogs() {
        int partitions =
                pool.read(sql -> (int) sql.number("SELECT partitions FROM bowline_machine WHERE id = ?", machineId));
        if (partitions == 0) {
            throw new DamagedJournalException("bowline_machine does not list " + machineId);
        }
        return LogIds.of(machineId, partitions).stream()
                .map(id -> new JournalReader(id, PostgresCommits.toRead(pool, id, true), this))
                .toList();
    }

    @Override
    public List<Put> recentPuts() {
        return pool.read(sql -> sql.query(
                "SELECT digest, heads, put_at, named FROM bowline_blob_owner WHERE machine = ? AND put_at > " + NOW
                        + " - ?",
                PostgresBlobs::putIn,
                machineId,
                RECENT.toMillis() * 1000));
    }

    private static Put putIn(ResultSet row) throws SQLException {
        return new Put(
                row.getString(1), List.of((Long[]) row.getArray(2).getArray()), row.getLong(3), row.getBoolean(4));
    }

    @Override
    public void markNamed(List<Put> puts) {
        // One row at a time, so that it can be in no deadlock.
        puts.forEach(put -> pool.write(sql -> sql.execute(
                "UPDATE bowline_blob_owner SET named = TRUE WHERE machine = ? AND digest = ? AND put_at = ?",
                machineId,
                put.digest(),
                put.time())));
    }

    /** A machine that holds no lock may only be cut off for a moment, so no writer is known to have ended. */
    @Override
    public Stock stock() {
        ReleasedBlobs.shareOut(this);
        Map<String, Long> times = pool
                .read(sql -> sql.query(
                        "SELECT digest, put_at FROM bowline_blob_owner WHERE machine = ?",
                        row -> Map.entry(row.getString(1), row.getLong(2)),
                        machineId))
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
        List<Put> puts = recentPuts();
        return new Stock() {
            @Override
            public Set<String> digests() {
                return times.keySet();
            }

            @Override
            public List<Put> puts() {
                return puts;
            }

            @Override
            public int delete(List<String> digests) {
                Set<String> gone = new HashSet<>();
                for (String digest : digests) {
                    pool.write(sql -> {
                        if (disown(sql, digest, times.getOrDefault(digest, -1L))) {
                            gone.add(digest);
                        }
                    });
                }
                return gone.size();
            }
        };
    }

    /**
     * A put has its owner's row first, and then writes each piece. So one that is not seen after the pieces are locked has yet to
     * write them, and waits to do that.
     */
    private boolean disown(Sql sql, String digest, long putAt) {
        if (sql.number(
                        "DELETE FROM bowline_blob_owner WHERE machine = ? AND digest = ? AND put_at = ? RETURNING 1",
                        machineId,
                        digest,
                        putAt)
                == 0) {
            return false;
        }
        List<String> rows = BlobContent.lock(sql, digest);
        if (sql.number("SELECT 1 FROM bowline_blob_owner WHERE digest = ? LIMIT 1", digest) == 0) {
            BlobContent.delete(sql, rows);
        }
        return !rows.isEmpty();
    }
}
