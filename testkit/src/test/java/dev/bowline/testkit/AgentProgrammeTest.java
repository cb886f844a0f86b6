package dev.bowline.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bowline.actors.Bowline;
import dev.bowline.actors.MachineBuilder;
import dev.bowline.config.KnotBuilder;
import dev.bowline.config.Programme;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.Chat;
import dev.bowline.membrane.Request;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Compiled agents on a machine: the checks at a start, changes, and tools made from records. */
class AgentProgrammeTest {
    @RegisterExtension
    final BowlineTestKit kit = new BowlineTestKit();

    private final ControllerProbe model = kit.probe("model", Request::isChat);

    record Refund(String order) {}

    record Command(String name, List<String> args) {}

    record Words(Optional<List<String>> args) {}

    record Nothing() {}

    record Scope(Refund args) {}

    private MachineBuilder desk(String instruction, Consumer<KnotBuilder.Agent> tools) {
        Programme programme = Programme.builder("desk")
                .agent(
                        "help",
                        agent -> tools.accept(agent.collect("user", "said", rule -> rule.field("text"))
                                .instruction(instruction)))
                .build();
        return Bowline.machine("desk").programme(programme).controller(model);
    }

    private static JsonObject call(String tool, Json args) {
        return JsonObject.of("calls", List.of(JsonObject.of("name", tool, "args", args)));
    }

    @Test
    void aMissingFunctionStopsTheStart() {
        MachineBuilder desk = desk("Help.", agent -> agent.tool("undo", "Refunds", tool -> tool.function("refund")));

        assertThatThrownBy(() -> kit.start(desk))
                .hasMessageContaining(
                        "the tool \"undo\" of agent \"help\" calls the function \"refund\", which is not registered");
    }

    @Test
    void aNewInstructionAndNewToolsKeepTheConversation() {
        TestMachine desk = kit.start(desk("Help.", agent -> agent.tool("old", "Old", tool -> tool.compute("1"))));
        desk.emit("ann", "said", JsonObject.of("text", "Hello"));
        model.expectRequest("ann").answer(JsonObject.of("answer", "Good day"));
        desk.expectReady("ann", "help");

        desk.restart(desk("Be brief.", agent -> agent.tool("new", "New", tool -> tool.compute("2"))));
        model.expectNoRequest();
        desk.emit("ann", "said", JsonObject.of("text", "Again"));

        Chat chat = model.expectRequest("ann").request().chat();
        assertThat(chat.instruction()).isEqualTo("Be brief.");
        assertThat(chat.tools()).extracting(Chat.Tool::name).containsExactly("new");
        assertThat(chat.messages().toString()).containsSubsequence("Hello", "Good day", "Again");
    }

    static Stream<Arguments> records() {
        return Stream.of(
                Arguments.of(Refund.class, "{\"order\": \"o\"}", new Refund("o")),
                Arguments.of(Refund.class, "{\"order\": \"o\"}", new Scope(new Refund("o"))),
                Arguments.of(Command.class, "{\"name\": \"ls\", \"args\": [\"-l\"]}", new Command("ls", List.of("-l"))),
                Arguments.of(Words.class, "{\"args\": [\"a\"]}", new Words(Optional.of(List.of("a")))),
                Arguments.of(Words.class, "{\"args\": null}", new Words(Optional.empty())),
                Arguments.of(Nothing.class, "{}", new Nothing()));
    }

    @ParameterizedTest(name = "{2}")
    @MethodSource("records")
    void aFunctionGetsTheArgumentsAsItsRecord(Class<?> parameters, String args, Record expected) {
        TestMachine desk = kit.start(desk("Help.", agent -> agent.tool("run", "Runs", parameters))
                .function("run", expected.getClass(), given -> given.toString()));
        desk.emit("ann", "said", JsonObject.of("text", "Go"));

        model.expectRequest("ann").answer(call("run", Json.parse(args)));

        assertThat(desk.expectResult("ann", "service.answered", String.class)).isEqualTo(expected.toString());
    }
}
