package dev.bowline.spring;

import static dev.bowline.spring.Shop.PREFIX;
import static dev.bowline.spring.Shop.get;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.bowline.actors.Machine;
import dev.bowline.core.Emission;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.kafka.test.EmbeddedKafkaKraftBroker;

class KafkaIT {
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    @Test
    void factsGoFromTopicToTopicUntilABadRecordShowsInHealth(@TempDir Path data) {
        var broker = new EmbeddedKafkaKraftBroker(1, 1, "orders", "receipts");
        broker.afterPropertiesSet();
        Map<String, Object> client = Map.of("bootstrap.servers", broker.getBrokersAsString());
        try (var producer = new KafkaProducer<>(client, new StringSerializer(), new StringSerializer());
                var consumer = new KafkaConsumer<>(client, new StringDeserializer(), new StringDeserializer());
                var context = Shop.webApplication(data, Shop.Till.class)
                        .properties(
                                "management.endpoint.health.show-details=always",
                                PREFIX + "kafka.client.bootstrap.servers=" + broker.getBrokersAsString(),
                                PREFIX + "kafka.inputs.placed.topic=orders",
                                PREFIX + "kafka.inputs.placed.type=order.placed",
                                PREFIX + "kafka.outputs.charged.topic=receipts",
                                PREFIX + "kafka.outputs.charged.types[0]=order.charged")
                        .run()) {
            consumer.assign(List.of(new TopicPartition("receipts", 0)));
            consumer.seekToBeginning(List.of());

            var unused = producer.send(new ProducerRecord<>("orders", "k", "{\"eur\": 7}"));
            assertThat(consumer.poll(PATIENCE))
                    .singleElement()
                    .satisfies(receipt -> assertThat(receipt.value()).contains("paid 7"));
            assertThat(get(context, "/actuator/health").statusCode()).isEqualTo(200);

            unused = producer.send(new ProducerRecord<>("orders", "k", "no JSON"));
            await().atMost(PATIENCE)
                    .untilAsserted(
                            () -> assertThat(get(context, "/actuator/health").body())
                                    .contains("\"shop/kafka/placed\":\"FAILED: "));
            assertThat(get(context, "/actuator/health").statusCode()).isEqualTo(503);
            assertThat(get(context, "/actuator/health/readiness").statusCode()).isEqualTo(200);
        } finally {
            broker.destroy();
        }
    }

    static class Mailer extends Shop.Till {
        @BowlineListener(types = "order.placed", group = "mail", fromFirst = true)
        void placed(Shop.Order order) {
            throw new IllegalStateException("no mail today");
        }
    }

    @Test
    void anInputThatWaitsMakesHealthDownAndAFailingReaderShows(@TempDir Path data) {
        var broker = new EmbeddedKafkaKraftBroker(1, 1, "orders");
        broker.brokerProperty("auto.create.topics.enable", "false");
        broker.afterPropertiesSet();
        try (var context = Shop.webApplication(data, Mailer.class)
                .properties(
                        "management.endpoint.health.show-details=always",
                        PREFIX + "kafka.client.bootstrap.servers=" + broker.getBrokersAsString(),
                        PREFIX + "kafka.inputs.placed.topic=misspelt")
                .run()) {
            Shop.join(context.getBean(Machine.class).emit(Emission.fact("k", "order.placed", new Shop.Order(1))));

            await().atMost(PATIENCE)
                    .untilAsserted(() -> assertThat(
                                    get(context, "/actuator/health").body())
                            .contains("\"shop/kafka/placed\":\"UNAVAILABLE: ", "\"shop/reader/mail\":\"failing\""));
            assertThat(get(context, "/actuator/health").statusCode()).isEqualTo(503);
            assertThat(get(context, "/actuator/health/readiness").statusCode()).isEqualTo(200);
        } finally {
            broker.destroy();
        }
    }
}
