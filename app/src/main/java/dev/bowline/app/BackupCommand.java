package dev.bowline.app;

import dev.bowline.files.BadInput;
import dev.bowline.persistence.Journals;
import dev.bowline.persistence.Verification;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "backup",
        description =
                "Copy a machine's journal, with all its partitions and blobs, into another data folder, and verify the copy. It is safe while the machine runs.")
final class BackupCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    @Mixin
    private JournalOptions data;

    @Option(names = "--to", paramLabel = "DIR", required = true, description = "The data folder for the copy.")
    private Path target;

    @Override
    public Integer call() {
        Journals source = data.journals();
        String id = data.machineIn(source);
        Verification found =
                BadInput.ifRefused(() -> data.told(Journals.in(target)).copy(source, id));
        if (found.badBlobs().isEmpty()) {
            return VerifyCommand.reportCopy(spec, "Copied " + id + " into " + target, found, "");
        }
        PrintWriter err = spec.commandLine().getErr();
        found.badBlobs().forEach(err::println);
        err.println("The backup of " + id + " in " + target + " lacks "
                + Summary.count(found.badBlobs().size(), "blob") + ". It is kept, and has all the rest.");
        return Main.DEFECT;
    }
}
