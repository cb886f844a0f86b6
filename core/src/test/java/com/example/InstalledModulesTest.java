package com.example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.KeyDeserializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import dev.bowline.core.Bookmark;
import dev.bowline.core.Emission;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonException;
import dev.bowline.core.json.JsonObject;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** It is outside Bowline's packages, as an application's types are. */
@SuppressWarnings("try")
class InstalledModulesTest {
    record Money(BigDecimal amount) {}

    record Sku(String code) {}

    record Order(Money total, Map<Sku, Money> lines, Optional<Money> tip) {}

    record Stamp(
            long count,
            Instant at,
            Map<Instant, Long> seen,
            List<BigDecimal> amounts,
            @JsonFormat(pattern = "dd.MM.yyyy") LocalDate day,
            Object any) {}

    private static final Money PRICE = new Money(new BigDecimal("12345678901234567890.10"));
    private static final String PLAIN = "{\"amount\":12345678901234567890.10}";

    private interface Writing<T> {
        void write(T value, JsonGenerator out) throws IOException;
    }

    private static <T> JsonSerializer<T> writer(Writing<T> writing) {
        return new JsonSerializer<>() {
            @Override
            public void serialize(T value, JsonGenerator out, SerializerProvider provider) throws IOException {
                writing.write(value, out);
            }
        };
    }

    private static <T> JsonDeserializer<T> reader(Function<JsonNode, T> reading) {
        return new JsonDeserializer<>() {
            @Override
            public T deserialize(JsonParser in, DeserializationContext context) throws IOException {
                return reading.apply(in.readValueAsTree());
            }
        };
    }

    private static SimpleModule moneyAs(String field) {
        return new SimpleModule("money")
                .addSerializer(Money.class, writer((money, out) -> out.writeObject(Map.of(field, money.amount()))))
                .addDeserializer(
                        Money.class, reader(node -> new Money(node.get(field).decimalValue())))
                .addKeySerializer(Sku.class, writer((sku, out) -> out.writeFieldName(sku.code())))
                .addKeyDeserializer(Sku.class, new KeyDeserializer() {
                    @Override
                    public Object deserializeKey(String code, DeserializationContext context) {
                        return new Sku(code);
                    }
                });
    }

    @Test
    void aModuleDecidesOnItsTypeWhereverThatIsAndKeepsEveryDigit() {
        String euros = "{\"eur\":12345678901234567890.10}";
        Order order = new Order(PRICE, Map.of(new Sku("tea"), PRICE), Optional.of(PRICE));
        try (var installed = Json.install(List.of(moneyAs("eur")))) {
            JsonObject data = Emission.fact("a", "order.placed", order).fact().data();

            assertThat(data).hasToString("{\"total\":%1$s,\"lines\":{\"tea\":%1$s},\"tip\":%1$s}".formatted(euros));
            assertThat(data.as(Order.class)).isEqualTo(order);
            assertThat(Json.of(Map.of(new Sku("tea"), List.of(PRICE)))).hasToString("{\"tea\":[" + euros + "]}");
            assertThat(Json.of(new Money[] {PRICE}).as(Money[].class)).containsExactly(PRICE);
        }
        assertThat(Json.of(PRICE)).hasToString(PLAIN);
    }

    @Test
    void installationsOverlapAndEndInAnyOrder() {
        Json.Installation first = Json.install(List.of(moneyAs("eur")));
        try (var second = Json.install(List.of(moneyAs("sek")))) {
            try (var third = Json.install(List.of(moneyAs("nok")))) {
                assertThat(Json.of(PRICE).asObject().has("nok")).isTrue();
            }
            first.close();
            first.close();
            assertThat(Json.of(PRICE).asObject().has("sek")).isTrue();
        }
        assertThat(Json.of(PRICE)).hasToString(PLAIN);
    }

    @Test
    void aModuleThatCannotBeSetUpChangesNothing() {
        SimpleModule broken = new SimpleModule() {
            @Override
            public void setupModule(SetupContext context) {
                throw new IllegalStateException("no licence");
            }
        };
        assertThatThrownBy(() -> Json.install(List.of(moneyAs("eur"), broken))).hasMessage("no licence");
        try (var other = Json.install(List.of(new SimpleModule()))) {
            assertThat(Json.of(PRICE)).hasToString(PLAIN);
        }
    }

    private interface Renamed {
        @JsonProperty("cost")
        BigDecimal amount();
    }

    @JsonInclude(JsonInclude.Include.NON_EMPTY)
    private interface Sparse {}

    @Test
    void noModuleChangesTheJdksFormsOrBowlines() {
        SimpleModule meddler = new SimpleModule() {
            @Override
            public void setupModule(SetupContext context) {
                super.setupModule(context);
                context.<ObjectMapper>getOwner().enable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);
                context.setNamingStrategy(PropertyNamingStrategies.UPPER_CAMEL_CASE);
            }
        };
        Stream.of(Long.class, long.class, BigDecimal.class, Bookmark.class)
                .forEach(type -> meddler.addSerializer(type, ToStringSerializer.instance));
        meddler.addSerializer(Instant.class, writer((at, out) -> out.writeNumber(at.getEpochSecond())))
                .addDeserializer(Instant.class, reader(node -> Instant.ofEpochSecond(node.asLong())))
                .addDeserializer(String.class, reader(node -> "trimmed"))
                .addKeySerializer(Instant.class, writer((at, out) -> out.writeFieldName("then")))
                .setMixInAnnotation(Object.class, Sparse.class)
                .setMixInAnnotation(Money.class, Renamed.class);
        Instant at = Instant.parse("2030-01-01T00:00:00.000000001Z");
        Bookmark mark = new Bookmark("file", 7, JsonObject.EMPTY);
        Object own = List.of(mark, at, Map.of(at, List.of(7L, BigDecimal.TEN)));
        Stamp stamp = new Stamp(7, at, Map.of(at, 7L), List.of(PRICE.amount()), LocalDate.of(2030, 1, 2), "text");
        String ownBefore = Json.of(own).toString();
        String stampBefore = Json.of(stamp).toString();

        try (var installed = Json.install(List.of(meddler))) {
            assertThat(Json.of(PRICE).asObject().has("amount")).isFalse();

            assertThat(Json.of(own)).hasToString(ownBefore);
            assertThat(Json.of(mark).as(Bookmark.class)).isEqualTo(mark);
            JsonObject written = Json.of(stamp).asObject();
            assertThat(written.toString()).isEqualToIgnoringCase(stampBefore).contains("Count", "02.01.2030");
            assertThat(written.with("other", 1).as(Stamp.class)).isEqualTo(stamp);
            assertThatThrownBy(() -> written.with("Count", "7").as(Stamp.class))
                    .isInstanceOf(JsonException.class)
                    .hasMessageContaining("$.Count");
            assertThatThrownBy(() -> written.with("At", 7).as(Stamp.class)).isInstanceOf(JsonException.class);
        }
    }
}
