package dev.bowline.app;

import dev.bowline.core.Strategies;
import dev.bowline.files.BadInput;
import dev.bowline.persistence.internal.JournalReader;
import dev.bowline.persistence.internal.MachineFolder;
import dev.bowline.persistence.internal.Verification;
import dev.bowline.persistence.internal.WriterLock;
import dev.bowline.postgres.internal.Postgres;
import dev.bowline.postgres.internal.PostgresLogs;
import java.io.IOException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(name = "move", description = "Move a stopped machine, with its blobs, from a data folder into PostgreSQL.")
final class MoveCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    @Mixin
    private JournalOptions journal;

    @Option(
            names = "--to",
            paramLabel = "URL",
            description = "A jdbc:postgresql: URL (default: bowline.journal.url of --config).")
    private @Nullable String url;

    @Override
    public Integer call() throws IOException {
        MachineFolder folder = journal.folder();
        Postgres database = url == null ? journal.configuredDatabase("--to URL") : journal.databaseAt(url);
        // Held throughout, so that nothing is acknowledged in the folder after it was read.
        try (WriterLock lock = WriterLock.acquire(folder)) {
            Verification found = copy(folder, database);
            folder.retire("it was moved to " + database);
            VerifyCommand.warn(found, spec.commandLine().getErr());
            found.badBlobs().forEach(blob -> spec.commandLine().getErr().println("warning: " + blob));
            spec.commandLine()
                    .getOut()
                    .println("Moved " + folder.machineId() + " into " + database + ": " + VerifyCommand.describe(found)
                            + ". " + folder.path() + " can still be read, but no machine will start on it.");
            return Main.OK;
        }
    }

    private static Verification copy(MachineFolder folder, Postgres database) {
        try (JournalReader source = new JournalReader(folder)) {
            PostgresLogs.copy(source, database);
        } catch (IllegalArgumentException e) {
            throw new BadInput(String.valueOf(e.getMessage()));
        }
        try (JournalReader copy = PostgresLogs.read(database, folder.machineId())) {
            return Verification.of(copy, Strategies.standard());
        }
    }
}
