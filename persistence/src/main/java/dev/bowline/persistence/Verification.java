package dev.bowline.persistence;

import dev.bowline.core.Strategies;
import dev.bowline.core.internal.step.MachineState;
import dev.bowline.persistence.internal.JournalReader;
import dev.bowline.persistence.internal.NamedBlobs;
import dev.bowline.persistence.internal.Rebuild;
import dev.bowline.persistence.internal.Snapshot;
import java.util.List;
import java.util.Optional;

/**
 * What a check of a journal found. Damage to the journal itself is not in here: that ends the check with a {@link
 * dev.bowline.core.DamagedJournalException}.
 *
 * @param diverged for each deterministic knot or bind that does not give what the log holds, a sentence
 * @param unchecked the same for knots whose strategy or integrator may be the host's own, and so is not at hand
 * @param overruled where a commit that an earlier release or an import wrote differs from today's replay. The log wins there
 * @param badBlobs a sentence for each blob that the log names and that is damaged, or is missing though a graph stored it
 * @param badSnapshot why the snapshot is unusable; a start would then replay from the last checkpoint
 */
public record Verification(
        long commits,
        long tuples,
        int blobs,
        List<String> diverged,
        List<String> unchecked,
        List<String> overruled,
        List<String> badBlobs,
        Optional<String> badSnapshot) {

    /** Checks every checksum, offset and blob, and that replay from the last checkpoint gives the log. For a copy, {@code named} knows the blobs that its source had. */
    static Verification of(JournalReader journal, Strategies strategies, NamedBlobs named) {
        Optional<String> badSnapshot = Snapshot.problemIn(journal);
        long last = journal.source().highest();
        journal.entries(1, last, 0).forEachOrdered(entry -> named.note(entry.tuple()));
        Rebuild rebuild = new Rebuild(journal, strategies, 1, Optional.empty(), last);
        MachineState state = rebuild.replayTo(last, change -> {});
        NamedBlobs.Checked blobs = named.readFrom(journal.blobs(), content -> {});
        return new Verification(
                last,
                state.log().nextOffset(),
                blobs.count(),
                rebuild.diverged(state::isBuiltIn),
                rebuild.diverged(id -> !state.isBuiltIn(id)),
                rebuild.overruled(),
                blobs.problems(),
                badSnapshot);
    }
}
