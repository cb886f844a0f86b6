package dev.bowline.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.actors.Bowline;
import dev.bowline.actors.Machine;
import dev.bowline.config.Programme;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.StandIn;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the API says of an agent. {@link Client} holds each answer to openapi.json. */
class AgentApiTest {
    private static final String SHOP = "/api/machines/shop/";
    private static final Programme PROGRAMME = Programme.parse("""
            pipeline: shop
            knots:
              - id: support
                strategy: agent
                wind: { collect: [{ as: user, match: user.said, field: text }] }
                condition:
                  instruction: Help.
                  tools:
                    - { mcp: depot }
                    - { name: refund, description: Pay back, parameters: { type: object }, service: { function: refund }, approve: true }
            descriptors:
              - { id: reply, on: support, writes: agent.replied, data: { text: answer } }
            """);
    private static final JsonObject SCRIPT = Json.parse("""
            {"support": [{"calls": [{"name": "refund", "args": {"order": 17}}], "echo": "signature"}, "It is done."],
             "support.depot": {"version": "1", "tools": []},
             "support.refund": "refunded"}""").asObject();

    @Test
    void aCallIsFoundReadAndApprovedAndTheLogTellsTheConversation(@TempDir Path folder) {
        try (Machine shop = Bowline.machine("shop")
                        .programme(PROGRAMME)
                        .controller(StandIn.scripted(SCRIPT))
                        .dataDirectory(folder)
                        .start();
                Client server = new Client(Server.of(shop).port(0).start())) {
            server.post(SHOP + "facts", "{'key': 'ann', 'factType': 'user.said', 'data': {'text': 'Refund 17'}}")
                    .json();
            shop.quiescence().toCompletableFuture().join();

            List.of("state?key=ann", "explain", "waiting", "studio/overview?key=ann")
                    .forEach(question -> server.get(SHOP + question).json());
            Json item = server.get(SHOP + "waiting?id=support&kind=request")
                    .json()
                    .path("items")
                    .asArray()
                    .get(0);
            assertThat(item.path("status").asString()).isEqualTo("AWAITS_CALLER");
            Json asked = server.get(SHOP + "tuples?key=ann&limit=1&from=" + item.path("offset"))
                    .json()
                    .path("payload")
                    .path("data");
            assertThat(asked.path("tool").asString()).isEqualTo("refund");
            assertThat(asked.path("scope").path("args")).isEqualTo(JsonObject.of("order", 17));
            String answer = "{'key': 'ann', 'uid': " + item.path("uid") + ", 'result': %s}";
            server.post(SHOP + "answers", answer.formatted("true")).isRefused(422, "schema");
            server.post(SHOP + "answers", answer.formatted("{'approved': true}"))
                    .json();
            shop.quiescence().toCompletableFuture().join();

            assertThat(server.get(SHOP + "studio/rows?key=ann").json().path("rows").asArray().stream()
                            .filter(row -> row.path("part").equals(Json.of("knot:support")))
                            .map(row -> row.path("gist").asString()))
                    .endsWith(
                            "support#5 answer: It is done.",
                            "support#5 refund: refunded",
                            "support#4 result: refunded",
                            "support#4 calls refund {order: 17}",
                            "support#3 result: {approved: true}",
                            "support#3 asks approval for refund {order: 17}",
                            "support#2 wants refund {order: 17}",
                            "support#2 user: Refund 17",
                            "support#1 result: {version: 1, tools: []}",
                            "support#1 lists the tools of depot");
        }
    }
}
