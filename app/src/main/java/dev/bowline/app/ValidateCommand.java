package dev.bowline.app;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigValueFactory;
import dev.bowline.actors.Bowline;
import dev.bowline.actors.MachineBuilder;
import dev.bowline.config.Programme;
import dev.bowline.core.reading.LoadPlan;
import dev.bowline.files.BadInput;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "validate",
        description =
                "Report a programme's errors and warnings, and what loading it would do. Nothing is run or changed.",
        sortOptions = false)
final class ValidateCommand implements Callable<Integer> {
    private static final String URL = "bowline.journal.url";

    @Spec
    private CommandSpec spec;

    @Parameters(paramLabel = "PROGRAMME", description = "A YAML file, or a folder with pipeline.yaml.")
    private Path programmePath;

    @Option(
            names = "--data",
            paramLabel = "DIR",
            description = "Say what a load would keep and drop in this data folder, or at this jdbc:postgresql: URL.")
    private @Nullable String data;

    @Option(
            names = "--machine",
            paramLabel = "ID",
            description =
                    "The machine's id (default: the programme's). With no --data, it is sought where --config says.")
    private @Nullable String machineId;

    @Mixin
    private ControllerOptions controllerOptions;

    @Mixin
    private ChangeOptions changes;

    @Mixin
    private TimeOption time;

    @Override
    public Integer call() {
        boolean namesAMachine = data != null || machineId != null;
        if (!namesAMachine && (changes.isGiven() || time.isHeld())) {
            throw new BadInput("--drop-state, --drop-state-of, --retest and --now need --data DIR or --machine ID");
        }
        Config settings = controllerOptions.settings();
        Programme programme =
                controllerOptions.compile(programmePath, controllerOptions.controllers(settings, report -> {}));
        PrintWriter out = spec.commandLine().getOut();
        programme.warnings().forEach(out::println);
        out.println(programme.id() + " is valid: "
                + Summary.count(programme.definitions().size(), "definition") + ", "
                + Summary.count(programme.warnings().size(), "warning"));
        if (namesAMachine) {
            report(plan(programme, settings), out);
        }
        return Main.OK;
    }

    /** For the machine that {@code run} would start with the same options. */
    private LoadPlan plan(Programme programme, Config given) {
        boolean isUrl = data != null && data.startsWith("jdbc:");
        Config settings = isUrl ? given.withValue(URL, ConfigValueFactory.fromAnyRef(data, "the command line")) : given;
        Path folder = Path.of(data == null || isUrl ? settings.getString("bowline.data-directory") : data);
        MachineChoice choice = MachineChoice.of(folder, settings, machineId, programme);
        choice.requireJournal();
        MachineBuilder builder = Bowline.machine(choice.id())
                .settings(settings)
                .programme(programme)
                .dataDirectory(folder);
        changes.apply(builder);
        time.hold(builder);
        return controllerOptions.plan(builder);
    }

    private void report(LoadPlan plan, PrintWriter out) {
        out.println(plan.changes().isEmpty() ? "A load would change nothing." : "At a load:");
        PlanText.lines(plan).forEach(line -> out.println("  " + line));
        if (!changes.lackingFor(plan).isEmpty()) {
            out.flush();
            throw new BadInput("The load would be refused"
                    + (plan.lacksState() ? ": its log was imported with no checkpoint. " : ". ")
                    + changes.advice(plan));
        } else if (!plan.changes().isEmpty()) {
            out.println(plan.losses().isEmpty() ? "No state would be dropped." : "The options allow that loss.");
        }
    }
}
