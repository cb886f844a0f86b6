package dev.bowline.core.reading;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.bowline.core.Strategies;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What a log shows to be done and undone.
 *
 * @param tuples the length of the log
 * @param activity what each knot and bind did
 * @param clews those that hold facts and are not ready
 * @param barriers those that hold some of what their bind needs
 * @param unanswered requests with no final answer
 * @param timers deadlines that are running
 * @param schedules the inputs with {@code cron}. They leave no log unfinished
 * @param failures failed requests that were not retried, failed knots and binds, and halted waves: the latest 1,000, and all that are
 *     unhandled
 * @param notes the latest 1,000 of: superseded unfolds, facts on closed keys, facts that came twice, and places where the log differs from its replay
 * @param omitted for each of the five lists from {@code clews} to {@code failures} that was cut short, how many it leaves out;
 *     as {@code forwarded}, how many facts are on their way to other partitions; and as {@code retests}, how many clews are yet
 *     to be retested
 * @param countedFrom the offset from which {@code activity}, the notes and the handled failures are taken. It is 0 unless the log
 *     starts later; a trim keeps the counts of all keys together, but not those of one
 * @param lacksState whether the log starts after offset 0 with no checkpoint, so that what waited then is unknown
 */
public record Reading(
        long tuples,
        List<Activity> activity,
        List<Clew> clews,
        List<Barrier> barriers,
        List<Unanswered> unanswered,
        List<Deadline> timers,
        List<Schedule> schedules,
        List<Failure> failures,
        List<Note> notes,
        Map<String, Integer> omitted,
        long countedFrom,
        boolean lacksState) {

    /** Reads a log that uses the standard strategies. */
    public static Reading of(Iterable<Tuple> log) {
        LogReader reader = new LogReader(Strategies.standard(), null);
        log.forEach(reader::accept);
        return reader.reading();
    }

    /** Whether nothing is waiting for anything, and no failure is unhandled. */
    public boolean finished() {
        return omitted.isEmpty()
                && !lacksState
                && clews.isEmpty()
                && barriers.isEmpty()
                && unanswered.isEmpty()
                && timers.isEmpty()
                && failures.stream().noneMatch(Failure::unhandled);
    }

    public JsonObject toJson() {
        return JsonObject.builder()
                .put("tuples", tuples)
                .put("finished", finished())
                .putAll(Json.of(this).asObject())
                .build();
    }

    /** What is waiting and what failed, a line each; at most {@code linesMax} of each sort. */
    public List<String> describe(int linesMax) {
        return Prose.describe(this, linesMax);
    }

    @Override
    public String toString() {
        return (finished() ? "finished" : "unfinished") + " after " + tuples + " tuples"
                + describe(20).stream().map(line -> "\n  " + line).collect(Collectors.joining());
    }

    /**
     * One knot or bind, over all keys read.
     *
     * @param heard facts that the knot wound, or readiness that the bind gathered
     * @param acted times that the knot was ready, or that the bind wrote or asked
     * @param lastRejection why the bind was last rejected
     * @param replaced readinesses that were lost, since a later one took their place in the bind's barrier
     */
    public record Activity(
            String id,
            boolean knot,
            long heard,
            long acted,
            long rejected,
            @Nullable String lastRejection,
            long replaced) {}

    /**
     * A half-filled knot on one key.
     *
     * @param waitsFor its condition, or the grade or answer that it needs
     * @param stalled whether no further fact can make it ready
     */
    public record Clew(
            String knotId,
            @Nullable String key,
            List<String> filled,
            List<Slot> lacking,
            String waitsFor,
            boolean stalled)
            implements Waiting.Detail {}

    /** An empty slot, and the fact type that would fill it. */
    public record Slot(String name, String factType) {}

    /** A half-filled barrier on one key, with the names that its scope has and those that it awaits. */
    public record Barrier(String bindId, @Nullable String key, List<String> has, List<Awaited> awaits)
            implements Waiting.Detail {}

    /** A name that a barrier lacks, the knot that would fill it, and the fact types that this knot lacks in turn. */
    public record Awaited(String name, String knotId, List<String> factTypes) {}

    /** A request with no final answer; {@code asksFor} names what would answer it. */
    public record Unanswered(@Nullable String key, String uid, long offset, String asksFor, int attempts, Status status)
            implements Waiting.Detail {}

    public enum Status {
        OPEN,
        /** No controller claims it. Only a running machine can know that; a log alone shows it as open. */
        UNCLAIMED,
        /** It is {@code via: caller}. */
        AWAITS_CALLER,
        /** Its bind is serial, and an earlier request on its key has no answer yet. */
        QUEUED
    }

    /** A running timer, set at this offset: either for the span {@code after}, or for the time {@code at}. */
    public record Deadline(
            String knotId,
            @Nullable String key,
            long offset,
            @Nullable String after,
            @Nullable Instant at) {}

    /**
     * An input with {@code cron}.
     *
     * @param key the input's id, on which it writes
     * @param due its next time; null in a bare log, which has no times
     */
    public record Schedule(
            String key,
            String writes,
            String cron,
            String zone,
            @Nullable Instant due) {}

    /**
     * A {@code *.failed} or {@code wave.halted} fact, or a {@code bind.rejected} for an expression that failed.
     *
     * @param subject the uid of its request, or else the id of its knot or bind
     * @param unhandled whether it still needs someone: no knot collected it, it was not cancelled or dismissed, and its key has
     *     not closed since
     */
    public record Failure(
            @Nullable String key,
            long offset,
            String factType,
            @Nullable String subject,
            String reason,
            boolean unhandled)
            implements Waiting.Detail {
        /** What such a fact says by itself. */
        public static Failure of(Tuple tuple) {
            JsonObject data = tuple.fact().data();
            String subject = data.text(data.has("uid") ? "uid" : data.has("bindId") ? "bindId" : "knotId");
            String reason = requireNonNullElse(data.text("reason"), "no reason given");
            return new Failure(tuple.key(), tuple.offset(), tuple.fact().type(), subject, reason, false);
        }

        /** What a retry names; null if what failed was no request. */
        @JsonProperty(access = JsonProperty.Access.READ_ONLY)
        public @Nullable String uid() {
            return factType.equals(FactTypes.SERVICE_FAILED) || factType.equals(FactTypes.INFERENCE_FAILED)
                    ? subject
                    : null;
        }

        public Failure asUnhandled() {
            return new Failure(key, offset, factType, subject, reason, true);
        }
    }

    public record Note(@Nullable String key, long offset, String text) {}
}
