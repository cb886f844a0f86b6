package dev.bowline.app.durability;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.app.Cli;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The first release fed these files and this value from another folder, and read nearly every cell differently. */
class ReleasedFeedsTest {
    private static final Path FED = Fixtures.RELEASED.resolve("fed");
    private static final String SALES = """
            \uFEFFAmount,Paid,Order ID,note
            1.50,true,7,"two
            lines"

            2e1, FALSE ,-0," a ""b"" "
            """.replace("\n", "\r\n");
    private static final String SCHEMA =
            "schema: { properties: { paid: { type: boolean }, order_id: { type: string }, name: {} } }, ";

    @TempDir
    Path scratch;

    @Test
    void whatWasFedResumesWithOrWithoutASchema() throws IOException {
        Fixtures.copy(FED.resolve("data"), scratch.resolve("data"));
        String grown = SALES + "3,true,8,\r\n";

        assertThat(run(SCHEMA, grown))
                .containsPattern("1 fact from .*sales.csv \\(2 fed before\\)")
                .containsPattern("0 facts from .*towns.csv \\(1 fed before\\)")
                .containsPattern("0 facts from .*facts.jsonl \\(1 fed before\\)")
                .contains("0 facts from --input sale (1 fed before)");
        assertThat(run("", grown.replace("\r", ""))).containsPattern("0 facts from .*sales.csv \\(3 fed before\\)");
    }

    @Test
    void anotherFileOfTheSameNameIsFed() throws IOException {
        Fixtures.copy(FED.resolve("data"), scratch.resolve("data"));

        assertThat(run("", SALES.replace("1.50", "9"))).containsPattern("2 facts from .*sales.csv\\R");
    }

    private String run(String schema, String sales) throws IOException {
        String programme = Files.readString(FED.resolve("pipeline.yaml")).replace("ends:", schema + "ends:");
        return Cli.run(
                        "run",
                        file("pipeline.yaml", programme),
                        "--input=sale=@" + file("sales.csv", sales),
                        "--input=sale=@" + file("towns.csv", "Towns\n\nname\nRome\n"),
                        "--input=sale=true",
                        "--facts="
                                + file(
                                        "facts.jsonl",
                                        "{\"key\":\"k\",\"factType\":\"sale.made\",\"data\":{\"amount\":1.0}}"),
                        "--data=" + scratch.resolve("data"))
                .succeeded()
                .out();
    }

    private Path file(String name, String content) throws IOException {
        return Files.writeString(scratch.resolve(name), content);
    }
}
