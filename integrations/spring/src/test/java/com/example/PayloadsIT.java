package com.example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.bowline.actors.Machine;
import dev.bowline.core.Emission;
import dev.bowline.core.Fact;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonException;
import dev.bowline.core.json.JsonObject;
import dev.bowline.spring.BowlineFunction;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.JacksonModule;
import tools.jackson.databind.KeyDeserializer;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.annotation.JsonNaming;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.ser.std.ToStringSerializer;

/** The application's Jackson modules, of either generation. It is outside Bowline's packages, as an application's types are. */
class PayloadsIT {
    record Money(BigDecimal amount) {}

    record Sku(String code) {}

    record Order(Money eur, Map<Sku, Money> lines, long count) {}

    record Charged(String receipt, Money paid) {}

    record Note(String text) {}

    interface Renamed {
        @JsonProperty("remark")
        String text();
    }

    @JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
    record Parcel<T>(T innerValue, int unitCount) {}

    record Van(Parcel<Money> load) {}

    private static final Money PRICE = new Money(new BigDecimal("12345678901234567890.10"));
    private static final Order ORDER = new Order(PRICE, Map.of(new Sku("tea"), PRICE), 7);

    @TempDir
    private Path data;

    /** It is made before any module's bean would be, in the usual order. */
    @EnableAutoConfiguration
    static class Till {
        final Json early = Json.of(PRICE);

        @BowlineFunction("charge")
        Charged charge(Order order) {
            return new Charged("r-1", order.lines().get(new Sku("tea")));
        }
    }

    static class WithJackson2 {
        @Bean
        com.fasterxml.jackson.databind.Module money() {
            return new com.fasterxml.jackson.databind.module.SimpleModule()
                    .addSerializer(Money.class, new com.fasterxml.jackson.databind.JsonSerializer<>() {
                        @Override
                        public void serialize(
                                Money money,
                                com.fasterxml.jackson.core.JsonGenerator out,
                                com.fasterxml.jackson.databind.SerializerProvider provider)
                                throws IOException {
                            out.writeNumber(money.amount());
                        }
                    });
        }
    }

    static class WithJackson3 {
        @Bean
        JacksonModule money() {
            return new SimpleModule("money")
                    .addSerializer(Money.class, new ValueSerializer<>() {
                        @Override
                        public void serialize(Money money, JsonGenerator out, SerializationContext context) {
                            out.writeNumber(money.amount());
                        }
                    })
                    .addDeserializer(Money.class, new ValueDeserializer<>() {
                        @Override
                        public Money deserialize(JsonParser in, DeserializationContext context) {
                            return new Money(context.readTree(in).decimalValue());
                        }
                    })
                    .addKeySerializer(Sku.class, new ValueSerializer<>() {
                        @Override
                        public void serialize(Sku sku, JsonGenerator out, SerializationContext context) {
                            out.writeName("#" + sku.code());
                        }
                    })
                    .addKeyDeserializer(Sku.class, new KeyDeserializer() {
                        @Override
                        public Object deserializeKey(String name, DeserializationContext context) {
                            return new Sku(name.substring(1));
                        }
                    })
                    .addSerializer(long.class, ToStringSerializer.instance)
                    .setMixInAnnotation(Note.class, Renamed.class);
        }
    }

    private ConfigurableApplicationContext start(Class<?> modules) {
        return new SpringApplicationBuilder(Till.class, modules)
                .web(WebApplicationType.NONE)
                .properties(
                        "spring.main.banner-mode=off",
                        "bowline.machines.shop.programme=classpath:shop",
                        "bowline.machines.shop.data-directory=" + data)
                .run();
    }

    @Test
    void aModuleIsInForceBeforeOtherBeansAreMadeAndEndsWithItsContext() {
        try (var context = start(WithJackson2.class)) {
            assertThat(context.getBean(Till.class).early).hasToString("12345678901234567890.10");
        }
        assertThat(Json.of(PRICE)).hasToString("{\"amount\":12345678901234567890.10}");
    }

    @Test
    void jackson3sModulesMixinsAndAnnotationsApplyWithEveryDigitKept() {
        try (var context = start(WithJackson3.class)) {
            Emission placed = Emission.fact("a", "order.placed", ORDER);
            Fact charged = context.getBean(Machine.class)
                    .emitAndAwait(placed, Duration.ofMinutes(1), "order.charged", "service.failed")
                    .toCompletableFuture()
                    .join();

            JsonObject order = placed.fact().data();
            assertThat(order)
                    .hasToString("{\"eur\":%1$s,\"lines\":{\"#tea\":%1$s},\"count\":7}".formatted(PRICE.amount()));
            assertThat(charged.result(Charged.class).paid()).isEqualTo(PRICE);
            assertThatThrownBy(() -> order.with("count", "7").as(Order.class)).hasMessageContaining("$.count");
            assertThatThrownBy(() -> order.with("eur", List.of()).as(Order.class))
                    .isInstanceOf(JsonException.class)
                    .hasMessageContaining("$.eur");

            assertThat(Json.of(List.of(new Note("hi")))).hasToString("[{\"remark\":\"hi\"}]");
            assertThat(JsonObject.of("remark", "hi").as(Note.class)).isEqualTo(new Note("hi"));

            Van van = new Van(new Parcel<>(PRICE, 2));
            assertThat(Json.of(van).toString()).contains("\"inner_value\":" + PRICE.amount());
            assertThat(Json.of(van).as(Van.class)).isEqualTo(van);
            assertThatThrownBy(() ->
                            Json.parse("{\"load\": {\"unit_count\": 2.5}}").as(Van.class))
                    .hasMessageContaining("$.load.unit_count");
        }
    }
}
