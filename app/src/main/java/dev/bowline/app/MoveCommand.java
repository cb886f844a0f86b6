package dev.bowline.app;

import dev.bowline.files.BadInput;
import dev.bowline.persistence.Journals;
import java.nio.file.Path;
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
    public Integer call() {
        Path data = journal.folder();
        String id = journal.machineIn(Journals.in(data));
        Journals database = journal.database(url, "--to URL");
        return VerifyCommand.reportCopy(
                spec,
                "Moved " + id + " into " + database,
                BadInput.ifRefused(() -> database.move(data, id)),
                ". " + Journals.folderOf(data, id) + " can still be read, but no machine will start on it.");
    }
}
