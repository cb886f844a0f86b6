package dev.bowline.model;

import com.typesafe.config.ConfigFactory;
import dev.bowline.core.json.Json;
import dev.bowline.membrane.Answer;
import dev.bowline.membrane.Controller;
import dev.bowline.membrane.Request;
import dev.bowline.membrane.Tracing;
import dev.langchain4j.model.openai.OpenAiChatModel;
import dev.langchain4j.model.openai.OpenAiStreamingChatModel;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A mock server, and each way that a controller can reach it. */
abstract class ChatFixture {
    static final String KEY = "sk-a-key-that-must-stay-secret";

    enum Way {
        SETTINGS,
        CODE
    }

    final Requests.Context context = new Requests.Context(Tracing.OFF);
    MockServer server;

    @BeforeEach
    void startServer() throws IOException {
        server = new MockServer();
    }

    @AfterEach
    void stopServer() {
        server.close();
    }

    Controller whole(Way way) {
        return way == Way.SETTINGS
                ? fromSettings("stream = false")
                : ModelController.of(OpenAiChatModel.builder()
                        .baseUrl(server.url())
                        .modelName("small")
                        .returnThinking(true)
                        .sendThinking(true)
                        .maxRetries(0)
                        .build());
    }

    Controller streaming(Way way) {
        return way == Way.SETTINGS
                ? fromSettings("")
                : ModelController.of(OpenAiStreamingChatModel.builder()
                        .baseUrl(server.url())
                        .modelName("small")
                        .returnThinking(true)
                        .build());
    }

    Controller fromSettings(String overrides) {
        String settings = "models.model { url = \"%s\", model = small, api-key-env = MODEL_KEY\n%s }"
                .formatted(server.url(), overrides);
        return ModelSettings.controllers(ConfigFactory.parseString(settings), Map.of("MODEL_KEY", KEY)::get)
                .get(0);
    }

    Answer ask(Controller controller, Request request) {
        return Requests.send(controller, request, context).join();
    }

    Json reply(Controller controller, Request request) {
        Answer answer = ask(controller, request);
        if (answer instanceof Answer.Result result) {
            return result.value();
        }
        throw new AssertionError(answer);
    }

    Json sentMessage(int index) {
        return server.lastBody().path("messages").asArray().get(index);
    }

    /** What the meters have counted, of input and of output. */
    List<Double> tokens() {
        return List.of(tokens("input"), tokens("output"));
    }

    private double tokens(String type) {
        return context.meters()
                .get("bowline.model.tokens")
                .tags("machine", "test", "controller", "model", "model", "small", "type", type)
                .counter()
                .count();
    }
}
