package dev.bowline.examples.cluster;

import java.util.Locale;

/** What goes wrong midway. {@link Trial} carries it out. */
enum Strike {
    KILL,
    PAUSE,
    DATABASE,
    NETWORK,
    NETWORK_BRIEF,
    STANDBY,
    STANDBY_TERM,
    STANDBY_PAUSE;

    static Strike named(String name) {
        return valueOf(name.toUpperCase(Locale.ROOT).replace('-', '_'));
    }

    boolean isClustered() {
        return this != STANDBY && this != STANDBY_TERM && this != STANDBY_PAUSE;
    }

    boolean cutsNetwork() {
        return this == NETWORK || this == NETWORK_BRIEF;
    }

    /** Whether the struck node's machine may end. No other node's ever may. */
    boolean endsNode() {
        return this != DATABASE && this != NETWORK_BRIEF;
    }

    /** The split-brain resolver's patience. A brief cut has Pekko's default, so that it can be noticed and still heal. */
    int stableAfterSeconds() {
        return this == NETWORK_BRIEF ? 20 : 5;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
