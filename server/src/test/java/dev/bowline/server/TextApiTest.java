package dev.bowline.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.actors.Bowline;
import dev.bowline.actors.Machine;
import dev.bowline.config.Programme;
import dev.bowline.membrane.Answer;
import dev.bowline.membrane.Controller;
import dev.bowline.membrane.ControllerContext;
import dev.bowline.membrane.Request;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class TextApiTest {
    private static final String TOKEN = "a-token-for-this-test";
    private static final String[] BEARER = {"Authorization", "Bearer " + TOKEN};
    private static final String POEMS = "/api/machines/poems/";
    private static final Programme PROGRAMME = Programme.parse("""
            pipeline: poems
            descriptors:
              - { id: poem, when: { wish: wished }, service: { instruction: Write it. }, writes: written }
            """);

    /** It writes what would be an event of its own, if text were sent as it is. */
    private static final class Poet implements Controller {
        private ControllerContext context;

        @Override
        public String name() {
            return "poet";
        }

        @Override
        public boolean claims(Request request) {
            return request.isForDefaultModel();
        }

        @Override
        public void start(ControllerContext lent) {
            context = lent;
        }

        @Override
        public CompletionStage<Answer> discharge(Request request) {
            context.generated(request, "Rosé\n\nevent: ended");
            return new CompletableFuture<>();
        }
    }

    @Test
    void aKeysTextComesAsEventsToThoseWithTheToken(@TempDir Path folder) {
        try (Machine poems = Bowline.machine("poems")
                        .programme(PROGRAMME)
                        .controller(new Poet())
                        .dataDirectory(folder)
                        .start();
                Client server = new Client(
                        Server.of(poems).port(0).access("127.0.0.1", TOKEN).start());
                Stream<String> lines = server.events(POEMS + "text?key=a", BEARER)) {
            Iterator<String> next = lines.filter(line -> !line.isEmpty() && !line.startsWith(":"))
                    .iterator();
            assertThat(Stream.generate(next::next).limit(2)).containsExactly("event: joined", "data: {}");

            server.post(POEMS + "facts", "{'key': 'a', 'factType': 'wished', 'data': {}}", BEARER)
                    .json();
            assertThat(Stream.generate(next::next).limit(2))
                    .containsExactly(
                            "event: text",
                            "data: {\"asker\":\"poem\",\"uid\":\"poem#1\",\"text\":\"Rosé\\n\\nevent: ended\"}");
            server.post(POEMS + "cancellations", "{'key': 'a'}", BEARER).json();
            String call = "data: {\"asker\":\"poem\",\"uid\":\"poem#1\"}";
            assertThat(Stream.generate(next::next).limit(4))
                    .containsExactly("event: discarded", call, "event: ended", call);

            server.get(POEMS + "text?key=a").isRefused(401, "token");
            server.get(POEMS + "text", BEARER).isRefused(400, "key is missing");
            server.get("/api/machines/prose/text?key=a", BEARER).isRefused(404, "no machine prose");
        }
    }
}
