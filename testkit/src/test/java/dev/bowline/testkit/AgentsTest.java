package dev.bowline.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bowline.actors.Bowline;
import dev.bowline.actors.MachineBuilder;
import dev.bowline.config.Programme;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.Answer;
import dev.bowline.membrane.Chat;
import dev.bowline.membrane.Request;
import dev.bowline.membrane.StandIn;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The kit and the stand-in in the place of an agent's model. */
class AgentsTest {
    private static final String SUPPORT = """
            pipeline: shop
            knots:
              - id: support
                strategy: agent
                wind: { collect: [{ as: user, match: user.said, field: text }] }
                condition:
                  instruction: Help.
                  tools:
                    - name: total
                      description: Adds
                      parameters: { type: object, required: [prices], properties: { prices: { type: array } } }
                      service: { compute: sum(args.prices) }
                    - name: refund
                      description: Refunds
                      parameters: { type: object, required: [order], properties: { order: { type: string } } }
                      service: { function: refund }
                      approve: true
            descriptors:
              - { id: reply, on: support, writes: agent.replied, data: { text: answer } }
            """;

    private static final Answer REFUND = Answer.calls(Chat.Call.of("refund", new Refund("A-2")));

    record Refund(String order) {}

    @RegisterExtension
    final BowlineTestKit kit = new BowlineTestKit();

    private final ControllerProbe model = kit.probe("model", Request::isChat);
    private final ControllerProbe refund = kit.probe("refund");

    private static MachineBuilder builder() {
        return Bowline.machine("shop").programme(Programme.parse(SUPPORT));
    }

    private TestMachine askForRefund() {
        TestMachine shop = kit.start(builder().controller(model).controller(refund));
        shop.emit("k", "user.said", Map.of("text", "refund A-2"));
        model.expectRequest().answer(REFUND);
        return shop;
    }

    private static String lastText(ProbedRequest request) {
        List<Chat.Message> messages = request.request().chat().messages();
        return messages.get(messages.size() - 1).text();
    }

    @Test
    void anApprovedCallKeepsItsIdempotencyKeyAndTheConversationThroughRestarts() {
        TestMachine shop = askForRefund();
        shop.restart();
        refund.expectNoRequest();
        shop.respond("k", "support", Map.of("approved", true));
        String key = refund.expectRequest().request().idempotencyKey();
        shop.restart();

        ProbedRequest again = refund.expectRequest();
        assertThat(again.request().idempotencyKey()).isEqualTo(key);
        assertThat(again.scope(Refund.class)).isEqualTo(new Refund("A-2"));
        again.answer("${args.order} {{order}}");
        shop.restart();

        ProbedRequest last = model.expectRequest();
        Chat chat = last.request().chat();
        assertThat(chat.tools()).map(Chat.Tool::name).containsExactly("total", "refund");
        assertThat(chat.messages())
                .containsExactly(
                        new Chat.User("refund A-2"),
                        new Chat.Model(
                                "",
                                List.of(new Chat.Call("call_1_1", "refund", JsonObject.of("order", "A-2"))),
                                Json.of(null)),
                        new Chat.Result("call_1_1", "refund", "${args.order} {{order}}", false));
        last.answer(Answer.reply("Done."));
        assertThat(shop.expectFact("k", "agent.replied").data().text("text")).isEqualTo("Done.");
        shop.expectFinished();
    }

    @Test
    void anApprovedCallMustFitTheParametersThatItsToolHasByThen() {
        TestMachine shop = askForRefund();
        Programme stricter = Programme.parse(SUPPORT.replace("{ type: string }", "{ type: string, enum: [A-1] }"));
        shop.restart(
                Bowline.machine("shop").programme(stricter).controller(model).controller(refund));
        shop.respond("k", "support", Map.of("approved", true));

        assertThat(lastText(model.expectRequest()))
                .contains("it was not run, since the tool has changed", "args/order");
        refund.expectNoRequest();
    }

    @Test
    void theStandInPlaysAnMcpServer() {
        Programme programme =
                Programme.parse(SUPPORT.replace("      tools:\n", "      tools:\n        - { mcp: disk }\n"));
        JsonObject script = Json.parse("""
                {"support": {"calls": [{"name": "read"}]}, "support.disk": {"tools": [{"name": "read"}]}, "support.read": "a line"}""").asObject();
        TestMachine shop = kit.start(Bowline.machine("shop")
                .programme(programme)
                .controller(StandIn.scripted(script))
                .controller(refund));
        shop.emit("k", "user.said", Map.of("text", "hello"));

        assertThat(shop.expectFact("k", "agent.replied").data().text("text")).endsWith("read: a line");
    }

    @Test
    void aMisspeltReplyInAScriptIsADefect() {
        JsonObject script = Json.parse("{\"support\": [{\"calls\": [{\"name\": \"total\", \"arguments\": {}}]}]}")
                .asObject();
        TestMachine shop =
                kit.start(builder().controller(StandIn.scripted(script)).controller(refund));
        shop.emit("k", "user.said", Map.of("text", "hello"));

        assertThatThrownBy(
                        () -> shop.machine().quiescence().toCompletableFuture().join())
                .hasMessageContainingAll("its script for support", "\"arguments\"");
    }

    @Test
    void aVerdictThatIsNotPlainIsRefused() {
        TestMachine shop = askForRefund();

        assertThatThrownBy(() -> shop.respond("k", "support", Map.of("approved", "yes")))
                .hasMessageContaining("boolean expected");
        refund.expectNoRequest();
    }

    @Test
    void theModelIsToldThatACallWhichTimedOutMayHaveTakenEffect() {
        askForRefund().respond("k", "support", Map.of("approved", true));
        refund.expectRequest();
        kit.advance(Duration.ofMinutes(1));

        assertThat(lastText(model.expectRequest()))
                .startsWith("Failed (timeout)")
                .contains("may have taken effect");
    }

    @Test
    void theStandInPlaysTheScriptForTheWordsOfEachTurn() {
        JsonObject script = Json.parse("""
                {"support": {"sum": [{"calls": [{"name": "total", "args": {"prices": [1, 2]}}]}, "Three."],
                             "refund": [{"calls": [{"name": "refund", "args": {"order": "A-2"}}]}]},
                 "support.refund": {"refunded": 5}}""").asObject();
        TestMachine shop = kit.start(builder().controller(StandIn.scripted(script)));

        for (String text : List.of("The SUM, please", "hello", "sum again", "refund")) {
            shop.emit("k", "user.said", Map.of("text", text));
        }
        shop.respond("k", "support", Map.of("approved", true));

        assertThat(shop.log().stream()
                        .filter(tuple -> tuple.isFact("agent.replied"))
                        .map(tuple -> tuple.fact().data().text("text")))
                .containsExactly(
                        "Three.",
                        "stand-in placeholder for support",
                        "Three.",
                        "stand-in placeholder for support; refund: {\"refunded\":5}");
    }
}
