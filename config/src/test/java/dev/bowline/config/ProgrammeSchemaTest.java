package dev.bowline.config;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.config.ProgrammeSchema.Place;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonObject;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds {@code docs/pipeline.schema.json} to the compiler. */
class ProgrammeSchemaTest {
    private static final Path ROOT = Path.of(System.getProperty("bowline.root"));
    private static final int ROUNDS =
            Integer.getInteger("mutation.rounds", Boolean.getBoolean("bowline.thorough") ? 400 : 100);
    private static final int PROBES_AT_ONCE = 100;
    private static final Pattern WORD = Pattern.compile("\"([a-z][a-z_]*)\"");
    private static final Pattern YAML_BLOCK = Pattern.compile("(?sm)^```yaml\\R(.*?)^```");
    private static final Pattern UNKNOWN_KEY = Pattern.compile("unknown key .*|.* is reserved and not supported");
    private static final Pattern CHOICES = Pattern.compile("; expected (?:one of )?(.*)|; only \"(.*)\" is");

    /** An unknown key or choice, a wrong type, or a missing key. The schema takes a placeholder for a number anywhere. */
    private static final Pattern OF_SHAPE = Pattern.compile(
            "unknown (key|value|action) .*|expected .* but found (?!\"\\{).*|\".*\" is missing|needs one of .*|the list is empty");

    private static final JsonArray VALUES = Json.parse("""
            [null, true, false, 0, 3, -1, 0.5, "", "x", "5m", "{index}", [], ["x"], ["x", "x"], [1], [{}], {}, {"x": "x"}, {"x": []}]""").asArray();

    private static final List<Json> SAMPLES = List.of(
            read(Samples.EVERYTHING.resolve("pipeline.yaml")),
            read(Samples.EVERYTHING.resolveSibling("twin/pipeline.yaml")),
            read(Samples.AGENT.resolve("pipeline.yaml")),
            requireNonNull(Twins.rest().document().value()),
            requireNonNull(Twins.unfold().document().value()));
    private static final List<Place> PLACES = SAMPLES.stream()
            .flatMap(sample -> ProgrammeSchema.placesIn(sample).stream())
            .toList();

    @Test
    void isTheFileOfTheManualAndValidDraft7() throws IOException {
        assertThat(ProgrammeSchema.JSON)
                .isEqualTo(Json.parse(Files.readString(ROOT.resolve("docs/pipeline.schema.json"))));
        assertThat(ProgrammeSchema.JSON.text("$schema")).contains("draft-07");
        assertThat(MetaSchemas.accept(Node.root(ProgrammeSchema.JSON, Marks.NONE, new Diagnostics("schema"))))
                .isTrue();
    }

    @Test
    void describesEveryKeyInOneLine() {
        ProgrammeSchema.mappings()
                .forEach((name, properties) -> properties.forEach((key, schema) -> {
                    if (schema instanceof JsonObject) {
                        assertThat(ProgrammeSchema.resolve(schema).asObject().text("description"))
                                .as("%s.%s", name, key)
                                .matches(".{10,120}");
                    }
                }));
    }

    /** Any key that the compiler knows is a word in its source, or in the source of the definitions that it writes. */
    @Test
    void hasTheCompilersKeysAtEachPlace() {
        Set<String> words = new TreeSet<>();
        Stream.of(
                        "config/src/main/java",
                        "core/src/main/java/dev/bowline/core/internal/definition",
                        "core/src/main/java/dev/bowline/core/internal/knot")
                .flatMap(folder -> files(folder, ".java"))
                .forEach(file -> WORD.matcher(text(file)).results().forEach(word -> words.add(word.group(1))));
        ProgrammeSchema.mappings().values().forEach(properties -> words.addAll(properties.names()));

        ProgrammeSchema.mappings().forEach((name, properties) -> {
            Place place = PLACES.stream()
                    .filter(each -> each.isClosed() && each.name().equals(name))
                    .findFirst()
                    .orElseThrow(() -> new AssertionError("no sample has a " + name));
            assertThat(keysKnownAt(place, List.copyOf(words)))
                    .as("the compiler's keys at %s, against those of the schema's %s", place.path(), name)
                    .containsExactlyInAnyOrderElementsOf(properties.names());
        });
    }

    private static Set<String> keysKnownAt(Place place, List<String> words) {
        Set<String> known = new TreeSet<>();
        for (int from = 0; from < words.size(); from += PROBES_AT_ONCE) {
            List<String> probes = words.subList(from, Math.min(words.size(), from + PROBES_AT_ONCE));
            JsonObject mapping = place.value().asObject();
            for (String word : probes) {
                mapping = mapping.has(word) ? mapping : mapping.with(word, "x");
            }
            List<String> unknown = errorsIn(place.replace().apply(mapping)).stream()
                    .filter(error -> UNKNOWN_KEY.matcher(error.message()).matches())
                    .map(Diagnostic::path)
                    .toList();
            probes.stream()
                    .filter(word -> !unknown.contains(place.pathTo(word)))
                    .forEach(known::add);
        }
        return known;
    }

