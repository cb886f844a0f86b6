package dev.bowline.persistence.internal;

import dev.bowline.core.DamagedJournalException;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.Partition;
import dev.bowline.core.internal.log.Forwards;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Checks that some logs are all the partitions of one machine, as they were at one moment. */
final class PartitionCheck {
    /** What one log says of another: how many facts it has sent there, knows to be there, and has had from there. */
    record Link(long sent, long delivered, long received) {
        static List<Link> allIn(Forwards forwards, int count) {
            return IntStream.range(0, count)
                    .mapToObj(other ->
                            new Link(forwards.sent(other), forwards.delivered(other), forwards.received(other)))
                    .toList();
        }
    }

    private static final class Evidence {
        /** The counts of partitions under which all its keys are its own. None, if a caller put others there by hand. */
        final BitSet counts = new BitSet();

        @Nullable
        Partition declared;

        List<Link> links = List.of();
    }

    private final String machineId;
    private final List<Evidence> logs = new ArrayList<>();

    PartitionCheck(String machineId, int count) {
        this.machineId = machineId;
        for (int index = 0; index < count; index++) {
            Evidence log = new Evidence();
            log.counts.set(Math.max(2, index + 1), Partition.COUNT_MAX + 1);
            logs.add(log);
        }
    }

    /** Takes the next tuple of one log. */
    void note(int index, Tuple tuple) {
        Evidence log = logs.get(index);
        if (tuple.isFact(FactTypes.PARTITION)) {
            Partition.in(tuple.fact().data()).ifPresent(partition -> log.declared = partition);
        } else if (log.declared == null && tuple.key() != null) {
            for (int count = log.counts.nextSetBit(0); count >= 0; count = log.counts.nextSetBit(count + 1)) {
                log.counts.set(count, Partition.indexOf(tuple.key(), count) == index);
            }
        }
    }

    /** For a log from which the fact that says so may have been trimmed. */
    void noteDeclared(int index, Partition partition) {
        if (partition.count() > 1) {
            logs.get(index).declared = partition;
        }
    }

    void noteLinks(int index, List<Link> links) {
        logs.get(index).links = links;
    }

    /**
     * Throws a {@link DamagedJournalException} unless they are.
     *
     * @param countIsKnown whether it is on record, outside the logs, that there are no more
     * @param stated how many the operator says that there are
     */
    void require(boolean countIsKnown, OptionalInt stated) {
        boolean declared = false;
        for (int index = 0; index < logs.size(); index++) {
            Partition own = logs.get(index).declared;
            if (own != null) {
                declared = true;
                if (own.index() != index) {
                    throw mismatch(idOf(index) + " holds the log of " + own);
                }
                requireCount(own.count(), idOf(index) + " is " + own);
            }
        }
        if (!countIsKnown && !declared) {
            stated.ifPresent(count -> requireCount(count, "the settings give it " + count));
        }
        requireKeysInPlace();
        if (!countIsKnown && !declared && stated.isEmpty()) {
            requireNoGreaterCount();
        }
        requireLinksAgree();
    }

    private void requireCount(int count, String reason) {
        if (count > logs.size()) {
            List<String> missing =
                    IntStream.range(logs.size(), count).mapToObj(this::idOf).toList();
            throw lacking(machineId, missing, reason);
        } else if (count < logs.size()) {
            throw mismatch("there are " + logs.size() + ", but " + reason);
        }
    }

    private void requireKeysInPlace() {
        BitSet common = commonCounts();
        for (int index = 0; index < logs.size(); index++) {
            Evidence log = logs.get(index);
            if (log.declared == null && !log.counts.isEmpty() && !log.counts.get(logs.size())) {
                BitSet counts = common.isEmpty() ? log.counts : common;
                int greater = counts.nextSetBit(logs.size());
                int count = greater < 0 ? counts.previousSetBit(logs.size()) : greater;
                requireCount(count, "the keys in " + idOf(index) + " are those of a machine with " + count);
            }
        }
    }

    private BitSet commonCounts() {
        BitSet common = new BitSet();
        common.set(2, Partition.COUNT_MAX + 1);
        logs.stream().filter(log -> !log.counts.isEmpty()).forEach(log -> common.and(log.counts));
        return common;
    }

    /** The first half of a machine's partitions have keys that would also suit a machine of half its size. */
    private void requireNoGreaterCount() {
        int greater = commonCounts().nextSetBit(logs.size() + 1);
        if (greater >= 0) {
            throw new DamagedJournalException("the machine " + machineId + " may lack " + idOf(logs.size())
                    + " and more: its partitions were backed up one at a time, and their keys would also suit a machine with "
                    + greater + ". If it had only " + logs.size()
                    + ", give settings with bowline.cluster.partitions = " + logs.size());
        }
    }

    private void requireLinksAgree() {
        for (int from = 0; from < logs.size(); from++) {
            for (int to = 0; to < logs.size(); to++) {
                Link sender = logs.get(from).links.get(to);
                long received = logs.get(to).links.get(from).received();
                if (received < sender.delivered()) {
                    throw outOfStep(
                            to,
                            "has " + received + " facts from " + idOf(from) + ", which has delivered "
                                    + sender.delivered() + " to it");
                } else if (received > sender.sent()) {
                    throw outOfStep(
                            from,
                            "has sent " + sender.sent() + " facts to " + idOf(to) + ", which has " + received
                                    + " from it");
                }
            }
        }
    }

    private DamagedJournalException outOfStep(int behind, String problem) {
        return new DamagedJournalException(idOf(behind) + " " + problem + ". So " + idOf(behind)
                + " has lost commits, or was backed up at an earlier moment. Restore a backup of the whole machine");
    }

    static DamagedJournalException lacking(String machineId, List<String> logIds, String reason) {
        return new DamagedJournalException(
                "the machine " + machineId + " lacks the partitions " + logIds + ": " + reason);
    }

    private DamagedJournalException mismatch(String problem) {
        return new DamagedJournalException("the partitions of " + machineId + " are not one machine's: " + problem);
    }

    private String idOf(int index) {
        return LogIds.ofPartition(machineId, index);
    }
}
