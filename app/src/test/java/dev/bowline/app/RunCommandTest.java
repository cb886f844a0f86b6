package dev.bowline.app;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.actors.Bowline;
import dev.bowline.actors.Machine;
import dev.bowline.core.Tuple;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RunCommandTest {
    private static final Path ORDER_JOIN = Cli.ROOT.resolve("actors/src/test/resources/conformance/order-join");
    private static final String ORDER = "{\"key\":\"a\",\"factType\":\"order.placed\",\"data\":{}}\n";
    private static final String SALES = """
            pipeline: sales
            inputs:
              - { id: sale, writes: sale.made, field: amount, ends: day.ended, schema: { properties: { amount: { type: number } } } }
            knots:
              - id: day
                strategy: deterministic
                wind:
                  collect:
                    - { as: total, match: sale.made, reduce: sum, field: amount }
                    - { as: ended, match: day.ended }
                condition: "ended != null"
            descriptors:
              - { id: report, action: emit, on: day, writes: day.totalled }
            """;

    @TempDir
    Path folder;

    private Path data() {
        return folder.resolve("data");
    }

    private Path file(String name, String content) throws IOException {
        Files.createDirectories(folder.resolve(name).getParent());
        return Files.writeString(folder.resolve(name), content);
    }

    private Cli sales(Path csv) throws IOException {
        return Cli.run(
                "run",
                file("sales.yaml", SALES),
                "--input",
                "sale=@" + csv,
                "--key-column",
                "shop",
                "--data",
                data(),
                "--jsonl");
    }

    private static List<String> totals(Cli run) {
        return run.tuples().stream()
                .filter(tuple -> tuple.isFact("day.totalled"))
                .map(tuple -> tuple.key() + "="
                        + tuple.fact().data().path("understanding").path("total"))
                .toList();
    }

    private void assertRefused(Cli run, String... message) {
        assertThat(run.status()).isEqualTo(2);
        assertThat(run.err()).contains(message).doesNotContain("\tat ");
        assertThat(data()).doesNotExist();
    }

    @Test
    void printsTheConformanceLogAndNothingElse() throws IOException {
        Cli run = Cli.run(
                "run",
                ORDER_JOIN,
                "--facts",
                ORDER_JOIN.resolve("facts.jsonl"),
                "--stand-in",
                "--answers",
                ORDER_JOIN.resolve("answers.json"),
                "--lockstep",
                "--jsonl",
                "--data",
                data());

        assertThat(run.succeeded().out().lines()).isEqualTo(Files.readAllLines(ORDER_JOIN.resolve("expected.jsonl")));
        assertThat(Cli.run("log", "--data", data(), "--from", 33, "--key", "b").tuples())
                .extracting(Tuple::offset)
                .containsExactly(36L, 37L);
        assertThat(Cli.run("explain", "--data", data()).succeeded().out())
                .contains("Unfinished", "[b] bind ship has stock and awaits knot paid");
    }

    @Test
    void explainsALogInAFile() throws IOException {
        Path cut = Files.write(
                folder.resolve("cut.jsonl"),
                Files.readAllLines(ORDER_JOIN.resolve("expected.jsonl")).subList(0, 23));

        Json reading = Json.parse(Cli.run("explain", cut, "--json").succeeded().out());
        Json causes = Json.parse(
                Cli.run("explain", cut, "--offset", 22, "--json").succeeded().out());

        assertThat(reading.path("tuples").asLong()).isEqualTo(23);
        assertThat(reading.path("unanswered").asArray().items())
                .singleElement()
                .extracting(open -> open.path("uid").asString())
                .isEqualTo("welcome#2");
        assertThat(causes.path("chain").asArray().stream()
                        .map(step -> step.path("offset").asLong()))
                .containsExactly(9L, 10L, 16L, 17L, 18L, 20L, 22L);
    }

    @Test
    void resumesAGrownOrMovedFileAndRefusesAChangedOne() throws IOException {
        assertThat(totals(sales(file("sales.csv", "shop,amount\na,1\nb,2\na,0.5\n"))))
                .containsExactly("a=1.5", "b=2");

        Cli grown = sales(file("sales.csv", "shop,amount\r\na,1\r\nb,2\r\na,0.5\r\nb,7\r\n"));
        assertThat(totals(grown)).containsExactly("a=1.5", "b=2", "b=7");
        assertThat(sales(file("moved/sales.csv", "shop,amount\na,1\nb,2\na,0.5\nb,7\n"))
                        .out())
                .isEqualTo(grown.out());

        Cli changed = sales(file("sales.csv", "shop,amount\na,9\nb,2\na,0.5\nb,7\n"));
        assertThat(changed.status()).isEqualTo(2);
        assertThat(changed.err()).contains("sales.csv", "first 4 rows", "changed");
    }

    @Test
    void aMovedFileThatIsNowReadUnderAnotherHeaderIsRefused() throws IOException {
        String saved = "shop,in May\nshop,amount\na,1\n";
        Path moved = file("moved/sales.csv", saved + "b,2\n");
        sales(file("sales.csv", saved)).succeeded();

        Cli.run(
                        "run",
                        folder.resolve("sales.yaml"),
                        "--input=sale=@" + moved,
                        "--key-column=shop",
                        "--header-line=2",
                        "--data=" + data())
                .failed(2, "sales.csv: it was fed before from " + folder, "--header-line");
    }

    @Test
    void readsACsvAsSpreadsheetsSaveIt() throws IOException {
        Path saved = file("sales.csv", "\uFEFFShop, AMOUNT,\r\n\r\n\"007\", 1.50,\r\n,,\r\n007,2,\r\n");

        assertThat(totals(sales(saved))).containsExactly("007=3.50");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "shop;amount~a;1,234 | sales.csv:2: | --decimal",
                "store,amount~a,1 | sales.csv:1: | no column shop",
                "shop,amount | sales.csv: | no rows",
                "shop,amount~a,1~~b | sales.csv:4: | 1 cell",
                "shop,amount~a,1~b,1.5 kg | sales.csv:3: | number expected; amount is '1.5 kg'",
                "shop,amount~a,1~,2 | sales.csv:3: | key column shop is empty",
                "shop,amount~a,\"1 | sales.csv:2: | not CSV",
                "shop,shop~a,1 | sales.csv:1: | twice"
            })
    void aBadCsvIsRefusedWithItsLineAndWritesNothing(String lines, String place, String cause) throws IOException {
        assertRefused(sales(file("sales.csv", lines.replace('~', '\n'))), place, cause);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "{\"key\":\"a\",\"factType\":\"order.placed\",\"data\":{} | not JSON",
                "{\"key\":\"a\",\"factType\":\"order.placed\",\"data\":3} | data: expected an object",
                "{\"key\":\"a\",\"type\":\"order.placed\",\"data\":{}} | unknown field",
                "{\"key\":\"a\",\"factType\":\"order.lost\",\"data\":{}} | no input of the programme writes order.lost",
                "{\"key\":\"a\",\"factType\":\"timer.fired\",\"data\":{}} | only the machine"
            })
    void aBadFactIsRefusedWithItsLineAndWritesNothing(String line, String cause) throws IOException {
        assertRefused(
                Cli.run(
                        "run",
                        ORDER_JOIN,
                        "--facts",
                        file("facts.jsonl", ORDER + "\n" + line + "\n" + ORDER),
                        "--data",
                        data()),
                "facts.jsonl:3:",
                cause);
    }

    @Test
    void aTitleThatFillsTheColumnsIsNotTakenForTheHeader() throws IOException {
        Path titled = file("sales.csv", "Sales, in May\nshop,Amount\na,1\n");

        assertThat(totals(Cli.run(
                        "run", file("sales.yaml", SALES), "--input", "sale=@" + titled, "--data", data(), "--jsonl")))
                .containsExactly("cli=1");
    }

    @Test
    void optionsDecideWhatAFileLeavesOpen() throws IOException {
        Path saved = Files.writeString(folder.resolve("sales.csv"), "amount\nshop amount\nZoë 1.234\n", ISO_8859_1);
        String options =
                "--key-column shop --jsonl --separator space --decimal comma --header-line 2 --encoding windows-1252 --date-order dmy";
        Stream<Object> command =
                Stream.of("run", file("sales.yaml", SALES), "--input", "sale=@" + saved, "--data", data());

        assertThat(totals(Cli.run(
                        Stream.concat(command, Stream.of(options.split(" "))).toArray())))
                .containsExactly("Zoë=1234");
    }

    @Test
    void aFileOfFactsWithNoRowsIsRefused() throws IOException {
        assertRefused(
                Cli.run("run", ORDER_JOIN, "--facts", file("facts.jsonl", "\n"), "--data", data()),
                "facts.jsonl: it is empty");
    }

    @Test
    void aBadProgrammeOrSettingIsRefusedWithItsLineAndWritesNothing() throws IOException {
        Path typo = file("sales.yaml", SALES.replace("on: day", "on: days"));

        assertRefused(Cli.run("run", typo, "--data", data()), "sales.yaml:13:", "days");
        assertRefused(Cli.run("validate", typo), "sales.yaml:13:");
        assertRefused(
                Cli.run(
                        "run",
                        ORDER_JOIN,
                        "--config",
                        file("a.conf", "\nbowline.limits.payload = 1"),
                        "--data",
                        data()),
                "a.conf: 2",
                "no such setting");
    }

    @Test
    void aChangedProgrammeDropsStateOnlyWhenAllowed() throws IOException {
        Cli.run("run", ORDER_JOIN, "--facts", file("facts.jsonl", ORDER), "--data", data())
                .succeeded();
        Path other = file("sales.yaml", SALES);

        Cli refused = Cli.run("run", other, "--machine", "orders", "--data", data());

        assertThat(refused.status()).isEqualTo(2);
        assertThat(refused.err()).contains("knot paid", "--drop-state");
        assertThat(totals(Cli.run(
                        "run",
                        other,
                        "--machine",
                        "orders",
                        "--data",
                        data(),
                        "--drop-state",
                        "--input",
                        "sale=19.99",
                        "--jsonl")))
                .containsExactly("cli=19.99");
    }

    @Test
    void noBookmarkHoldsAKeyOrAValue() throws IOException {
        Object[] run = {
            "run",
            file("sales.yaml", SALES),
            "--data",
            data(),
            "--key",
            "ann@example.org",
            "--input",
            "sale=4711.25",
            "--input",
            "sale=@" + file("sales.csv", "amount\n4711.25\n")
        };
        Cli.run(run).succeeded();

        assertThat(Cli.run(run).succeeded().out()).contains("0 facts from --input sale (1", "sales.csv (1 fed before)");
        try (Machine machine = Bowline.machine("sales").dataDirectory(data()).start()) {
            assertThat(machine.bookmarks().toCompletableFuture().join())
                    .hasSize(2)
                    .asString()
                    .doesNotContain("ann@", "4711.25");
        }
    }

    @Test
    void aFailureKeepsAMachineUnfinishedUntilItIsDismissed() throws IOException {
        Path programme = file("split.yaml", """
                pipeline: split
                knots:
                  - { id: asked, strategy: deterministic, wind: { collect: [{ as: n, match: ask, field: n }] }, condition: n != null }
                descriptors:
                  - { id: divide, action: operator, on: asked, service: { compute: activation.n.absent, emit: { writes: share } } }
                """);
        Path facts = file("facts.jsonl", "{\"key\":\"a\",\"factType\":\"ask\",\"data\":{\"n\":0}}");
        List<Tuple> log = Cli.run("run", programme, "--facts", facts, "--data", data(), "--jsonl")
                .tuples();
        int failure = log.size() - 1;
        assertThat(log.get(failure).isFact("service.failed")).isTrue();
        assertThat(Cli.run("explain", "--data", data()).succeeded().out())
                .startsWith("Unfinished")
                .contains("offset " + failure + ", unhandled");

        Cli.run("run", programme, "--data", data(), "--dismiss", "a", "last")
                .failed(2, "--dismiss: last is not an offset");
        Cli.run("run", programme, "--data", data(), "--dismiss", "b", failure)
                .failed(2, "--dismiss: ", "offset " + failure);
        assertThat(Cli.log(data())).isEqualTo(log);

        assertThat(Cli.run("run", programme, "--data", data(), "--dismiss", "a", failure, "--jsonl")
                        .facts("membrane.dismissed"))
                .containsExactly(JsonObject.of("failure", failure));
        assertThat(Cli.run("explain", "--data", data()).succeeded().out()).startsWith("Finished");
    }

    @Test
    void validateWarnsOfRequestsThatNothingWouldClaim() {
        assertThat(Cli.run("validate", ORDER_JOIN).succeeded().out()).contains("warning", "--stand-in");
        assertThat(Cli.run("validate", ORDER_JOIN, "--stand-in").succeeded().out())
                .contains("nothing handles a failure of \"ship\"")
                .doesNotContain("--stand-in");
    }
}
