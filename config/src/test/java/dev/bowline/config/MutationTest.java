package dev.bowline.config;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.core.Strategies;
import dev.bowline.core.internal.definition.Definition;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.BiFunction;
import org.junit.jupiter.api.Test;

/** Whatever is done to a programme, it gives definitions that the core accepts, or diagnostics with places. */
class MutationTest {
    private static final int ROUNDS =
            Integer.getInteger("mutation.rounds", Boolean.getBoolean("bowline.thorough") ? 400 : 100);
    private static final String NOISE = " \n\t:-[]{},&*!|>'\"#%@`?\\.0e$\u0000\uD83D";
    private static final JsonArray ODD_VALUES = Json.parse("""
            [null, true, 0, -1, 1e400, 0.5, "", " ", "{index}", "{item.}", "{scope}", "a &&", "#", "../x", "\\u0000",
             "service.failed", "closes_on", "mine", [], [null], [[]], {}, {"$ref": "#"}, {"id": []}]""").asArray();

    private static final Host STANDARD_HOST = new Host() {
        @Override
        public Optional<Set<String>> strategies() {
            return Optional.of(Strategies.standard().names());
        }
    };

    @Test
    void mutatedText() throws IOException {
        survives((yaml, random) -> {
            StringBuilder text = new StringBuilder(yaml);
            for (int edits = 1 + random.nextInt(2); edits > 0; edits--) {
                int at = random.nextInt(text.length());
                String noise = random.nextBoolean() ? "" : "" + NOISE.charAt(random.nextInt(NOISE.length()));
                text.replace(at, at + random.nextInt(4), noise);
            }
            return text.toString();
        });
    }

    @Test
    void mutatedTrees() throws IOException {
        survives((yaml, random) -> {
            Json tree = YamlReader.read("sample", yaml).value();
            for (int edits = 1 + random.nextInt(2); edits > 0; edits--) {
                tree = mutate(tree, tree, random);
            }
            return tree.toString();
        });
    }

    private static void survives(BiFunction<String, Random, String> mutation) throws IOException {
        List<String> samples = new ArrayList<>();
        for (Path folder : List.of(
                Samples.EVERYTHING,
                Samples.SHORT,
                Samples.AGENT,
                ConformanceTest.FOLDERS.resolve("unfold"),
                ConformanceTest.FOLDERS.resolve("order-join"))) {
            samples.add(Files.readString(folder.resolve("pipeline.yaml")));
        }
        int refused = 0;
        for (int seed = 0; seed < ROUNDS; seed++) {
            String yaml = mutation.apply(samples.get(seed % samples.size()), new Random(seed * 7919L));
            try {
                ProgrammeFolder folder = ProgrammeFolder.at(Samples.EVERYTHING);
                Programme programme =
                        new ProgrammeCompiler(folder, STANDARD_HOST).compile(YamlReader.read("mutant", yaml));
                assertThat(programme.definitions().stream()
                                .flatMap(each -> Definition.problemWith(each, Strategies.standard()).stream()))
                        .as("the core's objections to seed %d:%n%s", seed, yaml)
                        .isEmpty();
            } catch (ProgrammeException e) {
                refused++;
                assertThat(e.diagnostics())
                        .as("seed %d:%n%s", seed, yaml)
                        .isNotEmpty()
                        .allMatch(error -> error.line() > 0 && !error.toString().contains("\n"));
            } catch (RuntimeException e) {
                throw new AssertionError("seed " + seed + ":\n" + yaml, e);
            }
        }
        assertThat(refused).as("most mutants are refused, but not all").isBetween(ROUNDS / 2, ROUNDS - 1);
    }

    /** Drops or replaces one value, somewhere below this one. */
    private static Json mutate(Json value, Json whole, Random random) {
        if (value instanceof JsonObject object && !object.isEmpty() && random.nextInt(12) > 0) {
            String name = object.name(random.nextBoolean() ? object.size() - 1 : random.nextInt(object.size()));
            return random.nextInt(12) == 0
                    ? object.without(name)
                    : object.with(name, mutate(object.path(name), whole, random));
        } else if (value instanceof JsonArray list && !list.isEmpty() && random.nextInt(12) > 0) {
            List<Json> items = new ArrayList<>(list.items());
            int index = random.nextInt(items.size());
            items.set(index, mutate(items.get(index), whole, random));
            return JsonArray.copyOf(items);
        }
        return random.nextBoolean() ? ODD_VALUES.get(random.nextInt(ODD_VALUES.size())) : somePartOf(whole, random);
    }

    private static Json somePartOf(Json value, Random random) {
        List<Json> parts = value instanceof JsonObject object
                ? List.copyOf(object.toMap().values())
                : value instanceof JsonArray list ? list.items() : List.of();
        return parts.isEmpty() || random.nextInt(8) == 0
                ? value
                : somePartOf(parts.get(random.nextInt(parts.size())), random);
    }
}
