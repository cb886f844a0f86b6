package dev.bowline.app;

import static java.util.Objects.requireNonNullElse;

import com.typesafe.config.Config;
import dev.bowline.actors.Bowline;
import dev.bowline.actors.Health;
import dev.bowline.actors.Machine;
import dev.bowline.actors.MachineBuilder;
import dev.bowline.actors.MachineException;
import dev.bowline.actors.NamedReader;
import dev.bowline.config.Programme;
import dev.bowline.files.BadInput;
import dev.bowline.files.Bytes;
import dev.bowline.gpu.GraphController;
import dev.bowline.kafka.KafkaBridge;
import dev.bowline.membrane.Controller;
import dev.bowline.server.Server;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "serve",
        description = "Run a programme behind the HTTP API, and serve the studio.",
        sortOptions = false)
final class ServeCommand implements Callable<Integer> {
    private static final int TOKEN_FILE_BYTES_MAX = 4096;
    private static final long LOOK_EVERY_MILLIS = 100;

    @Spec
    private CommandSpec spec;

    @Parameters(
            arity = "0..1",
            paramLabel = "PROGRAMME",
            description = "A YAML file, or a folder with pipeline.yaml (default: the examples).")
    private @Nullable Path programmePath;

    @Option(names = "--port", paramLabel = "N", description = "The port; 0 takes a free one (default: 8080).")
    private int port = 8080;

    @Option(
            names = "--host",
            paramLabel = "ADDRESS",
            description = "The address to bind (default: 127.0.0.1). Beyond loopback, it needs a token.")
    private String host = "127.0.0.1";

    @Option(
            names = "--allow-host",
            paramLabel = "NAME",
            description = "Another name by which clients call it. Repeats.")
    private List<String> allowedHosts = new ArrayList<>();

    @Option(
            names = "--token-file",
            paramLabel = "FILE",
            description = "Holds the bearer token that requests must carry (default: the variable BOWLINE_TOKEN).")
    private @Nullable Path tokenFile;

    @Option(
            names = "--data",
            paramLabel = "DIR",
            description = "Where journals and saved graphs are kept (default: bowline-data, or for the examples"
                    + " bowline-data/studio).")
    private @Nullable Path data;

    @Option(names = "--machine", paramLabel = "ID", description = "The machine's id (default: the programme's).")
    private @Nullable String machineId;

    @Mixin
    private ControllerOptions controllerOptions;

    @Mixin
    private ChangeOptions changes;

    private final PrometheusMeterRegistry meters = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final List<Machine> machines = new ArrayList<>();
    private final Server.Builder server = Server.of();

    /** That of the PROGRAMME's machine. */
    private @Nullable MachineBuilder ownBuilder;

    /** Serves until the process is told to end, a machine fails, or this thread is interrupted. */
    @Override
    public Integer call() {
        // No command waits here to report a controller's defect, so it is logged.
        System.getProperties().putIfAbsent("org.slf4j.simpleLogger.log.dev.bowline.membrane", "warn");
        setAddress();
        Config settings = controllerOptions.settings();
        KafkaBridge kafka = KafkaBridge.of(settings);
        server.settings(settings).metrics(meters::scrape).inputs(kafka::health);
        Path folder = dataFolder(settings);
        Examples examples = Examples.find();
        new JvmMemoryMetrics().bindTo(meters);
        try (kafka) {
            if (programmePath == null) {
                startExamples(examples, settings, folder);
            } else {
                List<Controller> controllers = controllerOptions.controllers(settings, report -> {});
                Machine machine = start(programmePath, controllers, kafka.outputs(), settings, folder);
                try {
                    kafka.start(machine, meters);
                } catch (IllegalArgumentException e) {
                    throw new BadInput(String.valueOf(e.getMessage()));
                }
            }
            machines.forEach(ServeCommand::awaitStart);
            server.composer(folder.resolve("graphs"), examples.graphs(programmePath));
            try (Server running = listen()) {
                announce(running, settings.getString("bowline.journal.url").isEmpty() ? folder : "the database");
                awaitEnd();
            }
        } catch (CompletionException | MachineException e) {
            throw ownBuilder == null ? e : changes.withAdvice(e, ownBuilder);
        } finally {
            machines.stream()
                    .map(machine -> machine.stop().toCompletableFuture())
                    .toList()
                    .forEach(CompletableFuture::join);
        }
        return Main.OK;
    }

