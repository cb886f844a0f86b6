package dev.bowline.mcp;

import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import dev.bowline.core.BlobStore;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.Answer;
import dev.bowline.membrane.Controller;
import dev.bowline.membrane.ControllerContext;
import dev.bowline.membrane.Request;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.apache.pekko.actor.typed.ActorSystem;

/** Puts requests to the controllers of the server "shop", with no machine around them. */
final class Client implements AutoCloseable {
    private record Context(
            String machineId,
            ActorSystem<?> system,
            MeterRegistry meters,
            Config settings,
            BlobStore blobs,
            Executor blocking)
            implements ControllerContext {}

    private final List<Controller> controllers;

    Client(String settings) {
        this(settings, Map.of());
    }

    /** Its work starts on the caller's thread, so requests reach the connection in the order of the calls. */
    Client(String settings, Map<String, String> environment) {
        controllers = McpController.fromSettings(ConfigFactory.parseString(settings), environment::get);
        start("");
    }

    void start(String policies) {
        Context context = new Context("test", null, null, ConfigFactory.parseString(policies), null, Runnable::run);
        controllers.forEach(controller -> controller.start(context));
    }

    CompletableFuture<Answer> list() {
        return send(JsonObject.of("scope", JsonObject.EMPTY));
    }

    CompletableFuture<Answer> list(Json version) {
        return send(JsonObject.of("scope", JsonObject.of("version", version)));
    }

    CompletableFuture<Answer> call(String tool) {
        return call(tool, JsonObject.of("order", "7"));
    }

    CompletableFuture<Answer> call(String tool, Json args) {
        return send(JsonObject.of("tool", tool, "scope", JsonObject.of("args", args)));
    }

    private CompletableFuture<Answer> send(JsonObject fields) {
        JsonObject data = fields.with("knotId", "help").with("uid", "help#1").with("mcp", "shop");
        Request request = new Request(3, "k", "service.request", data, "run-3", 1, JsonObject.EMPTY);
        List<Controller> claimants =
                controllers.stream().filter(one -> one.claims(request)).toList();
        assertThat(claimants).hasSize(1);
        return claimants.get(0).discharge(request).toCompletableFuture();
    }

    static Json value(CompletableFuture<Answer> answer) {
        assertThat(answer.join()).isInstanceOf(Answer.Result.class);
        return ((Answer.Result) answer.join()).value();
    }

    static Answer.Failed failure(CompletableFuture<Answer> answer) {
        assertThat(answer.join()).isInstanceOf(Answer.Failed.class);
        return (Answer.Failed) answer.join();
    }

    static List<String> names(Json listing) {
        return listing.path("tools").asArray().stream()
                .map(tool -> tool.path("name").asString())
                .toList();
    }

    @Override
    public void close() {
        controllers.forEach(Controller::stop);
    }
}
