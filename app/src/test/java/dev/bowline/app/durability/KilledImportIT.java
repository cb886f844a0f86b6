package dev.bowline.app.durability;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.app.Cli;
import dev.bowline.persistence.Journals;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KilledImportIT {
    /** An import into the data folder that it is given, whose log never comes. */
    static final class Stuck {
        public static void main(String[] arguments) {
            Journals.in(Path.of(arguments[0]))
                    .importLog(
                            "stuck",
                            tuples -> {
                                System.out.println("importing");
                                new CompletableFuture<Void>().join();
                            },
                            null,
                            null);
        }
    }

    @Test
    void itsFolderIsKeptWhileItLivesAndClearedOnceItIsDead(@TempDir Path scratch) throws Exception {
        Harbour harbour = Harbour.copyInto(scratch);
        Path target = scratch.resolve("target");

        try (Child stuck = new Child(scratch, List.of(), Stuck.class, target)) {
            stuck.await("importing", 1);
            Cli.run("import", harbour.jsonl(), "--data", target).succeeded();
            assertThat(target).isDirectoryContaining("glob:**.partial");
        }
        Cli.run("backup", "--data", harbour.data(), "--to", target).succeeded();

        assertThat(target.toFile().list()).containsExactlyInAnyOrder("imported", "harbour");
    }
}
