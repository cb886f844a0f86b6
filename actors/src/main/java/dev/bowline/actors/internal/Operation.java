package dev.bowline.actors.internal;

import dev.bowline.actors.Feed;
import dev.bowline.actors.Health;
import dev.bowline.actors.Intervention;
import dev.bowline.actors.Quiescence;
import dev.bowline.actors.Reply;
import dev.bowline.core.Bookmark;
import dev.bowline.core.internal.Limits;
import dev.bowline.core.internal.Reasons;
import dev.bowline.core.internal.log.Admission;
import dev.bowline.core.internal.log.Forward;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonException;
import dev.bowline.core.reading.KeyState;
import dev.bowline.core.reading.Overview;
import dev.bowline.core.reading.Reading;
import dev.bowline.core.reading.Waiting;
import dev.bowline.membrane.internal.TextCursor;
import dev.bowline.persistence.Trim;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.pekko.Done;
import org.jspecify.annotations.Nullable;

/** What can be asked of one log, in this JVM or across a cluster, and the type of the result. */
public sealed interface Operation<R> {
    /** One that concerns one key, and so one partition. */
    sealed interface OnKey<R> extends Operation<R> {
        @Nullable
        String key();
    }

    /** One whose null key means all keys, and not the tuples that have none. */
    sealed interface OnKeyOrAll<R> extends OnKey<R> {}

    /** One that a machine answers with a {@link Reply}, even once it has ended. */
    sealed interface Write extends Operation<Reply> {
        @Nullable
        String id();

        Write withId(String id);

        /** Why it is refused before the log sees it, if it is. */
        Optional<String> problem(Admission admission);

        /** About how many bytes it holds, as JSON. */
        long weight();

        /** About how much heap its content takes. */
        long footprint();

        boolean isOn(String key);
    }

    /** A caller's submission. */
    record Append(Submission.Emissions submission) implements Write {
        @Override
        public @Nullable String id() {
            return submission.id();
        }

        @Override
        public Optional<String> problem(Admission admission) {
            return admission.problemWith(submission);
        }

        @Override
        public Append withId(String id) {
            return new Append(
                    new Submission.Emissions(submission.emissions(), id, submission.bookmark(), submission.trace()));
        }

        @Override
        public long weight() {
            return submission.weight();
        }

        @Override
        public long footprint() {
            return submission.footprint();
        }

        @Override
        public boolean isOn(String key) {
            return submission.keys().anyMatch(key::equals);
        }
    }

    /** Submissions in order, each with its own reply. The caller bounds what it has under way, so a full inbox takes them too. */
    record AppendEach(List<Submission.Emissions> submissions) implements Operation<List<Reply>> {}

    record Intervene(@Nullable String id, Intervention intervention) implements Write, OnKey<Reply> {
        @Override
        public @Nullable String key() {
            return intervention.key();
        }

        @Override
        public Intervene withId(String next) {
            return new Intervene(next, intervention);
        }

        @Override
        public long weight() {
            return intervention instanceof Intervention.Respond respond
                    ? respond.result().weight()
                    : 0;
        }

        @Override
        public long footprint() {
            return intervention instanceof Intervention.Respond respond
                    ? respond.result().footprint()
                    : 0;
        }

        @Override
        public boolean isOn(String key) {
            return key.equals(key());
        }

        @Override
        public Optional<String> problem(Admission admission) {
            if (intervention instanceof Intervention.Forget forget
                    && forget.key().length() > Limits.KEY_LENGTH_MAX) {
                return Optional.of("a key may have " + Limits.KEY_LENGTH_MAX + " characters at most");
            }
            try {
                return id != null && asked().depth() > Limits.DERIVED_DEPTH_MAX
                        ? Optional.of("the result nests over " + Limits.DERIVED_DEPTH_MAX + " deep")
                        : Admission.problemWithId(id);
            } catch (JsonException e) {
                return Optional.of(Reasons.of(e));
            }
        }

        /** The submission that carries it out, under its id if it has one. */
        public Submission as(Submission submission) {
            return id == null ? submission : new Submission.Identified(id, asked(), submission);
        }

        /** Its fingerprint is stored in the journal, so this must never change. */
        private Json asked() {
            if (intervention instanceof Intervention.Respond respond) {
                return JsonArray.of("respond", key(), respond.uid(), respond.result());
            } else if (intervention instanceof Intervention.Retry retry) {
                return JsonArray.of("retry", key(), retry.uid());
            } else if (intervention instanceof Intervention.Forget) {
                return JsonArray.of("forget", key());
            }
            return intervention instanceof Intervention.Dismiss dismiss
                    ? JsonArray.of("dismiss", key(), dismiss.offset())
                    : JsonArray.of("cancel", key());
        }
    }

