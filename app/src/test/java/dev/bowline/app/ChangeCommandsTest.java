package dev.bowline.app;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.app.serve.Serving;
import dev.bowline.core.Tuple;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code run}, {@code serve} and {@code validate} with a changed programme, and {@code run --forget}. */
class ChangeCommandsTest {
    private static final String BILLING = """
            pipeline: billing
            descriptors:
              - id: renew
                when: { eur: { match: started, field: eur, standing: true }, due: { match: started, field: due, standing: true } }
                wind: { until: due, expires_as: invoiced }
              - { id: "ann's limit", when: { uses: { match: used, reduce: count } }, condition: uses >= 3, writes: blocked }
              - { id: approve, when: { asked: refund.asked }, service: { instruction: Decide., via: caller }, writes: decided }
            """;
    private static final String FACTS = """
            {"key": "ann", "factType": "started", "data": {"eur": 9, "due": "2099-01-01"}}
            {"key": "ann", "factType": "used", "data": {}}
            {"key": "ann", "factType": "used", "data": {}}
            {"key": "bob", "factType": "used", "data": {}}
            {"key": "ann", "factType": "refund.asked", "data": {}}
            """;
    private static final String LOSSY =
            BILLING.replace("field: eur", "field: cents").replace("uses", "calls");
    private static final String EAGER = BILLING.replace(">= 3", ">= 2");

    @TempDir
    Path folder;

    private Path data;
    private Path facts;
    private List<Tuple> before;

    @BeforeEach
    void feed() throws IOException {
        data = folder.resolve("data");
        facts = Files.writeString(folder.resolve("facts.jsonl"), FACTS);
        before = command("run", BILLING, "--facts", facts, "--jsonl").tuples();
    }

    private Path programme(String yaml) throws IOException {
        return Files.writeString(folder.resolve("billing.yaml"), yaml);
    }

    private Cli command(String name, String yaml, Object... options) throws IOException {
        return Cli.run(Stream.concat(Stream.of(name, programme(yaml), "--data", data), Stream.of(options))
                .toArray());
    }

    @Test
    void aRefusalNamesTheOptionsThatAreLacking() throws IOException {
        String both = "To allow the loss, add --drop-state-of renew --drop-state-of 'ann'\\''s limit'";

        command("run", LOSSY).failed(2, "knot renew holds facts in the changed slot eur", "`was: OLD`", both);
        command("serve", LOSSY, "--port", 0).failed(2, both);
        command("validate", LOSSY).failed(2, "The load would be refused", both);
        command("run", LOSSY, "--drop-state-of", "ann's limit").failed(2, "add --drop-state-of renew\n");
        assertThat(Cli.log(data)).isEqualTo(before);

        Object[] leave = {"--drop-state-of", "renew", "--drop-state-of", "ann's limit"};
        assertThat(command("validate", LOSSY, leave).succeeded().out())
                .contains(
                        "drops state: knot renew holds facts in the changed slot eur",
                        "2 keys (ann, bob)",
                        "allow that loss");
        command("validate", LOSSY, "--drop-state").succeeded();
        assertThat(command("run", LOSSY, leave).succeeded().out())
                .contains("[ann] knot renew")
                .doesNotContain("[bob]");
    }

    @Test
    void validateSaysWhatALoadKeepsAndChangesNothing() throws IOException {
        String changed = EAGER.replace("id: renew", "id: bill\n    was: renew")
                .replace("until: due", "until: 'addMonths(timestamp(due), -1)'")
                .replace("{ asked: refund.asked }", "{ wish: { match: refund.asked, was: asked } }");

        assertThat(command("validate", BILLING).succeeded().out()).endsWith("A load would change nothing.\n");
        assertThat(command("validate", changed, "--now", "2098-12-15")
                        .succeeded()
                        .out())
                .endsWith("""
                At a load:
                  knot bill was renew, and keeps 1 clew, 1 deadline
                    --retest bill would make 1 clew expire at once
                  knot ann's limit is changed, and keeps 2 clews
                    --retest 'ann'\\''s limit' would make 1 clew ready
                  knot approve is changed
                  bind approve is unchanged, and keeps 1 open request
                    the old scope stays in 1 open request (approve#1 on ann)
                No state would be dropped.
                """);
        assertThat(Cli.log(data)).isEqualTo(before);
    }

