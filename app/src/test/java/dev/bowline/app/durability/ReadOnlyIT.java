package dev.bowline.app.durability;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.app.Cli;
import dev.bowline.app.Main;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReadOnlyIT {
    /** Permissions bind root only once it has given up its right to override them. */
    private static final List<String> BOUND_BY_PERMISSIONS =
            System.getProperty("user.name").equals("root")
                    ? List.of("setpriv", "--bounding-set=-dac_override", "--inh-caps=-all")
                    : List.of();

    @TempDir
    Path scratch;

    @ParameterizedTest
    @ValueSource(strings = {"stopped", "killed", "killed, and copied without its -shm"})
    void aJournalIsBackedUpWholeFromAFolderThatCannotBeWritten(String ending) throws Exception {
        Path data = scratch.resolve("data");
        Path folder = data.resolve(Shop.ID);
        Path copy = scratch.resolve("copy");
        boolean stops = ending.equals("stopped");
        List<String> acknowledged;
        try (Child writer = new Child(scratch, List.of(), Shop.class, data, 0, stops ? 10 : Integer.MAX_VALUE, 2)) {
            writer.await("receipt", 10);
            if (!stops) {
                writer.kill();
            }
            writer.finish();
            acknowledged = writer.lines();
        }
        if (ending.endsWith("-shm")) {
            Files.delete(folder.resolve("journal.db-shm"));
        }

        List<Path> files = setWritable(folder, false);
        try (Child backup =
                new Child(scratch, BOUND_BY_PERMISSIONS, Main.class, "backup", "--data", data, "--to", copy)) {
            assertThat(backup.finish()).as(backup.errors()).isZero();
        }

        assertThat(setWritable(folder, true)).isEqualTo(files);
        assertThat(Cli.log(copy)).isEqualTo(Cli.log(data));
        new Audit(copy).check(acknowledged);
    }

    private static List<Path> setWritable(Path folder, boolean writable) throws IOException {
        try (Stream<Path> walk = Files.walk(folder)) {
            List<Path> files = walk.sorted().toList();
            assertThat(files).allMatch(file -> file.toFile().setWritable(writable));
            return files;
        }
    }
}
