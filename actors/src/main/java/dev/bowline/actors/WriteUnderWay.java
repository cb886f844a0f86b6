package dev.bowline.actors;

import dev.bowline.core.internal.step.MachineState;
import java.util.Optional;

/** The step whose commit is with the journal. It outlives the engine, since a write that fails may have been made. Thread-safe. */
final class WriteUnderWay {
    private volatile Optional<MachineState.Stepped> step = Optional.empty();

    /** A step with no commit writes nothing. */
    void begin(MachineState.Stepped next) {
        step = next.commit().map(commit -> next);
    }

    void end() {
        step = Optional.empty();
    }

    Optional<MachineState.Stepped> step() {
        return step;
    }

    int submissions() {
        return step.map(written -> written.outcomes().size()).orElse(0);
    }
}
