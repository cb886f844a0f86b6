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
        name = "move",
        description =
                "Move a stopped machine, with its blobs, from a data folder into PostgreSQL. If it is interrupted, run it again.")
final class MoveCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    @Mixin
    private JournalOptions journal;

    @Mixin
    private TargetOptions target;

    @Override
    public Integer call() {
        Path data = journal.folder();
        String id = journal.wholeMachineIn(Journals.in(data));
        Journals database = target.database(journal, "To copy a machine into another data folder, use backup --to DIR");
        return VerifyCommand.reportCopy(
                spec,
                "Moved " + id + " into " + database,
                BadInput.ifRefused(() -> database.move(data, id)),
                ". What is left of it in " + data + " can still be read, but no machine will start on that.");
    }
}
