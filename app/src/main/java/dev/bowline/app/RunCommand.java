package dev.bowline.app;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigValueFactory;
import dev.bowline.actors.Bowline;
import dev.bowline.actors.FactCheck;
import dev.bowline.actors.Machine;
import dev.bowline.actors.MachineBuilder;
import dev.bowline.actors.MachineException;
import dev.bowline.config.Programme;
import dev.bowline.core.JournalInUseException;
import dev.bowline.core.reading.Reading;
import dev.bowline.files.BadInput;
import dev.bowline.files.InputFacts;
import dev.bowline.membrane.Controller;
import dev.bowline.membrane.Stages;
import dev.bowline.persistence.Trim;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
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
    private static final String KEEP = "bowline.journal.keep";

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
        List<Consumer<Machine>> steps = interventions.steps(err());
        try (FeedOptions options = feedOptions) {
            List<InputFacts> feeds = options.open(programme);
            feeds.forEach(new FeedCheck(programme, facts)::check);
            programme.warnings().forEach(err()::println);
            Path folder = dataFolder(settings);
            MachineChoice choice = MachineChoice.of(folder, settings, machineId, programme);
            Path pictures = choice.ownFolder().resolve("pictures");
            // Journals in other Pekko plugins cannot be listed.
            if (interventions.needsAMachine(!feeds.isEmpty())
                    && settings.getString("bowline.journal.plugin").isEmpty()) {
                choice.requireJournal();
            }
            choice.noteIfNew(err());
            MachineBuilder builder = Bowline.machine(choice.id())
                    .settings(settings)
                    .programme(programme)
                    .dataDirectory(folder);
            String url = settings.getString("bowline.journal.url");
            boolean ranBefore =
                    time.apply(builder, choice.journals(), choice.id(), err()).isPresent();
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
                        new Summary(
                                programme, facts, journal, pictures, machine.blobs(), positions, graphRuns, ranBefore),
                        settings);
            } catch (CompletionException | MachineException | JournalInUseException e) {
                throw changes.withAdvice(interventions.withAdvice(e, choice.id()), builder);
            }
        }
    }

    private Path dataFolder(Config settings) {
        if (data == null) {
            String now = DateTimeFormatter.ofPattern("yyyyMMdd-HHmmss-SSS", Locale.ROOT)
                    .format(LocalDateTime.now(ZoneId.systemDefault()));
            return Path.of(settings.getString("bowline.data-directory"), now);
        }
        return MachineChoice.dataFolder(data);
    }

    /** Reports even when a defect keeps requests open, and then lets the defect decide the exit status. */
    private int finish(Machine machine, Summary summary, Config settings) {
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
        Reading reading =
                machine.explain(null, Summary.ITEMS_MAX).toCompletableFuture().join();
        long countedFrom = machine.firstOffset().toCompletableFuture().join();
        try {
            trim(machine, settings).ifPresent(summary::trimmed);
        } finally {
            summary.print(reading, countedFrom, jsonl ? err() : out);
            out.flush();
        }
        quiet.join();
        return Main.OK;
    }

    /** A run may end before the machine's own first trim is due. */
    private static Optional<Trim> trim(Machine machine, Config settings) {
        if (settings.getString(KEEP).strip().equals("off")) {
            return Optional.empty();
        }
        try {
            return Optional.of(machine.trim(settings.getDuration(KEEP))
                    .toCompletableFuture()
                    .join());
        } catch (CompletionException e) {
            throw Stages.causeOf(e) instanceof IllegalArgumentException refusal
                    ? new BadInput(KEEP + ": " + refusal.getMessage())
                    : e;
        }
    }

    private PrintWriter err() {
        return spec.commandLine().getErr();
    }
}
