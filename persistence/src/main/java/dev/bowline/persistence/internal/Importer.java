package dev.bowline.persistence.internal;

import dev.bowline.core.Strategies;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.log.Commit;
import dev.bowline.core.internal.log.CommitStamp;
import dev.bowline.core.internal.log.Rules;
import dev.bowline.core.internal.log.Wave;
import dev.bowline.core.internal.step.MachineState;
import dev.bowline.core.internal.step.WaveFinder;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** Writes a new journal from a bare list of tuples. It finds their waves and causes by replay, in which the log wins. */
public final class Importer implements AutoCloseable {
    private static final int COMMIT_TUPLES = 4096;
    private static final long COMMIT_BYTES = 4 << 20;

    private final SqliteStore store;
    private final JournalReader journal;
    private final long lastOffset;
    private final String epoch = UUID.randomUUID().toString();
    private final MachineState state;
    private final WaveFinder finder;
    private final List<Wave> waves = new ArrayList<>();
    private long nextOffset;
    private long bytes;

    /** An importer that keeps the tuples up to and with {@code lastOffset}, which must end a wave. */
    public Importer(MachineFolder folder, Strategies strategies, Instant time, long lastOffset) {
        this.store = SqliteStore.forWriting(folder);
        this.journal = new JournalReader(folder.machineId(), store, folder.blobs());
        this.lastOffset = lastOffset;
        this.state = new MachineState(strategies, 1);
        this.finder = new WaveFinder(strategies, Instant.ofEpochMilli(time.toEpochMilli()), this::add);
    }

    /** Takes the next tuple, or throws {@link IllegalArgumentException} if it cannot be the next. */
    public void accept(Tuple tuple) {
        if (nextOffset <= lastOffset) {
            finder.accept(tuple);
        }
    }

    private void add(Wave wave) {
        if (nextOffset > lastOffset) {
            return;
        } else if (wave.nextOffset() - 1 > lastOffset) {
            throw new IllegalArgumentException("offset " + lastOffset
                    + " is inside a wave; the wave before it ends at offset " + (nextOffset - 1));
        }
        waves.add(wave);
        nextOffset = wave.nextOffset();
        bytes += wave.weight();
        if (nextOffset - state.log().nextOffset() >= COMMIT_TUPLES || bytes >= COMMIT_BYTES) {
            commit();
        }
    }

    private void commit() {
        if (!waves.isEmpty()) {
            CommitStamp stamp = new CommitStamp(state.log().lastSequence() + 1, epoch, true);
            Commit bare = new Commit(stamp, Rules.UNKNOWN, state.log().nextOffset(), waves, List.of(), 0, null);
            store.append(stamp.sequence(), CommitCodec.encode(state.replay(bare, change -> {}, difference -> {})));
        }
        waves.clear();
        bytes = 0;
    }

    /** Writes what is left, and returns the length of the log. */
    public long finish() {
        finder.finish();
        commit();
        journal.updateIndex(state.log().lastSequence());
        return nextOffset;
    }

    @Override
    public void close() {
        journal.close();
    }
}
