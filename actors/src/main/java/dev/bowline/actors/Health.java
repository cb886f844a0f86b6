package dev.bowline.actors;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Whether a machine can take submissions just now.
 *
 * @param logs one for the machine, or one for each of its partitions, in their order
 */
public record Health(List<Log> logs) {
    /** What a log is doing. */
    public enum Status {
        /** It is recovering from its journal. Submissions queue. */
        STARTING,
        /** Another process is the writer, and this one waits to take over. Submissions get {@link Reply.Overloaded}. */
        STANDBY,
        READY,
        /** Its storage does not answer, or a write has failed. It carries on by itself once that has passed. */
        UNAVAILABLE,
        /** It is stopping, or has stopped. */
        STOPPED,
        /** It has given up, and must be started again. */
        FAILED
    }

    /**
     * One log's health.
     *
     * @param reason why it is not ready, if there is more to say than the status. It may name hosts and database users
     */
    public record Log(String id, Status status, @Nullable String reason) {}

    public Health {
        logs = List.copyOf(logs);
    }

    /** Whether every log is {@link Status#READY}. */
    public boolean ready() {
        return logs.stream().allMatch(log -> log.status() == Status.READY);
    }
}
