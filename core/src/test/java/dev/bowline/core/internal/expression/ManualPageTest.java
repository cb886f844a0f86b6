package dev.bowline.core.internal.expression;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import dev.cel.checker.CelStandardDeclarations.StandardFunction;
import dev.cel.common.CelFunctionDecl;
import dev.cel.extensions.CelExtensions;
import dev.cel.parser.CelMacro;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The manual's page on expressions is right and complete. */
class ManualPageTest {
    private static final Pattern EXAMPLE = Pattern.compile("(?m)^\\| `([^`]+)` \\| `([^`]+)` \\|");

    private final String page = Files.readString(Path.of("../docs/expressions.md"));
    private final List<MatchResult> examples = EXAMPLE.matcher(page).results().toList();

    ManualPageTest() throws IOException {}

    @Test
    void everyExampleGivesItsResult() {
        JsonObject variables = Json.parse(page.split("```json|```\n", -1)[2]).asObject();

        assertThat(examples)
                .hasSize((int)
                        page.lines().filter(line -> line.startsWith("| `")).count())
                .allSatisfy(example -> assertThat(
                                Expression.check(example.group(1).replace("\\|", "|"))
                                        .evaluate(variables))
                        .as(example.group(1))
                        .isEqualTo(Json.parse(example.group(2))));
    }

    @Test
    void everyFunctionAndMacroHasAnExample() {
        Stream<String> names = Stream.of(
                        Stream.of(StandardFunction.values())
                                .map(function -> function.functionDecl().name()),
                        CelExtensions.strings().functions().stream().map(CelFunctionDecl::name),
                        CelProgram.MACROS.stream().map(CelMacro::getFunction),
                        Operators.UNARY.keySet().stream(),
                        Operators.BINARY.keySet().stream(),
                        Functions.BY_NAME.keySet().stream())
                .flatMap(some -> some)
                .filter(name -> name.matches("[a-z][\\w.]*"));

        assertThat(names.filter(name -> !hasExample(name))).isEmpty();
        assertThat(Types.NAMED).allSatisfy(type -> assertThat(page).contains("`" + type.name() + "`"));
    }

    private boolean hasExample(String function) {
        Pattern call = Pattern.compile("\\b" + Pattern.quote(function) + "\\(");
        return examples.stream()
                .anyMatch(example -> call.matcher(example.group(1)).find());
    }
}
