package dev.bowline.persistence;

import java.util.List;
import java.util.Optional;

/**
 * What a check of a journal found. For a partitioned machine the counts are sums, and each sentence starts with its
 * partition. Damage to the journal itself is not in here: that ends the check with a {@link
 * dev.bowline.core.DamagedJournalException}.
 *
 * @param commits those that are kept, and likewise the tuples
 * @param checkpoints those that trims stored, and likewise the kept requests
 * @param firstOffset the first that is kept; the least of them if there are partitions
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
        int checkpoints,
        long keptRequests,
        long firstOffset,
        List<String> diverged,
        List<String> unchecked,
        List<String> overruled,
        List<String> badBlobs,
        Optional<String> badSnapshot) {}
