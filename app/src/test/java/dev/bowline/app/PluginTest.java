package dev.bowline.app;

import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.Config;
import dev.bowline.actors.Plugin;
import dev.bowline.core.Fact;
import dev.bowline.core.Knot;
import dev.bowline.core.Strategy;
import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.Controller;
import dev.bowline.membrane.FunctionController;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

public class PluginTest {
    private static final String PROGRAMME = """
            pipeline: pairs
            knots:
              - { id: second, strategy: every-second, wind: {}, condition: "" }
            descriptors:
              - { id: shout, action: operator, on: second, service: { function: shout, emit: { writes: shouted } } }
            """;

    @TempDir
    Path folder;

    public static final class Mine implements Plugin {
        @Override
        public Map<String, Strategy> strategies() {
            return Map.of("every-second", (id, config) -> new EverySecond());
        }

        @Override
        public List<Controller> controllers(Config settings) {
            return List.of(FunctionController.of(
                    "shout", JsonObject.class, scope -> JsonObject.of("text", settings.getString("mine.text"))));
        }
    }

    private record EverySecond() implements Knot<Integer> {
        @Override
        public Set<String> factTypes() {
            return Set.of("tick");
        }

        @Override
        public Integer emptyClew() {
            return 0;
        }

        @Override
        public boolean matches(Fact fact) {
            return true;
        }

        @Override
        public Integer wind(Integer clew, Fact fact, Requests requests) {
            return clew + 1;
        }

        @Override
        public boolean test(Integer clew) {
            return clew == 2;
        }

        @Override
        public JsonObject understanding(Integer clew) {
            return JsonObject.of("ticks", clew);
        }

        @Override
        public Integer reset(Integer clew) {
            return 0;
        }
    }

    private Path jarListing(String service) throws IOException {
        Path services = Files.createDirectories(folder.resolve("classes/META-INF/services"));
        Files.writeString(services.resolve(Plugin.class.getName()), service);
        return folder.resolve("classes");
    }

    @Test
    void aKnotAndAFunctionComeFromTheClassPath() throws IOException {
        Path classes = jarListing(Mine.class.getName());
        Path programme = Files.writeString(folder.resolve("pipeline.yaml"), PROGRAMME);
        Path facts = Files.writeString(
                folder.resolve("facts.jsonl"), "{\"key\":\"a\",\"factType\":\"tick\",\"data\":{}}\n".repeat(3));
        Path settings = Files.writeString(folder.resolve("mine.conf"), "mine.text = ahoy");
        Path data = folder.resolve("data");

        Cli.run("validate", programme).failed(2, "every-second");
        assertThat(Cli.run(
                                "run",
                                programme,
                                "--facts",
                                facts,
                                "--data",
                                data,
                                "--config",
                                settings,
                                "--classpath",
                                classes)
                        .succeeded()
                        .out())
                .contains("1 x shouted", "ahoy");
        assertThat(Cli.run("explain", "--data", data, "--classpath", classes)
                        .succeeded()
                        .out())
                .contains("knot second wound 3 facts and was ready 1 time");
        assertThat(Cli.run("validate", programme, "--data", data, "--classpath", classes)
                        .succeeded()
                        .out())
                .contains("A load would change nothing");
        assertThat(Cli.run("verify", "--data", data, "--classpath", classes)
                        .succeeded()
                        .err())
                .isEmpty();

        Path log = Files.writeString(
                folder.resolve("log.jsonl"), Cli.run("log", "--data", data).out());
        assertThat(Cli.run("import", log, "--data", folder.resolve("with"), "--classpath", classes)
                        .succeeded()
                        .err())
                .isEmpty();
        assertThat(Cli.run("import", log, "--data", folder.resolve("without"))
                        .succeeded()
                        .err())
                .contains("warning", "second");
    }

    @Test
    void aClassPathThatGivesNoPluginIsNamed() throws IOException {
        Path programme = Files.writeString(folder.resolve("pipeline.yaml"), PROGRAMME);

        Cli.run("validate", programme, "--classpath", "absent.jar").failed(2, "absent.jar: no such jar or folder");
        Cli.run("validate", programme, "--classpath", folder).failed(2, "META-INF/services/dev.bowline.actors.Plugin");
        Cli.run("validate", programme, "--classpath", jarListing("no.Such")).failed(2, "no.Such");
    }
}
