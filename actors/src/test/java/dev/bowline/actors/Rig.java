package dev.bowline.actors;

import static org.junit.jupiter.api.Assertions.assertThrows;

import com.typesafe.config.ConfigFactory;
import dev.bowline.config.Programme;
import dev.bowline.core.Emission;
import dev.bowline.core.Tuple;
import dev.bowline.core.json.JsonObject;
import dev.bowline.membrane.ManualClock;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.javadsl.Adapter;
import org.apache.pekko.actor.typed.javadsl.Behaviors;

/** A disk and a clock, on which one machine after another can be started. */
public final class Rig {
    /** Only a hang takes this long. */
    static final long PATIENCE_SECONDS = 60;

    /** Shared by every rig, until the JVM ends. */
    static final ActorSystem<Void> SYSTEM = ActorSystem.create(
            Behaviors.empty(), "rig", ConfigFactory.parseString("""
                    pekko.daemonic = on
                    pekko.loglevel = off
                    pekko.scheduler.tick-duration = 2ms
                    bowline.stop-grace = 1ms
                    bowline.journal.restart-backoff = 1ms
                    """).withFallback(ConfigFactory.load()));

    public final MemoryDisk disk = new MemoryDisk();
    final ManualClock clock = new ManualClock(Instant.EPOCH);

    /** The settings are those under {@code bowline}. */
    public MachineBuilder machine(Programme programme, String... settings) {
        return Bowline.machine("rig")
                .programme(programme)
                .stores(folder -> disk.open())
                .clock(clock)
                .settings(ConfigFactory.parseString(String.join("\n", settings)).atKey("bowline"));
    }

    List<Tuple> facts(String type) {
        return disk.tuples().stream().filter(tuple -> tuple.isFact(type)).toList();
    }

    /** One field of each fact of this type, as JSON text. */
    List<String> values(String type, String field) {
        return facts(type).stream()
                .map(tuple -> tuple.fact().data().path(field).toString())
                .toList();
    }

    /** Emits facts that have no data, and waits for quiescence. */
    static void feed(Machine machine, String key, String... types) {
        for (String type : types) {
            await(machine.emit(fact(key, type)));
        }
        await(machine.quiescence());
    }

    static Emission fact(String key, String type) {
        return Emission.fact(key, type, JsonObject.EMPTY);
    }

    /** Why the stage fails. */
    static MachineException failureOf(CompletionStage<?> stage) {
        return assertThrows(MachineException.class, () -> await(stage));
    }

    /** Stops the machine's actors where they stand: nothing is drained, and a write may be under way. */
    static void kill(Machine machine) {
        Adapter.toClassic(SYSTEM).stop(Adapter.toClassic(machine.ref()));
        await(machine.termination().exceptionally(failure -> null));
    }

    /** The stage's value, or the unchecked exception that it failed with. */
    static <T> T await(CompletionStage<T> stage) {
        try {
            return stage.toCompletableFuture().get(PATIENCE_SECONDS, TimeUnit.SECONDS);
        } catch (ExecutionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : new CompletionException(e.getCause());
        } catch (InterruptedException | TimeoutException e) {
            throw new AssertionError("a stage never completed", e);
        }
    }

    /** What became of a submission, receipt or not. */
    public static CompletionStage<Reply> reply(CompletionStage<Receipt> submitted) {
        return submitted.handle(
                (receipt, problem) -> problem == null ? receipt : ((SubmissionException) problem).reply());
    }
}
