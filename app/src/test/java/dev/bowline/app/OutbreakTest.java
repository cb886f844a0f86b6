package dev.bowline.app;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OutbreakTest {
    private static final Path EXAMPLE = Cli.ROOT.resolve("examples/outbreak");

    @TempDir
    Path folder;

    private Cli run(Path deaths) {
        return Cli.run("run", EXAMPLE, "--input", "death=@" + deaths, "--stand-in", "--data", folder.resolve("data"))
                .succeeded();
    }

    private Cli log() {
        return Cli.run("log", "--data", folder.resolve("data"));
    }

    private static double metresFromBroadStreetPump(Json position) {
        return Math.hypot(
                position.path("x").asDouble() - 297, position.path("y").asDouble() - 376);
    }

    @Test
    void findsThePumpAndAppendsNothingWhenRunAgain() throws IOException {
        Cli first = run(EXAMPLE.resolve("deaths.csv"));

        Cli log = log();
        List<JsonObject> maps = log.facts("hotspots.mapped");
        assertThat(maps)
                .extracting(map -> map.path("carried").path("deaths").asLong())
                .containsExactly(50L, 100L, 150L, 200L, 250L, 300L, 350L, 392L);
        assertThat(metresFromBroadStreetPump(maps.get(7).path("result").path("peak")))
                .isLessThan(30);
        assertThat(log.facts("alert.raised"))
                .singleElement()
                .matches(alert -> metresFromBroadStreetPump(alert.path("carried")) < 30);
        assertThat(first.out().lines()).hasSizeLessThan(12).last().asString().contains(" finished");
        String picture = first.out()
                .lines()
                .filter(line -> line.contains("Picture"))
                .findFirst()
                .orElseThrow();
        BufferedImage map =
                ImageIO.read(Path.of(picture.replace("Picture", "").strip()).toFile());
        assertThat(map.getWidth()).isGreaterThan(400);

        assertThat(run(EXAMPLE.resolve("deaths.csv")).out()).contains("392 fed before");
        assertThat(log().out()).isEqualTo(log.out());

        Files.move(folder.resolve("data/outbreak/blobs"), folder.resolve("lost"));
        Cli.run("verify", "--data", folder.resolve("data")).failed(1, "the blob", "is missing");
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2})
    void uniformNoiseRaisesNoAlertThoughATextbookThresholdWould(long seed) throws IOException {
        SplittableRandom random = new SplittableRandom(seed);
        String rows = IntStream.range(0, 392)
                .mapToObj(i -> random.nextDouble(640) + "," + random.nextDouble(700) + "\n")
                .collect(Collectors.joining());

        run(Files.writeString(folder.resolve("noise.csv"), "x,y\n" + rows));

        assertThat(log().facts("hotspots.mapped"))
                .hasSize(8)
                .allMatch(map -> map.path("result").path("peak").path("value").asDouble() > 2.58);
        assertThat(log().facts("alert.raised")).isEmpty();
    }
}
