package dev.bowline.app.durability;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.app.Cli;
import dev.bowline.app.Main;
import dev.bowline.core.Tuple;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ImportTest {
    private static final Path CONFORMANCE =
            Path.of(System.getProperty("bowline.root"), "actors/src/test/resources/conformance");
    private static final Path ORDERS = CONFORMANCE.resolve("order-join");
    private static final Path LOG = ORDERS.resolve("expected.jsonl");

    @TempDir
    Path scratch;

    private Path data;

    @BeforeEach
    void makeFolder() throws IOException {
        data = Files.createDirectory(scratch.resolve("new"));
    }

    static List<Path> conformanceLogs() throws IOException {
        try (Stream<Path> folders = Files.list(CONFORMANCE)) {
            return folders.filter(Files::isDirectory)
                    .map(folder -> folder.resolve("expected.jsonl"))
                    .toList();
        }
    }

    @ParameterizedTest
    @MethodSource("conformanceLogs")
    void aLogComesOutAsItWentIn(Path log) throws IOException {
        String warnings = Cli.run("import", log, "--data", data).succeeded().err();

        // That one was written with an integrator which the command line lacks.
        assertThat(warnings.isEmpty()).as(warnings).isNotEqualTo(log.getParent().endsWith("nest-demo"));
        assertThat(Cli.log(data)).hasToString(read(log).toString());
        Cli.run("verify", "--data", data).succeeded();
    }

    @ParameterizedTest
    @ValueSource(ints = {5, 14, 21, 22})
    void aForkEndsWithAWave(int until) throws IOException {
        Cli.run("import", LOG, "--data", data, "--until", until).succeeded();

        assertThat(Cli.log(data)).isEqualTo(read(LOG).subList(0, until + 1));
    }

    @ParameterizedTest
    @CsvSource({
        "11, offset 11 is inside a wave; the wave before it ends at offset 10",
        "20, offset 20 is inside a wave; the wave before it ends at offset 16",
        "999, the log has no offset 999",
        "-1, must not be negative"
    })
    void aForkElsewhereIsRefused(int until, String cause) {
        Cli.run("import", LOG, "--data", data, "--until", until).failed(2, cause);

        assertThat(data).isEmptyDirectory();
    }

    @Test
    void openRequestsAreHeldUntilTheyAreRetried() throws IOException {
        Cli.run("import", LOG, "--data", data, "--until", 21).succeeded();
        List<Tuple> fork = read(LOG).subList(0, 22);
        Path answers = ORDERS.resolve("answers.json");

        Cli.run("run", ORDERS, "--data", data, "--stand-in", "--answers", answers)
                .succeeded();
        assertThat(Cli.log(data)).isEqualTo(fork);

        Cli.run("run", ORDERS, "--data", data, "--stand-in", "--answers", answers, "--retry", "b", "ship#1")
                .succeeded();
        assertThat(Cli.log(data).stream()
                        .skip(fork.size())
                        .map(tuple ->
                                tuple.fact().type() + " " + tuple.fact().data().text("uid")))
                .containsExactly("membrane.retry ship#1", "membrane.redelivered ship#1", "order.shipped ship#1");
    }

    @Test
    void missingBlobsAreNamedOrCopied() throws IOException {
        Harbour harbour = Harbour.copyInto(scratch);
        Files.writeString(harbour.jsonl(), """
                {"offset":26,"kind":"domain.fact","key":"done","payload":{"factType":"service.request","data":\
                {"bindId":"map","uid":"map#1","graph":{},"emit":{"writes":"mapped"}}}}
                {"offset":27,"kind":"domain.fact","key":"done","payload":{"factType":"mapped","data":\
                {"bindId":"map","uid":"map#1","result":{"picture":{"blob":"%s","kind":"png"}}}}}
                """.formatted(Harbour.BLOB), StandardOpenOption.APPEND);

        assertThat(Cli.run("import", harbour.jsonl(), "--data", data, "--machine", "bare")
                        .succeeded()
                        .err())
                .contains("offset 27: the blob " + Harbour.BLOB + " is missing");
        assertThat(Cli.run(
                                "import",
                                harbour.jsonl(),
                                "--data",
                                data,
                                "--machine",
                                "whole",
                                "--blobs-from",
                                harbour.data())
                        .succeeded()
                        .err())
                .as("only the request that no bind made is remarked on")
                .hasLineCount(1)
                .contains("offset 26");
        Cli.run("verify", "--data", data, "--machine", "bare").failed(1, Harbour.BLOB);
        Cli.run("verify", "--data", data, "--machine", "whole").succeeded();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            9 | "offset":8    | "offset":9     | bad.jsonl:9: expected offset 8 but found 9
            9 | }}}           | }}             | bad.jsonl:9: not JSON
            9 | domain.fact   | domain.fiction | bad.jsonl:9:
            9 | "factType"    | "type"         | bad.jsonl:9:
            """)
    void aMalformedLogIsRefusedWithNothingWritten(int line, String text, String edited, String cause)
            throws IOException {
        Cli.run("import", edited(line, text, edited), "--data", data).failed(2, cause);

        assertThat(data).isEmptyDirectory();
    }

    @Test
    void anEmptyLogIsRefusedWithNothingWritten() throws IOException {
        Cli.run("import", Files.createFile(scratch.resolve("cut.jsonl")), "--data", data)
                .failed(2, "cut.jsonl: the log has no tuples");

        assertThat(data).isEmptyDirectory();
    }

    @ParameterizedTest
    @CsvSource({"8, Leith, Cork, 7", "15, welcome#1, welcome#7, 14"})
    void anEditedLogWinsAndTheWarningSaysWhere(int line, String text, String edited, int offset) throws IOException {
        assertWins(edited(line, text, edited), offset);
    }

    @ParameterizedTest
    @CsvSource({"7, 6", "14, 12"})
    void aLogCutShortWinsToo(int kept, int offset) throws IOException {
        assertWins(
                Files.write(
                        scratch.resolve("cut.jsonl"), Files.readAllLines(LOG).subList(0, kept)),
                offset);
    }

    /** In another JVM, since the machine's warnings go to the standard error of the process. */
    @Test
    void theFirstStartNamesTheKeysOnWhichTheLogWon() throws Exception {
        Cli.run("import", edited(8, "Leith", "Cork"), "--data", data).succeeded();

        try (Child start = new Child(scratch, List.of(), Main.class, "run", ORDERS, "--data", data, "--stand-in")) {
            assertThat(start.finish()).as(start::errors).isZero();
            assertThat(start.errors()).contains("The log stands", "offset 7, key b");
        }
        assertThat(Cli.run("verify", "--data", data).succeeded().err()).isEmpty();
    }

    private void assertWins(Path log, int offset) throws IOException {
        for (Cli command : List.of(Cli.run("import", log, "--data", data), Cli.run("verify", "--data", data))) {
            assertThat(command.succeeded().err())
                    .startsWith("warning: the log stands")
                    .contains("offset " + offset);
        }
        assertThat(Cli.log(data)).isEqualTo(read(log));
    }

    private Path edited(int line, String text, String replacement) throws IOException {
        List<String> lines = new ArrayList<>(Files.readAllLines(LOG));
        lines.set(line - 1, lines.get(line - 1).replace(text, replacement));
        return Files.write(scratch.resolve("bad.jsonl"), lines);
    }

    @Test
    void aMachineIsNeverOverwritten() {
        Cli.run("import", LOG, "--data", data, "--until", 5).succeeded();

        Cli.run("import", LOG, "--data", data).failed(2, "exists already");
        assertThat(Cli.log(data)).hasSize(6);
    }

    private static List<Tuple> read(Path log) throws IOException {
        return Cli.tuples(Files.readString(log));
    }
}
