package dev.bowline.cluster.internal;

import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.ConfigFactory;
import dev.bowline.actors.Feed;
import dev.bowline.actors.Machine;
import dev.bowline.actors.MachineException;
import dev.bowline.actors.MemoryDisk;
import dev.bowline.actors.SteppedSystem;
import dev.bowline.core.Emission;
import dev.bowline.core.Trace;
import dev.bowline.core.internal.Partition;
import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.Stages;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.pekko.Done;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every node feeds the same source into a simulated cluster, whose partitions move, fail and lose messages meanwhile. */
class FeedSimulationTest {
    private static final long SEEDS = Long.getLong("bowline.seeds", Boolean.getBoolean("bowline.thorough") ? 8 : 1);
    private static final int END = 240;

    private final List<Feed.Item> source = new ArrayList<>();
    private final Set<Long> refused = new TreeSet<>();
    private final List<Throwable> failures = new ArrayList<>();
    private SplittableRandom random;
    private SimulatedCluster cluster;
    private boolean isFed;

    static LongStream seeds() {
        return LongStream.range(0, SEEDS);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void eachItemIsTakenOnceAndInOrderAndItsTraceCrossesPartitions(long seed) {
        random = new SplittableRandom(seed);
        SteppedSystem stepped = SteppedSystem.seeded(seed);
        String settings =
                "cluster.partitions = 4, cluster.resend-after = 2s, journal.restarts-max = 1000, journal.snapshot-every = 9000";
        cluster = new SimulatedCluster(
                stepped, ConfigFactory.parseString(settings).atKey("bowline"), random.split(), event -> {});
        for (int position = 0; position < END; position += random.nextInt(1, 4)) {
            source.add(itemAt(position));
        }
        try {
            IntStream.range(0, 3).forEach(node -> addNode());
            for (int step = 0; step < 2000 && !isFed; step++) {
                makeTrouble();
                cluster.time.pass(Duration.ofMillis(random.nextInt(random.nextBoolean() ? 5 : 1500)));
            }
            cluster.weather.storm(0);
            cluster.disks.forEach(MemoryDisk::mend);
            cluster.time.pass(Duration.ofSeconds(90));
        } finally {
            cluster.endAll();
        }
        stepped.runUntilIdle();
        assertThat(isFed).isTrue();
        assertThat(failures).allMatch(MachineException.class::isInstance);
        audit(new Logs(cluster.disks));
    }

    @Test
    void aPartitionThatWaitsEndsNoHoldOnAnother() {
        SteppedSystem stepped = SteppedSystem.seeded(1);
        String settings = "cluster.partitions = 2, deadline-hold = 5s, journal.restarts-max = 1000";
        cluster = new SimulatedCluster(
                stepped, ConfigFactory.parseString(settings).atKey("bowline"), new SplittableRandom(1), event -> {});
        try {
            cluster.addNode();
            Machine machine = cluster.living().get(0).machine;
            Feed feed = stepped.await(machine.feed("payments", "payments", 0));
            Feed.Refusals none = (item, reason) -> null;
            Instant taken = cluster.time.now();
            stepped.await(feed.send(List.of(), 0, taken, none));
            stepped.await(machine.emit(Emission.fact("order", "in.order", Map.of("serial", 1))));
            CompletableFuture<Boolean> mended = new CompletableFuture<>();
            cluster.time.after(Market.DEADLINE.multipliedBy(3), () -> mended.complete(true));
            Emission bad = Emission.fact(
                    Market.ACCOUNTS.stream()
                            .filter(key -> Partition.indexOf(key, 2) != Partition.indexOf("order", 2))
                            .findFirst()
                            .orElseThrow(),
                    "in.unknown",
                    Map.of());

            stepped.await(feed.send(
                    List.of(new Feed.Item(0, taken, List.of(bad), Trace.NONE)), 1, taken, (item, reason) -> mended));
            Emission payment = Emission.fact("order", "in.payment", Map.of("serial", 2));
            stepped.await(
                    feed.send(List.of(new Feed.Item(1, taken, List.of(payment), Trace.NONE)), 2, Instant.MAX, none));
        } finally {
            cluster.endAll();
        }
        stepped.runUntilIdle();
        assertThat(new Logs(cluster.disks).on("order").map(Logs.Logged::type))
                .contains("timer.cancelled")
                .doesNotContain("timer.fired");
    }

    /** One in ten has a type that the programme does not take. */
    private Feed.Item itemAt(int position) {
        JsonObject route =
                JsonObject.of("first", account(), "second", account()).with("third", account());
        List<Emission> tours = Stream.generate(this::account)
                .limit(random.nextInt(1, 3))
                .map(home -> Emission.fact(
                        home,
                        position % 10 == 3 ? "in.unknown" : "in.tour",
                        route.with("home", home).with("serial", position)))
                .toList();
        return new Feed.Item(position, Instant.EPOCH, tours, new Trace(Map.of("serial", String.valueOf(position))));
    }

    private String account() {
        return Market.ACCOUNTS.get(random.nextInt(Market.ACCOUNTS.size()));
    }

    private void addNode() {
        cluster.addNode();
        Machine machine = cluster.living().get(cluster.living().size() - 1).machine;
        machine.feed("tours", "tours", 0).thenCompose(this::sendOn).exceptionally(problem -> {
            failures.add(Stages.causeOf(problem));
            return null;
        });
    }

    private CompletionStage<Done> sendOn(Feed feed) {
        long from = feed.position();
        if (from == END) {
            isFed = true;
            return feed.send(List.of(), END, Instant.MAX, (item, reason) -> null);
        }
        long next = Math.min(END, from + random.nextInt(1, 14));
        List<Feed.Item> items = source.stream()
                .filter(item -> item.position() >= from && item.position() < next)
                .toList();
        CompletableFuture<Done> rested = new CompletableFuture<>();
        cluster.time.after(Duration.ofMillis(random.nextInt(800)), () -> rested.complete(Done.done()));
        return feed.send(
                        items,
                        next,
                        Instant.EPOCH,
                        (item, reason) -> CompletableFuture.completedStage(refused.add(item.position())))
                .thenCompose(sent -> rested)
                .thenCompose(done -> sendOn(feed));
    }

    private void makeTrouble() {
        int partition = random.nextInt(cluster.disks.size());
        switch (random.nextInt(16)) {
            case 0, 1 -> cluster.weather.storm(random.nextBoolean() ? 0 : 10);
            case 2 -> cluster.move(partition);
            case 3, 4 ->
                cluster.disks
                        .get(partition)
                        .arm(random.nextBoolean() ? MemoryDisk.Fault.WRITE_LOST : MemoryDisk.Fault.WRITE_LANDED, 1);
            case 5 -> cluster.weather.echo();
            case 6 -> {
                if (cluster.hosts().size() > 2) {
                    cluster.kill(cluster.hosts().get(0), Duration.ofSeconds(3));
                    addNode();
                }
            }
            default -> {}
        }
    }

    private void audit(Logs logs) {
        Map<Boolean, List<Feed.Item>> byFault =
                source.stream().collect(Collectors.partitioningBy(item -> item.position() % 10 == 3));
        assertThat(refused)
                .containsExactlyElementsOf(
                        byFault.get(true).stream().map(Feed.Item::position).toList());
        List<Emission> wanted = byFault.get(false).stream()
                .flatMap(item -> item.emissions().stream())
                .toList();
        for (String account : Market.ACCOUNTS) {
            assertThat(logs.on(account)
                            .filter(logged -> logged.type().startsWith("in."))
                            .map(logged -> logged.tuple().emission()))
                    .containsExactlyElementsOf(wanted.stream()
                            .filter(tour -> account.equals(tour.key()))
                            .toList());
        }
        assertThat(logs.all().filter(logged -> logged.type().equals("hop.4")))
                .hasSameSizeAs(wanted)
                .allSatisfy(logged -> assertThat(logged.wave().trace().headers())
                        .isEqualTo(Map.of("serial", String.valueOf(Market.serialOf(logged.tuple())))));
    }
}
