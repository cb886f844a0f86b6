package dev.bowline.cluster.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.bowline.core.DefinitionId;
import dev.bowline.core.Emission;
import dev.bowline.core.internal.definition.Definition;
import dev.bowline.core.internal.log.Submission;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Which log holds a key, and what cannot be spread over several. */
record Partitioning(int count) {
    /** CRC-32C of the key in UTF-8, modulo the count; 0 for no key. Stored logs depend on it, so it must never change. */
    int of(@Nullable String key) {
        CRC32C hash = new CRC32C();
        hash.update(requireNonNullElse(key, "").getBytes(UTF_8));
        return (int) (hash.getValue() % count);
    }

    /** The emissions of each partition, in their order; the partition of the first emission comes first. */
    Map<Integer, List<Emission>> split(List<Emission> emissions) {
        return emissions.isEmpty()
                ? Map.of(0, emissions)
                : emissions.stream()
                        .collect(Collectors.groupingBy(
                                emission -> of(emission.key()), LinkedHashMap::new, Collectors.toList()));
    }

    /** Why a programme with these definitions cannot be partitioned, if it cannot. */
    Optional<String> problemWith(List<Emission> definitions) {
        List<String> binds = definitions.stream()
                .filter(definition -> count > 1
                        && definition.kind().isDefinition()
                        && Definition.parse(definition).publishesAcrossKeys())
                .map(definition -> DefinitionId.definedBy(definition).id())
                .toList();
        return binds.isEmpty()
                ? Optional.empty()
                : Optional.of("the binds " + binds + " publish on other keys, which may be in other partitions;"
                        + " remove their `key`, or set bowline.cluster.partitions = 1");
    }

    /** Why a caller may not submit this to a machine with several logs, if so. */
    Optional<String> problemWith(Submission.Emissions submission) {
        if (submission.bookmark() != null) {
            return Optional.of("a bookmark belongs to one log; submit it to one of partitions()");
        } else if (submission.emissions().stream()
                .anyMatch(emission -> emission.kind().isDefinition() && emission.key() == null)) {
            return Optional.of("a definition with no key would reach one partition only; put it in the programme");
        }
        return problemWith(submission.emissions());
    }
}
