package dev.bowline.testkit;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.typesafe.config.ConfigFactory;
import dev.bowline.actors.internal.Settings;
import dev.bowline.config.Programme;
import dev.bowline.core.Emission;
import dev.bowline.core.Integrator;
import dev.bowline.core.Kind;
import dev.bowline.core.Strategies;
import dev.bowline.core.Strategy;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.JsonTokens;
import dev.bowline.core.internal.definition.Definition;
import dev.bowline.core.internal.step.CheckpointLines;
import dev.bowline.core.internal.step.MachineState;
import dev.bowline.core.json.Json;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * A log as a regression test. What came into it from outside (facts, answers, failures and fired timers) is put to a
 * programme again, which must derive exactly what the log holds. No machine runs, and no controller is called.
 *
 * <pre>{@code
 * RecordedLog.read(Path.of("src/test/resources/friday.jsonl")).assertReplays(programme);
 * }</pre>
 */
public final class RecordedLog {
    private static final JsonFactory JSON =
            JsonFactory.builder().streamReadConstraints(JsonTokens.READ_LIMITS).build();

    private final String name;
    private final List<Tuple> tuples;
    private final Strategies strategies;

    private RecordedLog(String name, List<Tuple> tuples, Strategies strategies) {
        this.name = name;
        this.tuples = tuples;
        this.strategies = strategies;
    }

    /**
     * Reads JSONL, as {@link TestMachine#writeLog} and {@code bowline log} write it. It is held in memory.
     *
     * @throws IllegalArgumentException if it is not a whole log, with the line and the cause
     */
    public static RecordedLog read(Path file) throws IOException {
        List<Tuple> tuples = new ArrayList<>();
        int line = 0;
        try (InputStream bytes = Files.newInputStream(file);
                JsonParser in = JSON.createParser(bytes)) {
            while (in.nextToken() != null) {
                line = in.currentTokenLocation().getLineNr();
                Json value = JsonTokens.read(in);
                if (CheckpointLines.includes(value)) {
                    throw new IllegalArgumentException("this log has been trimmed; a replay needs the whole log");
                }
                tuples.add(checked(Tuple.fromJson(value), tuples.size()));
            }
        } catch (JsonProcessingException e) {
            int at = e.getLocation() == null ? line : e.getLocation().getLineNr();
            throw new IllegalArgumentException(file + ":" + at + ": not JSON: " + e.getOriginalMessage(), e);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(file + ":" + line + ": " + e.getMessage(), e);
        }
        return new RecordedLog(file.toString(), tuples, Strategies.standard());
    }

    /** A whole log, from offset 0. */
    public static RecordedLog of(List<Tuple> log) {
        List<Tuple> tuples = new ArrayList<>();
        log.forEach(tuple -> tuples.add(checked(tuple, tuples.size())));
        return new RecordedLog("the log", tuples, Strategies.standard());
    }

    private static Tuple checked(Tuple tuple, int offset) {
        if (tuple.offset() != offset) {
            throw new IllegalArgumentException(
                    "expected offset " + offset + " but found " + tuple.offset() + "; a replay needs the whole log");
        }
        // Refuses a fact that has no type or data.
        return tuple.kind() == Kind.FACT ? tuple.fact().on(tuple.key()).at(offset) : tuple;
    }

    /** The same log, to be replayed with a knot strategy of your own. */
    public RecordedLog withStrategy(String strategyName, Strategy strategy) {
        return new RecordedLog(name, tuples, strategies.with(strategyName, strategy));
    }

    /** The same log, to be replayed with your integrator. */
    public RecordedLog withIntegrator(Integrator integrator) {
        return new RecordedLog(name, tuples, strategies.withIntegrator(integrator));
    }

    /**
     * Replays it under this programme, in place of all the log's own machine-wide definitions. The wording of a failure's
     * {@code reason} does not count.
     *
     * @throws AssertionError at the first tuple that differs, or if the log has nothing to replay
     */
    public void assertReplays(Programme programme) {
        List<RecordedWave> waves = RecordedWave.split(tuples, strategies);
        if (waves.isEmpty()) {
            throw new AssertionError(name + " has no facts, so its replay would show nothing");
        }
        Settings settings = Settings.of(ConfigFactory.load());
        MachineState state = new MachineState(strategies, 1);
        for (Emission definition : programme.definitions()) {
            Definition.problemWith(definition, strategies).ifPresent(problem -> {
                throw new IllegalArgumentException(problem);
            });
        }
        state.derive(0, programme.definitions(), settings.limits());
        for (RecordedWave wave : waves) {
            wave.differenceUnder(state, settings.limits()).ifPresent(difference -> {
                throw new AssertionError(
                        "the programme " + programme.id() + " does not give " + name + "\n" + difference);
            });
        }
    }
}
