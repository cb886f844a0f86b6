package dev.bowline.benchmarks.machine;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import dev.bowline.benchmarks.machine.Shop.Order;
import dev.bowline.benchmarks.machine.Shop.Payment;
import dev.bowline.benchmarks.machine.Shop.Stock;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;
import org.jspecify.annotations.Nullable;

/**
 * The order join on Kafka Streams, exactly once. It is one processor with one store in memory, behind a cache, so that a key which
 * completes within a commit writes nothing to the changelog. The store holds packed bytes, and each fact is parsed once.
 */
@SuppressWarnings("NullAway.Init")
final class StreamsJoin extends ContextualProcessor<String, byte[], String, byte[]> {
    private static final String STORE = "open";
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final ObjectReader ORDERS = JSON.readerFor(Order.class);
    private static final ObjectReader PAYMENTS = JSON.readerFor(Payment.class);
    private static final ObjectReader STOCKS = JSON.readerFor(Stock.class);

    /** Where a key's parts lie, after a byte with a bit for each that has come. */
    private static final int QUANTITY = 1;

    private static final int CENTS = 5;
    private static final int DEPOT = 13;
    private static final int SKU = 17;

    private KeyValueStore<String, byte[]> open;

    static KafkaStreams start(String broker, Path data, int threads, int commitMillis) {
        var keys = Serdes.String();
        var values = Serdes.ByteArray();
        Topology topology = new Topology()
                .addSource("in", keys.deserializer(), values.deserializer(), TopicDriver.IN)
                .addProcessor("join", StreamsJoin::new, "in")
                .addStateStore(
                        Stores.keyValueStoreBuilder(Stores.inMemoryKeyValueStore(STORE), keys, values)
                                .withCachingEnabled(),
                        "join")
                .addSink("out", TopicDriver.OUT, keys.serializer(), values.serializer(), "join");
        KafkaStreams streams = new KafkaStreams(
                topology,
                new StreamsConfig(Map.ofEntries(
                        Map.entry("application.id", "shop"),
                        Map.entry("bootstrap.servers", broker),
                        Map.entry("state.dir", data.toString()),
                        Map.entry("processing.guarantee", StreamsConfig.EXACTLY_ONCE_V2),
                        Map.entry("num.stream.threads", threads),
                        Map.entry("commit.interval.ms", commitMillis),
                        Map.entry("poll.ms", commitMillis),
                        Map.entry("statestore.cache.max.bytes", 128 << 20),
                        Map.entry("buffered.records.per.partition", 20_000),
                        Map.entry("consumer.max.poll.records", 10_000),
                        Map.entry("consumer.max.partition.fetch.bytes", 4 << 20),
                        Map.entry("producer.batch.size", 256 << 10),
                        Map.entry("producer.retry.backoff.ms", 1))));
        streams.start();
        return streams;
    }

    @Override
    public void init(ProcessorContext<String, byte[]> context) {
        super.init(context);
        open = context.getStateStore(STORE);
    }

    @Override
    public void process(Record<String, byte[]> fact) {
        try {
            byte[] packed = with(open.get(fact.key()), fact);
            ByteBuffer parts = ByteBuffer.wrap(packed);
            if (parts.get(0) != 0b111) {
                open.put(fact.key(), packed);
                return;
            }
            open.put(fact.key(), null);
            Order order = new Order(new String(packed, SKU, packed.length - SKU, UTF_8), parts.getInt(QUANTITY));
            byte[] shipped = JSON.writeValueAsBytes(
                    Shop.ship(order, new Payment(parts.getLong(CENTS)), new Stock(parts.getInt(DEPOT))));
            context().forward(new Record<>(fact.key(), shipped, fact.timestamp()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static byte[] with(byte @Nullable [] held, Record<String, byte[]> fact) throws IOException {
        int part = TopicDriver.TYPES.indexOf(
                new String(fact.headers().lastHeader(TopicDriver.TYPE_HEADER).value(), UTF_8));
        ByteBuffer parts = ByteBuffer.wrap(held == null ? new byte[SKU] : held.clone());
        if (part == 0) {
            Order order = ORDERS.readValue(fact.value());
            byte[] sku = order.sku().getBytes(UTF_8);
            parts = ByteBuffer.wrap(Arrays.copyOf(parts.array(), SKU + sku.length))
                    .putInt(QUANTITY, order.quantity())
                    .put(SKU, sku);
        } else if (part == 1) {
            parts.putLong(CENTS, PAYMENTS.<Payment>readValue(fact.value()).cents());
        } else {
            parts.putInt(DEPOT, STOCKS.<Stock>readValue(fact.value()).depot());
        }
        return parts.put(0, (byte) (parts.get(0) | 1 << part)).array();
    }
}
