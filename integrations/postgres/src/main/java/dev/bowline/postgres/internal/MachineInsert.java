package dev.bowline.postgres.internal;

import dev.bowline.core.internal.log.Admission;
import dev.bowline.core.json.Json;
import dev.bowline.persistence.internal.JournalReader;
import dev.bowline.persistence.internal.LogIds;
import dev.bowline.persistence.internal.MachineCut;
import dev.bowline.persistence.internal.NamedBlobs;
import dev.bowline.persistence.internal.Sql;
import dev.bowline.persistence.internal.TrimTables;
import java.util.List;

/** Writes a copy of a machine into the tables, within the caller's transaction. */
final class MachineInsert {
    private final Postgres database;
    private final Sql sql;
    private long highestRank;

    MachineInsert(Postgres database, Sql sql) {
        this.database = database;
        this.sql = sql;
    }

    /** The copy, which can be read only until the transaction ends. */
    MachineCut of(MachineCut source, NamedBlobs named) {
        requireAbsent(source);
        Catalogue.enter(sql, source.machineId(), source.logs().size());
        Sql.Pool here = new OneTransaction(sql);
        source.forEachLog(named, (log, index) -> copy(log, named, new TrimTables(here, log.id())));
        Catalogue.rankNextAbove(sql, highestRank);

        PostgresBlobs blobs = new PostgresBlobs(here, source.machineId());
        source.readBlobs(named, blobs::copy);
        List<MachineCut.Log> logs = source.logs().stream()
                .map(log -> new MachineCut.Log(
                        new JournalReader(log.id(), PostgresCommits.toRead(here, log.id(), true), blobs), log.head()))
                .toList();
        return new MachineCut(
                source.machineId(),
                logs,
                blobs,
                source.countIsKnown(),
                () -> logs.forEach(log -> log.reader().close()));
    }

    /** A snapshot or an index that has outlived its commits would be taken for the copy's. */
    private void requireAbsent(MachineCut source) {
        String id = source.machineId();
        int listed = (int) sql.number("SELECT partitions FROM bowline_machine WHERE id = ?", id);
        LogIds.of(id, listed == 0 ? source.logs().size() : listed).forEach(logId -> requireNoRows(id, logId));
    }

    private void requireNoRows(String id, String logId) {
        PostgresCommits there = PostgresCommits.toRead(new OneTransaction(sql), logId, true);
        if (there.highest() > 0) {
            throw new IllegalArgumentException(
                    database + " has a machine " + id + " already, and it is never overwritten");
        } else if (there.marks().snapshot() > 0 || there.marks().index() > 0) {
            throw new IllegalArgumentException(database + " still has a snapshot or an index of " + logId
                    + ", and they are never overwritten. First " + PostgresCommits.TO_FORGET);
        } else if (there.lastRemoved() > 0
                || !there.trimTables().orElseThrow().checkpoints().all().isEmpty()) {
            throw new IllegalArgumentException(database + " still has what a trim stored for " + logId
                    + ", and that is never overwritten. First delete that log's rows from bowline_log,"
                    + " bowline_checkpoint and bowline_request");
        }
    }

    private void copy(MachineCut.Log log, NamedBlobs named, TrimTables tables) {
        log.copyTrimTables(named, tables);
        if (log.start().isTrimmed()) {
            // The row that a trim leaves here.
            PostgresStore.insert(sql, log.id(), log.start().removed().sequence(), new byte[0]);
            tables.checkpoints().all().stream()
                    .limit(1)
                    .flatMap(label -> tables.checkpoints().load(label).stream())
                    .forEach(state -> state.rows().writeTo(row -> {
                        if (row.tag().equals("bookmark")) {
                            noteRank(row.text(1), row.get(3));
                        }
                    }));
        }
        log.copyTo(named, commit -> {
            PostgresStore.insert(sql, log.id(), commit.sequence(), commit.bytes());
            commit.header().bookmarks().forEach(bookmark -> noteRank(bookmark.source(), bookmark.place()));
        });
    }

    private void noteRank(String source, Json place) {
        if (source.equals(Admission.CLAIMS)) {
            highestRank = Math.max(highestRank, place.path("release").asLong());
        }
    }
}
