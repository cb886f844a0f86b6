package dev.bowline.persistence.internal;

import dev.bowline.core.Strategies;
import dev.bowline.core.internal.log.RequestRows;
import dev.bowline.core.internal.step.MachineState;
import dev.bowline.persistence.Verification;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.LongStream;

/**
 * Checks every checksum, offset, checkpoint, kept request and blob of a machine, that replay gives each log as far back as it can be
 * replayed, and that the logs agree.
 */
public final class MachineCheck {
    private final MachineCut machine;
    private final Strategies strategies;
    private final NamedBlobs named;
    private final PartitionCheck partitions;
    private final List<String> diverged = new ArrayList<>();
    private final List<String> unchecked = new ArrayList<>();
    private final List<String> overruled = new ArrayList<>();
    private final List<String> badSnapshots = new ArrayList<>();
    private long commits;
    private long tuples;
    private int checkpoints;
    private long keptRequests;
    private long firstOffset = Long.MAX_VALUE;

    /** For a copy, {@code named} knows the blobs that its source had. */
    public static Verification of(
            MachineCut machine, Strategies strategies, NamedBlobs named, OptionalInt statedPartitions) {
        return new MachineCheck(machine, strategies, named).run(statedPartitions);
    }

    private MachineCheck(MachineCut machine, Strategies strategies, NamedBlobs named) {
        this.machine = machine;
        this.strategies = strategies;
        this.named = named;
        this.partitions = new PartitionCheck(machine.machineId(), machine.logs().size());
    }

    private Verification run(OptionalInt statedPartitions) {
        machine.forEachLog(named, this::check);
        if (machine.isPartitioned()) {
            partitions.require(machine.countIsKnown(), statedPartitions);
        }
        NamedBlobs.Checked blobs = machine.readBlobs(named, content -> {});
        return new Verification(
                commits,
                tuples,
                blobs.count(),
                checkpoints,
                keptRequests,
                firstOffset,
                List.copyOf(diverged),
                List.copyOf(unchecked),
                List.copyOf(overruled),
                blobs.problems(),
                badSnapshots.isEmpty() ? Optional.empty() : Optional.of(String.join("; ", badSnapshots)));
    }

    private void check(MachineCut.Log log, int index) {
        JournalReader journal = log.reader();
        String label = machine.labelOf(log);
        Snapshot.problemIn(journal).ifPresent(problem -> badSnapshots.add(label + problem));
        checkCheckpoints(log);
        LongStream.Builder kept = LongStream.builder();
        log.keptRequests().forEachOrdered(entry -> {
            named.note(entry.tuple());
            kept.add(entry.offset());
            keptRequests++;
        });
        journal.entries(log.start().commit(), log.head(), log.start().offset()).forEachOrdered(entry -> {
            named.note(entry.tuple());
            if (machine.isPartitioned()) {
                partitions.note(index, entry.tuple());
            }
        });
        Rebuild rebuild = Rebuild.fromEarliest(journal, strategies, log.head());
        MachineState state = rebuild.replayTo(log.head(), change -> {});
        if (log.start().isTrimmed()) {
            requireKept(state, log.start(), kept.build().toArray());
            partitions.noteDeclared(index, state.partition());
        }
        partitions.noteLinks(
                index,
                PartitionCheck.Link.allIn(
                        state.log().ledger().forwards(), machine.logs().size()));
        firstOffset = Math.min(firstOffset, log.start().offset());
        commits += log.head() - log.start().removed().sequence();
        tuples += state.log().nextOffset() - log.start().offset();
        rebuild.diverged(state::isBuiltIn).forEach(sentence -> diverged.add(label + sentence));
        rebuild.diverged(id -> !state.isBuiltIn(id)).forEach(sentence -> unchecked.add(label + sentence));
        rebuild.overruled().forEach(sentence -> overruled.add(label + sentence));
    }

    private void checkCheckpoints(MachineCut.Log log) {
        log.reader().trimTables().map(TrimTables::checkpoints).ifPresent(stored -> {
            stored.all(damage -> {
                throw damage;
            });
            for (Checkpoints.Label label : log.checkpoints()) {
                stored.load(label).ifPresent(checkpoint -> {
                    checkpoint.requireCutAt(log.stampAt(label.sequence()), label.name());
                    named.noteState(checkpoint.rows(), label.nextOffset());
                    checkpoints++;
                });
            }
        });
    }

    private static void requireKept(MachineState state, LogStart start, long[] kept) {
        RequestRows.watching(state.log().cut(), offset -> {
                    if (offset < start.offset() && Arrays.binarySearch(kept, offset) < 0) {
                        throw KeptRequests.missing(offset);
                    }
                })
                .writeTo(row -> {});
    }
}
