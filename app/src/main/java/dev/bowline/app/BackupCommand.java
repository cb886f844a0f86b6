package dev.bowline.app;

import dev.bowline.core.Strategies;
import dev.bowline.files.BadInput;
import dev.bowline.persistence.Journal;
import dev.bowline.persistence.Journals;
import dev.bowline.persistence.Verification;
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
                "Copy a machine's journal and blobs into another data folder, and verify the copy. It is safe while the machine runs.")
final class BackupCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    @Mixin
    private JournalOptions data;

    @Option(names = "--to", paramLabel = "DIR", required = true, description = "The data folder for the copy.")
    private Path target;

    @Override
    public Integer call() {
        try (Journal source = data.open(Strategies.standard())) {
            Verification found = BadInput.ifRefused(() -> Journals.in(target).copy(source));
            return VerifyCommand.reportCopy(spec, "Copied " + source.machineId() + " into " + target, found, "");
        }
    }
}
