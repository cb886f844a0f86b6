package dev.bowline.model;

import static dev.bowline.model.Support.await;
import static dev.bowline.model.Support.said;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.actors.Machine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Long conversations, and many. */
class AgentIT extends ChatFixture {
    @TempDir
    Path folder;

    @Test
    void theLogOfALongConversationGrowsByTheSameForEachTurn() {
        server.follows(new Clerk());
        List<Integer> sizes = new ArrayList<>();
        try (Machine machine =
                Support.machine(folder, server.url(), "", tool -> {}).start()) {
            for (int turn = 1; turn <= 200; turn++) {
                await(machine.emitAndAwait(said("ann", "Find A1"), Duration.ofMinutes(1), "agent.replied"));
                if (turn % 50 == 0) {
                    await(machine.quiescence());
                    sizes.add(Support.log(machine).toString().length());
                }
            }
        }

        assertThat(server.lastBody().path("messages").asArray())
                .as("the model has the whole conversation")
                .hasSize(1000);
        assertThat(sizes.get(3) - sizes.get(2)).isLessThan(sizes.get(0) * 102 / 100);
    }

    /** The server lets no stream end until every conversation has one open. */
    @Test
    void aThousandConversationsRunAtOnceInASmallHeap() throws IOException {
        List<Runnable> unfinished = new ArrayList<>();
        server.follows((body, wire) -> {
            List<Object> events = Clerk.events(Clerk.Turn.in(body));
            wire.events(events.subList(0, 1));
            unfinished.add(() -> wire.events(events.subList(1, events.size())).end());
            if (unfinished.size() == Crowd.SIZE) {
                unfinished.forEach(Runnable::run);
                unfinished.clear();
            }
        });
        Path followed = folder.resolve("followed.txt");
        Path errors = folder.resolve("errors.txt");
        Process crowd = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx256m",
                        "-XX:+ExitOnOutOfMemoryError",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Crowd.class.getName(),
                        folder.toString(),
                        server.url())
                .redirectOutput(followed.toFile())
                .redirectError(errors.toFile())
                .start();
        try {
            assertThat(await(crowd.onExit()).exitValue())
                    .as(Files.readString(errors))
                    .isZero();
        } finally {
            crowd.destroyForcibly();
        }

        assertThat(Files.readAllLines(followed))
                .isEqualTo(IntStream.range(0, Crowd.SIZE)
                        .mapToObj(n -> "Done: [A%1$d is sent] [A%1$d cost 20]".formatted(n))
                        .map(answer -> "Looking." + answer + " = " + answer)
                        .toList());
        assertThat(server.received).hasSize(2 * Crowd.SIZE);
    }
}
