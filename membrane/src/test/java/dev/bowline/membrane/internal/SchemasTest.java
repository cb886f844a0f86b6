package dev.bowline.membrane.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SchemasTest {
    private static final String DRAFT_7 = "'$schema': 'http://json-schema.org/draft-07/schema#'";

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {'const': {'a': [1]}}                  | {'a': [1.0]}       | {'a': ['1']}
            {'enum': [{'a': 2.50}]}                | {'a': 2.5}         | {'a': 2}
            {'uniqueItems': true}                  | [1, '1', [1], {}]  | [{'a': 1, 'b': 2}, 3, {'b': 2.0, 'a': 1}]
            {'propertyNames': {'maxLength': 1}}    | {'a': 1, 'b': 2}   | {'a': 1, 'bb': 2}
            {'properties': {'a': {}}, 'allOf': [{'properties': {'b': {'items': {'items': {}}}}}], 'unevaluatedProperties': false} | {'a': 1, 'b': [[1]]} | {'a': 1, 'c': 1}
            {'multipleOf': 2}                      | 9007199254740994   | 9007199254740993
            {'type': 'integer', 'maximum': 5}      | 2.0                | 1e64
            {'pattern': '^\\\\p{Letter}+$'}        | 'Malmö'            | 'a1'
            {'anyOf': [{'properties': {'a': {}}}], 'unevaluatedProperties': false} | {'a': 1} | {'b': 1}
            """)
    void judgesByValue(String schema, String fits, String doesNot) {
        assertThat(violation(schema, json(fits))).isEmpty();
        assertThat(violation(schema, json(doesNot))).startsWith("it").doesNotContain("cannot be checked");
    }

    @Test
    void longTextDoesNotOverflowAPatternOrAFormat() {
        String word = "word".repeat(5000);
        String pattern = "'^(\\\\w|\\\\s)+$'";

        assertThat(violation("{'pattern': " + pattern + "}", Json.of(word))).isEmpty();
        assertThat(violation(
                        "{'patternProperties': {" + pattern + ": {}}, 'additionalProperties': false}",
                        JsonObject.of(word, 1)))
                .isEmpty();
        for (String format : List.of("json-pointer", "uri-template", "uri-reference")) {
            assertThat(violation("{" + DRAFT_7 + ", 'format': '" + format + "'}", Json.of("/" + word)))
                    .isEmpty();
            assertThat(violation("{" + DRAFT_7 + ", 'format': '" + format + "'}", Json.of("~%" + word)))
                    .isNotEmpty();
        }
        for (String format : List.of("email", "hostname")) {
            assertThat(violation(
                            "{" + DRAFT_7 + ", 'format': '" + format + "'}", Json.of("a.".repeat(9000) + "a@b.se")))
                    .isNotEmpty();
        }
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {'properties': {'a': {'pattern': '(?!b)'}}} | lookaround
            {'dependentSchemas': {'a': {'$ref': '#'}}}  | nests more than 600 deep
            {'$ref': '#/nowhere'}                       | nowhere
            """)
    void aSchemaThatTheCompilerWouldRefuseFailsByName(String schema, String cause) {
        assertThat(violation(schema, JsonObject.of("a", "b")))
                .contains("it cannot be checked against its schema", cause);
    }

    @Test
    void alternativesThatMultiplyAreCutShort() {
        String schema =
                "{'allOf': [{'items': {'$ref': '#'}}, {'items': {'$ref': '#'}}], 'minLength': 1, 'unevaluatedItems': false}";
        Json deep = json("[".repeat(60) + "'" + "a".repeat(10_000) + "'" + "]".repeat(60));

        assertThat(violation(schema, deep)).contains("steps");
    }

    @Test
    void aTreeAsDeepAsAPayloadMayBeIsChecked() {
        assertThat(violation("{'anyOf': [{'items': {'$ref': '#'}}]}", json("[".repeat(199) + "]".repeat(199))))
                .isEmpty();
    }

    @Test
    void itemsWithOneHashCodeAreToldApart() {
        List<String> colliding = IntStream.range(1 << 15, 1 << 16)
                .mapToObj(i -> Integer.toBinaryString(i).replace("0", "Aa").replace("1", "BB"))
                .toList();

        assertThat(violation("{'uniqueItems': true}", JsonArray.copyOf(colliding)))
                .isEmpty();
    }

    @Test
    void onlyTheFirstFewViolationsAreTold() {
        Json wrong = JsonArray.copyOf(Collections.nCopies(10_000, 1));

        assertThat(violation("{'items': {'type': 'string'}}", wrong).split("; "))
                .hasSize(5)
                .startsWith("it/0: integer found, string expected");
        assertThat(violation("{'not': {'items': {'type': 'string'}}}", wrong)).isEmpty();
    }

    private static String violation(String schema, Json value) {
        return Schemas.violation(json(schema), "it", value).orElse("");
    }

    private static Json json(String text) {
        return Json.parse(text.replace('\'', '"'));
    }
}
