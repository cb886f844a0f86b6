package dev.bowline.model;

import static dev.bowline.model.Chunks.call;
import static dev.bowline.model.Chunks.finish;
import static dev.bowline.model.Chunks.text;
import static dev.bowline.model.Support.answers;
import static dev.bowline.model.Support.await;
import static dev.bowline.model.Support.first;
import static dev.bowline.model.Support.log;
import static dev.bowline.model.Support.said;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.ConfigFactory;
import dev.bowline.actors.Bowline;
import dev.bowline.actors.Machine;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.ManualClock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An agent in a real machine, whose model is a mock server. */
class AgentTest extends ChatFixture {
    private static final String FOUND = "Done: [A1 is sent] [A1 cost 20]";

    private static ActorSystem<Void> system;

    private final Clerk clerk = new Clerk();
    private final List<String> made = new CopyOnWriteArrayList<>();

    @TempDir
    Path folder;

    @BeforeAll
    static void startSystem() {
        system = ActorSystem.create(Behaviors.empty(), "agents", Bowline.systemSettings(ConfigFactory.load()));
    }

    @AfterAll
    static void stopSystem() {
        system.terminate();
        await(system.getWhenTerminated());
    }

    @Test
    void runsTheCallsOfOneReplySideBySide() {
        server.follows(clerk);
        CyclicBarrier both = new CyclicBarrier(2);
        try (Machine machine = Support.machine(folder, server.url(), "", tool -> both.await(1, MINUTES))
                .metrics(context.meters())
                .start(system)) {
            machine.emit(said("ann", "Find A1"));

            assertThat(first(1, machine, "agent.replied").get(0).asObject().toMap())
                    .containsEntry("text", Json.of(FOUND))
                    .containsEntry("usage", JsonObject.of("input", 20, "output", 4));
            assertThat(context.meters()
                            .get("bowline.model.tokens")
                            .tag("type", "input")
                            .counter()
                            .count())
                    .isEqualTo(20);
        }
    }

    @Test
    void tellsTheModelOfMalformedAndUnknownCallsAndRunsTheRest() {
        replyFirst(wire -> wire.events(List.of(
                        call(0, "c1", "lookup", "{\"order\": A1"),
                        call(1, "c1", "shop.burn down", "{}"),
                        call(2, "", "lookup", ""),
                        call(3, null, "price", "{\"order\": \"A1\"}"),
                        finish("tool_calls")))
                .end());
        try (Machine machine = start()) {
            machine.emit(said("ann", "Find A1"));

            assertThat(answers(1, machine).get(0))
                    .containsSubsequence(
                            "not a JSON object: {\"order\": A1",
                            "no tool named \"shop.burn down\"",
                            "do not fit",
                            "[A1 cost 20]");
            assertThat(made).containsExactly("price");
        }
    }

    @Test
    void asksAgainWhenAStreamIsCutAndKeepsNothingOfIt() {
        replyFirst(wire -> wire.events(List.of(text("Half a"), call(0, "c1", "price", "{\"order\": \"B2\"}")))
                .cut());
        try (Machine machine = start()) {
            machine.emit(said("ann", "Find A1"));

            assertThat(answers(1, machine)).containsExactly(FOUND);
            assertThat(server.received).hasSize(3);
            assertThat(server.received.get(1).body())
                    .isEqualTo(server.received.get(0).body());
            assertThat(log(machine).toString()).doesNotContain("Half a", "B2");
        }
    }

