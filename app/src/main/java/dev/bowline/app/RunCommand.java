package dev.bowline.app;

import static java.util.Objects.requireNonNullElse;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigValueFactory;
import dev.bowline.actors.Bowline;
import dev.bowline.actors.FactCheck;
import dev.bowline.actors.Machine;
import dev.bowline.actors.MachineBuilder;
import dev.bowline.actors.MachineException;
import dev.bowline.config.Programme;
import dev.bowline.files.BadInput;
import dev.bowline.files.Feed;
import dev.bowline.membrane.Controller;
import dev.bowline.persistence.Journals;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.pekko.Done;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "run",
        description = "Load a programme, feed it, wait for quiescence, and say what happened.",
        sortOptions = false)
final class RunCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    @Parameters(paramLabel = "PROGRAMME", description = "A YAML file, or a folder with pipeline.yaml.")
    private Path programmePath;

    @Mixin
    private FeedOptions feedOptions;

    @Option(names = "--data", paramLabel = "DIR", description = "Where the journal is kept (default: a new folder).")
    private @Nullable Path data;

    @Option(names = "--machine", paramLabel = "ID", description = "The machine's id (default: the programme's).")
    private @Nullable String machineId;

    @Mixin
    private ControllerOptions controllerOptions;

    @Mixin
    private Interventions interventions;

    @Mixin
    private TimeOption time;

    @Option(
            names = "--lockstep",
            description = "After each submission, answer requests one at a time: a reproducible log.")
    private boolean lockstep;

    @Option(names = "--jsonl", description = "Print the whole log, and nothing else, on standard output.")
    private boolean jsonl;

    @Mixin
    private ChangeOptions changes;

    @Override
    public Integer call() throws IOException {
        Config given = controllerOptions.settings();
        Config settings = lockstep ? given.withValue("bowline.lockstep", ConfigValueFactory.fromAnyRef(true)) : given;
        if (settings.getBoolean("bowline.clustered")) {
            throw new BadInput("run is one process, and bowline.clustered is on; use serve, and post the facts to it");
        }
        FactCheck facts = new FactCheck(settings);
        GraphRuns graphRuns = new GraphRuns();
        List<Controller> controllers = controllerOptions.controllers(settings, graphRuns::add);
        Programme programme = controllerOptions.compile(programmePath, controllers);
        List<Consumer<Machine>> steps = interventions.steps();
        try (FeedOptions options = feedOptions) {
            List<Feed> feeds = options.open(programme);
            feeds.forEach(new FeedCheck(programme, facts)::check);
            programme.warnings().forEach(err()::println);
            Path folder = dataFolder(settings);
            String id = machineIn(folder, machineId, programme);
            Path pictures =
                    BadInput.ifRefused(() -> Journals.folderOf(folder, id)).resolve("pictures");
            MachineBuilder builder =
                    Bowline.machine(id).settings(settings).programme(programme).dataDirectory(folder);
            String url = settings.getString("bowline.journal.url");
            time.apply(builder, url.isEmpty() ? Journals.in(folder) : Journals.at(settings), id, err());
            changes.apply(builder);
            err().flush();
            try (Machine machine = controllerOptions.start(builder, programmePath, controllers)) {
                machine.started().toCompletableFuture().join();
                time.catchUp(machine);
                List<FeedPosition> positions =
                        new Feeder(machine, programme, settings).feed(feeds, interventions.forgottenKeys());
                time.catchUp(machine);
                for (Consumer<Machine> step : steps) {
                    machine.quiescence()
                            .exceptionally(defect -> Done.done())
                            .toCompletableFuture()
                            .join();
                    step.accept(machine);
                    time.catchUp(machine);
                }
                String journal = url.isEmpty() ? folder.toString() : "'" + url + "'";
                return finish(
                        machine,
                        new Summary(programme, facts, journal, pictures, machine.blobs(), positions, graphRuns));
            } catch (CompletionException | MachineException e) {
                throw changes.withAdvice(e, builder);
            }
        }
    }

    private Path dataFolder(Config settings) {
        if (data == null) {
            String now = DateTimeFormatter.ofPattern("yyyyMMdd-HHmmss-SSS", Locale.ROOT)
                    .format(LocalDateTime.now(ZoneId.systemDefault()));
            return Path.of(settings.getString("bowline.data-directory"), now);
        } else if (Files.exists(data) && !Files.isDirectory(data)) {
            throw BadInput.at(data, 0, "--data must be a folder");
        }
        return data;
    }

    /** A log does not hold its programme's id, so an import cannot have known it. */
    static String machineIn(Path folder, @Nullable String machineId, Programme programme) {
        Predicate<String> exists = id -> Files.exists(BadInput.ifRefused(() -> Journals.folderOf(folder, id)));
        return machineId == null && !exists.test(programme.id()) && exists.test(ImportCommand.DEFAULT_ID)
                ? ImportCommand.DEFAULT_ID
                : requireNonNullElse(machineId, programme.id());
    }

    /** Reports even when a defect keeps requests open, and then lets the defect decide the exit status. */
    private int finish(Machine machine, Summary summary) {
        CompletableFuture<Done> quiet = machine.quiescence().toCompletableFuture();
        quiet.exceptionally(defect -> Done.done()).join();
        PrintWriter out = spec.commandLine().getOut();
        long first = machine.firstOffset().toCompletableFuture().join();
        if (jsonl) {
            if (first > 0) {
                err().println(LogCommand.trimmed(first));
            }
            machine.history(Machine.FIRST_KEPT)
                    .runForeach(out::println, machine.system())
                    .toCompletableFuture()
                    .join();
        }
        machine.backwards(Long.MAX_VALUE, null)
                .runForeach(summary::accept, machine.system())
                .toCompletableFuture()
                .join();
        summary.print(
                machine.explain(null, Summary.ITEMS_MAX).toCompletableFuture().join(),
                machine.firstOffset().toCompletableFuture().join(),
                jsonl ? err() : out);
        out.flush();
        quiet.join();
        return Main.OK;
    }

    private PrintWriter err() {
        return spec.commandLine().getErr();
    }
}
