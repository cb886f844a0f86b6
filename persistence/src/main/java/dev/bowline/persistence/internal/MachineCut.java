package dev.bowline.persistence.internal;

import dev.bowline.core.BlobStore;
import dev.bowline.core.DamagedJournalException;
import dev.bowline.core.TrimmedException;
import dev.bowline.core.internal.log.CommitStamp;
import dev.bowline.core.reading.Entry;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A machine's logs, in the order of its partitions, each up to the commit that was its last at one moment.
 *
 * @param countIsKnown false for partitions that were backed up one at a time, of which the last may be missing unnoticed
 */
public record MachineCut(String machineId, List<Log> logs, BlobStore blobs, boolean countIsKnown, Runnable onClose)
        implements AutoCloseable {
    private static final int TRIES_MAX = 5;

    public record Log(JournalReader reader, LogStart start, long head) {
        /** It is a {@link TrimmedException} if a trim has passed that head since it was read. */
        public Log {
            start.requireCommit(head + 1);
        }

        public Log(JournalReader reader, long head) {
            this(reader, reader.start(), head);
        }

        public String id() {
            return reader.machineId();
        }

        CommitStamp stampAt(long sequence) {
            return reader.stampAt(sequence);
        }

        /** Those that a trim has stored, up to the head. */
        List<Checkpoints.Label> checkpoints() {
            return reader.checkpoints(start).stream()
                    .filter(label -> label.sequence() <= head)
                    .toList();
        }

        /** What stands in for the requests in its removed commits. */
        Stream<Entry> keptRequests() {
            return reader.trimTables()
                    .map(tables -> tables.requests().all().takeWhile(entry -> entry.offset() < start.offset()))
                    .orElseGet(Stream::empty);
        }

        /** Throws a {@link TrimmedException} if a trim that began since the cut may have deleted some of it. */
        void requireNoLaterTrim() {
            LogStart now = reader.start();
            if (!now.equals(start) || reader.checkpoints(now).stream().anyMatch(label -> label.sequence() > head)) {
                throw new TrimmedException(
                        id() + " was trimmed while it was read; the first offset kept is " + now.offset(),
                        now.offset());
            }
        }

        /** Copies its start, checkpoints and kept requests. Call it before {@link #copyTo}. */
        public void copyTrimTables(NamedBlobs named, TrimTables target) {
            reader.trimTables().ifPresent(tables -> {
                tables.idWindow().ifPresent(target::noteIdWindow);
                for (Checkpoints.Label label : checkpoints()) {
                    tables.checkpoints().read(label).ifPresent(bytes -> {
                        named.noteState(Snapshot.decode(bytes, label.name()).rows(), label.nextOffset());
                        target.checkpoints().store(label.sequence(), label.nextOffset(), bytes);
                    });
                }
            });
            if (start.isTrimmed()) {
                target.requests().store(keptRequests().peek(entry -> named.note(entry.tuple())));
                target.moveStart(start);
                // The check of the copy would take what such a trim has deleted for damage.
                requireNoLaterTrim();
            }
        }

        /** Gives each commit that is kept, checked and as it is stored. */
        public void copyTo(NamedBlobs named, Consumer<StoredCommit> commits) {
            reader.commits(start.commit(), head).forEachOrdered(commit -> {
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
                            && head >= own.start().removed().sequence()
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
                log.requireNoLaterTrim();
                throw isPartitioned() ? new DamagedJournalException(labelOf(log) + e.getMessage(), e) : e;
            }
        }
    }

    /** Reads the blobs that its logs name. One that a later trim has deleted is not lost. */
    public NamedBlobs.Checked readBlobs(NamedBlobs named, Consumer<byte[]> sound) {
        NamedBlobs.Checked found = named.readFrom(blobs, sound);
        if (named.missedAny(found)) {
            logs.forEach(Log::requireNoLaterTrim);
        }
        return found;
    }

    /** Does work that takes a cut, and begins again a few times if a trim overtakes it. */
    public static <T> T despiteTrims(Supplier<T> work) {
        for (int tries = 1; ; tries++) {
            try {
                return work.get();
            } catch (TrimmedException e) {
                if (tries == TRIES_MAX) {
                    throw e;
                }
            }
        }
    }

    @Override
    public void close() {
        onClose.run();
    }
}
