package dev.bowline.app.graph;

import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.ConfigFactory;
import dev.bowline.actors.Bowline;
import dev.bowline.actors.Machine;
import dev.bowline.app.Cli;
import dev.bowline.config.Programme;
import dev.bowline.core.Emission;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import dev.bowline.gpu.GraphController;
import dev.bowline.membrane.ManualClock;
import dev.bowline.persistence.Journals;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A simulation of 128² cells, which stores a state and two pictures for each fact. One of those never changes. */
class TrimmedSimulationIT {
    private static final int FACTS = 30;
    private static final Emission TICK = Emission.fact("dish", "tick", JsonObject.EMPTY);
    private static final String PROGRAMME = """
            pipeline: coral
            knots:
              - { id: ticked, strategy: deterministic, wind: { collect: [{ as: tick, match: tick }] }, condition: tick != null }
            descriptors:
              - id: grow
                action: operator
                on: ticked
                service:
                  graph: { file: graph.json, pictures: { now: step.v, seed: seed.v } }
                  emit: { writes: grown }
            """;

    @TempDir
    Path folder;

    @BeforeEach
    void writeProgramme() throws IOException {
        Files.copy(Cli.ROOT.resolve("examples/reaction-diffusion/graph.json"), folder.resolve("graph.json"));
        Files.writeString(folder.resolve("pipeline.yaml"), PROGRAMME);
    }

    @Test
    void itIsTrimmedToOneStateAndGoesOnAsItsUntrimmedTwinDoes() throws IOException {
        Json expected;
        try (Machine twin = start("twin")) {
            await(twin.emit(Collections.nCopies(FACTS, TICK)));
            await(twin.quiescence());
            expected = next(twin);
        }
        try (Machine machine = start("data")) {
            await(machine.emit(Collections.nCopies(FACTS, TICK)));
            CompletableFuture<?> done = machine.quiescence().toCompletableFuture();
            while (!done.isDone()) {
                await(machine.trim(Duration.ZERO));
            }
            await(machine.trim(Duration.ZERO));

            assertThat(blobs("data")).hasSize(1);
        }
        Journals.in(folder.resolve("backup")).copy(Journals.in(folder.resolve("data")), "coral");
        try (Machine machine = start("backup")) {
            assertThat(next(machine)).isEqualTo(expected);

            await(machine.forget("dish"));
            assertThat(await(machine.trim(Duration.ZERO)).blobs()).isEqualTo(4);
            assertThat(blobs("backup")).isEmpty();
        }

        Files.delete(blobs("data").get(0));
        assertThat(Journals.in(folder.resolve("data")).verify("coral").badBlobs())
                .singleElement()
                .asString()
                .endsWith("is missing");
        assertThat(Journals.in(folder.resolve("twin"))
                        .trim("coral", Duration.ZERO)
                        .blobs())
                .isEqualTo(2L * FACTS + 2);
    }

    private Machine start(String data) {
        return Bowline.machine("coral")
                .programme(Programme.load(folder))
                .controller(new GraphController())
                .clock(new ManualClock(Instant.EPOCH))
                .settings(ConfigFactory.parseString("bowline.graph.device = cpu"))
                .dataDirectory(folder.resolve(data))
                .start();
    }

    /** Its digests stand for every number of the state. */
    private static Json next(Machine machine) {
        return await(machine.emitAndAwait(TICK, Duration.ofMinutes(2), "grown"))
                .data()
                .path("result");
    }

    private List<Path> blobs(String data) throws IOException {
        try (Stream<Path> files = Files.walk(folder.resolve(data))) {
            return files.filter(file -> file.getFileName().toString().length() == 64)
                    .toList();
        }
    }

    private static <T> T await(CompletionStage<T> stage) {
        return stage.toCompletableFuture().orTimeout(5, TimeUnit.MINUTES).join();
    }
}
