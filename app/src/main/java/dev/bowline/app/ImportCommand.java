package dev.bowline.app;

import dev.bowline.core.DamagedJournalException;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonNumber;
import dev.bowline.files.BadInput;
import dev.bowline.files.InputFile;
import dev.bowline.files.JsonLines;
import dev.bowline.persistence.Journals;
import dev.bowline.persistence.Verification;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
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

    @Mixin
    private Plugins plugins;

    /** Whether the log has been read, after which it is to blame for a refusal. */
    private boolean read;

    private @Nullable Json firstLine;

    @Override
    public Integer call() throws IOException {
        if (until != null && until < 0) {
            throw new BadInput("--until must not be negative");
        } else if (blobsFrom != null && !Files.isDirectory(blobsFrom)) {
            throw BadInput.at(blobsFrom, 0, "no such folder");
        }
        try (InputFile log = InputFile.of(file)) {
            Verification found = write(log);
            if (firstLine != null && firstLine.path("offset") instanceof JsonNumber first && first.asLong() > 0) {
                spec.commandLine()
                        .getErr()
                        .println(
                                "warning: the log has no checkpoint, so it lacks the definitions and the state from before offset "
                                        + first
                                        + ". To carry on with the open work, import what log --checkpoint prints");
            }
            return VerifyCommand.reportCopy(spec, "Imported " + machineId + " into " + data, found, "");
        }
    }

    private Verification write(InputFile log) {
        Consumer<Consumer<Json>> lines = action -> {
            JsonLines.read(log.file(), log.name(), (value, line) -> {
                firstLine = firstLine == null ? value : firstLine;
                action.accept(value);
            });
            read = true;
        };
        try {
            return Journals.in(data).with(plugins.strategies()).importLines(machineId, lines, until, blobsFrom);
        } catch (DamagedJournalException e) {
            throw BadInput.at(log.name(), 0, e.getMessage() + "; is the log cut short, or edited?");
        } catch (IllegalArgumentException e) {
            throw read ? BadInput.at(log.name(), 0, e.getMessage()) : new BadInput(String.valueOf(e.getMessage()));
        }
    }
}
