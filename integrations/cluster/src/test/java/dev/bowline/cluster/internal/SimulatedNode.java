package dev.bowline.cluster.internal;

import dev.bowline.actors.Machine;
import dev.bowline.actors.MachineException;
import dev.bowline.actors.TrimmableDisk;
import dev.bowline.actors.internal.Blueprint;
import dev.bowline.persistence.internal.MachineFolder;
import dev.bowline.persistence.internal.Plugins;
import dev.bowline.persistence.internal.Storage;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.IntFunction;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.Behaviors;

/** One node of a {@link SimulatedCluster}: a real client and machine, and the network that they have. */
final class SimulatedNode implements Network {
    final Machine machine;

    private final String name;
    private final long rank;
    private final SimulatedCluster cluster;
    private final ClusterClient client;
    private final List<Storage> storages = new ArrayList<>();
    private final List<ActorRef<?>> actors = new ArrayList<>();

    /** By the node that answers, where it sends its answers to this one. */
    private final Map<String, ActorRef<Frame>> returnPaths = new HashMap<>();

    private ActorRef<Frame> receiver;
    private IntFunction<Behavior<PartitionActor.Command>> partitions;
    private boolean isListening = true;
    private boolean isLeaving;
    private boolean isDead;

    /** What it goes on believing once the others have downed it; null until then. */
    private SimulatedCluster.View stale;

    SimulatedNode(String name, SimulatedCluster cluster, Blueprint blueprint, long rank) {
        this.name = name;
        this.rank = rank;
        this.cluster = cluster;
        cluster.trimmable.forEach(disk -> storages.add(shared("log" + storages.size(), disk)));
        this.client = new ClusterClient(
                blueprint,
                false,
                ClusterSettings.of(blueprint.settings().config()),
                storages.stream().map(storage -> storage.journal().machineId()).toList(),
                this);
        this.machine = ClusterPlacement.machineOf(client, storages);
        actors.add(machine.ref());
        machine.partitions().forEach(log -> actors.add(log.ref()));
    }

    /** Other nodes reach the same disk, so each start of a log claims it. */
    private Storage shared(String logId, TrimmableDisk disk) {
        Storage own = Storage.over(
                cluster.system,
                logId,
                disk.open(),
                MachineFolder.of(Path.of("no-blobs"), logId).blobs());
        Plugins plugins = own.plugins();
        return new Storage(
                Plugins.overStore(plugins.persistenceId(), true), own.journal(), own.access(), own.release());
    }

    void offerToHost() {
        client.host(new Deployment(rank, rank, client.nodes, client::isStarting), storages);
    }

    Behavior<PartitionActor.Command> partition(int index) {
        return partitions.apply(index);
    }

    boolean mayHost() {
        return partitions != null && !isLeaving && !isDead && stale == null;
    }

    boolean isDead() {
        return isDead;
    }

    boolean isDowned() {
        return stale != null;
    }

    void downed(SimulatedCluster.View last) {
        stale = last;
    }

    CompletionStage<?> stop() {
        isLeaving = true;
        return machine.stop();
    }

    /** Nothing more leaves it, and nothing more is written. */
    void die() {
        isDead = true;
        storages.forEach(storage -> storage.release().run());
        client.end(new MachineException(MachineException.Problem.FAILED, "the node was killed", null));
        actors.forEach(cluster::stop);
    }

    @Override
    public String self() {
        return name;
    }

    @Override
    public ActorRef<Frame> listen(Behavior<Frame> behavior) {
        receiver = cluster.spawn(behavior);
        actors.add(receiver);
        return receiver;
    }

    private SimulatedCluster.View view() {
        return stale == null ? cluster.view() : stale;
    }

    @Override
    public Set<String> members() {
        return view().members().keySet();
    }

    @Override
    public boolean isUnreachable(String member) {
        return view().members().get(member).isDead || cluster.weather.isCut(member, name);
    }

    @Override
    public CompletionStage<Boolean> runsMachine(String member) {
        CompletableFuture<Boolean> runs = new CompletableFuture<>();
        SimulatedNode other = view().members().get(member);
        if (other != null) {
            send("enquiry", other, () -> {
                boolean listens = other.isListening;
                other.send("enquiry", this, () -> runs.complete(listens));
            });
        }
        return runs;
    }

    @Override
    public void toNode(String member, Frame frame) {
        SimulatedNode other = view().members().get(member);
        if (other != null) {
            send("status", other, () -> other.receive(frame));
        }
    }

    @Override
    public void toPartition(Frame frame) {
        SimulatedCluster.Owner owner = view().owners().get(frame.partition());
        if (partitions != null && owner != null) {
            send("call", owner.node(), () -> {
                // A region passes on what comes for a shard that has left it.
                SimulatedCluster.Owner now = owner.node().view().owners().get(frame.partition());
                if (now != null && !now.node().isDead) {
                    now.actor().tell(withReturnPath(frame, now.node()));
                }
            });
        }
    }

    private Frame withReturnPath(Frame frame, SimulatedNode answerer) {
        ActorRef<Frame> path = isDead
                ? cluster.system.ignoreRef()
                : returnPaths.computeIfAbsent(answerer.name, unused -> {
                    ActorRef<Frame> made = cluster.spawn(Behaviors.receiveMessage(answer -> {
                        answerer.send("answer", this, () -> receive(answer));
                        return Behaviors.same();
                    }));
                    actors.add(made);
                    return made;
                });
        return new Frame(frame.partition(), frame.message(), frame.index(), frame.count(), frame.bytes(), path);
    }

    private void send(String kind, SimulatedNode to, Runnable arrive) {
        if (!isDead) {
            cluster.weather.carry(kind, name, to.name, () -> {
                if (!to.isDead) {
                    arrive.run();
                }
            });
        }
    }

    private void receive(Frame frame) {
        if (isListening) {
            receiver.tell(frame);
        }
    }

    @Override
    public void host(IntFunction<Behavior<PartitionActor.Command>> offered) {
        partitions = offered;
        cluster.placeAll();
    }

    @Override
    public CompletionStage<?> leave() {
        return cluster.vacate(this).thenRun(() -> isListening = false);
    }

    @Override
    public String toString() {
        return name;
    }
}
