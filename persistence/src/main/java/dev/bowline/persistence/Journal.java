package dev.bowline.persistence;

import dev.bowline.core.Bookmark;
import dev.bowline.core.Strategies;
import dev.bowline.core.Tuple;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.CauseFinder;
import dev.bowline.core.reading.Entry;
import dev.bowline.core.reading.Reading;
import dev.bowline.persistence.internal.Archive;
import dev.bowline.persistence.internal.Exporter;
import dev.bowline.persistence.internal.JournalReader;
import dev.bowline.persistence.internal.LogStart;
import dev.bowline.persistence.internal.MachineCheck;
import dev.bowline.persistence.internal.MachineCut;
import dev.bowline.persistence.internal.NamedBlobs;
import dev.bowline.persistence.internal.Rebuild;
import dev.bowline.persistence.internal.StoredBookmarks;
import dev.bowline.persistence.internal.StoredCauses;
import dev.bowline.persistence.internal.StoredHistory;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One machine's journal, read directly while another process may be writing it. Every method blocks. Damage is a {@link
 * dev.bowline.core.DamagedJournalException} that says where it is.
 */
public final class Journal implements AutoCloseable {
    private final Archive archive;
    private final JournalReader reader;
    private final Strategies strategies;

    /** Where the log ended when it was last read, so that a reader which has caught up fetches no commit. */
    private volatile End end = new End(0, 0);

    private record End(long commit, long offset) {}

    Journal(Archive archive, JournalReader reader, Strategies strategies) {
        this.archive = archive;
        this.reader = reader;
        this.strategies = strategies;
    }

    public String machineId() {
        return reader.machineId();
    }

    /** The first offset that no trim has removed. To read an earlier one is a {@link dev.bowline.core.TrimmedException}. */
    public long firstOffset() {
        return reader.start().offset();
    }

    /** The offset that its next tuple will have. */
    public long nextOffset() {
        return reader.offsetAfter(reader.source().highest());
    }

    /** The last bookmark of each source, with those of feeds and named readers, in the order of their sources. */
    public List<Bookmark> bookmarks() {
        return StoredHistory.ofWhatIsKept(reader, start -> StoredBookmarks.of(reader, strategies));
    }

    /** Gives the tuples that the log has now from this offset on, on one key or with null on all; and then where to go on. */
    public long read(long from, @Nullable String key, Consumer<Tuple> action) {
        long last = reader.source().highest();
        End known = end;
        if (last != known.commit() || from < known.offset()) {
            long first = reader.holding(from, last);
            (key == null ? reader.entries(first, last, from) : reader.entriesOn(key, first, last, from))
                    .forEachOrdered(entry -> action.accept(entry.tuple()));
            known = new End(last, reader.offsetAfter(last));
            end = known;
        }
        return Math.max(from, known.offset());
    }

    /**
     * Gives the whole log as the lines of a JSONL file, and then where to go on. If it has been trimmed, further lines hold the state
     * and all else that {@link Journals#importLines} needs to carry on with the open work.
     */
    public long readWithCheckpoint(Consumer<JsonObject> lines) {
        LogStart start = reader.start();
        return start.isTrimmed()
                ? Exporter.write(reader, start, lines)
                : read(0, null, tuple -> lines.accept(tuple.toJson()));
    }

    /** When the submission behind the log's last tuple was accepted; nothing if the log is empty. */
    public Optional<Instant> lastTime() {
        long last = reader.source().highest();
        return last == 0
                ? Optional.empty()
                : reader.backwards(null, Long.MAX_VALUE, last)
                        .findFirst()
                        .map(Entry::time)
                        .or(() -> Optional.of(reader.start())
                                .filter(LogStart::isTrimmed)
                                .map(LogStart::time));
    }

    /** What the machine has done and is waiting for, on one key or with null on all. */
    public Reading explain(@Nullable String key) {
        return StoredHistory.ofWhatIsKept(
                reader, start -> explain(key, reader.source().highest()));
    }

    private Reading explain(@Nullable String key, long last) {
        return Rebuild.atRest(reader, strategies, last)
                .replayTo(last, change -> {})
                .readModel()
                .explain(key)
                .complete(offset -> false, new StoredHistory(reader, strategies, last));
    }

    /** The tuple at this offset and all that led to it, in log order; an {@link IllegalArgumentException} if there is none. What led to it in other partitions comes before, if they are here too. */
    public List<CauseFinder.Step> causes(long offset) {
        try (StoredCauses causes = new StoredCauses(archive, reader, strategies)) {
            return causes.chain(offset);
        }
    }

    public Verification verify() {
        return MachineCut.despiteTrims(() -> {
            try (MachineCut log = cut()) {
                return MachineCheck.of(log, strategies, new NamedBlobs(), OptionalInt.empty());
            }
        });
    }

    MachineCut cut() {
        return archive.cut(reader);
    }

    @Override
    public void close() {
        reader.close();
    }
}
