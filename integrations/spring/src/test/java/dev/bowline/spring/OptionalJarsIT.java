package dev.bowline.spring;

import static dev.bowline.spring.Shop.PREFIX;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bowline.actors.Machine;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.core.NestedExceptionUtils;

/** An application that has none of the optional jars, in a class loader of its own. */
class OptionalJarsIT {
    private static final Pattern OPTIONAL = Pattern.compile(
            "/(bowline-)?(cluster|kafka|mcp|model|outbox|postgres|server)/(target|\\d)"
                    + "|spring-boot-(health|http|jackson|jdbc|micrometer|persistence|servlet|sql|transaction|web)"
                    + "|spring-(jdbc|tx|web)|actuator|micrometer-tracing|modelcontextprotocol|reactor|tomcat|tools/jackson");

    /** Starts with one more property, and gives the outcome of an order or why it could not start. */
    public static final class Application implements BiFunction<Path, String, String> {
        @Override
        public String apply(Path data, String property) {
            try (var context = Shop.application(data, Shop.Till.class)
                    .registerShutdownHook(false)
                    .run("--" + property)) {
                return Shop.order(context.getBean(Machine.class), "k", 1).type();
            } catch (RuntimeException e) {
                return NestedExceptionUtils.getMostSpecificCause(e).toString();
            }
        }
    }

    @Test
    @SuppressWarnings("unchecked")
    void itRunsAndAPropertyNamesTheJarThatItNeeds(@TempDir Path data) throws IOException, ReflectiveOperationException {
        List<URL> required = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            if (!entry.isEmpty() && !OPTIONAL.matcher(entry).find()) {
                required.add(Path.of(entry).toUri().toURL());
            }
        }
        ClassLoader own = Thread.currentThread().getContextClassLoader();
        try (var loader = new URLClassLoader(required.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            Thread.currentThread().setContextClassLoader(loader);
            var application = (BiFunction<Path, String, String>) loader.loadClass(Application.class.getName())
                    .getConstructor()
                    .newInstance();

            assertThat(application.apply(data, PREFIX + "settings.lockstep=on")).isEqualTo("order.charged");
            assertThat(application.apply(data, "bowline.studio.port=0")).contains("port needs bowline-server");
            assertThat(application.apply(data, PREFIX + "outbox.enabled=true")).contains("needs bowline-outbox");
            assertThat(application.apply(data, PREFIX + "data-source=any")).contains("needs bowline-postgres");
            assertThat(application.apply(data, PREFIX + "kafka.inputs.a.topic=b"))
                    .contains("needs bowline-kafka");
            assertThat(application.apply(data, PREFIX + "settings.models.m.model=m"))
                    .contains("needs bowline-model");
            assertThat(application.apply(data, PREFIX + "settings.mcp.files.command[0]=any"))
                    .contains("settings.mcp needs bowline-mcp");
            assertThat(application.apply(data, PREFIX + "settings.clustered=on"))
                    .contains("needs bowline-cluster");
        } finally {
            Thread.currentThread().setContextClassLoader(own);
        }
    }
}
