package dev.bowline.persistence.internal;

import dev.bowline.core.DamagedJournalException;
import dev.bowline.core.TrimmedException;
import dev.bowline.core.internal.log.Commit;
import dev.bowline.core.internal.step.CheckpointLines;
import dev.bowline.core.json.JsonObject;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Writes a trimmed log as JSONL, with all that an {@link Importer} needs to carry on from it. It blocks. */
public final class Exporter {
    private Exporter() {}

    /** Gives the lines, and then the offset at which the log ended. */
    public static long write(JournalReader journal, LogStart start, Consumer<JsonObject> lines) {
        // In this order, so that the head is past all that a later trim has dropped the request of.
        List<Checkpoints.Label> all = journal.checkpoints(start);
        CheckpointLines out = new CheckpointLines(start.offset(), start.removed(), start.time(), lines);
        TrimTables tables = journal.trimTables().orElseThrow();
        tables.requests()
                .all()
                .takeWhile(entry -> entry.offset() < start.offset())
                .forEachOrdered(out::request);
        long last = journal.source().highest();
        Snapshot state = latest(journal, start, all, last);
        long place = state.commit().sequence();
        journal.commits(start.commit(), place).forEachOrdered(commit -> out.commit(commit.decode()));
        out.state(state.rows());
        journal.commits(place + 1, last).forEachOrdered(commit -> out.commit(commit.decode()));
        long end = journal.offsetAfter(last);
        out.end();
        return end;
    }

    /** As in a recovery, nothing before the checkpoint of an upgrade is replayed. */
    private static Snapshot latest(JournalReader journal, LogStart start, List<Checkpoints.Label> all, long last) {
        if (all.isEmpty()) {
            journal.start().requireCommit(start.commit());
            throw new DamagedJournalException(
                    "the log is trimmed up to offset " + start.offset() + ", and its checkpoint is missing");
        }
        Checkpoints.Label label = all.get(all.size() - 1);
        long upgrade = last < start.commit() ? 0 : journal.commit(last).header().checkpoint();
        if (upgrade > label.sequence()) {
            Commit commit = journal.commit(upgrade).header();
            return new Snapshot(
                    commit.stamp(),
                    Optional.ofNullable(commit.state())
                            .orElseThrow(() -> new DamagedJournalException("commit " + upgrade + " is no checkpoint")));
        }
        return journal.trimTables()
                .orElseThrow()
                .checkpoints()
                .load(label)
                .orElseThrow(() -> new TrimmedException(
                        "a trim has removed the checkpoint meanwhile; try again",
                        journal.start().offset()));
    }
}
