package dev.bowline.mcp;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import dev.bowline.actors.Bowline;
import dev.bowline.actors.Machine;
import dev.bowline.actors.MachineBuilder;
import dev.bowline.config.Programme;
import dev.bowline.core.Emission;
import dev.bowline.core.Tuple;
import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.Answer;
import dev.bowline.membrane.Chat;
import dev.bowline.membrane.Controller;
import dev.bowline.membrane.Request;
import java.nio.file.Path;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.stream.javadsl.Sink;

/** An agent with the shop's tools, and its model, which calls the tool that the user names and repeats what that gives. */
final class Desk implements Controller {
    private static final String PROGRAMME = """
            pipeline: desk
            knots:
              - id: support
                strategy: agent
                wind:
                  collect: [{ as: user, match: user.said, field: text }]
                condition:
                  instruction: Help.
                  tools: [{ mcp: shop }]
            descriptors:
              - { id: reply, on: support, writes: agent.replied, data: { text: answer } }
            """;

    /** Each copy of the first tool's schema that the model has been shown. */
    final Set<JsonObject> schemas = Collections.synchronizedSet(Collections.newSetFromMap(new IdentityHashMap<>()));

    private final Path data;
    private final Config settings;

    Desk(Path data, String bowline) {
        this.data = data;
        this.settings = ConfigFactory.load(ConfigFactory.parseString(bowline).atKey("bowline"));
    }

    MachineBuilder builder() {
        MachineBuilder builder = Bowline.machine("desk")
                .programme(Programme.parse(PROGRAMME))
                .settings(settings)
                .dataDirectory(data)
                .controller(this);
        McpController.fromSettings(settings.getConfig("bowline")).forEach(builder::controller);
        return builder;
    }

    @Override
    public String name() {
        return "model";
    }

    @Override
    public boolean claims(Request request) {
        return request.isForDefaultModel();
    }

    @Override
    public CompletionStage<Answer> discharge(Request request) {
        Chat chat = request.chat();
        schemas.add(chat.tools().get(0).parameters());
        Chat.Message last = chat.messages().get(chat.messages().size() - 1);
        return CompletableFuture.completedFuture(
                last instanceof Chat.User && !last.text().equals("hello")
                        ? Answer.calls(Chat.Call.of(last.text(), Map.of("order", "7")))
                        : Answer.reply(last.text()));
    }

    static Emission said(String key, String text) {
        return Emission.fact(key, "user.said", Map.of("text", text));
    }

    static String say(Machine machine, String text) {
        machine.emit(said("k", text));
        return lastReply(machine);
    }

    static String lastReply(Machine machine) {
        machine.quiescence().toCompletableFuture().join();
        List<JsonObject> replies = facts(machine, "agent.replied");
        return replies.get(replies.size() - 1).text("text");
    }

    static List<JsonObject> facts(Machine machine, String type) {
        return log(machine).stream()
                .filter(tuple -> tuple.isFact(type))
                .map(tuple -> tuple.fact().data())
                .toList();
    }

    static List<Tuple> log(Machine machine) {
        return machine.history(0)
                .runWith(Sink.seq(), machine.system())
                .toCompletableFuture()
                .join();
    }
}
