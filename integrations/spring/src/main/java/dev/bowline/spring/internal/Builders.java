package dev.bowline.spring.internal;

import com.typesafe.config.Config;
import dev.bowline.actors.Bowline;
import dev.bowline.actors.MachineBuilder;
import dev.bowline.config.Programme;
import dev.bowline.kafka.KafkaBridge;
import dev.bowline.mcp.McpController;
import dev.bowline.membrane.Controller;
import dev.bowline.membrane.HttpController;
import dev.bowline.model.ModelController;
import dev.bowline.spring.BowlineProperties.MachineProperties;
import dev.bowline.spring.MachineCustomizer;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.tracing.Tracer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import javax.sql.DataSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.annotation.BeanFactoryAnnotationUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.io.ClassPathResource;
import org.springframework.core.io.DefaultResourceLoader;
import org.springframework.core.io.Resource;

/** Sets up each machine's builder from its properties and the application's beans, which must all be ready. */
public final class Builders {
    private static final Logger LOG = LoggerFactory.getLogger(Builders.class);

    private final Machines machines;
    private final ConfigurableListableBeanFactory beans;

    Builders(Machines machines, ConfigurableListableBeanFactory beans) {
        this.machines = machines;
        this.beans = beans;
    }

    /** New builders, with no database or broker. */
    public Map<ManagedMachine, MachineBuilder> offline() {
        AnnotatedMethods methods = new AnnotatedMethods(machines, beans);
        List<MachineCustomizer> customizers =
                beans.getBeanProvider(MachineCustomizer.class).orderedStream().toList();
        Map<ManagedMachine, MachineBuilder> builders = new LinkedHashMap<>();
        for (ManagedMachine machine : machines.all()) {
            MachineBuilder builder = fromProperties(machine);
            List<Controller> controllers = new ArrayList<>(methods.functionsOf(machine));
            controllers.addAll(controllerBeansOf(machine));
            controllers.addAll(controllersIn(machine.settings().getConfig("bowline")));
            controllers.forEach(builder::controller);
            methods.listenersOf(machine).forEach(builder::reader);
            observe(builder);
            // What a customizer adds cannot be seen from here.
            if (customizers.isEmpty()) {
                requireComplete(machine, controllers);
            }
            customizers.forEach(customizer -> customizer.customize(machine.id(), builder));
            builders.put(machine, builder);
        }
        return builders;
    }

    /** New builders, with all that the properties ask for. */
    Map<ManagedMachine, MachineBuilder> live() {
        Map<ManagedMachine, MachineBuilder> builders = offline();
        builders.forEach((machine, builder) -> {
            String dataSource = machine.properties().dataSource();
            if (dataSource != null) {
                builder.dataSource(dataSourceNamed(dataSource, machine.property("data-source")));
            }
            if (Jar.KAFKA.isPresent()) {
                KafkaBridge.of(machine.settings()).outputs().forEach(builder::reader);
            }
        });
        return builders;
    }

    private DataSource dataSourceNamed(String name, String property) {
        Jar.POSTGRES.require(property);
        if (!beans.containsBean(name) || !beans.isTypeMatch(name, DataSource.class)) {
            throw new IllegalStateException(property + " must name a DataSource bean; there are "
                    + List.of(beans.getBeanNamesForType(DataSource.class)));
        }
        return beans.getBean(name, DataSource.class);
    }

    /** Observations with no tracer would only cost time. Boot supplies the no-op tracer when it has no other. */
    private void observe(MachineBuilder builder) {
        beans.getBeanProvider(MeterRegistry.class).ifUnique(builder::metrics);
        if (Jar.TRACING.isPresent()
                && beans.getBeansOfType(Tracer.class).values().stream()
                        .anyMatch(Predicate.isEqual(Tracer.NOOP).negate())) {
            beans.getBeanProvider(ObservationRegistry.class).ifUnique(builder::observations);
        }
    }

    private MachineBuilder fromProperties(ManagedMachine machine) {
        MachineProperties properties = machine.properties();
        MachineBuilder builder = Bowline.machine(machine.id()).settings(machine.settings());
        Optional.ofNullable(properties.programme())
                .map(location -> load(location, machine.property("programme")))
                .ifPresent(builder::programme);
        Optional.ofNullable(properties.dataDirectory()).map(Path::of).ifPresent(builder::dataDirectory);
        if (properties.allowDroppingState()) {
            builder.allowDroppingState();
        }
        properties.allowDroppingStateOf().forEach(builder::allowDroppingStateOf);
        properties.retest().forEach(builder::retest);
        properties.redefine().forEach(builder::redefine);
        return builder;
    }

    private Programme load(String location, String property) {
        ClassLoader loader = Objects.requireNonNull(beans.getBeanClassLoader());
        Resource resource = new DefaultResourceLoader(loader).getResource(location);
        try {
            Programme programme = resource instanceof ClassPathResource listed
                    ? Programme.loadResource(fileAt(listed.getPath()), loader)
                    : Programme.load(resource.getFile().toPath());
            programme.warnings().forEach(warning -> LOG.warn("{}", warning));
            return programme;
        } catch (IOException e) {
            throw new IllegalArgumentException(property + " must start with classpath: or file:", e);
        }
    }

    /** A class loader cannot tell a folder from a file. */
    private static String fileAt(String path) {
        return path.matches("(?i).*\\.(ya?ml|json)") ? path : path + "/pipeline.yaml";
    }

    /** A controller serves one machine, so among several its bean must be qualified by an id. */
    private List<Controller> controllerBeansOf(ManagedMachine machine) {
        Map<String, Controller> found = new LinkedHashMap<>(beans.getBeansOfType(Controller.class));
        if (machines.all().size() > 1) {
            found.keySet().removeIf(name -> !machine.equals(ownerOf(name)));
        }
        return List.copyOf(found.values());
    }

    private ManagedMachine ownerOf(String controllerBean) {
        return machines.all().stream()
                .filter(machine ->
                        BeanFactoryAnnotationUtils.isQualifierMatch(machine.id()::equals, controllerBean, beans))
                .findFirst()
                .orElseThrow(() -> new IllegalStateException(
                        "the Controller bean " + controllerBean + " needs a @Qualifier with the id of its machine"));
    }

    private static List<Controller> controllersIn(Config bowline) {
        List<Controller> controllers = new ArrayList<>(HttpController.fromSettings(bowline));
        if (Jar.MODEL.isPresent()) {
            controllers.addAll(ModelController.fromSettings(bowline));
        }
        if (Jar.MCP.isPresent()) {
            controllers.addAll(McpController.fromSettings(bowline));
        }
        return controllers;
    }

    private static void requireComplete(ManagedMachine machine, List<Controller> controllers) {
        if (machine.properties().programme() == null) {
            throw new IllegalStateException(machine.property("programme") + " is not set");
        }
        List<String> names = controllers.stream().map(Controller::name).toList();
        machine.settings().getObject("bowline.controllers").forEach((name, policy) -> {
            String origin = policy.origin().description();
            if (!names.contains(name) && origin.startsWith(MachineSettings.MACHINES.toString())) {
                throw new IllegalStateException(origin + ": no such function or controller; there are " + names);
            }
        });
    }
}
