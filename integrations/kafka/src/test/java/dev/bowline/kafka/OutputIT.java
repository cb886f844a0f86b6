package dev.bowline.kafka;

import static dev.bowline.kafka.Shop.await;
import static dev.bowline.kafka.Shop.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.ConfigFactory;
import dev.bowline.actors.Machine;
import dev.bowline.actors.MachineBuilder;
import dev.bowline.core.Emission;
import dev.bowline.core.Tuple;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.transport.ReceiverContext;
import io.micrometer.observation.transport.SenderContext;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.acl.AclOperation;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OutputIT extends OnABroker {
    private final String topic = broker.create(broker.newName(), 1, Map.of("max.message.bytes", "100000"));

    private KafkaOutput output(boolean exactlyOnce) {
        KafkaOutput output = KafkaOutput.of("out", topic, broker.client()).types("said");
        return exactlyOnce ? output.exactlyOnce() : output;
    }

    private static Emission said(String key, int length) {
        return Emission.fact(key, "said", JsonObject.of("text", "x".repeat(length)));
    }

    private List<String> keys(int count) {
        return broker.read(topic, count).stream().map(ConsumerRecord::key).toList();
    }

    @Test
    void anEncoderMakesTheValueAndIsAskedAgainAfterAFailure() {
        AtomicBoolean isAway = new AtomicBoolean(true);
        Machine machine = start(Shop.machine(data)
                .reader(output(false)
                        .encoder(delivery -> {
                            if (isAway.getAndSet(false)) {
                                throw new IOException("the registry is away");
                            }
                            return ("for " + delivery.key()).getBytes(StandardCharsets.UTF_8);
                        })
                        .reader()));
        await(machine.emit(said("k", 1)));

        assertThat(broker.read(topic, 1)).map(ConsumerRecord::value).containsExactly("for k");
    }

    @Test
    void anInputReadsWhatAnOutputWrites() {
        KafkaBridge writing = KafkaBridge.of(ConfigFactory.parseString("""
                bowline.kafka { client.bootstrap.servers = "%s", outputs.out { topic = %s, types = [said, noted] } }
                """.formatted(broker.address(), topic)));
        MachineBuilder builder = Shop.machine(data.resolve("from"));
        writing.outputs().forEach(builder::reader);
        Machine from = start(builder);
        List<Emission> facts = List.of(
                Emission.fact(
                        "ключ", "said", Json.parse("{\"z\": 19.990, \"a\": [123456789012345678901234567890, \"😀\"]}")),
                Emission.fact(null, "noted", JsonObject.EMPTY));
        await(from.emit(facts));

        var records = broker.read(topic, 2);
        List<Tuple> written = List.of(
                Shop.facts(from, "said").get(0), Shop.facts(from, "noted").get(0));
        assertThat(headers(records, "bowline.offset"))
                .isEqualTo(written.stream().map(tuple -> "" + tuple.offset()).toList());
        assertThat(headers(records, "bowline.log")).containsOnly("shop");

        Machine to = start(Shop.machine(data.resolve("to")));
        KafkaBridge reading =
                closing(KafkaBridge.of(ConfigFactory.parseString("""
                bowline.kafka.inputs.%2$s { client.bootstrap.servers = "%1$s", topic = %2$s }
                """.formatted(broker.address(), topic))));
        reading.start(to, meters);
        Shop.keys(to, "noted", 1);
        assertThat(List.of(
                        Shop.facts(to, "said").get(0).emission(),
                        Shop.facts(to, "noted").get(0).emission()))
                .isEqualTo(facts);
        until(() -> reading.health().ready());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFactThatTheBrokerRefusesHoldsItUpUntilThereIsADeadLetterTopic(boolean exactlyOnce) {
        try (Machine machine =
                start(Shop.machine(data).reader(output(exactlyOnce).reader()))) {
            // The producer refuses the first large one, and the broker the second.
            await(machine.emit(said("before", 1), said("huge", 2_000_000)));
            await(machine.emit(said("between", 1), said("large", 200_000), said("after", 1)));
            until(() -> meters.get("bowline.reader.failures").counter().count() >= 2);
            assertThat(keys(0)).isEqualTo(exactlyOnce ? List.of() : List.of("before"));
        }
        String dead = broker.newTopic(1);
        start(Shop.machine(data)
                .reader(output(exactlyOnce).deadLetterTopic(dead).reader()));

        var letters = broker.read(dead, 2);
        assertThat(letters).map(ConsumerRecord::key).containsExactly("huge", "large");
        assertThat(headers(letters, "bowline.dead.topic")).containsOnly(topic);
        until(() -> keys(3).contains("after"));
        assertThat(exactlyOnce ? keys(3) : keys(3).stream().distinct().toList())
                .containsExactly("before", "between", "after");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aPositionBeyondARestoredLogIsRefusedUntilItIsOverruled(boolean exactlyOnce) throws IOException {
        Path live = data.resolve("live");
        Path restored = data.resolve("restored");
        for (String key : List.of("backed up", "lost")) {
            try (Machine machine =
                    start(Shop.machine(live).reader(output(exactlyOnce).reader()))) {
                await(machine.emit(said(key, 1)));
                until(() -> keys(1).contains(key));
            }
            try (Stream<Path> files = Files.walk(live)) {
                for (Path file : key.equals("lost") ? List.<Path>of() : files.toList()) {
                    Files.copy(file, restored.resolve(live.relativize(file)));
                }
            }
        }
        try (Machine machine =
                start(Shop.machine(restored).reader(output(exactlyOnce).reader()))) {
            await(machine.emit(said("new", 1), said("newer", 1)));
            until(() -> meters.get("bowline.reader.failures").counter().count() > 0);
            assertThat(meters.get("bowline.reader.running").gauge().value()).isZero();
        }
        assertThat(keys(2)).containsExactly("backed up", "lost");

        String position = broker.read(topic + ".bowline-positions", 0).stream()
                .map(ConsumerRecord::value)
                .filter(Objects::nonNull)
                .reduce((earlier, later) -> later)
                .orElseThrow();
        start(Shop.machine(restored)
                .settings(ConfigFactory.parseMap(Map.of("bowline.overruled-positions", List.of(position))))
                .reader(output(exactlyOnce).reader()));
        assertThat(keys(4)).containsExactly("backed up", "lost", "new", "newer");
    }

    @ParameterizedTest
    @CsvSource({"false, WRITE", "true, WRITE", "false, READ"})
    void writesNothingUntilItHasItsRightsOnTheTopicOfPositions(boolean exactlyOnce, AclOperation right) {
        Runnable grant = broker.deny(right, topic + ".bowline-positions");
        Machine machine = start(Shop.machine(data).reader(output(exactlyOnce).reader()));
        await(machine.emit(said("k", 1)));
        until(() -> meters.get("bowline.reader.failures").counter().count() > 0);
        assertThat(keys(0)).isEmpty();

        grant.run();
        assertThat(keys(1)).containsExactly("k");
    }

    @Test
    void aTraceGoesInAndOut() {
        ObservationRegistry observations = ObservationRegistry.create();
        observations.observationConfig().observationHandler(new TraceHeader());
        Machine machine = start(Shop.machine(data)
                .observations(observations)
                .reader(output(false).types("echoed").reader()));
        String in = broker.newTopic(1);
        for (String trace : List.of("one", "two")) {
            var record = Shop.said(in, "key");
            record.headers().add("trace", trace.getBytes(UTF_8));
            broker.send(record);
        }
        closing(input(in).start(machine));

        assertThat(headers(broker.read(topic, 2), "trace")).containsExactly("one", "two");
    }

    /** The least that a tracer does: it passes a header from what is received to what is sent within that. */
    private static final class TraceHeader implements ObservationHandler<Observation.Context> {
        @Override
        public void onStart(Observation.Context context) {
            if (context instanceof ReceiverContext<?> received) {
                receive(received);
            } else if (context instanceof SenderContext<?> sent) {
                send(sent);
            }
        }

        private static <C> void receive(ReceiverContext<C> context) {
            context.put("trace", String.valueOf(context.getGetter().get(context.getCarrier(), "trace")));
        }

        private static <C> void send(SenderContext<C> context) {
            context.getSetter()
                    .set(
                            context.getCarrier(),
                            "trace",
                            context.getParentObservation().getContextView().get("trace"));
        }

        @Override
        public boolean supportsContext(Observation.Context context) {
            return true;
        }
    }
}
