package dev.bowline.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonAnySetter;
import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.annotation.JsonNaming;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.networknt.schema.InputFormat;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonException;
import dev.bowline.core.json.JsonObject;
import java.io.File;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.MonthDay;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Currency;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Stream;
import org.example.Parcel;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class TypeSchemaTest {
    enum Speed {
        SLOW,
        @JsonProperty("next-day")
        FAST
    }

    record Sku(@JsonValue String code) {
        @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
        Sku {}
    }

    @JsonClassDescription("One kind of goods")
    @JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
    record Line(Sku sku, BigDecimal unitPrice, @Nullable String giftNote) {
        Line {
            unitPrice = unitPrice.abs();
        }
    }

    record Order(
            @JsonProperty("order_id") @JsonPropertyDescription("As on the receipt")
            String id,

            int count,
            List<Line> lines,
            Map<Speed, Boolean> offered,
            Map<Integer, Json> notes,
            Optional<Speed> speed,
            OptionalInt floor,
            @JsonProperty("by") @Nullable Instant deadline,
            @JsonIgnore @Nullable File secret) {}

    private static final JsonObject ORDER = Json.parse("""
            {"order_id": "o", "count": 2, "lines": [{"sku": "tea", "unit_price": 1.50}], "offered": {"SLOW": true},
             "notes": {"-3": [1]}}""").asObject();

    @Test
    void describesARecord() {
        assertThat(TypeSchema.of(Order.class)).isEqualTo(Json.parse("""
                {"type": "object", "required": ["order_id", "count", "lines", "offered", "notes"], "properties": {
                  "order_id": {"type": "string", "description": "As on the receipt"},
                  "count": {"type": "integer"},
                  "lines": {"type": "array", "items": {
                    "type": "object", "description": "One kind of goods", "required": ["sku", "unit_price"], "properties": {
                      "sku": {"type": "string"}, "unit_price": {"type": "number"}, "gift_note": {"type": ["string", "null"]}}}},
                  "offered": {"type": "object", "additionalProperties": {"type": "boolean"},
                              "propertyNames": {"type": "string", "enum": ["SLOW", "next-day"]}},
                  "notes": {"type": "object", "additionalProperties": {}, "propertyNames": {"pattern": "^(0|-?[1-9][0-9]*)$"}},
                  "speed": {"type": ["string", "null"], "enum": ["SLOW", "next-day", null]},
                  "floor": {"type": ["integer", "null"]},
                  "by": {"type": ["string", "null"], "format": "date-time"}}}"""));
        assertThat(ORDER.as(Order.class).speed()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "null",
                "true",
                "2",
                "2.0",
                "2.5",
                "\"next-day\"",
                "[]",
                "[1]",
                "{}",
                "{\"next-day\": false}",
                "{\"07\": true}",
                "[{\"sku\": \"a\", \"unit_price\": 3, \"gift_note\": null}]",
                "[{\"sku\": 1, \"unit_price\": 3}]"
            })
    void whatFitsTheSchemaIsWhatBinds(String text) {
        var schema = SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12)
                .getSchema(TypeSchema.of(Order.class).toString(), InputFormat.JSON);
        Json value = Json.parse(text);
        // Binding lets a required property be null.
        Stream<String> names = value.isNull()
                ? Stream.of("count", "speed", "floor", "by")
                : Stream.of("order_id", "count", "lines", "offered", "notes", "speed", "floor");

        names.map(name -> ORDER.with(name, value))
                .forEach(order -> assertThat(schema.validate(order.toString(), InputFormat.JSON)
                                .isEmpty())
                        .as("%s", order)
                        .isEqualTo(binds(order)));
    }

    private static boolean binds(JsonObject order) {
        try {
            return order.as(Order.class).count()
                    == order.path("count").asDecimal().intValue();
        } catch (JsonException e) {
            return false;
        }
    }

    record Forms(
            LocalDateTime at,
            LocalTime time,
            Year year,
            YearMonth month,
            MonthDay day,
            Duration span,
            Period period,
            ZoneId zone,
            ZoneOffset offset,
            Currency currency,
            Locale locale) {}

    @Test
    void eachExampleBinds() {
        JsonObject.Builder examples = JsonObject.builder();
        TypeSchema.of(Forms.class)
                .path("properties")
                .asObject()
                .forEach((name, schema) ->
                        examples.put(name, schema.path("examples").asArray().get(0)));

        assertThat(examples.build().as(Forms.class)).hasNoNullFieldsOrProperties();
    }

    static final class Bean {
        public int size;
        public @Nullable String label;

        public void setNote(@Nullable String note) {
            label = note;
        }

        public int getArea() {
            return size * size;
        }
    }

    record Nothing() {}

    @Test
    void describesABeanAndARecordWithNoComponents() {
        JsonObject bean = TypeSchema.of(Bean.class);

        assertThat(bean.path("properties").asObject().names()).containsExactly("size", "label", "note");
        assertThat(bean.path("required")).isEqualTo(JsonArray.of("size"));
        assertThat(TypeSchema.of(Nothing.class))
                .isEqualTo(JsonObject.of("type", "object", "properties", JsonObject.EMPTY));
    }

    record Words(Optional<String> args) {}

    @Test
    void aLoneArgsIsRequired() {
        assertThat(TypeSchema.of(Words.class).path("required")).isEqualTo(JsonArray.of("args"));
    }

    record Tree(List<Tree> children) {}

    record Job(Map<String, Runnable> steps) {}

    record Upload(File file) {}

    record Dated(@JsonFormat(pattern = "dd.MM.yyyy") LocalDate day) {}

    record Flat(@JsonUnwrapped Line line) {}

    record Rates(Map<Double, String> names) {}

    record Open(String name, @JsonAnySetter Map<String, Object> rest) {}

    static Stream<Arguments> refused() {
        return Stream.of(
                Arguments.of(Tree.class, "Tree.children[]: Tree holds itself"),
                Arguments.of(Job.class, "Job.steps[]: Runnable stands for several types"),
                Arguments.of(Upload.class, "Upload.file: File has a deserializer of its own"),
                Arguments.of(Dated.class, "Dated.day: @JsonFormat decides its form"),
                Arguments.of(Flat.class, "Flat.line: @JsonUnwrapped decides its form"),
                Arguments.of(Rates.class, "Rates.names: its keys are neither text nor whole numbers"),
                Arguments.of(Open.class, "Open: it is not a record or bean with a fixed set of properties"),
                Arguments.of(
                        JsonObject.class, "JsonObject: it is not a record or bean with a fixed set of properties"));
    }

    @ParameterizedTest(name = "{1}")
    @MethodSource("refused")
    void theBuilderNamesThePlaceThatHasNoSchema(Class<?> type, String message) {
        ProgrammeBuilder builder = Programme.builder("p")
                .agent(
                        "a",
                        agent -> agent.collect("user", "said")
                                .instruction("Help.")
                                .tool("t", "T", tool -> tool.parameters(type).compute("args.x")));

        assertThat(Samples.onlyError(builder::build).toString())
                .containsPattern("^TypeSchemaTest.java:\\d+: error: ")
                .endsWith("no schema can be derived for " + message + "; give \"parameters\" as JSON Schema");
    }

    @Test
    void aTypeThatAnInstalledModuleReshapesIsRefused() {
        SimpleModule renaming = new SimpleModule();
        renaming.setMixInAnnotation(Parcel.class, Snake.class);
        assertThat(TypeSchema.of(Parcel.class).path("required")).isEqualTo(JsonArray.of("netWeight"));

        try (Json.Installation unused = Json.install(List.of(renaming))) {
            assertThatThrownBy(() -> TypeSchema.of(Parcel.class))
                    .hasMessageEndingWith("Parcel: an installed Jackson module changes its form");
        }
    }

    @JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
    private interface Snake {}
}
