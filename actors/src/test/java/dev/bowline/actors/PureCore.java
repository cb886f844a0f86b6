package dev.bowline.actors;

import com.typesafe.config.ConfigFactory;
import dev.bowline.actors.internal.Settings;
import dev.bowline.core.Emission;
import dev.bowline.core.Strategies;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.log.Commit;
import dev.bowline.core.internal.log.CommitStamp;
import dev.bowline.core.internal.log.Rules;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.internal.log.Wave;
import dev.bowline.core.internal.step.MachineState;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** The log that submissions give with no actors, journal or snapshots. */
final class PureCore {
    static final Settings DEFAULTS = Settings.of(ConfigFactory.defaultReference());
    static final MachineState.Writer WRITER = new MachineState.Writer(
            "pure", List.of(), DEFAULTS.limits(), DEFAULTS.groupTuples(), DEFAULTS.groupBytes(), 64 << 20);

    private PureCore() {}

    static MachineState emptyState() {
        return new MachineState(Strategies.standard(), DEFAULTS.idWindow());
    }

    static MachineState.Stamped stamped(List<Emission> emissions, Instant time) {
        return new MachineState.Stamped(new Submission.Emissions(emissions, null, null), time);
    }

    /** Winds one submission, as a commit of its own. */
    static Commit step(MachineState state, List<Emission> emissions, Instant time) {
        return state.step(List.of(stamped(emissions, time)), WRITER).commit().orElseThrow();
    }

    /** Replays one wave, as a commit of its own. */
    static void replay(MachineState state, Wave wave) {
        CommitStamp stamp = new CommitStamp(state.log().lastSequence() + 1, WRITER.epoch(), false);
        Commit commit = new Commit(stamp, Rules.TODAY, wave.firstOffset(), List.of(wave), List.of(), 0, null);
        state.replay(commit, change -> {}, difference -> {});
    }

    static List<Tuple> logOf(List<List<Emission>> submissions) {
        MachineState state = emptyState();
        List<Tuple> log = new ArrayList<>();
        submissions.forEach(
                submission -> log.addAll(step(state, submission, Instant.EPOCH).tuples()));
        return log;
    }
}
