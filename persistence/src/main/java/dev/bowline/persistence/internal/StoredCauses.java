package dev.bowline.persistence.internal;

import dev.bowline.core.Strategies;
import dev.bowline.core.internal.read.CausesAcross;
import dev.bowline.core.reading.CauseFinder;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Follows causes through a log at rest, and on into its machine's other partitions if they are all in the same archive. */
public final class StoredCauses implements AutoCloseable {
    private final Archive archive;
    private final JournalReader own;
    private final Strategies strategies;
    private @Nullable MachineCut machine;

    public StoredCauses(Archive archive, JournalReader own, Strategies strategies) {
        this.archive = archive;
        this.own = own;
        this.strategies = strategies;
    }

    public List<CauseFinder.Step> chain(long offset) {
        LogIds.Parsed partition = LogIds.parse(own.machineId()).orElse(null);
        if (partition == null) {
            return within(own, offset);
        }
        String machineId = partition.machineId();
        List<String> here = archive.logsOf(machineId);
        int count = here.equals(LogIds.of(machineId, here.size())) ? here.size() : 0;
        return CausesAcross.chain(
                partition.index(),
                offset,
                Integer.MAX_VALUE,
                (index, at, stepsMax) -> index == partition.index()
                        ? within(own, at)
                        : index < count ? within(other(machineId, index), at) : List.of(),
                index -> LogIds.ofPartition(machineId, index));
    }

    private JournalReader other(String machineId, int index) {
        if (machine == null) {
            machine = archive.cut(machineId);
        }
        return machine.logs().get(index).reader();
    }

    private List<CauseFinder.Step> within(JournalReader log, long offset) {
        return new StoredHistory(log, strategies, log.source().highest()).causes(offset, Integer.MAX_VALUE);
    }

    /** It leaves open the log that it was given. */
    @Override
    public void close() {
        Optional.ofNullable(machine).ifPresent(MachineCut::close);
    }
}
