package dev.bowline.config;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JsonSchemaTest {
    private static final String AT = "descriptors[0].service.schema";

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            [1]                                          | ``                  | a schema is a mapping
            {properties: {a: {type: strng}}}             | .properties.a.type  | did you mean "string"?
            {type: [string, nul]}                        | .type[1]            | did you mean "null"?
            {required: a}                                | .required           | array expected
            {properties: {a: string}}                    | .properties.a       | not valid JSON Schema
            {pattern: "("}                               | .pattern            | missing closing )
            {items: {pattern: "^(?!a)"}}                 | .items.pattern      | lookaround
            {patternProperties: {"(?<=a)": {}}}          | .patternProperties."(?<=a)" | lookaround
            {pattern: "(a{999}){999}"}                   | .pattern            | repetitions written out
            {dependentSchemas: {a: {$ref: "#"}}}         | .dependentSchemas.a.$ref | checking would not end
            {dependencies: {a: {not: {$ref: "#"}}}}      | .dependencies.a.not.$ref | checking would not end
            {$dynamicAnchor: a, if: {$dynamicRef: "#a"}} | .if.$dynamicRef     | checking would not end
            {$anchor: a, items: {$anchor: a}}            | .items.$anchor      | another schema has the anchor
            {$schema: "urn:example:mine"}                | .$schema            | unknown draft
            {items: {$ref: other.json}}                  | .items.$ref         | lies outside this schema
            {$ref: "urn:example:other"}                  | .$ref               | lies outside this schema
            {$defs: {step: {}}, $ref: "#/$defs/stp"}     | .$ref               | did you mean "#/$defs/step"?
            {anyOf: [{$ref: "#"}]}                       | .anyOf[0].$ref      | checking would not end
            {items: {$id: "urn:example:inner"}}          | .items.$id          | only at the top
            """)
    void refuses(String schema, String path, String message) {
        Diagnostic error = Samples.onlyError(() -> compile(schema));

        assertThat(error.path()).isEqualTo(AT + path);
        assertThat(error.message()).contains(message);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{properties: {children: {items: {$ref: '#'}}}}",
                "{$defs: {a/b: {$anchor: top}}, allOf: [{$ref: '#/$defs/a~1b'}, {$ref: '#top'}]}",
                "{properties: {$ref: {type: string}}, const: {$ref: elsewhere}, x-note: 1}",
                "{$schema: 'http://json-schema.org/draft-07/schema#', items: [{type: string}], definitions: {}}"
            })
    void accepts(String schema) {
        assertThat(Samples.wiringWarnings(compile(schema))).isEmpty();
    }

    @Test
    void warnsOfAKeywordThatWouldBeIgnored() {
        assertThat(Samples.brief(Samples.wiringWarnings(compile("{requried: [a]}"))))
                .containsExactly(AT + ".requried: JSON Schema ignores \"requried\"; did you mean \"required\"?");
    }

    private static Programme compile(String schema) {
        return Programme.parse("""
                pipeline: p
                knots: [{id: k, strategy: mine}]
                descriptors:
                  - {id: b, action: operator, on: k, service: {function: f, emit: {writes: w}, schema: %s}}
                """.formatted(schema));
    }
}
