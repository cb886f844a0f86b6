package dev.bowline.cluster.internal;

import com.typesafe.config.Config;
import dev.bowline.actors.Blueprints;
import dev.bowline.actors.MemoryDisk;
import dev.bowline.actors.SteppedSystem;
import dev.bowline.actors.TrimmableDisk;
import dev.bowline.actors.VirtualTime;
import dev.bowline.actors.internal.Blueprint;
import dev.bowline.core.internal.log.LoadOptions;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.pekko.Done;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.Props;
import org.apache.pekko.actor.typed.javadsl.Adapter;
import org.apache.pekko.actor.typed.javadsl.Behaviors;

/** What Pekko's membership and sharding do for a machine: which nodes there are, and on which of them each partition runs. */
final class SimulatedCluster {
    private static final AtomicLong NAMES = new AtomicLong();

    /** One placing of a partition. */
    record Owner(SimulatedNode node, ActorRef<PartitionActor.Command> actor, CompletableFuture<Done> stopped) {}

    /** The members by name, and the owner of each partition that has one. */
    record View(Map<String, SimulatedNode> members, Map<Integer, Owner> owners) {}

    /** A span in which a partition could not write. */
    record Absence(int partition, Instant from, Instant to) {}

    final ActorSystem<?> system;
    final VirtualTime time;
    final Weather weather;
    final List<MemoryDisk> disks;
    final List<TrimmableDisk> trimmable;
    final ReaderAudit readers;
    final List<Absence> absences = new ArrayList<>();

    private final SplittableRandom random;
    private final Config settings;
    private final Consumer<String> seen;
    private final View view = new View(new TreeMap<>(), new TreeMap<>());
    private final List<SimulatedNode> nodes = new ArrayList<>();
    private final List<Owner> everyOwner = new ArrayList<>();
    private final Map<Integer, Instant> awaySince = new HashMap<>();

    /** The release that new nodes run, and its rank. */
    private Blueprint blueprint;

    private long rank;

    SimulatedCluster(SteppedSystem stepped, Config settings, SplittableRandom random, Consumer<String> seen) {
        this.system = stepped.system;
        this.time = new VirtualTime(stepped);
        this.weather = new Weather(random.split(), time, seen);
        this.disks = Stream.generate(MemoryDisk::new)
                .limit(settings.getInt("bowline.cluster.partitions"))
                .toList();
        this.random = random;
        this.trimmable = disks.stream()
                .map(disk -> new TrimmableDisk(disk, () -> stepped.run(random.nextInt(12)), seen))
                .toList();
        this.settings = settings;
        this.seen = seen;
        this.readers = new ReaderAudit(random.split(), seen);
        release();
    }

    /** Nodes that join from now on have the other of the two programmes, and may retest its orders. */
    void release() {
        boolean isRenamed = ++rank % 2 == 0;
        Set<String> retested = random.nextBoolean() ? Set.of(isRenamed ? "settled" : "paid", "remitted") : Set.of();
        blueprint = Blueprints.of(
                system,
                isRenamed ? Market.RENAMED : Market.PROGRAMME,
                new LoadOptions(false, Set.of(), retested),
                Market.fees(time, random.split()),
                readers.all(),
                settings,
                time,
                random.split());
    }

    View view() {
        return view;
    }

    /** Those that have not died, whether or not they are members. */
    List<SimulatedNode> living() {
        return nodes.stream().filter(node -> !node.isDead()).toList();
    }

    List<SimulatedNode> hosts() {
        return nodes.stream().filter(SimulatedNode::mayHost).toList();
    }

    /** It is a member and takes submissions at once, and offers to run partitions a little later. */
    void addNode() {
        SimulatedNode node = new SimulatedNode("node" + nodes.size(), this, blueprint, rank);
        nodes.add(node);
        view.members().put(node.self(), node);
        afterUpTo(Duration.ofSeconds(2), () -> {
            if (!node.isDead()) {
                node.offerToHost();
            }
        });
    }