    @Test
    void optionsThatNameNothingAreRefused() throws IOException {
        command("validate", BILLING, "--machine", "other").failed(2, "there is no machine other here", "[billing]");
        command("validate", BILLING, "--retest", "renw").failed(2, "no knot \"renw\"");
        command("run", BILLING, "--retest", "renw").failed(2, "no knot \"renw\"");
        Cli.run("validate", programme(BILLING), "--retest", "renew").failed(2, "need --data");
        Cli.run("validate", programme(BILLING), "--data", folder.resolve("none"))
                .failed(2, "none");
        Cli.run("serve", "--retest", "renew", "--data", data, "--port", 0).failed(2, "need a PROGRAMME");

        assertThat(folder.resolve("none")).doesNotExist();
    }

    @Test
    void aRefusalPointsOutWhatNamesNothing() throws IOException {
        String misspelt = BILLING.replace("id: renew", "id: bill\n    was: renwe")
                .replace("{ uses: {", "{ calls: { was: usse,")
                .replace("uses >=", "calls >=");
        for (String name : List.of("validate", "run")) {
            command(name, misspelt, "--drop-state-of", "rennew")
                    .failed(
                            2,
                            "`was: renwe` of bill matches no knot or bind",
                            "`was: usse` matches no slot that knot ann's limit has",
                            "--drop-state-of rennew names no knot or bind");
        }

        command("run", misspelt, "--drop-state", "--drop-state-of", "rennew").succeeded();
        command("run", misspelt, "--facts", Files.writeString(folder.resolve("more.jsonl"), FACTS))
                .succeeded();
        assertThat(command("validate", misspelt.replace("field: eur", "field: cents"))
                        .err())
                .startsWith("The load would be refused. If a knot");
    }

    @Test
    void serveTakesUpAnImportAndRunNamesItsEndpoints() throws IOException {
        Path log = Files.writeString(
                folder.resolve("log.jsonl"), Cli.run("log", "--data", data).out());
        data = folder.resolve("copy");
        Cli.run("import", log, "--data", data).succeeded();

        try (Serving server = new Serving(data, programme(BILLING))) {
            command("run", BILLING, "--forget", "ann", "--cancel", "bob")
                    .failed(1, "POST /api/machines/imported/cancellations and POST /api/machines/imported/erasures");
            server.post("/api/machines/imported/erasures", "{'key': 'ann'}").json();
        }
        assertThat(data.resolve("billing")).doesNotExist();
        assertThat(Cli.log(data)).anyMatch(tuple -> tuple.isFact("sys.forgotten"));
    }

    @Test
    void aWrongFolderOrIdMakesNoMachineUnremarked() throws IOException {
        Path right = data;
        command("run", BILLING, "--machine", "biling", "--forget", "ann", "--facts", facts)
                .failed(2, "there is no machine biling here", "[billing]");
        Cli.run("trim", "--data", data, "--machine", "biling", "--keep", "1d").failed(2, "no machine biling");
        Cli.run("restore", "--data", data, "--to", folder.resolve("other")).failed(2, "is a data folder already");
        data = right.resolve("billing");
        command("run", BILLING).failed(2, "one machine's folder");
        command("serve", BILLING, "--port", 0).failed(2, "one machine's folder");
        assertThat(data.resolve("billing")).doesNotExist();
        data = folder.resolve("typo");
        for (String options : List.of("--forget a", "--cancel a", "--retry a b", "--dismiss a 1", "--respond a b 1")) {
            command("run", BILLING, (Object[]) options.split(" ")).failed(2, "there is no machine billing here");
        }
        assertThat(data).doesNotExist();

        data = right;
        assertThat(command("run", BILLING, "--machine", "biling", "--facts", facts, "--cancel", "ann")
                        .succeeded()
                        .err())
                .contains("biling is a new machine", "beside [billing]");
    }

