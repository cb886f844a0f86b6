package dev.bowline.core.json;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.bowline.core.Emission;
import dev.bowline.core.Tuple;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.Date;
import java.util.GregorianCalendar;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Random;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BindingTest {
    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
    @JsonSubTypes({
        @JsonSubTypes.Type(value = Charge.class, name = "charge"),
        @JsonSubTypes.Type(value = Refund.class, name = "refund"),
        @JsonSubTypes.Type(value = Batch.class, name = "batch")
    })
    sealed interface Move {}

    record Charge(long cents, double rate, float share) implements Move {}

    record Refund(BigDecimal amount, ZonedDateTime at) implements Move {}

    record Batch(List<Move> moves, Optional<Move> last) implements Move {}

    record Box<T>(T content) {}

    record Rate(double value) {
        @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
        Rate {}
    }

    record Ledger(
            String text,
            byte tiny,
            BigInteger serial,
            UUID id,
            DayOfWeek day,
            Instant instant,
            OffsetDateTime offset,
            LocalDateTime local,
            Duration span,
            Date date,
            Map<Long, Move> byNumber,
            Map<ZonedDateTime, Box<Move>> byTime,
            Json extra) {}

    @SuppressWarnings("ArrayRecordComponent")
    record Fields(
            Integer whole,
            Byte tiny,
            Double real,
            Float single,
            Rate rate,
            BigDecimal exact,
            OptionalInt maybe,
            int[] wholes,
            double[] reals,
            String text,
            List<String> texts,
            Character letter,
            Boolean truth,
            DayOfWeek day,
            URI link,
            Instant instant,
            LocalDate date,
            LocalDateTime local,
            Duration span,
            Date old,
            Map<Integer, String> byNumber,
            JsonObject object) {}

    @Test
    void anyValueComesBackAsItWasThroughItsText() {
        for (int seed = 0; seed < 300; seed++) {
            Ledger ledger = ledger(new Random(seed));

            assertThat(Json.parse(Json.of(ledger).toString()).as(Ledger.class))
                    .as("seed %d", seed)
                    .isEqualTo(ledger);
        }
    }

    private static Ledger ledger(Random random) {
        return new Ledger(
                pick(random, "", " 7 ", "true", "null", "ö😀\n"),
                (byte) random.nextInt(),
                new BigInteger(random.nextInt(200), random),
                new UUID(random.nextLong(), random.nextLong()),
                pick(random, DayOfWeek.values()),
                time(random).toInstant(),
                time(random).toOffsetDateTime(),
                time(random).toLocalDateTime(),
                Duration.ofNanos(random.nextLong()),
                Date.from(time(random).toInstant()),
                Map.of(random.nextLong(), move(random, 3)),
                Map.of(time(random), new Box<>(move(random, 1))),
                Json.parse(pick(random, "null", "1.50", "[null]", "{\"a\":{}}")));
    }

    private static Move move(Random random, int depth) {
        Supplier<Move> inner = () -> move(random, depth - 1);
        return switch (random.nextInt(depth == 0 ? 2 : 3)) {
            case 0 ->
                new Charge(
                        random.nextLong(),
                        Math.scalb(random.nextDouble(), random.nextInt(-1000, 1000)),
                        Math.scalb(random.nextFloat(), random.nextInt(-120, 120)));
            case 1 -> new Refund(new BigDecimal(new BigInteger(90, random), random.nextInt(-5, 40)), time(random));
            default ->
                new Batch(
                        Stream.generate(inner).limit(random.nextInt(3)).toList(),
                        Optional.of(inner.get()).filter(move -> random.nextBoolean()));
        };
    }

    private static ZonedDateTime time(Random random) {
        return Instant.ofEpochSecond(random.nextInt() * 2L, pick(random, 0, random.nextInt(1_000_000_000)))
                .atZone(ZoneId.of(pick(random, "Z", "UTC", "-03:30", "Europe/Stockholm", "Asia/Kathmandu")));
    }

    @SafeVarargs
    private static <T> T pick(Random random, T... choices) {
        return choices[random.nextInt(choices.length)];
    }

    @Test
    void aValueKeepsItsTypesNameWhereverItIs() {
        Move move = new Charge(5, 1, 1);
        Json alone = Json.of(move);

        assertThat(alone.path("kind").asString()).isEqualTo("charge");
        assertThat(Json.of(List.of(move, Optional.of(move), new Object[] {move}, Map.of("a", move), new Box<>(move))))
                .isEqualTo(JsonArray.of(
                        alone, alone, JsonArray.of(alone), JsonObject.of("a", alone), JsonObject.of("content", alone)));
    }

    @Test
    void olderTimesKeepTheirZoneAndDigits() {
        ZonedDateTime time = ZonedDateTime.parse("2026-01-01T10:00:00.5+01:00[Europe/Stockholm]");

        assertThat(Json.of(GregorianCalendar.from(time))
                        .as(GregorianCalendar.class)
                        .toZonedDateTime())
                .isEqualTo(time);
        assertThat(Json.of(java.sql.Timestamp.from(time.toInstant().plusNanos(1)))
                        .as(Instant.class))
                .isEqualTo(time.toInstant().plusNanos(1));
    }

    @Test
    void aNumberFitsAnyTypeThatHoldsIt() {
        Fields fields = Json.parse("""
                {"whole": 2.0, "maybe": 2e1, "wholes": [1.0], "reals": [0.10000000000000001, 9007199254740992],
                 "single": 19.99, "rate": 3}
                """).as(Fields.class);

        assertThat(List.of(fields.whole(), fields.maybe().getAsInt(), fields.wholes()[0]))
                .containsExactly(2, 20, 1);
        assertThat(fields.reals()).containsExactly(0.1, 0x1p53);
        assertThat(fields.single()).isEqualTo(19.99f);
        assertThat(fields.rate()).isEqualTo(new Rate(3));
    }

    @ParameterizedTest(name = "{0}: {1}")
    @CsvSource(delimiter = '|', textBlock = """
            whole    | "2"
            whole    | ""
            whole    | 2.5
            whole    | 3000000000
            tiny     | 200
            real     | 9007199254740993
            real     | 1.000000000000000001
            real     | 1e400
            real     | 1e-400
            real     | "NaN"
            rate     | 1.000000000000000001
            single   | 16777217
            exact    | "1.5"
            maybe    | 1.5
            wholes   | ["1"]
            wholes   | [null]
            reals    | [9007199254740993]
            text     | 7
            texts    | [true]
            letter   | 65
            truth    | 1
            truth    | "true"
            day      | 1
            day      | "1"
            link     | 7
            instant  | 1700000000
            instant  | "1700000000"
            date     | "2026-01-01T23:00:00Z"
            local    | "2026-01-01T23:00:00Z"
            span     | 5
            old      | "2026-01-01T23:00:00.000001Z"
            byNumber | {"1": "a", "01": "b"}
            object   | []
            """)
    void whatWouldBeGuessedOrRoundedIsRefusedByName(String field, String value) {
        assertThatThrownBy(() -> JsonObject.of(field, Json.parse(value)).as(Fields.class))
                .isInstanceOf(JsonException.class)
                .hasMessageStartingWith("at $." + field);
    }

    @Test
    void aKeyThatCouldNotBeReadBackIsRefused() {
        for (Object key : List.of(new Box<>(1), List.of(1), new Object() {})) {
            assertThatThrownBy(() -> Json.of(Map.of(key, 1))).hasMessageContaining("cannot be a map's key");
        }
    }

    @Test
    void aFormatThatTheAuthorChoseIsKept() {
        record Chosen(
                @JsonFormat(shape = JsonFormat.Shape.STRING) long id,
                @JsonFormat(pattern = "dd.MM.yyyy") LocalDate due) {}
        Chosen chosen = new Chosen(7, LocalDate.of(2026, 1, 2));

        assertThat(Json.of(chosen)).hasToString("{\"id\":\"7\",\"due\":\"02.01.2026\"}");
        assertThat(Json.of(chosen).as(Chosen.class)).isEqualTo(chosen);
    }

    @Test
    void aUsersOwnMapperWritesAndReadsThemAsTheirJson() throws IOException {
        ObjectMapper mapper = new ObjectMapper();
        String data = "{\"z\":[1,1.000000000000000001,19.90,\"a\",true,null],\"a\":{}}";
        Emission emission = Emission.fact("k", "order", Json.parse(data));
        Tuple tuple = emission.at(3);

        assertThat(mapper.writeValueAsString(Json.parse(data))).isEqualTo(data);
        assertThat(mapper.writeValueAsString(tuple)).isEqualTo(tuple.toString());
        assertThat(mapper.writeValueAsString(tuple.fact())).isEqualTo("{\"type\":\"order\",\"data\":" + data + "}");
        for (Object value : List.of(tuple, emission, tuple.fact(), Json.of("a"), Json.of(true), JsonNull.NULL)) {
            assertThat(mapper.readValue(mapper.writeValueAsString(value), value.getClass()))
                    .isEqualTo(value);
        }
    }
}
