package dev.bowline.actors.internal;

/** The place of this process's programme among those of its cluster. Thread-safe. */
public interface Release {
    enum Choice {
        LOAD,
        /** Even if the machine was allowed to drop state. */
        LOAD_IF_NOTHING_IS_LOST,
        KEEP
    }

    /** Higher than that of any programme which the cluster saw before it. */
    long rank();

    /** What a log does with this programme when it has the one of that rank in force; 0 if none. */
    Choice over(long inForce);

    /** Whether a log that cannot load it must fail. Otherwise it runs on with what is in force. */
    boolean mustLoad();
}
