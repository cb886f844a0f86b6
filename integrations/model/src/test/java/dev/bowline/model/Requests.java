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
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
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

    static final Json PARAMETERS = Json.parse("""
            {"type": "object", "required": ["order"], "additionalProperties": false, "minProperties": 1, "properties": {
               "order": {"type": "string", "pattern": "^A[0-9]+$"}, "when": {"$ref": "#/$defs/day"},
               "size": {"oneOf": [{"type": "integer", "minimum": 1}, {"enum": ["all", null]}], "default": 1}},
             "$defs": {"day": {"type": ["string", "null"], "format": "date"}}}""");

    static final JsonObject LOOKUP =
            JsonObject.of("name", "lookup", "description", "Finds an order").with("parameters", PARAMETERS);

    static final JsonObject HELLO = JsonObject.of("role", "user", "text", "Hello {{name}}");

    static final Request CHAT = chat(JsonObject.EMPTY, List.of(LOOKUP), HELLO);

    /** What a controller has of a machine. */
    record Context(Tracing tracing, MeterRegistry meters, BlockingQueue<String> pieces) implements ControllerContext {
        Context(Tracing tracing) {
            this(tracing, new SimpleMeterRegistry(), new LinkedBlockingQueue<>());
        }

        @Override
        public String machineId() {
            return "test";
        }

        @Override
        public void generated(Request request, String text) {
            pieces.add(text);
        }

        @Override
        public Executor blocking() {
            return task -> new Thread(task).start();
        }

        @Override
        public ActorSystem<?> system() {
            throw new UnsupportedOperationException();
        }

        @Override
        public Config settings() {
            throw new UnsupportedOperationException();
        }

        @Override
        public BlobStore blobs() {
            throw new UnsupportedOperationException();
        }
    }

    private Requests() {}

    static Request with(String field, Object value) {
        return request("service.request", TEXT.data().with(field, value));
    }

    static Request request(String factType, Json data) {
        return new Request(3, "k", factType, data.asObject(), "run-3", 1, JsonObject.EMPTY);
    }

    /** An agent's call of its model, with these further fields. */
    static Request chat(JsonObject fields, List<Json> tools, Json... messages) {
        JsonObject data = fields.with("knotId", "support")
                .with("uid", "support#1")
                .with("chat", true)
                .with("messages", List.of());
        JsonObject resume = JsonObject.of("instruction", "Help {{them}}.", "tools", tools)
                .with("earlier", List.of())
                .with("turn", List.of(messages));
        return new Request(3, "k", "inference.request", data, "run-3", 1, resume);
    }

    static CompletableFuture<Answer> send(Controller controller, Request request) {
        return send(controller, request, new Context(Tracing.OFF));
    }

    static CompletableFuture<Answer> send(Controller controller, Request request, Context context) {
        controller.start(context);
        return controller.discharge(request).toCompletableFuture();
    }

    static Answer ask(Controller controller, Request request) {
        return send(controller, request).join();
    }
}
