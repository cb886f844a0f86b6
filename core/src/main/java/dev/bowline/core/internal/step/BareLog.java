package dev.bowline.core.internal.step;

import dev.bowline.core.Strategies;
import dev.bowline.core.TrimmedException;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.log.Commit;
import dev.bowline.core.internal.log.CommitStamp;
import dev.bowline.core.internal.log.Rules;
import dev.bowline.core.internal.log.Wave;
import dev.bowline.core.json.Json;
import dev.bowline.core.reading.Entry;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Replays a JSONL log into commits. It finds the waves of bare tuples, and lets the log win. One that starts after offset 0
 * either has {@link CheckpointLines}, or {@linkplain LogState#lacksState lacks its state}.
 */
public final class BareLog {
    private static final long COMMIT_BYTES = 4 << 20;

    /** Takes what the log holds. */
    @FunctionalInterface
    public interface Sink {
        /** Each has its causes. */
        void commit(Commit commit);

        /** First of all, if the log is a trimmed one: as {@link CheckpointLines#CheckpointLines}. */
        default void start(long firstOffset, CommitStamp before, Instant time) {}

        /** A request that was kept from before the start. */
        default void request(Entry entry) {}

        /** Once if the log is a trimmed one: the state after the last commit that was given, from which the rest replays. */
        default void checkpoint(MachineState state) {}
    }

    /**
     * How the commits are made.
     *
     * @param time that of the waves of bare tuples
     * @param lastOffset the last to keep, which must end a wave
     * @param commitTuples a commit of bare tuples ends once it has so many
     */
    public record Terms(String epoch, Instant time, long lastOffset, int commitTuples, int idWindow) {}

    private final Strategies strategies;
    private final Terms terms;
    private final Sink sink;
    private final MachineState state;
    private @Nullable CheckpointReader checkpoint;
    private @Nullable WaveFinder finder;
    private List<Wave> waves = new ArrayList<>();
    private long bytes;
    private long firstOffset;

    /** Where the waves that were kept end. */
    private long nextOffset;

    /** For a reader, which gets each wave of bare tuples as a commit of its own. */
    public BareLog(Strategies strategies, Sink sink) {
        this(strategies, new Terms("", Instant.EPOCH, Long.MAX_VALUE, 1, 1), sink);
    }

    public BareLog(Strategies strategies, Terms terms, Sink sink) {
        this.strategies = strategies;
        this.terms = terms;
        this.sink = sink;
        this.state = new MachineState(strategies, terms.idWindow());
    }

    /** Takes the next line, or throws {@link IllegalArgumentException} if it cannot be the next. */
    public void acceptLine(Json line) {
        if (!CheckpointLines.includes(line)) {
            accept(Tuple.fromJson(line));
            return;
        } else if (finder != null || (checkpoint != null && checkpoint.hasEnded())) {
            throw new IllegalArgumentException("a log has one checkpoint at most, which begins on its first line");
        }
        checkpoint = checkpoint == null ? new CheckpointReader(state, terms.lastOffset(), sink) : checkpoint;
        checkpoint.acceptLine(line.asObject());
        firstOffset = checkpoint.firstOffset();
        if (checkpoint.hasEnded()) {
            nextOffset = state.log().nextOffset();
            state.log().copiedAs(terms.epoch());
            sink.checkpoint(state);
        }
    }

    /** As {@link #acceptLine}, for a tuple. */
    public void accept(Tuple tuple) {
        if (checkpoint != null && !checkpoint.hasEnded()) {
            checkpoint.accept(tuple);
        } else if (nextOffset <= terms.lastOffset()) {
            finder = finder == null ? new WaveFinder(stateBefore(tuple), terms.time(), this::add) : finder;
            finder.accept(tuple);
        }
    }

    /** A copy, since the finder runs ahead. */
    private MachineState stateBefore(Tuple first) {
        MachineState copy = new MachineState(strategies, 1);
        if (checkpoint == null && first.offset() > 0) {
            startWithoutState(first.offset());
        }
        if (state.log().lastSequence() > 0) {
            copy.restore(state.cut()
                    .orElseThrow(() -> new IllegalArgumentException(
                            "no bare tuple can follow this checkpoint, since a knot's strategy has no codec")));
        }
        return copy;
    }

    private void startWithoutState(long offset) {
        if (offset > terms.lastOffset()) {
            throw TrimmedException.at(terms.lastOffset(), offset);
        } else if (offset > Long.MAX_VALUE / 2) {
            throw new IllegalArgumentException("no log reaches offset " + offset);
        }
        CommitStamp before = new CommitStamp(1, terms.epoch(), true);
        firstOffset = offset;
        nextOffset = offset;
        state.log().startAt(offset, before);
        sink.start(offset, before, terms.time());
        sink.checkpoint(state);
    }

    /** Whether the wave is wholly up to that offset. It must not straddle it. */
    static boolean keeps(Wave wave, long lastOffset) {
        if (wave.firstOffset() <= lastOffset && wave.nextOffset() - 1 > lastOffset) {
            throw new IllegalArgumentException("offset " + lastOffset
                    + " is inside a wave; the wave before it ends at offset " + (wave.firstOffset() - 1));
        }
        return wave.firstOffset() <= lastOffset;
    }

    private void add(Wave wave) {
        if (keeps(wave, terms.lastOffset())) {
            waves.add(wave);
            nextOffset = wave.nextOffset();
            bytes += wave.weight();
            if (nextOffset - state.log().nextOffset() >= terms.commitTuples() || bytes >= COMMIT_BYTES) {
                commit();
            }
        }
    }

    private void commit() {
        if (!waves.isEmpty()) {
            CommitStamp stamp = new CommitStamp(state.log().lastSequence() + 1, terms.epoch(), true);
            Commit bare = new Commit(stamp, Rules.UNKNOWN, state.log().nextOffset(), waves, List.of(), 0, null);
            sink.commit(state.replay(bare, change -> {}, difference -> {}));
        }
        waves = new ArrayList<>();
        bytes = 0;
    }

    public long firstOffset() {
        return firstOffset;
    }

    public boolean lacksState() {
        return state.log().lacksState();
    }

    /** Ends the last wave, and gives the state after it. */
    public MachineState finish() {
        if (checkpoint != null && !checkpoint.hasEnded()) {
            throw CheckpointReader.damaged("its last line is missing");
        } else if (finder != null) {
            finder.finish();
        }
        commit();
        return state;
    }
}
