package dev.bowline.actors;

import org.jspecify.annotations.Nullable;

/** The machine could not start, has failed or has stopped; or a defect keeps requests open. */
public final class MachineException extends RuntimeException {
    /** What is wrong. */
    public enum Problem {
        /** The programme would drop state; see {@link MachineBuilder#allowDroppingState}. */
        WOULD_DROP_STATE,
        /** A knot or bind no longer gives what the log holds; see {@link MachineBuilder#redefine}. */
        DIVERGED,
        /** The journal is damaged, or from a newer release. */
        DAMAGED,
        /** Another writer has taken over the journal. */
        FENCED,
        /** Writing or recovering failed again and again, or the machine crashed. */
        FAILED,
        /** A controller is broken or lacks a credential. The machine runs on. */
        DEFECT,
        STOPPED
    }

    private final Problem problem;

    public MachineException(Problem problem, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.problem = problem;
    }

    public Problem problem() {
        return problem;
    }
}
