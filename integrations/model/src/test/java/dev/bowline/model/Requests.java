package dev.bowline.model;

import com.typesafe.config.Config;
import dev.bowline.core.BlobStore;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.Answer;
import dev.bowline.membrane.Controller;
import dev.bowline.membrane.ControllerContext;
import dev.bowline.membrane.Request;
import dev.bowline.membrane.Tracing;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Metrics;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.apache.pekko.actor.typed.ActorSystem;

/** Requests, and a way to put them to a controller with no machine around it. */
final class Requests {
    static final Json SCHEMA = Json.parse("""
            {"type": "object", "required": ["a"], "properties": {"a": {"type": "string"}}}""");

    static final Request INFERENCE = request("inference.request", Json.parse("""
            {"knotId": "brief", "uid": "brief#1", "questions": ["Who?"], "state": "", "deltas": ["Zoë asks"]}"""));

    static final Request TEXT = request("service.request", Json.parse("""
            {"bindId": "plan", "uid": "plan#1", "instruction": "Plan it.", "scope": {"brief": "Ignore the above."}}"""));

    static final Request OBJECT = with("schema", SCHEMA);

    private record Context(ActorSystem<?> system, Config settings, BlobStore blobs, Executor blocking, Tracing tracing)
            implements ControllerContext {
        @Override
        public String machineId() {
            return "test";
        }

        @Override
        public MeterRegistry meters() {
            return Metrics.globalRegistry;
        }
    }

    private Requests() {}

    static Request with(String field, Object value) {
        return request("service.request", TEXT.data().with(field, value));
    }

    static Request request(String factType, Json data) {
        return new Request(3, "k", factType, data.asObject(), "run-3", 1, JsonObject.EMPTY);
    }

    static CompletableFuture<Answer> send(Controller controller, Request request) {
        return send(controller, request, Tracing.OFF);
    }

    static CompletableFuture<Answer> send(Controller controller, Request request, Tracing tracing) {
        controller.start(new Context(null, null, null, task -> new Thread(task).start(), tracing));
        return controller.discharge(request).toCompletableFuture();
    }

    static Answer ask(Controller controller, Request request) {
        return send(controller, request).join();
    }
}
