package dev.bowline.cluster.internal;

import dev.bowline.config.Programme;
import dev.bowline.core.Emission;
import dev.bowline.core.internal.Partition;
import dev.bowline.core.internal.definition.Definition;
import dev.bowline.core.internal.log.Submission;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * How a machine's keys are spread over its logs.
 *
 * @param forwards whether its programme may write on a key of another log
 */
record Partitioning(int count, boolean forwards) {
    /** With no programme, the definitions in force are not known here, so they may. */
    static Partitioning of(int count, Optional<Programme> programme) {
        return new Partitioning(
                count,
                count > 1
                        && programme
                                .map(known -> known.definitions().stream()
                                        .map(Definition::parse)
                                        .anyMatch(Definition::publishesAcrossKeys))
                                .orElse(true));
    }

    int of(@Nullable String key) {
        return Partition.indexOf(key, count);
    }

    /** The emissions of each partition, in their order; the partition of the first emission comes first. */
    Map<Integer, List<Emission>> split(List<Emission> emissions) {
        return emissions.isEmpty()
                ? Map.of(0, emissions)
                : emissions.stream()
                        .collect(Collectors.groupingBy(
                                emission -> of(emission.key()), LinkedHashMap::new, Collectors.toList()));
    }

    /** Why a caller may not submit this to a machine with several logs, if so. */
    Optional<String> problemWith(Submission.Emissions submission) {
        if (submission.bookmark() != null) {
            return Optional.of("a bookmark belongs to one log; submit it to one of partitions()");
        }
        return submission.emissions().stream().anyMatch(Partitioning::isForAllKeys)
                ? Optional.of("a definition with no key would reach one partition only; put it in the programme")
                : Optional.empty();
    }

    /** Why a caller may not submit this to that one log, if so. */
    Optional<String> problemWith(Submission.Emissions submission, int partition) {
        return submission.emissions().stream()
                .filter(emission -> count > 1 && !isForAllKeys(emission) && of(emission.key()) != partition)
                .findFirst()
                .map(stray -> "the key " + stray.key() + " belongs to partition " + of(stray.key()) + ", and not to "
                        + partition + "; submit it to partitionOf(key), or to the whole machine");
    }

    private static boolean isForAllKeys(Emission emission) {
        return emission.kind().isDefinition() && emission.key() == null;
    }
}
