package dev.bowline.app.durability;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.app.Cli;
import dev.bowline.core.Tuple;
import dev.bowline.persistence.Journals;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The journals of the first release can be read and carried on, before and after a start has migrated them. */
class ReleasedTest {
    @TempDir
    Path scratch;

    private Path folder;
    private Path data;
    private Path journal;
    private String log;

    @ParameterizedTest
    @CsvSource({"orders, false", "orders, true", "old-rules, false", "old-rules, true"})
    void itIsPrintedVerifiedAndCarriedOn(String name, boolean migrated) throws Exception {
        copy(name);
        if (migrated) {
            run(data);
        }
        assertThat(Fixtures.formats(journal)).containsOnly(migrated ? 2 : 1);

        assertThat(printed(data)).isEqualTo(log);
        assertCarriesOn(data);
        assertThat(Fixtures.formats(journal)).containsOnly(2);
    }

    @ParameterizedTest
    @CsvSource({"orders, false", "orders, true", "old-rules, false", "old-rules, true"})
    void itsLogIsImportedAndItsBackupCarriedOn(String name, boolean migrated) throws Exception {
        copy(name);
        if (migrated) {
            run(data);
        }
        Path imported = scratch.resolve("imported");
        Path backup = scratch.resolve("backup");

        Cli.run("import", Files.writeString(scratch.resolve("log.jsonl"), printed(data)), "--data", imported)
                .succeeded();
        Cli.run("backup", "--data", data, "--to", backup).succeeded();

        for (Path copy : List.of(imported, backup)) {
            assertThat(printed(copy)).isEqualTo(log);
            assertCarriesOn(copy);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"orders", "old-rules"})
    void readingChangesNothingAndTheMigrationChangesNoAnswer(String name) throws Exception {
        copy(name);

        List<String> before = answers();
        Cli.run("verify", "--data", data).succeeded();
        Cli.run("backup", "--data", data, "--to", scratch.resolve("backup")).succeeded();

        try (Stream<Path> files = Files.walk(folder.resolve("data"))) {
            assertThat(files.filter(Files::isRegularFile))
                    .isNotEmpty()
                    .allSatisfy(file -> assertThat(
                                    data.resolve(folder.resolve("data").relativize(file)))
                            .hasSameBinaryContentAs(file));
        }
        assertThat(journal.resolveSibling("journal.db-wal").toFile().length()).isZero();
        run(data);
        assertThat(answers()).isEqualTo(before);
    }

    private void copy(String name) throws IOException {
        folder = Fixtures.RELEASED.resolve(name);
        data = Fixtures.copy(folder.resolve("data"), scratch.resolve("data"));
        journal = Journals.folderOf(data, Journals.in(data).machineIds().get(0)).resolve("journal.db");
        log = Files.readString(folder.resolve("log.jsonl"));
    }

    /** What explain says of the machine, of each key and of its last tuple. It also checks the log of each key. */
    private List<String> answers() {
        List<Tuple> tuples = Cli.tuples(log);
        List<String> answers = new ArrayList<>(List.of(explain()));
        tuples.stream().map(Tuple::key).filter(Objects::nonNull).distinct().forEach(key -> {
            List<Tuple> onKey =
                    tuples.stream().filter(tuple -> key.equals(tuple.key())).toList();
            assertThat(Cli.run("log", "--data", data, "--key", key).tuples()).isEqualTo(onKey);
            answers.add(explain("--key=" + key));
            answers.add(explain("--offset=" + onKey.get(onKey.size() - 1).offset()));
        });
        return answers;
    }

    private String explain(String... options) {
        return Cli.run(Stream.concat(Stream.of("explain", "--json", "--data", data), Stream.of(options))
                        .toArray())
                .succeeded()
                .out();
    }

    private void assertCarriesOn(Path copy) throws IOException {
        String outcome = Files.readString(folder.resolve("outcome.txt")).strip();
        Cli.run("verify", "--data", copy).succeeded();

        run(copy, "--facts", folder.resolve("later.jsonl"));

        assertThat(printed(copy)).startsWith(log);
        assertThat(Cli.run("log", "--data", copy, "--from", log.lines().count()).tuples())
                .filteredOn(tuple -> tuple.isFact(outcome))
                .hasSize(1);
        assertThat(Cli.run("verify", "--data", copy).succeeded().err()).isEmpty();
    }

    private void run(Path copy, Object... options) {
        Stream<Object> command =
                Stream.of("run", folder, "--data", copy, "--stand-in", "--answers", folder.resolve("answers.json"));
        Cli.run(Stream.concat(command, Stream.of(options)).toArray()).succeeded();
    }

    private static String printed(Path copy) {
        return Cli.run("log", "--data", copy).succeeded().out().replace(System.lineSeparator(), "\n");
    }
}
