package dev.bowline.cluster.internal;

import dev.bowline.actors.Audit;
import dev.bowline.actors.MemoryDisk;
import dev.bowline.core.Emission;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.Partition;
import dev.bowline.core.internal.log.Wave;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The logs of a simulated cluster that has ended, for its audits to look things up in. */
final class Logs {
    /** A tuple, and where it is. */
    record Logged(int partition, Wave wave, Tuple tuple) {
        String type() {
            return Audit.typeOf(tuple);
        }

        long offset() {
            return tuple.offset();
        }

        Instant time() {
            return wave.time();
        }

        /** Whether it was there when the logs had these sizes. */
        boolean isWithin(List<Integer> logSizes) {
            return tuple.offset() < logSizes.get(partition);
        }
    }

    final List<MemoryDisk> disks;

    private final List<Logged> all = new ArrayList<>();
    private final Map<Long, List<Logged>> bySerial;

    Logs(List<MemoryDisk> disks) {
        this.disks = disks;
        for (int index = 0; index < disks.size(); index++) {
            int partition = index;
            disks.get(index).commits().stream()
                    .flatMap(commit -> commit.waves().stream())
                    .forEach(wave ->
                            wave.entries().forEach(entry -> all.add(new Logged(partition, wave, entry.tuple()))));
        }
        this.bySerial = all.stream().collect(Collectors.groupingBy(logged -> Market.serialOf(logged.tuple())));
    }

    /** One log after another. */
    Stream<Logged> all() {
        return all.stream();
    }

    Stream<Logged> on(String key) {
        return all().filter(logged -> key.equals(logged.tuple().key()));
    }

    int partitionOf(String key) {
        return Partition.indexOf(key, disks.size());
    }

    /** Wherever a caller's fact is. */
    List<Logged> copiesOf(Emission fact) {
        return ofTypes(fact, "in.");
    }

    /** What binds have written because of a caller's fact. */
    List<Logged> hopsOf(Emission fact) {
        return ofTypes(fact, "hop.");
    }

    private List<Logged> ofTypes(Emission fact, String prefix) {
        return bySerial.getOrDefault(Market.serialOf(fact), List.of()).stream()
                .filter(logged -> logged.type().startsWith(prefix))
                .toList();
    }

    /** The first tuple of each wave that has this submission id. */
    List<Logged> wavesOf(String id) {
        return all().filter(logged -> id.equals(logged.wave().id())
                        && logged.offset() == logged.wave().firstOffset())
                .toList();
    }
}
