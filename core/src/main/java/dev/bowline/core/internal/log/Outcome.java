package dev.bowline.core.internal.log;

import dev.bowline.core.DefinitionId;
import dev.bowline.core.internal.Rows;
import dev.bowline.core.internal.read.Deferred;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What became of a submission. */
public sealed interface Outcome {
    /** Its emissions are on the log from this offset on; there may be none. */
    record Appended(long firstOffset, int count) implements Outcome {}

    /** It left no trace. */
    record Rejected(String reason) implements Outcome {}

    /** The machine has no room for it now. It left no trace. */
    record Full(String reason) implements Outcome {}

    /**
     * Its source took it after a deadline on its key that is being held back, or has yet to hear of a refusal or a gap before it. It left no
     * trace, and must come again.
     */
    record Postponed() implements Outcome {}

    /** The answer to a {@link Submission.Question}. */
    record Answered(Deferred<?> answer) implements Outcome {}

    /** The state after this commit; nothing if a knot cannot save its clews, which is then named. */
    record Cut(
            CommitStamp commit,
            Optional<Rows> state,
            @Nullable DefinitionId withoutCodec) implements Outcome {}
}
