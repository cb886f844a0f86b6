package dev.bowline.app;

import dev.bowline.files.BadInput;
import dev.bowline.persistence.internal.JournalReader;
import dev.bowline.persistence.internal.MachineFolder;
import dev.bowline.persistence.internal.StagedFolder;
import dev.bowline.persistence.internal.Verification;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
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
    public Integer call() throws IOException {
        try (JournalReader source = data.open();
                StagedFolder staged = stage(target, source.machineId())) {
            staged.copyFrom(source);
            Verification found = Verification.of(staged.folder());
            staged.publish();
            Stream.concat(found.diverged().stream(), found.badBlobs().stream())
                    .forEach(problem -> spec.commandLine().getErr().println("warning: " + problem));
            spec.commandLine()
                    .getOut()
                    .println("Copied " + source.machineId() + " into " + target + ": " + VerifyCommand.describe(found));
            return Main.OK;
        }
    }

    static StagedFolder stage(Path data, String machineId) throws IOException {
        try {
            return new StagedFolder(MachineFolder.of(data, machineId));
        } catch (IllegalArgumentException e) {
            throw new BadInput(String.valueOf(e.getMessage()));
        }
    }
}
