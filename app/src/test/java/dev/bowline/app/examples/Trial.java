package dev.bowline.app.examples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.actors.Machine;
import dev.bowline.actors.MachineBuilder;
import dev.bowline.app.Main;
import dev.bowline.core.Emission;
import dev.bowline.core.Tuple;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Reading;
import dev.bowline.membrane.ManualClock;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.pekko.stream.javadsl.Sink;

/** A machine under test, on a clock that the test moves. Every step waits for quiescence unless it says otherwise. */
final class Trial implements AutoCloseable {
    final ManualClock clock = new ManualClock(Instant.EPOCH);
    final Machine machine;

    Trial(MachineBuilder builder, Path data) {
        machine = builder.dataDirectory(data).clock(clock).start();
    }

    static Path example(String name) {
        return Path.of(System.getProperty("bowline.root"), "examples", name);
    }

    static <T> T await(CompletionStage<T> stage) {
        return stage.toCompletableFuture().orTimeout(60, TimeUnit.SECONDS).join();
    }

    /** Runs a command that must succeed with no warning about its programme, and returns its standard output. */
    static String command(Object... arguments) {
        return run(List.of(), arguments);
    }

    /** The same for a programme that has this one warning. */
    static String commandWarning(String warning, Object... arguments) {
        return run(List.of(warning), arguments);
    }

    private static String run(List<String> warnings, Object... arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int status = Main.run(
                new PrintWriter(out),
                new PrintWriter(err),
                Stream.of(arguments).map(String::valueOf).toArray(String[]::new));
        assertThat(status).as(err.toString()).isZero();
        assertThat(err.toString().lines().filter(line -> line.contains("warning")))
                .zipSatisfy(warnings, (line, warning) -> assertThat(line).contains(warning));
        return out.toString();
    }

    /** The data of the facts of one type in a JSONL log. */
    static List<JsonObject> factsIn(String jsonl, String factType) {
        return jsonl.lines()
                .map(Json::parse)
                .map(Tuple::fromJson)
                .filter(tuple -> tuple.isFact(factType))
                .map(tuple -> tuple.fact().data())
                .toList();
    }

    /** Waits only until the fact is durable. */
    void post(String key, String factType, Object data) {
        await(machine.emit(Emission.fact(key, factType, data)));
    }

    void send(String key, String factType, Object data) {
        post(key, factType, data);
        settle();
    }

    void settle() {
        await(machine.quiescence());
    }

    /** Waits for the first such fact, past or future. */
    JsonObject first(String key, String factType) {
        return await(machine.tuples(0)
                        .filter(tuple -> key.equals(tuple.key()) && tuple.isFact(factType))
                        .runWith(Sink.head(), machine.system()))
                .fact()
                .data();
    }

    List<Tuple> all(String factType) {
        return await(machine.history(0).filter(tuple -> tuple.isFact(factType)).runWith(Sink.seq(), machine.system()));
    }

    List<Json> results(String key, String factType) {
        return all(factType).stream()
                .filter(tuple -> key.equals(tuple.key()))
                .map(tuple -> tuple.fact().data().path("result"))
                .toList();
    }

    Reading reading() {
        return await(machine.explain());
    }

    @Override
    public void close() {
        machine.close();
    }
}
