package dev.bowline.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.bowline.actors.Delivery;
import dev.bowline.core.Fact;
import dev.bowline.core.HeapShare;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonException;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.json.JsonString;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.List;
import java.util.function.BiFunction;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** How a fact looks as a record, in both directions, and how a dead letter looks. */
final class Records {
    static final String TYPE = "bowline.type";
    static final String LOG = "bowline.log";
    static final String OFFSET = "bowline.offset";
    static final String DEAD = "bowline.dead.";

    /** A value of up to this size cannot take much heap, so it is parsed the quick way, with no meter. */
    private static final int SMALL_BYTES = 64 << 10;

    private static final int CAUSE_LENGTH_MAX = 1000;

    private Records() {}

    static KafkaInput.Decoder ofType(String type) {
        return decoder((record, data) -> type);
    }

    static KafkaInput.Decoder typedByHeader(String name) {
        return decoder((record, data) -> {
            Header header = record.headers().lastHeader(name);
            if (header == null || header.value() == null) {
                throw new IllegalArgumentException("it has no header " + name + " to give its type");
            }
            return text(header.value(), "its header " + name);
        });
    }

    static KafkaInput.Decoder typedByField(String name) {
        return decoder((record, data) -> {
            if (data.path(name) instanceof JsonString type) {
                return type.value();
            }
            throw new IllegalArgumentException("its value has no string " + name + " to give its type");
        });
    }

    private static KafkaInput.Decoder decoder(BiFunction<ConsumerRecord<byte[], byte[]>, JsonObject, String> type) {
        return record -> {
            // A fact with no key is about the whole machine. Only an output writes one on purpose.
            if (record.key() == null && record.headers().lastHeader(LOG) == null) {
                throw new IllegalArgumentException("it has no key");
            } else if (record.value() == null) {
                throw new IllegalArgumentException("it is a tombstone, with no value");
            }
            JsonObject data = data(record.value());
            String key = record.key() == null ? null : text(record.key(), "its key");
            return List.of(new Fact(type.apply(record, data), data).on(key));
        };
    }

    private static JsonObject data(byte[] value) throws IOException {
        try {
            return (value.length <= SMALL_BYTES
                            ? Json.parse(withoutMark(text(value, "its value")))
                            : Json.parse(new ByteArrayInputStream(value), Records::requireRoom))
                    .asObject();
        } catch (CharacterCodingException e) {
            throw new IllegalArgumentException("its value is not UTF-8", e);
        } catch (JsonException e) {
            throw new IllegalArgumentException("its value is not a JSON object: " + e.getMessage(), e);
        }
    }

    private static String withoutMark(String text) {
        return text.startsWith("\uFEFF") ? text.substring(1) : text;
    }

    private static void requireRoom(long footprint) {
        if (footprint > HeapShare.WAVE.bytes()) {
            throw new IllegalArgumentException("its value takes over " + (HeapShare.WAVE.bytes() >> 20)
                    + " MiB of memory, which is the most that a submission may take of this heap");
        }
    }

    private static String text(byte[] bytes, String what) {
        String text = new String(bytes, UTF_8);
        try {
            return text.indexOf('\uFFFD') < 0
                    ? text
                    : UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
        } catch (CharacterCodingException e) {
            throw new IllegalArgumentException(what + " is not UTF-8", e);
        }
    }

    static @Nullable String header(ConsumerRecord<?, ?> record, String name) {
        Header header = record.headers().lastHeader(name);
        return header == null || header.value() == null ? null : new String(header.value(), UTF_8);
    }

    /** About how much heap a record takes. */
    static long footprint(ConsumerRecord<?, ?> record) {
        long bytes = 256L + Math.max(0, record.serializedKeySize()) + Math.max(0, record.serializedValueSize());
        for (Header header : record.headers()) {
            bytes += 128 + header.key().length() + (header.value() == null ? 0 : header.value().length);
        }
        return bytes;
    }

    /** The rest of a service's answer is the machine's own business. */
    static byte[] value(Fact fact) {
        return bytes(
                fact.data().has("bindId") && fact.data().path("result") instanceof JsonObject result
                        ? result
                        : fact.data());
    }

    /** It stands for a fact that the broker would not take, and so leaves out the data. */
    static ProducerRecord<byte[], byte[]> deadLetter(
            String deadLetters, Delivery delivery, String topic, String cause) {
        ProducerRecord<byte[], byte[]> letter = of(deadLetters, delivery, new byte[0]);
        letter.headers().add(DEAD + "cause", bytes(cut(cause))).add(DEAD + "topic", bytes(topic));
        return letter;
    }

    /** It has the present time, since by the record's own its retention might be over. */
    static ProducerRecord<byte[], byte[]> deadLetter(
            String deadLetters, ConsumerRecord<byte[], byte[]> record, String cause) {
        ProducerRecord<byte[], byte[]> letter = new ProducerRecord<>(deadLetters, record.key(), record.value());
        record.headers().forEach(letter.headers()::add);
        letter.headers()
                .add(DEAD + "cause", bytes(cut(cause)))
                .add(DEAD + "topic", bytes(record.topic()))
                .add(DEAD + "partition", bytes(record.partition()))
                .add(DEAD + "offset", bytes(record.offset()));
        return letter;
    }

    static ProducerRecord<byte[], byte[]> of(String topic, Delivery delivery, byte[] value) {
        String key = delivery.key();
        ProducerRecord<byte[], byte[]> record = new ProducerRecord<>(topic, key == null ? null : bytes(key), value);
        delivery.trace().headers().forEach((name, text) -> record.headers().add(name, bytes(text)));
        record.headers()
                .add(TYPE, bytes(delivery.fact().type()))
                .add(LOG, bytes(delivery.log()))
                .add(OFFSET, bytes(delivery.offset()));
        return record;
    }

    /** A cause may quote a record, of any size. */
    static String cut(String cause) {
        return cause.length() <= CAUSE_LENGTH_MAX ? cause : cause.substring(0, CAUSE_LENGTH_MAX) + "…";
    }

    private static byte[] bytes(Object text) {
        return text.toString().getBytes(UTF_8);
    }
}
