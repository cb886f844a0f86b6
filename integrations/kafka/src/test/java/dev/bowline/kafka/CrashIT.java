package dev.bowline.kafka;

import static dev.bowline.actors.Health.Status.READY;
import static dev.bowline.actors.Health.Status.UNAVAILABLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.actors.Machine;
import dev.bowline.core.json.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;

class CrashIT extends OnABroker {
    private static final int ROUND = 10_000;

    /** Topic to topic. As a static member of its group, it gets its partitions back without waiting for its last life's to time out. */
    static final class Application {
        private Application() {}

        public static void main(String[] arguments) throws IOException {
            Map<String, String> client = Map.of("bootstrap.servers", arguments[1], "group.instance.id", "only");
            Machine machine = Shop.machine(Path.of(arguments[0]))
                    .reader(KafkaOutput.of("out", arguments[3], client)
                            .types("echoed")
                            .exactlyOnce()
                            .reader())
                    .start();
            KafkaInput.of("crash", arguments[2], client).start(machine);
            Jvm.started();
        }
    }

    @Test
    void eachRecordIsOnTheLogOnceAndEachResultOnTheTopicOnce() {
        String in = broker.newTopic(8);
        String out = broker.newTopic(3);
        KafkaInput bystander = closing(input(broker.newTopic(1)).start(start(Shop.machine(data.resolve("bystander")))));
        int sent = 0;
        try (Broker.Tail results = broker.tail(out)) {
            for (int life = 1; life <= 3; life++) {
                broker.send(Shop.numbered(in, sent, sent += ROUND));
                try (Jvm application = Jvm.start(
                        Application.class,
                        Path.of("target", "crash.log"),
                        "256m",
                        data.toString(),
                        broker.address(),
                        in,
                        out)) {
                    results.await(results.await(0).size() + 1);
                    if (life == 2) {
                        broker.kill();
                        try {
                            assertThat(reasonOnce(bystander, UNAVAILABLE))
                                    .containsPattern("(?i)cannot read .*time(d )?out");
                        } finally {
                            broker.start();
                        }
                        broker.send(Shop.numbered(in, sent, sent += ROUND));
                        results.await(sent - ROUND + 1);
                    } else if (life == 3) {
                        results.await(sent);
                    }
                }
            }
            Shop.assertOnceInOrder(
                    results.await(sent).stream()
                            .map(result -> Json.parse(result.value())
                                    .path("call")
                                    .path("n")
                                    .asLong())
                            .toList(),
                    sent);
        }
        Shop.assertOnceInOrder(Shop.numbersSaid(start(Shop.machine(data))), sent);
        reasonOnce(bystander, READY);
    }
}
