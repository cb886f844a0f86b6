package dev.bowline.cluster.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.bowline.persistence.internal.Digests;
import java.time.Duration;
import java.util.concurrent.CompletionStage;
import java.util.function.IntFunction;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.Adapter;
import org.apache.pekko.cluster.sharding.ShardRegion;
import org.apache.pekko.cluster.sharding.typed.ClusterShardingSettings;
import org.apache.pekko.cluster.sharding.typed.ShardingMessageExtractor;
import org.apache.pekko.cluster.sharding.typed.javadsl.ClusterSharding;
import org.apache.pekko.cluster.sharding.typed.javadsl.Entity;
import org.apache.pekko.cluster.sharding.typed.javadsl.EntityTypeKey;
import org.apache.pekko.pattern.Patterns;

/** This node's shard region for one machine. Each partition is a shard with one entity, which is never passivated. */
final class Region {
    private static final Duration HANDOVER_MAX = Duration.ofMinutes(1);

    private final ActorRef<Frame> ref;

    Region(
            ActorSystem<?> system,
            String machineId,
            ClusterSettings settings,
            IntFunction<Behavior<PartitionActor.Command>> partitions) {
        String name = typeName(machineId);
        Entity<PartitionActor.Command, Frame> entity = Entity.of(
                        EntityTypeKey.create(PartitionActor.Command.class, name),
                        context -> partitions.apply(Integer.parseInt(context.getEntityId())))
                .withSettings(ClusterShardingSettings.create(system)
                        .withNoPassivationStrategy()
                        .withRememberEntities(false))
                .withStopMessage(PartitionActor.Signal.HAND_OVER)
                .withMessageExtractor(new ByPartition());
        this.ref = ClusterSharding.get(system)
                .init(settings.role().map(entity::withRole).orElse(entity));
    }

    /** Sharding keeps a region's name for the life of the system. */
    static boolean exists(ActorSystem<?> system, String machineId) {
        return org.apache.pekko.cluster.sharding.ClusterSharding.get(system)
                .getShardTypeNames()
                .contains(typeName(machineId));
    }

    private static String typeName(String machineId) {
        return "bowline-" + Digests.of(machineId.getBytes(UTF_8)).substring(0, 16);
    }

    void send(Frame frame) {
        ref.tell(frame);
    }

    /** Hands this node's partitions to the others. */
    CompletionStage<Boolean> handOver() {
        return Patterns.gracefulStop(Adapter.toClassic(ref), HANDOVER_MAX, ShardRegion.gracefulShutdownInstance());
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
