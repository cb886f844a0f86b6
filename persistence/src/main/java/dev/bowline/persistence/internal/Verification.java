package dev.bowline.persistence.internal;

import static java.util.Objects.requireNonNull;

import dev.bowline.core.BlobStore;
import dev.bowline.core.DamagedJournalException;
import dev.bowline.core.Strategies;
import dev.bowline.core.internal.log.Replay;
import dev.bowline.core.internal.processor.ActiveDefinition;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What a check of a machine's folder found. Damage to the journal itself is not in here: that ends the check with a
 * {@link DamagedJournalException}.
 *
 * @param diverged for each deterministic knot that does not give what the log holds, a sentence
 * @param unchecked the same for knots whose strategy or integrator may be the host's own, and so is not at hand
 * @param badBlobs a sentence for each blob that the log names and that is missing or damaged
 * @param badSnapshot why the snapshot is unusable; recovery would then replay the whole log
 */
public record Verification(
        long commits,
        long tuples,
        int blobs,
        List<String> diverged,
        List<String> unchecked,
        List<String> badBlobs,
        Optional<String> badSnapshot) {

    /** Checks every checksum, that commits and offsets are dense, that replay gives the log, and every blob. */
    public static Verification of(MachineFolder folder) {
        try (JournalReader journal = new JournalReader(folder)) {
            return of(journal, Strategies.standard());
        }
    }

    /** As the other {@code of}, with the host's own strategies at hand. */
    public static Verification of(JournalReader journal, Strategies strategies) {
        Optional<String> badSnapshot = snapshotProblem(journal);
        Replay replay = new Replay(strategies, 1);
        Map<String, Long> blobs = new LinkedHashMap<>();
        journal.read(new CommitCursor(1), journal.lastSequence(), commit -> {
            replay.apply(commit, change -> {});
            commit.tuples().forEach(tuple -> FileBlobStore.noteReferences(tuple, blobs));
        });
        Set<String> deterministic = replay.processor().members().stream()
                .filter(member ->
                        "deterministic".equals(member.definition().payload().text("strategy")))
                .map(ActiveDefinition::id)
                .collect(Collectors.toSet());
        Map<Boolean, List<String>> knots = replay.diverged().entrySet().stream()
                .collect(Collectors.partitioningBy(
                        knot -> deterministic.contains(knot.getKey()),
                        Collectors.mapping(
                                knot -> "knot " + knot.getKey() + " diverges from the log at offset " + knot.getValue(),
                                Collectors.toList())));
        return new Verification(
                replay.books().lastSequence(),
                replay.books().nextOffset(),
                blobs.size(),
                requireNonNull(knots.get(true)),
                requireNonNull(knots.get(false)),
                badBlobs(blobs, journal.blobs()),
                badSnapshot);
    }

    private static Optional<String> snapshotProblem(JournalReader journal) {
        try {
            journal.snapshot().map(stored -> Snapshot.decode(stored.bytes())).ifPresent(snapshot -> {
                snapshot.requireCutAt(journal.commit(snapshot.commit().sequence()));
                snapshot.rows().writeTo(row -> {});
            });
            return Optional.empty();
        } catch (DamagedJournalException | UncheckedIOException e) {
            return Optional.of(String.valueOf(e.getMessage()));
        }
    }

    private static List<String> badBlobs(Map<String, Long> named, BlobStore store) {
        List<String> bad = new ArrayList<>();
        named.forEach((digest, offset) -> {
            try {
                store.get(digest);
            } catch (UncheckedIOException e) {
                bad.add("offset " + offset + ": " + e.getMessage());
            }
        });
        return bad;
    }
}
