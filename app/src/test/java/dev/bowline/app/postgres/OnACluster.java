package dev.bowline.app.postgres;

import static dev.bowline.app.postgres.Orders.await;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import dev.bowline.actors.Bowline;
import dev.bowline.actors.Machine;
import dev.bowline.membrane.ManualClock;
import dev.bowline.membrane.Request;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.javadsl.AskPattern;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.cluster.typed.Cluster;
import org.apache.pekko.cluster.typed.Join;
import org.apache.pekko.cluster.typed.SelfUp;
import org.apache.pekko.cluster.typed.Subscribe;
import org.junit.jupiter.api.AfterEach;

/** Nodes as actor systems of this JVM, which talk over loopback. {@code examples/cluster} kills real ones. */
abstract class OnACluster {
    static final Config QUICK = ConfigFactory.parseString("""
            bowline { clustered = on, cluster.resend-after = 100ms }
            pekko {
              remote.artery.canonical.port = 0
              cluster {
                jmx.multi-mbeans-in-same-jvm = on
                gossip-interval = 100ms
                leader-actions-interval = 100ms
                sharding.retry-interval = 200ms
                failure-detector.acceptable-heartbeat-pause = 60s
              }
            }
            """);

    final String url = Server.newUrl();
    final ManualClock clock = new ManualClock(Instant.EPOCH);
    final BlockingQueue<Request> sent = new LinkedBlockingQueue<>();
    private final List<ActorSystem<Void>> systems = new ArrayList<>();

    /** A node that has joined the oldest one that still runs. */
    ActorSystem<Void> node(String... settings) {
        return node(false, settings);
    }

    /** A node that is a cluster of its own. */
    ActorSystem<Void> nodeApart() {
        return node(true);
    }

    private ActorSystem<Void> node(boolean isApart, String... settings) {
        ActorSystem<Void> system = ActorSystem.create(
                Behaviors.empty(),
                "bowline",
                Bowline.systemSettings(ConfigFactory.parseString(String.join("\n", settings))
                        .withFallback(QUICK)
                        .withFallback(Server.settings(url))));
        systems.add(system);
        CompletionStage<SelfUp> up = AskPattern.ask(
                Cluster.get(system).subscriptions(),
                (ActorRef<SelfUp> replyTo) -> Subscribe.create(replyTo, SelfUp.class),
                Orders.PATIENCE,
                system.scheduler());
        Cluster.get(system)
                .manager()
                .tell(Join.create(Cluster.get(isApart ? system : systems.get(0))
                        .selfMember()
                        .address()));
        await(up);
        return system;
    }

    Machine start(ActorSystem<?> system, int partitions, String programme, String... settings) {
        return Orders.machine(
                        ConfigFactory.parseString(
                                "bowline.cluster.partitions = " + partitions + "\n" + String.join("\n", settings)),
                        programme,
                        sent)
                .clock(clock)
                .start(system);
    }

    @AfterEach
    void shutDown() {
        for (int i = systems.size() - 1; i >= 0; i--) {
            systems.get(i).terminate();
            await(systems.get(i).getWhenTerminated());
        }
        systems.clear();
    }
}
