package dev.bowline.core.internal.step;

import dev.bowline.core.Strategies;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.log.Commit;
import dev.bowline.core.internal.log.CommitStamp;
import dev.bowline.core.internal.log.Rules;
import dev.bowline.core.internal.log.Wave;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;

/** Replays a bare list of tuples, a wave at a time, and lets the log win. */
public final class BareLog {
    private final MachineState state;
    private final WaveFinder finder;

    /** {@code waves} gets each wave with its causes. */
    public BareLog(Strategies strategies, Consumer<Wave> waves) {
        this.state = new MachineState(strategies, 1);
        this.finder = new WaveFinder(strategies, Instant.EPOCH, wave -> {
            CommitStamp stamp = new CommitStamp(state.log().lastSequence() + 1, "", true);
            Commit commit = new Commit(stamp, Rules.UNKNOWN, wave.firstOffset(), List.of(wave), List.of(), 0, null);
            state.replay(commit, change -> {}, difference -> {}).waves().forEach(waves);
        });
    }

    public void accept(Tuple tuple) {
        finder.accept(tuple);
    }

    /** Ends the last wave, and gives the state after it. */
    public MachineState finish() {
        finder.finish();
        return state;
    }
}