    @Test
    void withTheSettingARunTrimsBeforeItEnds() throws IOException {
        Path keep = Files.writeString(folder.resolve("keep.conf"), "bowline.journal.keep = 30d");
        assertThat(command("run", BILLING, "--config", keep, "--forget", "bob")
                        .succeeded()
                        .out())
                .contains("whose data stays", "Trimmed  removed 0 tuples");
        int length = Cli.log(data).size();

        assertThat(command("run", BILLING, "--config", keep, "--now", "2098-01-01")
                        .succeeded()
                        .out())
                .contains("whose data the trim has erased", "Trimmed  removed " + length + " tuples");
        assertThat(Cli.run("log", "--data", data, "--checkpoint").out())
                .contains("ann")
                .doesNotContain("\"bob");
        assertThat(Cli.run("backup", "--data", data, "--to", folder.resolve("backup"))
                        .succeeded()
                        .out())
                .contains("0 tuples", "1 checkpoint of the state, 1 kept request; the log starts at offset " + length);
    }

    @Test
    void onlyARetestMakesAKnotReady() throws IOException {
        assertThat(command("run", EAGER, "--jsonl").facts("blocked")).isEmpty();

        Cli retest = command("run", EAGER, "--retest", "ann's limit", "--jsonl");
        assertThat(retest.err()).contains("Wrote    in this run and all before it:");
        assertThat(retest.tuples())
                .filteredOn(tuple -> tuple.isFact("blocked"))
                .extracting(Tuple::key)
                .containsExactly("ann");
    }

    @Test
    void serveTakesTheSameOptionsAndValidateWorksBesideIt() throws IOException {
        String changed = EAGER.replace("field: eur", "field: cents");
        try (Serving server =
                new Serving(data, programme(changed), "--drop-state-of", "renew", "--retest", "ann's limit")) {
            server.post("/api/machines/billing/facts", "{'key': 'cy', 'factType': 'used', 'data': {}}")
                    .json();

            command("validate", changed.replace("uses", "calls")).failed(2, "--drop-state-of");
            assertThat(command("validate", changed.replace(">= 2", ">= 1"))
                            .succeeded()
                            .out())
                    .contains("would make 2 clews ready");
        }
        assertThat(Cli.log(data)).filteredOn(tuple -> tuple.isFact("blocked")).hasSize(1);
    }

    @Test
    void forgetEndsAKeyAndItsOldRowsAreNotFedAgain() throws IOException {
        Cli run = command("run", BILLING, "--facts", facts, "--forget", "ann", "--forget", "cy")
                .succeeded();
        List<Tuple> log = Cli.log(data);

        assertThat(log.subList(before.size(), log.size()))
                .map(tuple -> tuple.key() + " " + tuple.fact().type())
                .containsSubsequence("ann service.failed", "ann sys.forgotten", "cy sys.forgotten");
        assertThat(run.err())
                .contains("\"cy\" held no clew", "Check the spelling")
                .doesNotContain("\"ann\"");
        assertThat(run.out())
                .contains("2 keys, whose data stays in the journal until a trim passes offset " + (log.size() - 1))
                .contains("[bob]")
                .doesNotContain("[ann]");
        assertThat(command("run", BILLING, "--facts", facts, "--jsonl").tuples())
                .isEqualTo(log);
    }

    @Test
    void aRunThatWouldFeedTheKeyThatItForgetsFeedsNothing() throws IOException {
        Files.writeString(facts, FACTS + """
                {"key": "bob", "factType": "used", "data": {}}
                {"key": "ann", "factType": "used", "data": {}}
                """);

        command("run", BILLING, "--facts", facts, "--forget", "ann")
                .failed(2, "facts.jsonl:7", "this would feed \"ann\", which --forget erases");
        assertThat(Cli.log(data)).isEqualTo(before);
    }
}
