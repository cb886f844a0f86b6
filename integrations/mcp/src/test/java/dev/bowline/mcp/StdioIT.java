package dev.bowline.mcp;

import static dev.bowline.mcp.Client.failure;
import static dev.bowline.mcp.Client.names;
import static dev.bowline.mcp.Client.value;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.actors.Machine;
import dev.bowline.core.Cause;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import dev.bowline.mcp.Shop.Era;
import dev.bowline.mcp.StdioShop.Manner;
import dev.bowline.membrane.Answer;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class StdioIT {
    private static final String KEY = "key0123456789abcdef";

    @ParameterizedTest
    @EnumSource
    void oneProcessListsAndCallsAndEndsAtTheStop(Era era) {
        ProcessHandle process;
        try (Client client = new Client(StdioShop.settings(era, Manner.POLITE))) {
            CompletableFuture<Answer> listing = client.list();
            process = processOf(client);
            Json args = Json.parse("{\"order\": \"Zoë\\n🧶\", \"sum\": 12345678901234567.89}");

            assertThat(names(value(listing))).hasSize(10).isSorted();
            assertThat(value(client.call("echo", args))).isEqualTo(args);
            assertThat(failure(client.call("decline"))).isEqualTo(Answer.failed(Cause.ERROR, "no such order"));
            assertThat(ProcessHandle.current().children()).containsExactly(process);
            assertThat(value(client.call("heard")).asString())
                    .contains("\"dev.bowline/idempotencyKey\":\"run-3\"")
                    .doesNotContain("cancelled");
        }
        assertThat(process.isAlive()).isFalse();
    }

    @Test
    void anAgentOutlivesItsServerAndTheMachinesStopEndsTheNextOne(@TempDir Path data) {
        Desk desk = new Desk(data, StdioShop.settings(Era.SESSIONS, Manner.POLITE));
        ProcessHandle second;
        try (Machine machine = desk.builder().start()) {
            assertThat(Desk.say(machine, "crash")).startsWith("Failed (error)").endsWith("the tool may have run");
            second = ProcessHandle.of(Long.parseLong(Desk.say(machine, "pid"))).orElseThrow();
        }
        assertThat(second.isAlive()).isFalse();

        try (Machine machine = desk.builder().start()) {
            assertThat(Desk.lastReply(machine)).isEqualTo("" + second.pid());
            assertThat(ProcessHandle.current().children()).isEmpty();
        }
    }

    @Test
    void aProcessGetsOnlyWhatTheSettingsNameAndCannotTellItsSecrets() {
        assertThat(System.getenv()).as("the build sets it").containsKey("BOWLINE_DB_PASSWORD");
        String settings = StdioShop.settings(Era.SESSIONS, Manner.POLITE)
                + "mcp.shop { env { LEVEL = 3 }, secret-env = [SHOP_KEY] }";
        try (Log log = new Log();
                Client client = new Client(settings, Map.of("SHOP_KEY", KEY, "OTHER_KEY", "other"))) {
            JsonObject environment = value(client.call("environment")).asObject();

            assertThat(environment.names())
                    .contains("PATH")
                    .isSubsetOf("LEVEL", "SHOP_KEY", "HOME", "LOGNAME", "PATH", "SHELL", "TERM", "USER");
            assertThat(environment.text("LEVEL")).isEqualTo("3");
            assertThat(environment.text("SHOP_KEY")).isEqualTo("[secret]");
            value(client.list());
            assertThat(log.await("shop: opening with [secret]"))
                    .contains("banner_")
                    .doesNotContain(KEY, "ListToolsResult");
        }
    }

    @ParameterizedTest
    @EnumSource
    void aProcessThatDiesFailsItsCallAndTheNextRequestStartsAnother(Era era) {
        try (Log log = new Log();
                Client client = new Client(StdioShop.settings(era, Manner.POLITE))) {
            ProcessHandle first = processOf(client);
            assertThat(failure(client.call("crash")).reason()).endsWith("the tool may have run");

            ProcessHandle second = processOf(client);
            assertThat(second).isNotEqualTo(first);
            assertThat(value(client.call("heard")).asString()).doesNotContain("crash");
            log.await("the MCP server shop ended with status");

            second.destroyForcibly();
            second.onExit().join();
            assertThat(value(client.call("refund"))).isEqualTo(Json.of("refunded 7"));
        }
    }

    @Test
    void aProcessThatEndsAtOnceHasRunNoTool() {
        try (Log log = new Log();
                Client client = new Client(StdioShop.settings(Era.SESSIONS, Manner.BROKEN))) {
            assertThat(failure(client.list()).retryAfter()).isNotNull();
            assertThat(failure(client.call("refund")).reason())
                    .contains("the MCP server shop")
                    .doesNotContain("may have run");
            log.await("shop: opening with null");
        }
    }

    @ParameterizedTest
    @EnumSource
    void aCancelledCallIsCancelledAtTheServer(Era era) {
        try (Client client = new Client(StdioShop.settings(era, Manner.POLITE))) {
            CompletableFuture<Answer> waiting = client.call("wait");
            value(client.call("watch"));
            waiting.cancel(true);

            assertThat(value(client.call("heard")).asString()).containsOnlyOnce("notifications/cancelled");
        }
    }

    @Test
    void aProcessThatHangsIsReplacedOnceItHasNoCall() {
        try (Client client = new Client(StdioShop.settings(Era.SESSIONS, Manner.POLITE))) {
            ProcessHandle hung = processOf(client);
            value(client.call("deafen"));
            CompletableFuture<Answer> call = client.call("refund");
            client.start("controllers.shop-listing.timeout = 1ms");
            assertThat(failure(client.list()).cause()).isEqualTo(Cause.TIMEOUT);
            assertThat(failure(client.list()).cause()).isEqualTo(Cause.TIMEOUT);
            assertThat(call).isNotDone();
            assertThat(ProcessHandle.current().children()).containsExactly(hung);

            call.cancel(true);
            assertThat(failure(client.list()).cause()).isEqualTo(Cause.TIMEOUT);
            hung.onExit().join();
            client.start("");
            assertThat(names(value(client.list()))).contains("refund");
        }
    }

    @Test
    void aStopKillsAProcessThatWillNotEndAndItsChildren() {
        List<ProcessHandle> family;
        try (Client client = new Client(StdioShop.settings(Era.SESSIONS, Manner.STUBBORN_LAUNCHER))) {
            ProcessHandle server = processOf(client);
            family = ProcessHandle.current().descendants().toList();
            assertThat(family).hasSize(2).contains(server);
        }
        // Where nothing reaps an orphan it still counts as alive, but has no command.
        assertThat(family).noneMatch(process -> process.info().command().isPresent());
    }

    private static ProcessHandle processOf(Client client) {
        return ProcessHandle.of(Long.parseLong(value(client.call("pid")).asString()))
                .orElseThrow();
    }

    /** What the logger writes. */
    private static final class Log extends ByteArrayOutputStream {
        private final PrintStream before = System.err;

        Log() {
            System.setErr(new PrintStream(this, true, UTF_8));
        }

        @Override
        public synchronized void flush() {
            notifyAll();
        }

        synchronized String await(String text) {
            while (!toString(UTF_8).contains(text)) {
                try {
                    wait();
                } catch (InterruptedException e) {
                    throw new AssertionError(toString(UTF_8), e);
                }
            }
            return toString(UTF_8);
        }

        @Override
        public void close() {
            System.setErr(before);
        }
    }
}
