package dev.bowline.kafka;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bowline.core.Emission;
import dev.bowline.core.Fact;
import dev.bowline.core.json.Json;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RecordsTest {
    private static ConsumerRecord<byte[], byte[]> record(byte[] key, byte[] value) {
        return new ConsumerRecord<>("t", 0, 0, key, value);
    }

    @Test
    void theTypeIsFixedOrInAHeaderOrAField() throws Exception {
        String data = "{\"event\": \"c\"}";
        var record = record("k\uFFFD".getBytes(UTF_8), data.getBytes(UTF_8));
        record.headers().add("kind", "b".getBytes(UTF_8));

        assertThat(Records.ofType("a").decode(record)).containsExactly(Emission.fact("k\uFFFD", "a", Json.parse(data)));
        assertThat(Records.typedByHeader("kind").decode(record).get(0).fact().type())
                .isEqualTo("b");
        assertThat(Records.typedByField("event").decode(record).get(0).fact().type())
                .isEqualTo("c");
        assertThatThrownBy(() -> Records.typedByHeader("other").decode(record)).hasMessageContaining("no header other");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
               | {"t": "a"}           | it has no key
            é  | {"t": "a"}           | its key is not UTF-8
            k  |                      | tombstone
            k  | ''                   | not a JSON object
            k  | [1]                  | not a JSON object
            k  | {"t": "a"} {}        | more text follows
            k  | {"t": "a", "t": "b"} | not a JSON object
            k  | {"t": 1}             | no string t
            """)
    void aBadRecordSaysWhy(String key, String value, String cause) {
        var record =
                record(key == null ? null : key.getBytes(ISO_8859_1), value == null ? null : value.getBytes(UTF_8));

        assertThatThrownBy(() -> Records.typedByField("t").decode(record)).hasMessageContaining(cause);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"bindId": "b", "uid": "b#1", "result": {"n": 1}} | {"n": 1}
            {"bindId": "b", "uid": "b#1", "result": 1}        |
            {"result": {"n": 1}}                              |
            """)
    void aValueIsAServicesResultIfThatIsAnObjectAndElseTheData(String data, String result) {
        assertThat(Json.parse(
                        new String(Records.value(new Fact("t", Json.parse(data).asObject())), UTF_8)))
                .isEqualTo(Json.parse(result == null ? data : result));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 100_000})
    void smallAndLargeValuesAreReadAlike(int length) throws Exception {
        String value = "{\"text\": \"" + "é".repeat(length) + "\"}";
        byte[] key = {'k'};

        assertThat(Records.ofType("a")
                        .decode(record(key, ("\uFEFF" + value).getBytes(UTF_8)))
                        .get(0)
                        .fact()
                        .data())
                .isEqualTo(Json.parse(value));
        assertThatThrownBy(() -> Records.ofType("a").decode(record(key, value.getBytes(ISO_8859_1))))
                .hasMessage("its value is not UTF-8");
    }
}
