package dev.bowline.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import dev.bowline.actors.NamedReader;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.CharBuffer;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Nothing here connects. */
class SettingsTest {
    private static final String SERVERS = "broker.invalid:9092, SSL://other.invalid:9093,[::1]:9092";

    private static KafkaBridge bridge(String settings) {
        return KafkaBridge.of(ConfigFactory.parseString(
                "bowline.kafka { client.bootstrap.servers = \"" + SERVERS + "\"\n" + settings + "}"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            input {}                                                        | bowline.kafka.input': no such setting
            inputs.a = t                                                    | inputs.a': it must be a section
            inputs.a {}                                                     | topic
            inputs.a { topic = t, tipe = x }                                | inputs.a.tipe': no such setting
            inputs.a { topic = "t,u" }                                      | unlike "t,u"
            inputs.a { topic = t, type = x, type-field = y }                | only one of
            inputs.a { topic = t, start = first }                           | earliest or latest
            inputs.a { topic = t, dead-letter-topic = t }                   | its own dead-letter topic
            inputs.a { topic = t, client.bootstrap.servers = [] }           | needs bootstrap.servers
            inputs.a { topic = t, client.bootstrap.servers = a.invalid }    | HOST:PORT
            inputs.a { topic = t, client.bootstrap.servers = "a.invalid:1 b.invalid:1" } | HOST:PORT
            inputs.a { topic = t, client.bootstrap.servers = "a.invalid:65536" } | HOST:PORT
            inputs.a { topic = t, client.security.protocl = SSL }           | no property security.protocl
            inputs.a { topic = t, client.max.poll.records = many }          | max.poll.records
            inputs.a { topic = t, client.auto.offset.reset = latest }       | auto.offset.reset to be none
            inputs.a { topic = t, client.enable.auto.commit = true }        | enable.auto.commit to be false
            inputs.a { topic = t, client.isolation.level = read_uncommitted } | isolation.level to be read_committed
            client.group.id = all                                           | a group of its own
            outputs.a { topic = t }                                         | types
            outputs.a { topic = t, types = [] }                             | one type or more
            outputs.a { topic = t, types = x, exactly-once = maybe }        | exactly-once
            outputs.a { topic = t, types = x, client.acks = 1 }             | acks to be all
            outputs.a { topic = t, types = x, client.retries = 0 }          | retries
            outputs.a { topic = t, types = x, client.partitioner.class = org.apache.kafka.clients.producer.RoundRobinPartitioner } | in order
            """)
    void aBadSettingIsRefusedWithItsPlaceAndCause(String settings, String message) {
        assertThatThrownBy(() -> bridge(settings))
                .isInstanceOf(ConfigException.class)
                .hasMessageContainingAll("bowline.kafka.", message);
    }

    @Test
    void listsMayBeTextOrNumberedAsPropertiesGiveThem() {
        assertThat(KafkaBridge.of(ConfigFactory.empty()).outputs()).isEmpty();
        assertThat(bridge(
                                "outputs { a { topic = t, types = \"x, y\", client.acks = -1 }, b { topic = t, types.0 = x } }")
                        .outputs())
                .map(NamedReader::name)
                .containsExactly("a", "b");
    }

    @Test
    void dottedPropertiesSurviveWhetherQuotedOrNot() {
        assertThat(KafkaBridge.properties(ConfigFactory.parseString("""
                        sasl { mechanism = PLAIN, jaas.config = "a.B required c=\\"d\\";" }
                        "linger.ms" = 7
                        ssl.enabled.protocols = [a, b]
                        """)))
                .isEqualTo(Map.of(
                        "sasl.mechanism",
                        "PLAIN",
                        "sasl.jaas.config",
                        "a.B required c=\"d\";",
                        "linger.ms",
                        "7",
                        "ssl.enabled.protocols",
                        "a,b"));
    }

    @Test
    void eachClientGetsItsOwnPropertiesAndThoseOfPlugIns() {
        Clients clients = new Clients(Map.of(
                "bootstrap.servers",
                SERVERS,
                "linger.ms",
                7,
                "group.protocol",
                "consumer",
                "interceptor.classes",
                "a.B",
                "b.colour",
                "red"));

        assertThat(clients.producerProperties(null))
                .containsEntry("linger.ms", 7)
                .containsEntry("b.colour", "red")
                .doesNotContainKeys("group.protocol", "transactional.id");
        assertThat(clients.consumerProperties("g", 1))
                .containsEntry("auto.offset.reset", "none")
                .doesNotContainKeys("linger.ms", "session.timeout.ms");
    }

    @Test
    void aMalformedLoginDoesNotShowItsPassword() throws IOException {
        try (ServerSocket own = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            Clients clients = new Clients(Map.of(
                    "bootstrap.servers", "127.0.0.1:" + own.getLocalPort(),
                    "security.protocol", "SASL_PLAINTEXT",
                    "sasl.mechanism", "PLAIN",
                    "sasl.jaas.config", "a.B required password=open sesame;"));

            assertThatThrownBy(clients::admin)
                    .hasMessage("cannot make a Kafka client: sasl.jaas.config is malformed")
                    .hasNoCause();
        }
    }

    @Test
    void aTruststoreThatCannotBeReadIsNamed() throws IOException {
        try (ServerSocket own = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            Clients clients = new Clients(Map.of(
                    "bootstrap.servers",
                    "127.0.0.1:" + own.getLocalPort(),
                    "security.protocol",
                    "SSL",
                    "ssl.truststore.location",
                    "none.p12",
                    "ssl.truststore.password",
                    CharBuffer.wrap("sesame")));

            assertThatThrownBy(clients::admin)
                    .hasMessageContaining("Failed to load SSL keystore none.p12")
                    .hasMessageNotContaining("sesame");
        }
    }
}
