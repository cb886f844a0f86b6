package dev.bowline.actors.internal;

import dev.bowline.actors.Health;
import dev.bowline.actors.Intervention;
import dev.bowline.actors.Quiescence;
import dev.bowline.actors.Reply;
import dev.bowline.core.Bookmark;
import dev.bowline.core.internal.Limits;
import dev.bowline.core.internal.Reasons;
import dev.bowline.core.internal.log.Admission;
import dev.bowline.core.internal.log.Submission;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonException;
import dev.bowline.core.reading.KeyState;
import dev.bowline.core.reading.Overview;
import dev.bowline.core.reading.Reading;
import dev.bowline.core.reading.Waiting;
import java.util.List;
import java.util.Optional;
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
    sealed interface Write extends Operation<Reply> {}

    /** A caller's submission. */
    record Append(Submission.Emissions submission) implements Write {}

    /** Submissions in order, each with its own reply. The caller bounds what it has under way, so a full inbox takes them too. */
    record AppendEach(List<Submission.Emissions> submissions) implements Operation<List<Reply>> {}

    record Intervene(@Nullable String id, Intervention intervention) implements Write, OnKey<Reply> {
        @Override
        public @Nullable String key() {
            return intervention.key();
        }

        /** Why it is refused before the log sees it, if it is. */
        public Optional<String> problem() {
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
            }
            return intervention instanceof Intervention.Dismiss dismiss
                    ? JsonArray.of("dismiss", key(), dismiss.offset())
                    : JsonArray.of("cancel", key());
        }
    }

    record ReadState(@Nullable String key) implements OnKey<KeyState> {}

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

    /** Answered at once, whatever the log is doing, and also after its end. */
    record ReadHealth() implements Operation<Health> {}

    /** The head once all that was submitted before is durable. */
    record ReadHead() implements Operation<Head> {}

    /** The head once it has passed this commit. If the machine stops first, it is a head that has not. */
    record AwaitHeadAfter(long sequence) implements Operation<Head> {}
}
