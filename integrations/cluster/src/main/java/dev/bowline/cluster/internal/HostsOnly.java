package dev.bowline.cluster.internal;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.pekko.actor.ActorIdentity;
import org.apache.pekko.actor.ActorRef;
import org.apache.pekko.actor.ActorSystem;
import org.apache.pekko.actor.Identify;
import org.apache.pekko.cluster.sharding.ClusterSharding;
import org.apache.pekko.cluster.sharding.ClusterShardingSettings;
import org.apache.pekko.cluster.sharding.ShardCoordinator;
import org.apache.pekko.pattern.Patterns;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Map;
import scala.concurrent.Future;
import scala.jdk.javaapi.CollectionConverters;
import scala.jdk.javaapi.FutureConverters;

/**
 * Places partitions as Pekko would, but only on nodes that have passed their {@link NodeStart}. Such a node has a system actor
 * as its mark. The coordinator asks for that itself, since the machine may have stopped on the node where it runs.
 */
final class HostsOnly implements ShardCoordinator.ActorSystemDependentAllocationStrategy {
    private final ActorSystem system;
    private final String mark;
    private final Duration timeout;
    private final ShardCoordinator.ShardAllocationStrategy standard;
    private final Set<ActorRef> hosts = ConcurrentHashMap.newKeySet();

    HostsOnly(ActorSystem system, String mark, Duration timeout) {
        this.system = system;
        this.mark = mark;
        this.timeout = timeout;
        this.standard =
                ClusterSharding.get(system).defaultShardAllocationStrategy(ClusterShardingSettings.create(system));
    }

    @Override
    public void start(ActorSystem started) {
        if (standard instanceof ShardCoordinator.ActorSystemDependentAllocationStrategy dependent) {
            dependent.start(started);
        }
    }

    /** While it must ask, several partitions are placed on the same knowledge, so they are dealt out by their numbers. */
    @Override
    public Future<ActorRef> allocateShard(
            ActorRef requester, String partition, Map<ActorRef, IndexedSeq<String>> regions) {
        List<ActorRef> all = List.copyOf(CollectionConverters.asJava(regions).keySet());
        if (hosts.containsAll(all)) {
            return standard.allocateShard(requester, partition, regions);
        }
        return FutureConverters.asScala(learn(all).thenApply(done -> {
            List<ActorRef> ready = all.stream().filter(hosts::contains).sorted().toList();
            if (ready.isEmpty()) {
                throw new IllegalStateException("no node may run the partition " + partition + " yet");
            }
            return ready.get(Integer.parseInt(partition) % ready.size());
        }));
    }

    @Override
    public Future<scala.collection.immutable.Set<String>> rebalance(
            Map<ActorRef, IndexedSeq<String>> regions, scala.collection.immutable.Set<String> moving) {
        List<ActorRef> all = List.copyOf(CollectionConverters.asJava(regions).keySet());
        hosts.retainAll(all);
        return FutureConverters.asScala(learn(all)
                .thenCompose(done -> FutureConverters.asJava(standard.rebalance(hostsAmong(regions), moving))));
    }

    private Map<ActorRef, IndexedSeq<String>> hostsAmong(Map<ActorRef, IndexedSeq<String>> regions) {
        List<ActorRef> others = CollectionConverters.asJava(regions).keySet().stream()
                .filter(region -> !hosts.contains(region))
                .toList();
        return regions.removedAll(CollectionConverters.asScala(others));
    }

    /** Asks the node of each region that is not known to be a host. One that gives no answer is none for now. */
    private CompletionStage<?> learn(List<ActorRef> regions) {
        return Gathering.inOrder(regions.stream()
                .filter(region -> !hosts.contains(region))
                .map(region -> Patterns.ask(
                                system.actorSelection(
                                        region.path().root().child("system").child(mark)),
                                new Identify(mark),
                                timeout)
                        .handle((identity, silence) -> identity instanceof ActorIdentity found
                                && found.getActorRef().isPresent()
                                && hosts.add(region))));
    }
}
