package dev.bowline.persistence.internal;

import dev.bowline.core.Strategies;
import dev.bowline.core.internal.read.CausesAcross;
import dev.bowline.core.reading.CauseFinder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;

/** Follows causes through a log at rest, and on into those of its machine's other partitions that are in the same archive. */
public final class StoredCauses implements AutoCloseable {
    /** Each takes a file or a connection. */
    private static final int OPEN_MAX = 32;

    private final Archive archive;
    private final JournalReader own;
    private final Strategies strategies;
    private final Map<String, JournalReader> others = new HashMap<>();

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
        Set<String> here = Set.copyOf(archive.logsOf(partition.machineId()));
        IntFunction<String> idOf = index -> LogIds.ofPartition(partition.machineId(), index);
        return CausesAcross.chain(
                partition.index(),
                offset,
                Integer.MAX_VALUE,
                (index, at, stepsMax) -> index == partition.index()
                        ? within(own, at)
                        : here.contains(idOf.apply(index)) ? within(other(idOf.apply(index)), at) : List.of(),
                idOf);
    }

    private JournalReader other(String logId) {
        if (others.size() == OPEN_MAX && !others.containsKey(logId)) {
            close();
        }
        return others.computeIfAbsent(logId, archive::read);
    }

    private List<CauseFinder.Step> within(JournalReader log, long offset) {
        return new StoredHistory(log, strategies, log.source().highest()).causes(offset, Integer.MAX_VALUE);
    }

    /** It leaves open the log that it was given. */
    @Override
    public void close() {
        others.values().forEach(JournalReader::close);
        others.clear();
    }
}
