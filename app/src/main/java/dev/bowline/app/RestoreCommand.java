package dev.bowline.app;

import dev.bowline.files.BadInput;
import dev.bowline.persistence.Journals;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
        name = "restore",
        description = "Put a backup, with all its partitions and blobs, into PostgreSQL. The backup stays as it is.")
final class RestoreCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    @Mixin
    private JournalOptions journal;

    @Mixin
    private TargetOptions target;

    @Override
    public Integer call() {
        Path backup = journal.folder();
        String id = journal.wholeMachineIn(Journals.in(backup));
        Journals database = target.database(
                journal,
                "A backup is a data folder already: give it to run or serve as --data, or copy it with backup --to DIR");
        return VerifyCommand.reportCopy(
                spec,
                "Restored " + id + " into " + database,
                BadInput.ifRefused(() -> database.restore(backup, id)),
                "");
    }
}
