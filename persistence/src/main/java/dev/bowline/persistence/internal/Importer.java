package dev.bowline.persistence.internal;

import dev.bowline.core.Strategies;
import dev.bowline.core.internal.Rows;
import dev.bowline.core.internal.log.Commit;
import dev.bowline.core.internal.log.CommitStamp;
import dev.bowline.core.internal.log.LogState;
import dev.bowline.core.internal.step.BareLog;
import dev.bowline.core.internal.step.MachineState;
import dev.bowline.core.json.Json;
import dev.bowline.core.reading.Entry;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** Writes a new journal from the lines of a JSONL log. It finds the waves and causes of bare tuples by replay, in which the log wins. */
public final class Importer implements BareLog.Sink, AutoCloseable {
    private static final int COMMIT_TUPLES = 4096;
    private static final int REQUESTS_AT_ONCE = 256;

    private final SqliteStore store;
    private final JournalReader journal;
    private final BareLog log;
    private final NamedBlobs named;
    private final List<Entry> requests = new ArrayList<>();
    private long requestBytes;

    /** An importer that keeps the tuples up to and with {@code lastOffset}, which must end a wave. It tells {@code named} of their blobs. */
    public Importer(MachineFolder folder, Strategies strategies, Instant time, long lastOffset, NamedBlobs named) {
        this.named = named;
        this.store = SqliteStore.forWriting(folder);
        this.journal = new JournalReader(folder.machineId(), store, folder.blobs());
        Instant millis = Instant.ofEpochMilli(time.toEpochMilli());
        // It keeps every submission id that the log has. The machine that starts on it has a window of its own.
        BareLog.Terms terms =
                new BareLog.Terms(UUID.randomUUID().toString(), millis, lastOffset, COMMIT_TUPLES, Integer.MAX_VALUE);
        this.log = new BareLog(strategies, terms, this);
    }

    /** Takes the next line, or throws {@link IllegalArgumentException} if it cannot be the next. */
    public void acceptLine(Json line) {
        log.acceptLine(line);
    }

    @Override
    public void start(long firstOffset, CommitStamp before, Instant time) {
        tables().moveStart(new LogStart(before, firstOffset, time));
    }

    @Override
    public void request(Entry entry) {
        named.note(entry.tuple());
        requests.add(entry);
        requestBytes += entry.footprint();
        if (requests.size() == REQUESTS_AT_ONCE || requestBytes >= TrimTables.STEP_BYTES) {
            storeRequests();
        }
    }

    private void storeRequests() {
        tables().requests().store(requests.stream());
        requests.clear();
        requestBytes = 0;
    }

    @Override
    public void commit(Commit commit) {
        commit.entries().forEachOrdered(entry -> named.note(entry.tuple()));
        store.append(commit.sequence(), CommitCodec.encode(commit));
    }

    /** A state with a knot's clews missing would be wrong for good. */
    @Override
    public void checkpoint(MachineState state) {
        if (!state.diverged().isEmpty()) {
            throw new IllegalArgumentException(
                    "the state of " + state.diverged().keySet()
                            + " cannot be restored: its strategy is missing or has changed, or a tuple has been edited");
        }
        storeRequests();
        Rows rows = state.cut()
                .orElseThrow(() -> new IllegalArgumentException("a knot has no codec(), so the state cannot be saved"));
        LogState end = state.log();
        named.noteState(rows, end.nextOffset());
        tables().checkpoints()
                .store(end.lastSequence(), end.nextOffset(), new Snapshot(end.lastCommit(), rows).encode());
    }

    private TrimTables tables() {
        return store.trimTables().orElseThrow();
    }

    /** Writes what is left, and returns the length of the log. */
    public long finish() {
        LogState end = log.finish().log();
        journal.updateIndex(end.lastSequence());
        return end.nextOffset();
    }

    @Override
    public void close() {
        journal.close();
    }
}
