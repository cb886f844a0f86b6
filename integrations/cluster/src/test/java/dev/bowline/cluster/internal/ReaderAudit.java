package dev.bowline.cluster.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.actors.Delivery;
import dev.bowline.actors.MemoryDisk;
import dev.bowline.actors.NamedReader;
import dev.bowline.actors.Receiver;
import dev.bowline.core.Kind;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.FactTypes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A named reader of each sort for a simulated cluster, both of which fail now and then, and the check of what they got. */
final class ReaderAudit {
    private final SplittableRandom random;
    private final Consumer<String> seen;
    private final Map<String, Downstream> byLog = new HashMap<>();

    private static final class Downstream {
        final Set<Tuple> handled = new LinkedHashSet<>();
        final List<Tuple> taken = new ArrayList<>();
        Optional<String> position = Optional.empty();
        int lastOpened;
    }

    ReaderAudit(SplittableRandom random, Consumer<String> seen) {
        this.random = random;
        this.seen = seen;
    }

    List<NamedReader> all() {
        return List.of(
                NamedReader.of("each", this::handle).concurrency(3), NamedReader.inBatches("batches", this::open));
    }

    private Downstream of(String log) {
        return byLog.computeIfAbsent(log, unused -> new Downstream());
    }

    private void handle(Delivery delivery) {
        failSometimes("reader failed");
        if (!of(delivery.log()).handled.add(delivery.tuple())) {
            seen.accept("reader repeated");
        }
    }

    /** Each fences those before it, as a transactional producer does. */
    private Receiver open(String log) {
        Downstream downstream = of(log);
        int number = ++downstream.lastOpened;
        Optional<String> found = downstream.position;
        return new Receiver() {
            @Override
            public Optional<String> position() {
                return found;
            }

            @Override
            public void take(List<Delivery> batch, String position) {
                if (number != downstream.lastOpened) {
                    throw new IllegalStateException("fenced");
                }
                failSometimes("batch lost");
                batch.forEach(delivery -> downstream.taken.add(delivery.tuple()));
                downstream.position = Optional.of(position);
                failSometimes("batch landed");
            }
        };
    }

    private void failSometimes(String how) {
        if (random.nextInt(30) == 0) {
            seen.accept(how);
            throw new IllegalStateException(how);
        }
    }

    boolean haveAllOf(List<MemoryDisk> disks) {
        return IntStream.range(0, disks.size()).allMatch(partition -> {
            Downstream got = of("log" + partition);
            return Math.min(got.handled.size(), got.taken.size())
                    >= factsOn(disks.get(partition)).size();
        });
    }

    /** At least once and in order for each key to the handler; exactly once and in log order to the receiver. */
    void eachFactCameInOrder(List<MemoryDisk> disks) {
        for (int partition = 0; partition < disks.size(); partition++) {
            Downstream got = of("log" + partition);
            List<Tuple> facts = factsOn(disks.get(partition));
            assertThat(got.taken).isEqualTo(facts);
            assertThat(byKey(List.copyOf(got.handled))).isEqualTo(byKey(facts));
        }
    }

    private static List<Tuple> factsOn(MemoryDisk disk) {
        return disk.tuples().stream()
                .filter(tuple -> tuple.kind() == Kind.FACT
                        && !FactTypes.isReserved(tuple.fact().type()))
                .toList();
    }

    private static Map<String, List<Tuple>> byKey(List<Tuple> facts) {
        return facts.stream().collect(Collectors.groupingBy(tuple -> String.valueOf(tuple.key())));
    }
}
