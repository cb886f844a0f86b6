package dev.bowline.app;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.typesafe.config.ConfigException;
import dev.bowline.actors.MachineException;
import dev.bowline.actors.SubmissionException;
import dev.bowline.app.graph.GraphCommand;
import dev.bowline.config.ProgrammeException;
import dev.bowline.core.DamagedJournalException;
import dev.bowline.core.JournalInUseException;
import dev.bowline.core.TrimmedException;
import dev.bowline.files.BadInput;
import dev.bowline.gpu.GraphException;
import dev.bowline.gpu.NoDeviceException;
import dev.bowline.membrane.Stages;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The entry point. Exit status: 0 when all is well, 1 for a defect or a damaged journal, 2 for bad arguments or input. */
@Command(
        name = "bowline",
        description = "A durable reactive runtime: facts go onto a log, knots listen, binds act.",
        mixinStandardHelpOptions = true,
        versionProvider = Main.Version.class,
        scope = CommandLine.ScopeType.INHERIT,
        subcommands = {
            RunCommand.class,
            ServeCommand.class,
            ValidateCommand.class,
            LogCommand.class,
            ExplainCommand.class,
            VerifyCommand.class,
            ImportCommand.class,
            TrimCommand.class,
            BookmarksCommand.class,
            BackupCommand.class,
            RestoreCommand.class,
            MoveCommand.class,
            GraphCommand.class
        })
public final class Main {
    static final int OK = 0;
    static final int DEFECT = 1;
    static final int BAD_INPUT = 2;

    private Main() {}

    public static void main(String[] arguments) {
        System.setProperty("java.awt.headless", "true");
        System.exit(run(writer(FileDescriptor.out), writer(FileDescriptor.err), arguments));
    }

    /** UTF-8 whatever the locale, and straight to the descriptor, so that a closed pipe is noticed. */
    private static PrintWriter writer(FileDescriptor descriptor) {
        return new PrintWriter(new FileOutputStream(descriptor), false, UTF_8);
    }

    /** Runs one command, and returns its exit status. */
    public static int run(PrintWriter out, PrintWriter err, String... arguments) {
        try {
            return commandLine(out, err).execute(arguments);
        } finally {
            out.flush();
            err.flush();
        }
    }

    public static CommandLine commandLine(PrintWriter out, PrintWriter err) {
        return new CommandLine(new Main())
                .setOut(out)
                .setErr(err)
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExecutionExceptionHandler((problem, command, parsed) -> report(problem, err));
    }

    private static int report(Exception thrown, PrintWriter err) throws Exception {
        Throwable problem = Stages.causeOf(thrown);
        if (problem instanceof ProgrammeException programme) {
            programme.diagnostics().forEach(err::println);
            return BAD_INPUT;
        } else if (problem instanceof BadInput
                || problem instanceof TrimmedException
                || problem instanceof ConfigException
                || problem instanceof GraphException
                || problem instanceof NoDeviceException) {
            err.println(problem.getMessage());
            return BAD_INPUT;
        } else if (problem instanceof MachineException
                || problem instanceof SubmissionException
                || problem instanceof DamagedJournalException
                || problem instanceof JournalInUseException
                || problem instanceof UncheckedIOException) {
            err.println(problem.getMessage());
            return DEFECT;
        } else if (problem instanceof IOException) {
            err.println(problem);
            return DEFECT;
        }
        throw thrown;
    }

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {
                "Bowline " + requireNonNullElse(Main.class.getPackage().getImplementationVersion(), "(unpackaged)")
            };
        }
    }
}
