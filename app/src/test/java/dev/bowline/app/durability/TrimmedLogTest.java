package dev.bowline.app.durability;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.app.Cli;
import dev.bowline.core.Tuple;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands, on a log with a day that is trimmed, one before its checkpoint and one after. */
class TrimmedLogTest {
    private static final Path DESK = Cli.ROOT.resolve("app/src/test/resources/dev/bowline/app/serve/desk.yaml");

    @TempDir
    static Path folder;

    private static Path data;
    private static List<Tuple> whole;
    private static int first;

    @BeforeAll
    static void trim() throws IOException {
        data = folder.resolve("data");
        first = run(
                        data,
                        "2020-01-02",
                        "a limit.set {'eur':10}",
                        "a cash.paid {'id':1,'eur':4}",
                        "b limit.set {'eur':5}",
                        "a letter.written {'to':['al','bo']}")
                .tuples()
                .size();
        whole = run(data, "2100-01-02", "a cash.paid {'id':2,'eur':7}").tuples();
        Path pictures = Files.createDirectory(data.resolve("desk/pictures"));
        for (String name : List.of("map-" + (first - 1) + ".2.png", "map-2-" + first + ".png", "mine.png")) {
            Files.createFile(pictures.resolve(name));
        }
        assertThat(Cli.run("trim", "--data", data, "--keep", "30d").succeeded().out())
                .contains("removed " + first + " tuples", "starts at offset " + first)
                .containsPattern("up to \\d{4}-\\d\\d-\\d\\dT[\\d:]+Z: ");
        assertThat(pictures.toFile().list()).containsExactlyInAnyOrder("map-2-" + first + ".png", "mine.png");
        Cli last = run(data, "2100-01-03", "b card.paid {'id':1,'eur':1,'at':'2100-01-03T00:00:00Z'}");
        assertThat(last.err()).contains("trimmed: it starts at offset " + first);
        whole = Stream.concat(whole.stream(), last.tuples().stream().skip(whole.size() - first))
                .toList();
    }

    /** Each fact is its key, type and data. */
    private static Cli run(Path in, String now, String... facts) throws IOException {
        Path file = Files.write(
                folder.resolve(now + ".jsonl"),
                Stream.of(facts)
                        .map(fact -> "{'key':'%s','factType':'%s','data':%s}"
                                .formatted((Object[]) fact.split(" "))
                                .replace('\'', '"'))
                        .toList());
        return Cli.run("run", DESK, "--data", in, "--now", now, "--facts", file, "--jsonl");
    }

    private static Path export(String name, String... options) throws IOException {
        Object[] command = Stream.concat(Stream.of("log", "--data", data), Stream.of(options))
                .toArray();
        return Files.writeString(
                folder.resolve(name), Cli.run(command).succeeded().out());
    }

    private static long offsetOf(String factType) {
        return whole.stream()
                .filter(tuple -> tuple.isFact(factType))
                .findFirst()
                .orElseThrow()
                .offset();
    }

    @Test
    void logPrintsWhatIsKeptAndRefusesWhatIsNot() {
        Cli log = Cli.run("log", "--data", data);
        assertThat(log.tuples()).isEqualTo(whole.subList(first, whole.size()));
        assertThat(log.err().lines()).singleElement().asString().contains("starts at offset " + first);
        assertThat(Cli.run("log", "--data", data, "--from", first).err()).isEmpty();
        Cli.run("log", "--data", data, "--from", 0).failed(2, "the first offset kept is " + first);
        Cli.run("explain", "--data", data, "--offset", 0).failed(2, "the first offset kept is " + first);
        Cli.run("trim", "--data", data, "--keep", "soon").failed(2, "--keep", "soon");
        assertThat(Cli.run("verify", "--data", data).succeeded().out()).contains("is sound");
    }

