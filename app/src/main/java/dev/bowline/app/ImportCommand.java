package dev.bowline.app;

import static java.util.Objects.requireNonNullElse;

import dev.bowline.core.DamagedJournalException;
import dev.bowline.files.BadInput;
import dev.bowline.files.InputFile;
import dev.bowline.files.JsonLines;
import dev.bowline.persistence.internal.Importer;
import dev.bowline.persistence.internal.MachineFolder;
import dev.bowline.persistence.internal.StagedFolder;
import dev.bowline.persistence.internal.Verification;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "import",
        description = "Make a new machine from a JSONL log. Its open requests are held until they are retried.")
final class ImportCommand implements Callable<Integer> {
    static final String DEFAULT_ID = "imported";

    @Spec
    private CommandSpec spec;

    @Parameters(paramLabel = "FILE.jsonl", description = "The log; - for standard input.")
    private String file;

    @Option(names = "--data", paramLabel = "DIR", required = true, description = "The data folder for the new machine.")
    private Path data;

    @Option(
            names = "--machine",
            paramLabel = "ID",
            description = "Its id (default: imported, which run takes up if the folder lacks the programme's).")
    private String machineId = DEFAULT_ID;

    @Option(
            names = "--until",
            paramLabel = "N",
            description = "Fork: keep the tuples up to and with this offset, which must end a wave.")
    private @Nullable Long until;

    @Option(names = "--blobs-from", paramLabel = "DIR", description = "A data folder to copy the log's blobs from.")
    private @Nullable Path blobsFrom;

    @Override
    public Integer call() throws IOException {
        if (until != null && until < 0) {
            throw new BadInput("--until must not be negative");
        } else if (blobsFrom != null && !Files.isDirectory(blobsFrom)) {
            throw BadInput.at(blobsFrom, 0, "no such folder");
        }
        try (InputFile log = InputFile.of(file);
                StagedFolder staged = BackupCommand.stage(data, machineId)) {
            write(log, staged.folder());
            Verification found = verified(log, staged);
            staged.publish();
            PrintWriter err = spec.commandLine().getErr();
            VerifyCommand.warn(found, err);
            found.badBlobs().forEach(blob -> err.println("warning: " + blob));
            spec.commandLine()
                    .getOut()
                    .println("Imported " + machineId + " into " + data + ": " + VerifyCommand.describe(found));
            return Main.OK;
        }
    }

    private void write(InputFile log, MachineFolder folder) {
        try (Importer importer = new Importer(folder, Instant.now(), requireNonNullElse(until, Long.MAX_VALUE))) {
            JsonLines.readTuples(log.file(), log.name(), importer::accept);
            long tuples = importer.finish();
            if (tuples == 0 || (until != null && tuples <= until)) {
                throw BadInput.at(log.name(), 0, "the log has " + (tuples == 0 ? "no tuples" : "no offset " + until));
            }
        }
    }

    private Verification verified(InputFile log, StagedFolder staged) throws IOException {
        for (MachineFolder source : blobsFrom == null ? List.<MachineFolder>of() : MachineFolder.allIn(blobsFrom)) {
            staged.copyBlobsFrom(source);
        }
        String advice = "; is the log cut short, or edited?";
        try {
            Verification found = Verification.of(staged.folder());
            if (!found.diverged().isEmpty()) {
                throw BadInput.at(log.name(), 0, found.diverged().get(0) + advice);
            }
            return found;
        } catch (DamagedJournalException | IllegalArgumentException e) {
            throw BadInput.at(log.name(), 0, e.getMessage() + advice);
        }
    }
}
