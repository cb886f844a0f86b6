package dev.bowline.kafka;

import static dev.bowline.kafka.Shop.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import dev.bowline.actors.Bowline;
import dev.bowline.actors.Health;
import dev.bowline.actors.Machine;
import dev.bowline.actors.MachineBuilder;
import dev.bowline.core.json.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.cluster.typed.Cluster;
import org.apache.pekko.cluster.typed.Join;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class PostgresIT extends OnABroker {
    private final String in = broker.newTopic(3);
    private final String out = broker.newTopic(2);
    private Config journal;

    @BeforeEach
    void startDatabase() throws IOException {
        List<String> folderAndUrl = scratchServer("start");
        closing(() -> scratchServer("stop", folderAndUrl.get(0)));
        journal = ConfigFactory.parseMap(Map.of("bowline.journal.url", folderAndUrl.get(1)));
    }

    private static List<String> scratchServer(String... arguments) throws IOException {
        Path script = Path.of(System.getProperty("bowline.root"), "integrations/postgres/scratch-server");
        Process process = new ProcessBuilder(Stream.concat(Stream.of(script.toString()), Stream.of(arguments))
                        .toList())
                .redirectErrorStream(true)
                .start();
        List<String> lines = process.inputReader(UTF_8).lines().toList();
        assertThat(process.onExit().join().exitValue()).as(lines.toString()).isZero();
        return lines;
    }

    private MachineBuilder shop() {
        return Shop.machine(data)
                .reader(KafkaOutput.of("out", out, broker.client())
                        .types("echoed")
                        .exactlyOnce()
                        .reader());
    }

    private void assertAllOnce(Machine machine, int count) {
        Shop.assertOnceInOrder(
                broker.read(out, count).stream()
                        .map(result -> Json.parse(result.value())
                                .path("call")
                                .path("n")
                                .asLong())
                        .toList(),
                count);
        Shop.assertOnceInOrder(Shop.numbersSaid(machine), count);
    }

    @Test
    void aStandbyReadsOnWhenItTakesOver() {
        Config settings = ConfigFactory.parseString("bowline.journal.when-locked = standby")
                .withFallback(journal);
        Machine writer = start(shop().settings(settings));
        await(writer.started());
        Machine standby = start(shop().settings(settings));
        KafkaInput waiting = closing(input(in).start(standby));
        closing(input(in).start(writer));
        broker.send(Shop.numbered(in, 0, 1000));
        broker.read(out, 1000);
        assertThat(waiting.health().status()).isEqualTo(Health.Status.STARTING);

        broker.send(Shop.numbered(in, 1000, 6000));
        writer.close();
        broker.send(Shop.numbered(in, 6000, 7000));
        assertAllOnce(standby, 7000);
    }

    @Test
    void twoNodesShareTheTopicAndThePartitionsOfAMachine() {
        ActorSystem<Void> seed = node(null);
        Machine staying = closing(shop().start(seed));
        closing(input(in).fromLatest().start(staying));
        ActorSystem<Void> other = node(seed);
        reasonOnce(closing(input(in).fromLatest().start(shop().start(other))), Health.Status.READY);
        broker.send(Shop.numbered(in, 0, 5000));
        broker.read(out, 1);

        other.terminate();
        broker.send(Shop.numbered(in, 5000, 6000));
        assertAllOnce(staying, 6000);
        assertThat(headers(broker.read(out, 0), "bowline.log")).containsOnly("shop~0", "shop~1", "shop~2");
    }

    private ActorSystem<Void> node(ActorSystem<Void> seed) {
        ActorSystem<Void> system = ActorSystem.create(
                Behaviors.empty(),
                "bowline",
                Bowline.systemSettings(ConfigFactory.parseString("""
                bowline { clustered = on, cluster { partitions = 3, resend-after = 100ms } }
                pekko.remote.artery.canonical { hostname = "127.0.0.1", port = 0 }
                pekko.cluster {
                  jmx.multi-mbeans-in-same-jvm = on
                  gossip-interval = 100ms
                  leader-actions-interval = 100ms
                  sharding.retry-interval = 200ms
                  failure-detector.acceptable-heartbeat-pause = 60s
                }
                """).withFallback(journal)));
        Cluster.get(system)
                .manager()
                .tell(Join.create(
                        Cluster.get(seed == null ? system : seed).selfMember().address()));
        closing(() -> {
            system.terminate();
            await(system.getWhenTerminated());
        });
        return system;
    }
}
