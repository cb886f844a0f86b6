package dev.bowline.spring;

import static dev.bowline.spring.Shop.PREFIX;
import static dev.bowline.spring.Shop.join;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.bowline.actors.Machine;
import dev.bowline.core.Emission;
import dev.bowline.core.Fact;
import dev.bowline.core.json.Json;
import dev.bowline.membrane.Answer;
import dev.bowline.membrane.Chat;
import dev.bowline.membrane.Controller;
import dev.bowline.membrane.ControllerContext;
import dev.bowline.membrane.Request;
import dev.bowline.membrane.TextEvent;
import dev.bowline.membrane.TextEvent.Kind;
import dev.bowline.spring.Shop.Till;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.stream.javadsl.Sink;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Agents whose tools come from beans and from properties. */
class AgentsIT {
    @TempDir
    Path data;

    /** Calls its first tool with the user's message as the arguments, and then repeats the result. */
    static class Model implements Controller {
        private volatile ControllerContext context;

        @Override
        public String name() {
            return "model";
        }

        @Override
        public boolean claims(Request request) {
            return request.isChat();
        }

        @Override
        public void start(ControllerContext context) {
            this.context = context;
        }

        @Override
        public CompletionStage<Answer> discharge(Request request) {
            Chat chat = request.chat();
            Chat.Message last = chat.messages().get(chat.messages().size() - 1);
            if (last instanceof Chat.User) {
                return CompletableFuture.completedFuture(
                        Answer.calls(Chat.Call.of(chat.tools().get(0).name(), Json.parse(last.text()))));
            }
            context.generated(request, last.text());
            return CompletableFuture.completedFuture(Answer.reply(last.text()));
        }
    }

    private static String say(Machine machine, String text) {
        Emission said = Emission.fact("k", "user.said", Map.of("text", text));
        Fact reply = join(machine.emitAndAwait(said, Duration.ofMinutes(1), "agent.replied", "service.failed"));
        assertThat(reply.type()).as("%s", reply).isEqualTo("agent.replied");
        return reply.data().text("text");
    }

    @Test
    void aMethodIsAToolAndTheBeanFollowsTheText() {
        try (var context = Shop.application(data, Model.class, Till.class)
                .properties(PREFIX + "programme=classpath:desk")
                .run()) {
            Machine machine = context.getBean(Machine.class);
            var joined = new CompletableFuture<TextEvent>();
            var events = machine.follow("k")
                    .wireTap(joined::complete)
                    .takeWhile(event -> event.kind() != Kind.ENDED, true)
                    .runWith(Sink.seq(), machine.system());
            join(joined);

            String reply = say(machine, "{\"eur\": 7}");

            assertThat(reply).isEqualTo("{\"receipt\":\"paid 7\"}");
            assertThat(join(events))
                    .extracting(TextEvent::kind, TextEvent::text)
                    .containsExactly(tuple(Kind.JOINED, ""), tuple(Kind.TEXT, reply), tuple(Kind.ENDED, ""));
        }
    }

    /** This runs on the versions of Reactor and Jackson that Boot chooses. */
    @Test
    void anMcpServerIsStartedAsTheYamlSpellsIt() {
        try (var context = Shop.application(data, Model.class)
                .properties("spring.config.additional-location=classpath:desk/")
                .run()) {
            Json seen = Json.parse(say(context.getBean(Machine.class), "{}"));

            assertThat(seen.path("args")).isEqualTo(Json.parse("[\"a, b\", \"\", \"7\"]"));
            assertThat(seen.path("env").asObject())
                    .extracting(
                            env -> env.text("LOG_LEVEL"),
                            env -> env.text("npm_config_yes"),
                            env -> env.text("MODE"),
                            env -> env.text("mode"),
                            env -> env.text("BOWLINE_DB_PASSWORD"))
                    .containsExactly("info", "true", "upper", "lower", System.getenv("BOWLINE_DB_PASSWORD"));
        }
    }
}