    /** Returns once the machine is ready, or is waiting for something that may take any time. Probes must reach it meanwhile. */
    private static void awaitStart(Machine machine) {
        CompletableFuture<Boolean> started =
                machine.started().toCompletableFuture().thenApply(done -> true);
        while (!started.copy()
                .completeOnTimeout(false, LOOK_EVERY_MILLIS, TimeUnit.MILLISECONDS)
                .join()) {
            CompletionStage<Boolean> waits =
                    machine.health().handle((health, problem) -> health != null && waits(health));
            if (started.applyToEither(waits, either -> either).join()) {
                return;
            }
        }
    }

    private static boolean waits(Health health) {
        return health.logs().stream()
                .allMatch(log -> log.status() == Health.Status.STANDBY || log.status() == Health.Status.UNAVAILABLE);
    }

    private void setAddress() {
        String token = tokenFile == null
                ? System.getenv("BOWLINE_TOKEN")
                : Bytes.readText(tokenFile, TOKEN_FILE_BYTES_MAX).strip();
        try {
            server.port(port).access(host, token, allowedHosts.toArray(String[]::new));
        } catch (IllegalArgumentException e) {
            throw new BadInput(String.valueOf(e.getMessage())
                    .replaceFirst("^port", "--port")
                    .replace(
                            "needs a token",
                            "needs a token. Put one in BOWLINE_TOKEN, or in a file named by --token-file."));
        }
    }

    private Server listen() {
        try {
            return server.start();
        } catch (UncheckedIOException e) {
            throw new BadInput(e.getMessage() + ". Choose another with --port.");
        }
    }

    private Path dataFolder(Config settings) {
        Path standard = Path.of(settings.getString("bowline.data-directory"), programmePath == null ? "studio" : "");
        return MachineChoice.dataFolder(requireNonNullElse(data, standard));
    }

    /** Each is answered by the stand-in, so that it works with no model and calls nothing. */
    private void startExamples(Examples examples, Config settings, Path folder) {
        if (machineId != null || spec.commandLine().getParseResult().hasMatchedOption("--answers")) {
            throw new BadInput((machineId == null ? "--answers" : "--machine") + " needs a PROGRAMME");
        } else if (changes.namesAnId()) {
            throw new BadInput("--drop-state-of and --retest need a PROGRAMME");
        } else if (settings.getBoolean("bowline.clustered")) {
            throw new BadInput("bowline.clustered needs a PROGRAMME; the examples run in one process");
        } else if (!settings.getObject("bowline.kafka.inputs").isEmpty()
                || !settings.getObject("bowline.kafka.outputs").isEmpty()) {
            throw new BadInput("bowline.kafka needs a PROGRAMME");
        } else if (examples.programmes().isEmpty()) {
            throw new BadInput("there is no folder of examples here; name a PROGRAMME");
        }
        for (Path example : examples.programmes()) {
            start(example, List.of(new GraphController(), Examples.standIn(example)), List.of(), settings, folder);
        }
    }

    private Machine start(
            Path path, List<Controller> controllers, List<NamedReader> readers, Config settings, Path folder) {
        boolean isExample = programmePath == null;
        Programme programme = controllerOptions.compile(path, controllers);
        MachineChoice choice = MachineChoice.of(folder, settings, isExample ? programme.id() : machineId, programme);
        if (!isExample) {
            choice.noteIfNew(spec.commandLine().getErr());
            programme.warnings().forEach(spec.commandLine().getErr()::println);
            spec.commandLine().getErr().flush();
        }
        MachineBuilder builder = Bowline.machine(choice.id());
        builder.settings(settings).programme(programme).dataDirectory(folder).metrics(meters);
        readers.forEach(builder::reader);
        changes.apply(isExample ? builder.allowDroppingState() : builder);
        ownBuilder = isExample ? null : builder;
        Machine machine = controllerOptions.start(builder, path, controllers);
        machines.add(machine);
        server.machine(machine, isExample ? Examples.sample(path, programme) : List.of());
        return machine;
    }

    private void announce(Server running, Object place) {
        PrintWriter out = spec.commandLine().getOut();
        String ids = machines.stream().map(Machine::id).collect(Collectors.joining(", "));
        out.println("Serving " + ids + ", with data in " + place + ". Ctrl+C stops it.");
        out.println("The studio is at " + running.uri());
        out.flush();
    }

    private void awaitEnd() {
        try {
            CompletableFuture.anyOf(machines.stream()
                            .map(machine -> machine.termination().toCompletableFuture())
                            .toArray(CompletableFuture<?>[]::new))
                    .get();
        } catch (ExecutionException e) {
            throw new CompletionException(e);
        } catch (InterruptedException e) {
            // The interrupt is the request to stop, and is met by returning.
        }
    }
}