    /** Starts each partition that has no owner, if any node may run it. */
    void placeAll() {
        List<SimulatedNode> hosts = hosts();
        for (int partition = 0; partition < disks.size() && !hosts.isEmpty(); partition++) {
            if (!view.owners().containsKey(partition)) {
                place(partition, hosts.get(random.nextInt(hosts.size())));
            }
        }
    }

    private void place(int partition, SimulatedNode node) {
        Owner owner = new Owner(node, spawn(node.partition(partition)), new CompletableFuture<>());
        spawn(Behaviors.<Done>setup(context -> {
            context.watchWith(owner.actor(), Done.done());
            return Behaviors.receiveMessage(done -> {
                owner.stopped().complete(done);
                return Behaviors.stopped();
            });
        }));
        everyOwner.add(owner);
        view.owners().put(partition, owner);
        if (random.nextBoolean()) {
            afterUpTo(Duration.ofSeconds(1), weather::echo);
        }
        Optional.ofNullable(awaySince.remove(partition))
                .ifPresent(since -> absences.add(new Absence(partition, since, time.now())));
    }

    /** The partition stops in good order, and only then starts again, on any node. */
    CompletionStage<?> move(int partition) {
        Owner owner = view.owners().get(partition);
        if (owner == null || owner.node().isDead()) {
            return CompletableFuture.completedStage(null);
        }
        owner.actor().tell(PartitionActor.Signal.HAND_OVER);
        return owner.stopped().thenRun(() -> {
            if (!owner.node().isDead() && view.owners().remove(partition, owner)) {
                seen.accept("move");
                awaySince.putIfAbsent(partition, time.now());
                afterUpTo(Duration.ofSeconds(2), this::placeAll);
            }
        });
    }

    CompletionStage<?> vacate(SimulatedNode node) {
        return Gathering.inOrder(
                partitionsOf(node).stream().map(partition -> move(partition).thenApply(moved -> partition)));
    }

    private List<Integer> partitionsOf(SimulatedNode node) {
        return view.owners().keySet().stream()
                .filter(partition -> view.owners().get(partition).node().equals(node))
                .toList();
    }

    /** The node stops its machine, stays a member for a while without it, and goes. */
    void leave(SimulatedNode node) {
        node.stop().thenRun(() -> {
            seen.accept("leave");
            afterUpTo(Duration.ofSeconds(20), () -> kill(node, Duration.ofSeconds(1)));
        });
    }

    /** Its partitions are away until the others notice, which takes up to this long. */
    void kill(SimulatedNode node, Duration unnoticed) {
        if (!node.isDead()) {
            partitionsOf(node).forEach(partition -> awaySince.putIfAbsent(partition, time.now()));
            end(node);
            afterUpTo(unnoticed, () -> remove(node));
        }
    }

    /** The others take it for dead and start its partitions. It runs them too, until it learns of that. */
    void down(SimulatedNode node) {
        node.downed(new View(new TreeMap<>(view.members()), new TreeMap<>(view.owners())));
        partitionsOf(node).forEach(partition -> seen.accept("two owners"));
        remove(node);
        afterUpTo(Duration.ofSeconds(14), () -> kill(node, Duration.ofSeconds(1)));
    }

    private void remove(SimulatedNode node) {
        view.members().remove(node.self());
        partitionsOf(node).forEach(view.owners()::remove);
        placeAll();
    }

    private void end(SimulatedNode node) {
        node.die();
        everyOwner.stream().filter(owner -> owner.node().equals(node)).forEach(owner -> stop(owner.actor()));
    }

    void endAll() {
        living().forEach(this::end);
    }

    private void afterUpTo(Duration span, Runnable action) {
        time.after(Duration.ofMillis(random.nextLong(random.nextInt(4) == 0 ? 5 : span.toMillis())), action);
    }

    <T> ActorRef<T> spawn(Behavior<T> behavior) {
        return system.systemActorOf(behavior, "simulated-" + NAMES.incrementAndGet(), Props.empty());
    }

    void stop(ActorRef<?> actor) {
        Adapter.toClassic(system).stop(Adapter.toClassic(actor));
    }
}