    @Test
    void allowsNoKeyThatNoValidProgrammeHas() {
        assertThat(SAMPLES).allSatisfy(sample -> {
            assertThat(errorsIn(sample)).isEmpty();
            assertThat(ProgrammeSchema.problemsWith(sample)).isEmpty();
        });
        assertThat(ProgrammeSchema.keysUnusedBy(SAMPLES)).isEmpty();
    }

    @Test
    void hasTheCompilersChoices() {
        Set<JsonObject> checked = new HashSet<>();
        for (Place place : PLACES) {
            if (place.schema().get("enum") instanceof JsonArray choices && checked.add(place.schema())) {
                assertThat(errorsIn(place.replace().apply(Json.of("zzzzzz"))).stream()
                                .filter(error -> error.path().equals(place.path()))
                                .flatMap(error ->
                                        CHOICES.matcher(error.message()).results())
                                .flatMap(found -> Stream.of(found.group(found.group(1) == null ? 2 : 1)
                                        .split(", "))))
                        .as(place.path())
                        .containsExactlyInAnyOrderElementsOf(
                                choices.stream().map(Json::asString).toList());
            }
        }
        assertThat(checked).hasSizeGreaterThan(5);
    }

    @Test
    void acceptsEveryProgrammeOfTheProject() {
        List<Path> files = Stream.of("examples", "config/src/test", "actors/src/test", "app/src/test")
                .flatMap(folder -> files(folder, "pipeline.yaml"))
                .toList();
        assertThat(files)
                .hasSizeGreaterThan(10)
                .allSatisfy(file -> assertThat(ProgrammeSchema.problemsWith(read(file)))
                        .as("%s", file)
                        .isEmpty());

        List<String> blocks = Stream.of("README.md", "docs", "examples")
                .flatMap(folder -> files(folder, ".md"))
                .flatMap(page -> YAML_BLOCK.matcher(text(page)).results())
                .map(block -> block.group(1))
                .filter(block -> block.lines().anyMatch(line -> line.startsWith("pipeline:")))
                .toList();
        assertThat(blocks)
                .isNotEmpty()
                .allSatisfy(block -> assertThat(ProgrammeSchema.problemsWith(parse(block)))
                        .as(block)
                        .isEmpty());
    }

    @Test
    void refusesOnlyWhatTheCompilerRefusesAndEveryMistakeOfShape() {
        int refused = 0;
        for (int seed = 0; seed < ROUNDS; seed++) {
            Random random = new Random(seed * 7919L);
            Place place = pick(PLACES, random);
            Json changed = mutate(place, random);
            Json mutant = place.replace().apply(changed);
            List<Diagnostic> errors = errorsIn(mutant);
            List<String> problems = ProgrammeSchema.problemsWith(mutant);
            String what = "seed " + seed + ", with " + changed + " at " + place.path();
            if (problems.isEmpty()) {
                assertThat(errors)
                        .as(what)
                        .noneMatch(error -> OF_SHAPE.matcher(error.message()).matches());
            } else {
                refused++;
                assertThat(errors).as("%s: %s", what, problems).isNotEmpty();
            }
        }
        assertThat(refused).as("most mutants are refused, but not all").isBetween(ROUNDS / 2, ROUNDS - 1);
    }

    /** Replaces the value, or drops a key, or adds one that belongs somewhere or nowhere. */
    private static Json mutate(Place place, Random random) {
        Json other = pick(VALUES.items(), random);
        if (!(place.value() instanceof JsonObject object) || object.isEmpty()) {
            return other;
        }
        return switch (random.nextInt(5)) {
            case 0 -> other;
            case 1 -> object.with("unheard_of", other);
            case 2 -> {
                List<Place> alike = PLACES.stream()
                        .filter(each ->
                                each.isClosed() && (each.name().equals(place.name()) || random.nextInt(20) == 0))
                        .toList();
                JsonObject donor =
                        alike.isEmpty() ? object : pick(alike, random).value().asObject();
                yield donor.isEmpty() ? other : withKeyOf(object, donor, pick(donor.names(), random));
            }
            default -> object.without(pick(object.names(), random));
        };
    }

    private static Json withKeyOf(JsonObject object, JsonObject donor, String key) {
        return object.with(key, donor.path(key));
    }

    private static <T> T pick(List<T> choices, Random random) {
        return choices.get(random.nextInt(choices.size()));
    }

    /** The schema knows only the built-in agent, so the warning that one is taken for the host's own counts as an error. */
    private static List<Diagnostic> errorsIn(Json programme) {
        try {
            return new ProgrammeCompiler(ProgrammeFolder.at(Samples.EVERYTHING), Programme.UNKNOWN_HOST)
                    .compile(Node.root(programme, Marks.NONE, new Diagnostics("sample"))).warnings().stream()
                            .filter(warning -> warning.message().contains("left unchecked"))
                            .toList();
        } catch (ProgrammeException e) {
            return e.diagnostics();
        }
    }

    private static Json read(Path file) {
        return parse(text(file));
    }

    private static Json parse(String yaml) {
        return requireNonNull(YamlReader.read("sample", yaml).value());
    }

    private static Stream<Path> files(String folder, String ending) {
        try (Stream<Path> files = Files.walk(ROOT.resolve(folder))) {
            return files.filter(file -> file.toString().endsWith(ending)).sorted().toList().stream();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String text(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