    /** A write, and when its source took it. */
    record Taken(Instant time, Write write) {}

    /**
     * The front of a source's backlog, in order. Each write meets its keys' deadlines as they stood when it was taken, and has its
     * own reply. If one is {@code Unknown}, so are all after it. The source bounds what it has under way.
     */
    record WriteBatch(String source, List<Taken> writes) implements Operation<List<Reply>> {
        /** The reply to one that is {@linkplain dev.bowline.core.internal.log.Outcome.Postponed put off}. It must be sent again, first. */
        public static final Reply POSTPONED = new Reply.Overloaded("a deadline on its key waits for another source");
    }

    /**
     * Says of each source that all which it took before a time is on the log. Later deadlines are held back for it, until it is
     * reported as {@link Instant#MAX}. See {@link dev.bowline.core.internal.step.DeadlineHolds}.
     */
    record ReportProgress(Map<String, Instant> sources) implements Operation<Done> {}

    /**
     * All that a feed has for this log from one bookmark up to the position {@code next}. Its items have passed
     * {@link Admission}.
     *
     * @param upTo as in {@link Feed#send}, once all of it is taken
     */
    record FeedBatch(Bookmark from, List<Feed.Item> items, long next, Instant upTo) implements Operation<BatchResult> {}

    /**
     * How far a batch came. Unless it {@code isWhole}, the rest must be sent again.
     *
     * @param position that of the log's bookmark
     * @param taken how many items, from the first, are on the log
     * @param hasWaited whether this reply was kept back for other sources, so that the rest may come at once
     * @param refusal why the item after those will never be taken, if so
     */
    record BatchResult(
            long position,
            int taken,
            boolean isWhole,
            boolean hasWaited,
            @Nullable String refusal) {}

    /** As {@link dev.bowline.core.internal.step.FeedHolds#renew}. */
    record RenewHolds(String source, int joining) implements Operation<Integer> {}

    /** As {@link Submission.SetBookmark}. The result is the source's bookmark once that is durable. */
    record SetBookmark(Bookmark bookmark, boolean replaces) implements Operation<Bookmark> {}

    /** Why emissions with this fingerprint would be refused under this id; empty if they would not. */
    record CheckId(String id, long fingerprint) implements Operation<String> {}

    /**
     * Facts from another partition, in order. The result is how many of them, from the first, are on the log.
     *
     * @param sent how many that partition has forwarded to this one so far
     */
    record Deliver(int from, long sent, List<Forward> forwards) implements Operation<Integer> {}

    /** Waits until all that the log has forwarded so far, from one key or with null from all, is on the other logs. */
    record AwaitForwarded(@Nullable String sender, long since) implements Operation<Forwarded> {}

    /**
     * The end of such a wait.
     *
     * @param nextOffset where the log ended when the wait began
     * @param crossingsMax the most {@linkplain dev.bowline.core.internal.log.Lineage#crossings crossings} of what it forwarded
     *     between the offset {@code since} and there
     */
    record Forwarded(long nextOffset, int crossingsMax) {}

    /** Loads this process's programme, if the log has another in force and its {@link Release} now says so. */
    record ReconsiderProgramme() implements Operation<Done> {}

    record ReadState(@Nullable String key) implements OnKey<KeyState> {}

    /** What a follower of the key has yet to be told. It is answered within some seconds, if only with nothing. */
    record AwaitText(String key, TextCursor cursor) implements OnKey<TextCursor.Step> {}

    record AwaitQuiescence(@Nullable String key) implements OnKeyOrAll<Quiescence> {}

    record Explain(@Nullable String key, int itemsMax) implements OnKeyOrAll<Reading> {}

    record ReadOverview(@Nullable String key) implements OnKeyOrAll<Overview> {}

    record ListWaiting(Waiting.Query query) implements OnKeyOrAll<Waiting> {
        @Override
        public @Nullable String key() {
            return query.key();
        }
    }

    /** The last of each source that a caller has used. */
    record ListBookmarks() implements Operation<List<Bookmark>> {}

    /** Removes the commits whose waves are all at or before this time. If it {@code sweeps}, it then deletes the blobs that no partition needs. */
    record TrimLog(Instant cutoff, boolean sweeps) implements Operation<Trim> {}

    /** Answered at once, whatever the log is doing, and also after its end. */
    record ReadHealth() implements Operation<Health> {}

    /** The head once all that was submitted before is durable. */
    record ReadHead() implements Operation<Head> {}

    /** The head once it has passed this commit. If the machine stops first, it is a head that has not. */
    record AwaitHeadAfter(long sequence) implements Operation<Head> {}
}
