package dev.bowline.app.postgres;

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
import dev.bowline.membrane.Request;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.pekko.stream.javadsl.Sink;

/** The programme of these tests, and ways to wait for it. */
final class Orders {
    static final String PROGRAMME = """
            pipeline: orders
            knots:
              - id: paid
                strategy: deterministic
                wind:
                  collect:
                    - { as: order, match: order.placed }
                    - { as: payment, match: payment.received }
                  timeout: 1h
                condition: order != null && payment != null
              - { id: doubted, strategy: deterministic, wind: { collect: [{ as: doubt, match: order.doubted }] }, condition: doubt != null }
            descriptors:
              - { id: ship, action: operator, on: paid, service: { function: ship, emit: { writes: order.shipped } } }
              - { id: ask, action: operator, on: doubted, service: { instruction: Approve it, via: caller, emit: { writes: order.approved } } }
            """;

    /** Only a hang takes this long. */
    static final Duration PATIENCE = Duration.ofMinutes(2);

    private Orders() {}

    /** Its function gives back the payment, but never answers on the key {@code stuck}, and fails on {@code broken}. */
    static MachineBuilder machine(Config settings, String programme, Collection<Request> sent) {
        return machine("orders", settings, programme, sent);
    }

    static MachineBuilder machine(String id, Config settings, String programme, Collection<Request> sent) {
        return Bowline.machine(id)
                .programme(Programme.parse(programme))
                .settings(ConfigFactory.parseString("bowline.stop-grace = 10ms").withFallback(settings))
                .function("ship", JsonObject.class, (scope, request) -> {
                    sent.add(request);
                    if ("broken".equals(request.key())) {
                        throw new IllegalStateException("no van");
                    }
                    return "stuck".equals(request.key())
                            ? new CompletableFuture<>()
                            : scope.path("activation").path("payment");
                });
    }

    static Emission placed(String key) {
        return Emission.fact(key, "order.placed", JsonObject.EMPTY);
    }

    static Emission paid(String key) {
        return Emission.fact(
                key, "payment.received", Json.parse("{\"z\": 19.990, \"a\": 123456789012345678901234567890}"));
    }

    static List<Tuple> log(Machine machine) {
        return await(machine.history(0).runWith(Sink.seq(), machine.system()));
    }

    static List<String> keysOf(Machine machine, String factType) {
        return log(machine).stream()
                .filter(tuple -> tuple.isFact(factType))
                .map(Tuple::key)
                .toList();
    }

    static <T> T await(CompletionStage<T> stage) {
        try {
            return stage.toCompletableFuture().get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
        } catch (ExecutionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : new CompletionException(e.getCause());
        } catch (InterruptedException | TimeoutException e) {
            throw new AssertionError("a stage never completed", e);
        }
    }

    static Request next(BlockingQueue<Request> sent) throws InterruptedException {
        return Objects.requireNonNull(sent.poll(PATIENCE.toSeconds(), TimeUnit.SECONDS), "no request came");
    }
}
