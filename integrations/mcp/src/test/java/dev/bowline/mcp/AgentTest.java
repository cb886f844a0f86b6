package dev.bowline.mcp;

import static dev.bowline.mcp.Desk.facts;
import static dev.bowline.mcp.Desk.say;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.actors.Machine;
import dev.bowline.core.Emission;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Reading;
import dev.bowline.mcp.Shop.Era;
import dev.bowline.membrane.ManualClock;
import dev.bowline.persistence.Journals;
import dev.bowline.persistence.Verification;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Whole turns, on a machine with a journal. */
class AgentTest {
    private final Shop shop = new Shop();
    private final CompletableFuture<Json> gate = new CompletableFuture<>();
    private Path data;
    private WebShop web;
    private Desk desk;

    @BeforeEach
    void open(@TempDir Path folder) throws Exception {
        data = folder.resolve("data");
        web = new WebShop(folder.resolve("web"));
        web.serve(shop.with("wait", args -> gate.join()), Era.SESSIONS);
        desk = new Desk(data, web.settings() + "stop-grace = 0s, controllers.shop-listing.backoff = 0s");
    }

    @AfterEach
    void close() throws Exception {
        gate.complete(Shop.text("late"));
        web.close();
    }

    @Test
    void turnsFollowARestartedServerAndAreReplayedWithoutIt() throws Exception {
        Reading live;
        try (Machine machine = desk.builder().start()) {
            assertThat(say(machine, "refund")).isEqualTo("refunded 7");
            assertThat(say(machine, "decline")).isEqualTo("Failed (error): no such order");

            web.serve(shop.without("refund").with("credit", args -> Shop.text("credited")), Era.SESSIONS);
            assertThat(say(machine, "credit")).isEqualTo("credited");
            assertThat(say(machine, "refund")).startsWith("Not run");

            assertThat(facts(machine, "service.answered"))
                    .map(answer -> answer.path("result"))
                    .filteredOn(result -> !result.path("version").isNull())
                    .map(listing -> !listing.path("tools").isNull())
                    .containsExactly(true, false, true, false);
            live = machine.explain().toCompletableFuture().join();
        }
        web.goDown();

        Verification check = Journals.in(data).verify("desk");
        assertThat(check.tuples()).isEqualTo(live.tuples());
        assertThat(check.diverged()).isEmpty();
        assertThat(check.unchecked()).isEmpty();
        try (Machine machine = desk.builder().start()) {
            assertThat(machine.explain().toCompletableFuture().join()).isEqualTo(live);
            assertThat(Reading.of(Desk.log(machine)).activity()).isEqualTo(live.activity());
        }
    }

    @Test
    void aListingIsRetriedAndThenStallsOnlyItsTurn() throws Exception {
        web.goDown();
        try (Machine machine = desk.builder().start()) {
            machine.emit(Desk.said("k", "refund"));
            machine.quiescence().toCompletableFuture().join();
            JsonObject failure = facts(machine, "service.failed").get(0);
            assertThat(failure.text("reason")).isEqualTo("cannot connect to the MCP server shop");
            assertThat(facts(machine, "membrane.redelivered")).hasSize(7);

            web.comeUp();
            machine.retry("k", failure.text("uid"));
            assertThat(Desk.lastReply(machine)).isEqualTo("refunded 7");
        }
    }

    @Test
    void aCallThatTimesOutIsCancelledAndNotRepeated() {
        ManualClock clock = new ManualClock(Instant.EPOCH);
        try (Machine machine = desk.builder().clock(clock).start()) {
            machine.emit(Desk.said("k", "wait"));
            web.first("tools/call").join();
            clock.advance(Duration.ofMinutes(1));

            web.first("notifications/cancelled").join();
            assertThat(Desk.lastReply(machine)).startsWith("Failed (timeout)");
        }
        assertThat(web.heard("tools/call")).hasSize(1);
    }

    @Test
    void aRestartRepeatsAListingButNoCall() {
        try (Machine machine = desk.builder().start()) {
            machine.emit(Desk.said("k", "wait"));
            web.first("tools/call").join();
            CompletableFuture<Json> listing = new CompletableFuture<>();
            web.instead.put("tools/list", response -> {
                listing.complete(null);
                gate.join();
            });
            machine.emit(Desk.said("other", "refund"));
            listing.join();
        }
        web.instead.clear();

        try (Machine machine = desk.builder().start()) {
            machine.quiescence().toCompletableFuture().join();
            assertThat(facts(machine, "agent.replied"))
                    .map(reply -> reply.text("text").replaceAll("(?s):.*", ""))
                    .containsExactlyInAnyOrder("Failed (interrupted)", "refunded 7");
        }
        assertThat(web.heard("tools/call"))
                .map(call -> call.path("params").path("name").asString())
                .containsExactly("wait", "refund");
    }

    @Test
    void conversationsShareOneList() {
        List<Emission> greetings = IntStream.range(0, 200)
                .mapToObj(n -> Desk.said("k" + n, "hello"))
                .toList();
        try (Machine machine = desk.builder().start()) {
            machine.emit(greetings);
            machine.quiescence().toCompletableFuture().join();
            assertThat(facts(machine, "agent.replied")).hasSize(200);
        }
        assertThat(desk.schemas).hasSize(1);
    }
}
