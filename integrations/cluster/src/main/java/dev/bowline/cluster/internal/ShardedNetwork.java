package dev.bowline.cluster.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.bowline.persistence.internal.Digests;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.StreamSupport;
import org.apache.pekko.Done;
import org.apache.pekko.actor.ActorIdentity;
import org.apache.pekko.actor.ActorSelection;
import org.apache.pekko.actor.CoordinatedShutdown;
import org.apache.pekko.actor.Identify;
import org.apache.pekko.actor.InvalidActorNameException;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.Props;
import org.apache.pekko.actor.typed.javadsl.Adapter;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.cluster.Cluster;
import org.apache.pekko.cluster.Member;
import org.apache.pekko.cluster.MemberStatus;
import org.apache.pekko.cluster.sharding.ShardRegion;
import org.apache.pekko.cluster.sharding.typed.ClusterShardingSettings;
import org.apache.pekko.cluster.sharding.typed.ShardingMessageExtractor;
import org.apache.pekko.cluster.sharding.typed.javadsl.ClusterSharding;
import org.apache.pekko.cluster.sharding.typed.javadsl.Entity;
import org.apache.pekko.cluster.sharding.typed.javadsl.EntityTypeKey;
import org.apache.pekko.pattern.Patterns;
import org.jspecify.annotations.Nullable;

/** A Pekko cluster. Each partition is a shard with one entity, which is never passivated. */
final class ShardedNetwork implements Network {
    private static final Duration HANDOVER_MAX = Duration.ofMinutes(1);

    private final ActorSystem<?> system;
    private final Cluster cluster;
    private final ClusterSettings settings;
    private final String machineId;

    /** That of the shard region, and with suffixes those of a node's receiver and of its {@linkplain HostsOnly mark}. */
    private final String name;

    private volatile @Nullable ActorRef<Frame> receiver;
    private volatile @Nullable ActorRef<Frame> region;
    private volatile @Nullable IntFunction<Behavior<PartitionActor.Command>> partitions;

    ShardedNetwork(ActorSystem<?> system, String machineId, ClusterSettings settings) {
        this.system = system;
        this.cluster = Cluster.get(system);
        this.settings = settings;
        this.machineId = machineId;
        this.name = "bowline-" + Digests.of(machineId.getBytes(UTF_8)).substring(0, 16);
        // Sharding keeps a region's name for the life of the system.
        if (org.apache.pekko.cluster.sharding.ClusterSharding.get(system)
                .getShardTypeNames()
                .contains(name)) {
            throw startedBefore();
        }
    }

    private IllegalArgumentException startedBefore() {
        return new IllegalArgumentException("the machine " + machineId
                + " has been started in this actor system before; a clustered one can be only once");
    }

    @Override
    public String self() {
        return nameOf(cluster.selfMember());
    }

    private static String nameOf(Member member) {
        return member.address() + "#" + member.uniqueAddress().longUid();
    }

    @Override
    public ActorRef<Frame> listen(Behavior<Frame> behavior) {
        try {
            ActorRef<Frame> made = system.systemActorOf(behavior, name + "-node", Props.empty());
            receiver = made;
            return made;
        } catch (InvalidActorNameException taken) {
            throw startedBefore();
        }
    }

    @Override
    public Set<String> members() {
        return StreamSupport.stream(cluster.state().getMembers().spliterator(), false)
                .filter(member -> !member.status().equals(MemberStatus.down()))
                .map(ShardedNetwork::nameOf)
                .collect(Collectors.toSet());
    }

    @Override
    public boolean isUnreachable(String member) {
        return cluster.state().getUnreachable().stream()
                .map(ShardedNetwork::nameOf)
                .anyMatch(member::equals);
    }

    @Override
    public CompletionStage<Boolean> runsMachine(String member) {
        return Patterns.ask(receiverOf(member), new Identify(member), settings.resendAfter())
                .thenApply(identity -> ((ActorIdentity) identity).getActorRef().isPresent());
    }

    @Override
    public void toNode(String member, Frame frame) {
        receiverOf(member).tell(frame, org.apache.pekko.actor.ActorRef.noSender());
    }

    private ActorSelection receiverOf(String member) {
        return system.classicSystem()
                .actorSelection(member.substring(0, member.lastIndexOf('#')) + "/system/" + name + "-node");
    }

    @Override
    public void toPartition(Frame frame) {
        ActorRef<Frame> own = region;
        if (own != null && partitions != null) {
            own.tell(frame);
        }
    }

    /**
     * Starts this node's region, long before it may {@link #host}. Sharding needs one on every member: its coordinator runs on the
     * oldest, and waits for the others to store each decision.
     */
    synchronized void startRegion() {
        CoordinatedShutdown.get(system).addTask(CoordinatedShutdown.PhaseBeforeClusterShutdown(), name, () -> {
            stopSending();
            return CompletableFuture.completedFuture(Done.done());
        });
        Entity<PartitionActor.Command, Frame> entity = Entity.of(
                        EntityTypeKey.create(PartitionActor.Command.class, name),
                        context -> requireNonNull(partitions).apply(Integer.parseInt(context.getEntityId())))
                .withSettings(ClusterShardingSettings.create(system)
                        .withNoPassivationStrategy()
                        .withRememberEntities(false))
                .withAllocationStrategy(new HostsOnly(system.classicSystem(), name + "-host", settings.resendAfter()))
                .withStopMessage(PartitionActor.Signal.HAND_OVER)
                .withMessageExtractor(new ByPartition());
        region = ClusterSharding.get(system)
                .init(settings.role().map(entity::withRole).orElse(entity));
    }

    @Override
    public synchronized void host(IntFunction<Behavior<PartitionActor.Command>> behaviors) {
        if (region != null) {
            partitions = behaviors;
            system.systemActorOf(Behaviors.ignore(), name + "-host", Props.empty());
        }
    }

    @Override
    public synchronized CompletionStage<?> leave() {
        ActorRef<Frame> hosting = region;
        stopSending();
        CompletionStage<Boolean> handedOver = hosting == null
                ? CompletableFuture.completedStage(true)
                : Patterns.gracefulStop(
                        Adapter.toClassic(hosting), HANDOVER_MAX, ShardRegion.gracefulShutdownInstance());
        return handedOver.whenComplete((done, problem) ->
                Optional.ofNullable(receiver).map(Adapter::toClassic).ifPresent(system.classicSystem()::stop));
    }

    /** A region does not stop while it holds frames, and on the last node they would have nowhere to go. */
    private synchronized void stopSending() {
        region = null;
    }

    private static final class ByPartition extends ShardingMessageExtractor<Frame, PartitionActor.Command> {
        @Override
        public String entityId(Frame frame) {
            return String.valueOf(frame.partition());
        }

        @Override
        public String shardId(String entityId) {
            return entityId;
        }

        @Override
        public PartitionActor.Command unwrapMessage(Frame frame) {
            return frame;
        }
    }
}
