package dev.bowline.core.internal.log;

/**
 * Numbers the rules by which a wave is derived. The code holds one set of rules, today's, and no rule asks for this number.
 * It says only whether a commit can be expected to replay exactly.
 */
public final class Rules {
    /** Raise it with every change to what some wave derives. A test ties it to the conformance logs. */
    public static final int TODAY = 4;

    /** For tuples from a JSONL log, which has no numbers. */
    public static final int UNKNOWN = 0;

    private Rules() {}
}
