package dev.bowline.app;

import com.typesafe.config.Config;
import dev.bowline.actors.MachineBuilder;
import dev.bowline.actors.Plugin;
import dev.bowline.core.Integrator;
import dev.bowline.core.Strategies;
import dev.bowline.core.Strategy;
import dev.bowline.files.BadInput;
import dev.bowline.membrane.Controller;
import java.io.File;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** {@code --classpath}: the user's own strategies, integrator and controllers. */
final class Plugins {
    @Option(
            names = "--classpath",
            paramLabel = "PATH",
            description =
                    "Jars and class folders with your own knots, integrator and controllers, as dev.bowline.actors.Plugin services.")
    private @Nullable String classpath;

    private @Nullable List<Plugin> found;

    boolean isEmpty() {
        return all().isEmpty();
    }

    Strategies strategies() {
        Strategies strategies = Strategies.standard();
        try {
            for (Plugin plugin : all()) {
                for (Map.Entry<String, Strategy> entry : plugin.strategies().entrySet()) {
                    strategies = strategies.with(entry.getKey(), entry.getValue());
                }
            }
        } catch (IllegalArgumentException e) {
            throw new BadInput("--classpath: " + e.getMessage());
        }
        return integrator().map(strategies::withIntegrator).orElse(strategies);
    }

    private Optional<Integrator> integrator() {
        return all().stream().flatMap(plugin -> plugin.integrator().stream()).reduce((first, second) -> {
            throw new BadInput("--classpath: two plugins have an integrator, and a machine takes one");
        });
    }

    List<Controller> controllers(Config settings) {
        return all().stream()
                .flatMap(plugin -> plugin.controllers(settings).stream())
                .toList();
    }

    /** Gives the builder the strategies and the integrator. */
    void install(MachineBuilder builder) {
        all().forEach(plugin -> plugin.strategies().forEach(builder::strategy));
        integrator().ifPresent(builder::integrator);
    }

    private List<Plugin> all() {
        if (found == null) {
            found = classpath == null ? List.of() : load(classpath);
        }
        return found;
    }

    private static List<Plugin> load(String classpath) {
        URL[] entries = Pattern.compile(File.pathSeparator)
                .splitAsStream(classpath)
                .map(Plugins::locate)
                .toArray(URL[]::new);
        try {
            // The loader stays open: its classes are in use until the process ends.
            List<Plugin> plugins =
                    ServiceLoader.load(Plugin.class, new URLClassLoader(entries, Plugin.class.getClassLoader()))
                            .stream()
                            .map(ServiceLoader.Provider::get)
                            .toList();
            if (plugins.isEmpty()) {
                throw new BadInput(
                        "--classpath: nothing on it names a class in META-INF/services/" + Plugin.class.getName());
            }
            return plugins;
        } catch (ServiceConfigurationError | LinkageError e) {
            throw new BadInput("--classpath: " + e.getMessage() + (e.getCause() == null ? "" : ": " + e.getCause()));
        }
    }

    private static URL locate(String entry) {
        Path path = Path.of(entry);
        if (!Files.exists(path)) {
            throw BadInput.at(entry, 0, "no such jar or folder");
        }
        try {
            return path.toUri().toURL();
        } catch (MalformedURLException e) {
            throw BadInput.at(entry, 0, e.getMessage());
        }
    }
}
