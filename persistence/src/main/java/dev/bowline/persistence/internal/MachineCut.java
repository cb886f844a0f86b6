package dev.bowline.persistence.internal;

import dev.bowline.core.BlobStore;
import dev.bowline.core.DamagedJournalException;
import dev.bowline.core.internal.log.CommitStamp;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;

/**
 * A machine's logs, in the order of its partitions, each up to the commit that was its last at one moment.
 *
 * @param countIsKnown false for partitions that were backed up one at a time, of which the last may be missing unnoticed
 */
public record MachineCut(String machineId, List<Log> logs, BlobStore blobs, boolean countIsKnown, Runnable onClose)
        implements AutoCloseable {
    public record Log(JournalReader reader, long head) {
        public String id() {
            return reader.machineId();
        }

        CommitStamp stampAt(long sequence) {
            return reader.commit(sequence).header().stamp();
        }

        /** Gives each commit, checked and as it is stored. */
        public void copyTo(NamedBlobs named, Consumer<StoredCommit> commits) {
            reader.commits(1, head).forEachOrdered(commit -> {
                commit.decode().entries().forEach(entry -> named.note(entry.tuple()));
                commits.accept(commit);
            });
        }
    }

    /** One log as it is now. Closing the cut leaves it open. */
    public static MachineCut of(JournalReader log) {
        return new MachineCut(
                log.machineId(), List.of(new Log(log, log.source().highest())), log.blobs(), true, () -> {});
    }

    public boolean isPartitioned() {
        return logs.size() > 1;
    }

    /** What stands before a sentence about one of its logs. */
    String labelOf(Log log) {
        return isPartitioned() ? log.id() + ": " : "";
    }

    /** Whether its logs hold all of the other's. A stamp names the start that wrote it, so one stamp vouches for all before it. */
    boolean startsWith(MachineCut other) {
        return logs.size() == other.logs.size()
                && IntStream.range(0, logs.size()).allMatch(index -> {
                    Log own = logs.get(index);
                    long head = other.logs.get(index).head();
                    return head > 0
                            && head <= own.head()
                            && own.stampAt(head).equals(other.logs.get(index).stampAt(head));
                });
    }

    /** Does this to each log in turn. An error about damage names the partition. */
    public void forEachLog(NamedBlobs named, ObjIntConsumer<Log> work) {
        for (int index = 0; index < logs.size(); index++) {
            Log log = logs.get(index);
            named.beginLog(labelOf(log));
            try {
                work.accept(log, index);
            } catch (DamagedJournalException e) {
                throw isPartitioned() ? new DamagedJournalException(labelOf(log) + e.getMessage(), e) : e;
            }
        }
    }

    @Override
    public void close() {
        onClose.run();
    }
}
