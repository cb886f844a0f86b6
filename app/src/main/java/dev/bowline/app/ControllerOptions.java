package dev.bowline.app;

import com.typesafe.config.Config;
import dev.bowline.actors.Machine;
import dev.bowline.actors.MachineBuilder;
import dev.bowline.config.Host;
import dev.bowline.config.Programme;
import dev.bowline.core.Fact;
import dev.bowline.core.Strategies;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.LoadPlan;
import dev.bowline.files.BadInput;
import dev.bowline.files.JsonLines;
import dev.bowline.gpu.GraphController;
import dev.bowline.gpu.Report;
import dev.bowline.mcp.McpController;
import dev.bowline.membrane.Controller;
import dev.bowline.membrane.HttpController;
import dev.bowline.membrane.StandIn;
import dev.bowline.model.ModelController;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that say who answers requests, and the settings. */
final class ControllerOptions {
    @Option(
            names = "--stand-in",
            description = "Answer inference and instructions with the stand-in; no model, URL or MCP server is called.")
    private boolean standIn;

    @Option(
            names = "--answers",
            paramLabel = "FILE",
            description = "JSON that maps bind ids to the stand-in's results. Implies --stand-in.")
    private @Nullable Path answers;

    @Option(names = "--config", paramLabel = "FILE", description = "HOCON settings.")
    private @Nullable Path config;

    @Mixin
    private Plugins plugins;

    /** System properties, over the {@code --config} file, over the defaults. */
    Config settings() {
        return SettingsFile.load(config, !plugins.isEmpty());
    }

    List<Controller> controllers(Config settings, Consumer<Report> graphReports) {
        List<Controller> controllers = new ArrayList<>(List.of(new GraphController(graphReports)));
        controllers.addAll(plugins.controllers(settings));
        if (standIn || answers != null) {
            controllers.add(standIn(answers));
        } else {
            controllers.addAll(ModelController.fromSettings(settings.getConfig("bowline")));
            controllers.addAll(HttpController.fromSettings(settings.getConfig("bowline")));
            controllers.addAll(McpController.fromSettings(settings.getConfig("bowline")));
        }
        return controllers;
    }

    /** The stand-in, with the answers in this file if there is one. */
    static Controller standIn(@Nullable Path answers) {
        if (answers == null) {
            return StandIn.scripted(JsonObject.EMPTY);
        }
        List<JsonObject> found = new ArrayList<>();
        JsonLines.read(answers, answers, (value, line) -> found.add(value.asObject()));
        if (found.size() != 1) {
            throw BadInput.at(answers, 0, "expected one JSON object that maps bind ids to results");
        }
        return StandIn.scripted(found.get(0));
    }

    /** Compiles the programme for a host with these controllers. */
    Programme compile(Path programme, List<Controller> controllers) {
        return BadInput.ifRefused(() ->
                Programme.load(programme, new CommandLineHost(Controller.claimsOf(controllers), plugins.strategies())));
    }

    /** Starts a machine on the programme at this path, with these controllers and the strategies of the plugins. */
    Machine start(MachineBuilder builder, Path programme, List<Controller> controllers) {
        controllers.forEach(builder::controller);
        plugins.install(builder);
        try {
            return builder.start();
        } catch (IllegalArgumentException e) {
            throw BadInput.at(programme, 0, e.getMessage());
        }
    }

    /** What such a start would do to the state in the builder's journal. */
    LoadPlan plan(MachineBuilder builder) {
        plugins.install(builder);
        return BadInput.ifRefused(builder::plan);
    }

    private record CommandLineHost(Predicate<Fact> claimed, Strategies known) implements Host {
        @Override
        public Optional<Set<String>> strategies() {
            return Optional.of(known.names());
        }

        @Override
        public boolean hasOwnAgentStrategy() {
            return known.hasOwnAgent();
        }

        @Override
        public List<String> graphProblems(JsonObject graph) {
            return GraphController.problems(graph);
        }

        @Override
        public Optional<String> whyUnclaimed(Fact request) {
            JsonObject data = request.data();
            if (claimed.test(request)) {
                return Optional.empty();
            } else if (data.has("function")) {
                return Optional.of("the command line has no function " + data.path("function")
                        + "; add it with --classpath, embed the machine, or script it with --answers");
            } else if (data.has("mcp")) {
                return Optional.of("nothing is set under bowline.mcp as " + data.path("mcp")
                        + "; add it with --config, or use --stand-in");
            } else if (data.has("via")) {
                return Optional.of("nothing is set under bowline.http or bowline.models as " + data.path("via")
                        + "; add it with --config, or use --stand-in");
            }
            return Optional.of("no model is set as bowline.models.model; add one with --config, or use --stand-in");
        }
    }
}
