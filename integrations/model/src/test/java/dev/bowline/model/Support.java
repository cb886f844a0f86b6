package dev.bowline.model;

import static java.util.concurrent.TimeUnit.MINUTES;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import dev.bowline.actors.Bowline;
import dev.bowline.actors.Machine;
import dev.bowline.actors.MachineBuilder;
import dev.bowline.config.Programme;
import dev.bowline.core.Emission;
import dev.bowline.core.Tuple;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.stream.javadsl.Sink;
import org.apache.pekko.stream.javadsl.Source;

/** Machines that run {@code support.yaml} on a SQLite journal, with a model from settings. */
final class Support {
    /** Runs at the start of each tool's call. */
    interface Watcher {
        void calling(String tool) throws Exception;
    }

    private Support() {}

    static MachineBuilder machine(Path folder, String url, String settings, Watcher watcher) {
        Config config = ConfigFactory.parseString("""
                bowline.models.model { url = "%s", model = small }
                bowline.controllers.model { backoff = 0s }
                bowline.stop-grace = 0s
                %s""".formatted(url, settings));
        MachineBuilder builder = Bowline.machine("support")
                .programme(Programme.loadResource("support.yaml"))
                .settings(config)
                .dataDirectory(folder);
        ModelController.fromSettings(config.getConfig("bowline")).forEach(builder::controller);
        Map.of("lookup", " is sent", "price", " cost 20", "refund", " is refunded")
                .forEach((tool, result) -> builder.function(tool, JsonObject.class, (scope, request) -> {
                    watcher.calling(tool);
                    return request.scope().path("args").path("order").asString() + result;
                }));
        return builder;
    }

    static Emission said(String key, String text) {
        return Emission.fact(key, "user.said", Map.of("text", text));
    }

    /** The data of the first facts of these types, once there are so many. */
    static List<Json> first(int count, Machine machine, String... factTypes) {
        return all(
                machine.facts(0, factTypes)
                        .take(count)
                        .map(tuple -> tuple.fact().data()),
                machine);
    }

    static List<String> answers(int count, Machine machine) {
        return first(count, machine, "agent.replied").stream()
                .map(reply -> reply.path("text").asString())
                .toList();
    }

    static List<Tuple> log(Machine machine) {
        return all(machine.history(0), machine);
    }

    static <T> List<T> all(Source<T, ?> source, Machine machine) {
        return await(source.runWith(Sink.seq(), machine.system()));
    }

    static <T> T await(CompletionStage<T> stage) {
        return stage.toCompletableFuture().orTimeout(3, MINUTES).join();
    }
}