    /** Each call but that of price hangs the first time that it is made, and the machine is restarted there. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void noAnsweredCallIsMadeAgainAfterARestartAtEveryStep(boolean keepsSnapshots) throws Exception {
        BlockingQueue<String> hung = new LinkedBlockingQueue<>();
        server.follows((body, wire) -> {
            if (hangs("model " + Clerk.Turn.in(body).replies(), hung)) {
                wire.events(List.of(text("Half a")));
            } else {
                clerk.reply(body, wire);
            }
        });
        Support.Watcher watcher = tool -> {
            if (hangs(tool, hung)) {
                new CountDownLatch(1).await();
            }
        };
        record Step(String name, int answersBefore) {}
        for (Step step : List.of(
                new Step("model 0", 0),
                new Step("lookup", 2),
                new Step("model 1", 3),
                new Step("approval", 4),
                new Step("refund", 5),
                new Step("model 2", 6),
                new Step("answer", 7),
                new Step("idle", 7))) {
            try (Machine machine =
                    Support.machine(folder, server.url(), "", watcher).start(system)) {
                switch (step.name()) {
                    case "model 0" -> machine.emit(said("ann", "Refund A1"));
                    case "refund" -> await(machine.respond("ann", approval(machine), Map.of("approved", true)));
                    default -> {}
                }
                first(step.answersBefore(), machine, "inference.response", "service.answered");
                if (List.of("approval", "answer", "idle").contains(step.name())) {
                    await(machine.quiescence());
                } else {
                    assertThat(hung.poll(1, MINUTES)).isEqualTo(step.name());
                }
                assertThat(log(machine))
                        .as(step.name())
                        .filteredOn(tuple -> tuple.isFact("agent.replied"))
                        .map(tuple -> tuple.fact().data().text("text"))
                        .isEqualTo(step.answersBefore() < 7 ? List.of() : List.of(FOUND + " [A1 is refunded]"));
            }
            if (!keepsSnapshots) {
                Files.delete(folder.resolve("support/snapshot.bin"));
            }
        }

        assertThat(made).containsOnlyOnce("price");
        assertThat(made.stream().filter(call -> !call.equals("price")))
                .containsExactly(
                        "model 0", "model 0", "lookup", "lookup", "model 1", "model 1", "refund", "refund", "model 2",
                        "model 2");
    }

    @Test
    void aRefusalThatComesADayLaterGoesBackToTheModel() {
        server.follows(clerk);
        ManualClock clock = new ManualClock(Instant.parse("2030-01-01T00:00:00Z"));
        try (Machine machine = Support.machine(folder, server.url(), "", made::add)
                .clock(clock)
                .start(system)) {
            machine.emit(said("ann", "Refund A1"));
            approval(machine);
            clock.advance(Duration.ofHours(12));
            await(machine.quiescence());
        }
        try (Machine machine = Support.machine(folder, server.url(), "", made::add)
                .clock(clock)
                .start(system)) {
            clock.advance(Duration.ofHours(12));
            await(machine.respond("ann", approval(machine), Map.of("approved", false, "reason", "It was worn")));

            assertThat(answers(1, machine).get(0)).startsWith(FOUND).contains("refused", "It was worn");
            assertThat(made).containsExactlyInAnyOrder("lookup", "price");
            assertThat(server.received).hasSize(3);
        }
    }

    @Test
    void aMessageThatComesDuringATurnWaitsForTheNext() {
        CompletableFuture<MockServer.Wire> held = new CompletableFuture<>();
        replyFirst(held::complete);
        try (Machine machine = start()) {
            machine.emit(said("ann", "Find A1"));
            await(machine.emit(said("ann", "Find B2")));
            clerk.reply(await(held.thenApply(wire -> server.lastBody())), held.join());

            assertThat(answers(2, machine)).containsExactly(FOUND, FOUND.replace("A1", "B2"));
            assertThat(server.received)
                    .map(request -> request.body().path("messages").asArray().size())
                    .containsExactly(2, 5, 7, 10);
        }
    }

    private Machine start() {
        return Support.machine(folder, server.url(), "", made::add).start(system);
    }

    /** The first request gets this, and the rest the clerk's reply. */
    private void replyFirst(Consumer<MockServer.Wire> reply) {
        server.follows((body, wire) -> {
            server.follows(clerk);
            reply.accept(wire);
        });
    }

    private boolean hangs(String call, BlockingQueue<String> hung) {
        made.add(call);
        return !call.equals("price") && Collections.frequency(made, call) == 1 && hung.add(call);
    }

    /** The uid of the request for approval, once there is one. */
    private static String approval(Machine machine) {
        return first(3, machine, "service.request").get(2).path("uid").asString();
    }
}
