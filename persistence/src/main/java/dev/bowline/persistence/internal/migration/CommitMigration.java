package dev.bowline.persistence.internal.migration;

import dev.bowline.core.Strategies;
import dev.bowline.core.internal.log.Commit;
import dev.bowline.core.internal.step.MachineState;
import dev.bowline.persistence.internal.CommitCodec;
import dev.bowline.persistence.internal.CommitStore;
import dev.bowline.persistence.internal.JournalReader;
import dev.bowline.persistence.internal.SqlCommits;
import dev.bowline.persistence.internal.StoredCommit;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/**
 * Stores each old commit again in today's format, with the causes that replay finds. It keeps its number, tuples, times, ids
 * and rules. A few are replaced at a time in one transaction, and either format can be read, so a kill at any point leaves a
 * whole journal. The next start does the rest.
 */
public final class CommitMigration {
    private static final int BATCH_BYTES = 1 << 20;

    private CommitMigration() {}

    /** Call as the journal's writer, before it writes. It does nothing for a journal that cannot replace its commits. */
    public static void run(JournalReader journal, Strategies strategies, long last) {
        if (last == 0
                || journal.start().isTrimmed()
                || !(journal.source() instanceof SqlCommits store)
                || !journal.commit(last).isOld()) {
            return;
        }
        MachineState state = new MachineState(strategies, 1);
        List<CommitStore.Stored> batch = new ArrayList<>();
        long bytes = 0;
        for (Iterator<StoredCommit> commits = journal.commits(1, last).iterator(); commits.hasNext(); ) {
            StoredCommit stored = commits.next();
            Commit commit = state.replay(stored.decode(), change -> {}, difference -> {});
            if (stored.isOld()) {
                byte[] migrated = CommitCodec.encode(commit);
                if (!CommitCodec.decode(migrated).equals(commit)) {
                    throw new IllegalStateException("commit " + commit.sequence() + " would not survive its migration");
                }
                batch.add(new CommitStore.Stored(commit.sequence(), migrated));
                bytes += migrated.length;
            }
            if (bytes >= BATCH_BYTES || !commits.hasNext()) {
                store.replace(batch);
                batch.clear();
                bytes = 0;
            }
        }
        store.migrated();
        journal.updateIndex(last);
    }
}
