package dev.bowline.actors;

import com.typesafe.config.Config;
import dev.bowline.actors.internal.Blueprint;
import dev.bowline.config.Programme;
import dev.bowline.core.Strategies;
import dev.bowline.core.internal.log.LoadOptions;
import dev.bowline.membrane.AlarmClock;
import dev.bowline.membrane.Controller;
import dev.bowline.membrane.Tracing;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.random.RandomGenerator;
import org.apache.pekko.actor.typed.ActorSystem;

/** What a placement is given, for a test that assembles a node itself. */
public final class Blueprints {
    private Blueprints() {}

    public static Blueprint of(
            ActorSystem<?> system,
            Programme programme,
            LoadOptions options,
            Controller controller,
            List<NamedReader> readers,
            Config settings,
            AlarmClock clock,
            RandomGenerator random) {
        return new Launcher(
                new Launcher.Recipe(
                        "simulated",
                        Optional.of(programme),
                        Optional.of(programme.definitions()),
                        Strategies.standard(),
                        List.of(controller),
                        readers,
                        settings,
                        Optional.empty(),
                        Optional.empty(),
                        Optional.of(clock),
                        new CompositeMeterRegistry(),
                        Tracing.OFF,
                        options,
                        Set.of(),
                        random,
                        folder -> {
                            throw new AssertionError("a node is given its storage");
                        }),
                system);
    }
}