    @Test
    void aFileWithACheckpointIsExplainedAsTheJournalIs() throws IOException {
        Path file = export("explained.jsonl", "--checkpoint");
        Map<List<Object>, String> questions = Map.of(
                List.of("--json"), "AWAITS_CALLER",
                List.of("--key", "a"), "the counts are of what the log keeps, from offset " + first,
                List.of("--offset", offsetOf("limit.reached")), "(cut: it goes back to " + offsetOf("limit.set"));
        questions.forEach((options, expected) -> assertThat(
                        Cli.run(Stream.concat(Stream.of("explain", file), options.stream())
                                        .toArray())
                                .succeeded()
                                .out())
                .contains(expected)
                .isEqualTo(Cli.run(Stream.concat(Stream.of("explain", "--data", data), options.stream())
                                .toArray())
                        .out()));
    }

    @Test
    void itsImportCarriesOnWithAllOpenWork() throws IOException {
        Path file = export("carried.jsonl", "--checkpoint");
        Path copy = folder.resolve("copy");
        assertThat(Cli.run("import", file, "--data", copy).succeeded().err()).isEmpty();
        assertThat(Cli.run("explain", "--data", copy).out())
                .isEqualTo(Cli.run("explain", "--data", data).out());
        long request = offsetOf("service.request");
        assertThat(Cli.run("explain", "--data", copy, "--offset", request, "--json")
                        .succeeded()
                        .out())
                .contains("\"item\":\"al\"");

        List<Tuple> after = run(copy, "2100-01-04", "b cash.paid {'id':1,'eur':9}", "b cash.paid {'id':2,'eur':6}")
                .tuples();
        assertThat(after).startsWith(whole.subList(first, whole.size()).toArray(Tuple[]::new));
        assertThat(after)
                .filteredOn(tuple -> tuple.isFact("limit.reached") && "b".equals(tuple.key()))
                .singleElement()
                .satisfies(tuple ->
                        assertThat(tuple.fact().data().path("over").asLong()).isEqualTo(2));
        Cli.run("verify", "--data", copy).succeeded();
    }

    @Test
    void aForkMustBeAtTheCheckpointOrAfterAndAFileMustBeWhole() throws IOException {
        Path file = export("forked.jsonl", "--checkpoint");
        long checkpoint = offsetOf("card.paid") - 1;
        Path fork = folder.resolve("fork");
        Cli.run("import", file, "--data", fork, "--until", first).failed(2, "the state is known is " + checkpoint);
        List<String> lines = Files.readAllLines(file);
        Path cut = Files.write(folder.resolve("cut.jsonl"), lines.subList(0, lines.size() - 1));
        Cli.run("import", cut, "--data", fork).failed(2, "cut.jsonl", "cut short");
        Cli.run("explain", cut).failed(2, "cut.jsonl", "cut short");

        Cli.run("import", file, "--data", fork, "--until", checkpoint).succeeded();
        assertThat(Cli.log(fork)).isEqualTo(whole.subList(first, (int) checkpoint + 1));
    }

    @Test
    void aFileWithNoCheckpointIsOnlyHistory() throws IOException {
        Path file = export("bare.jsonl");
        Path history = folder.resolve("history");
        String lack = "the state from before offset " + first;
        assertThat(Cli.run("explain", file).succeeded().out()).contains("Unfinished", lack);
        assertThat(Cli.run("import", file, "--data", history).succeeded().err()).contains(lack);
        assertThat(Cli.log(history)).isEqualTo(whole.subList(first, whole.size()));
        assertThat(Cli.run("explain", "--data", history).out()).contains(lack);

        Cli.run("run", DESK, "--data", history).failed(2, lack, "log --checkpoint", "add --drop-state\n");
        Cli.run("validate", DESK, "--data", history).failed(2, "no checkpoint", "add --drop-state\n");
        Cli.run("validate", DESK, "--data", history, "--drop-state").succeeded();
        Cli.run("run", DESK, "--data", history, "--drop-state").succeeded();
        assertThat(Cli.run("run", DESK, "--data", history).succeeded().out()).doesNotContain(lack);
    }
}
