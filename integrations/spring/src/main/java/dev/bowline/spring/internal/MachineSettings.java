package dev.bowline.spring.internal;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigObject;
import com.typesafe.config.ConfigOriginFactory;
import com.typesafe.config.ConfigValue;
import com.typesafe.config.ConfigValueFactory;
import dev.bowline.actors.Bowline;
import dev.bowline.spring.BowlineProperties.MachineProperties;
import java.lang.reflect.RecordComponent;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;

/** Turns one machine's properties into HOCON. Each value has its property's name as its origin, which errors give. */
final class MachineSettings {
    static final ConfigurationPropertyName MACHINES = ConfigurationPropertyName.of("bowline.machines");

    /** Spring alone decides when the JVM ends, and what stops first. */
    private static final Config NO_HOOKS = ConfigFactory.parseString("""
            pekko.jvm-shutdown-hooks = off
            pekko.jvm-exit-on-fatal-error = off
            pekko.coordinated-shutdown.run-by-jvm-shutdown-hook = off
            pekko.coordinated-shutdown.exit-jvm = off
            """);

    private static final Map<String, Jar> SECTIONS = Map.of(
            "cluster", Jar.CLUSTER,
            "graph", Jar.GPU,
            "kafka", Jar.KAFKA,
            "mcp", Jar.MCP,
            "models", Jar.MODEL,
            "postgres", Jar.POSTGRES,
            "serve", Jar.SERVER);

    /** Keys below this depth of {@code bowline}, like those in a section of names, are checked by what reads them. */
    private static final int CHECKED_DEPTH = 2;

    private final PropertyTree tree;
    private final ConfigurationPropertyName machine;

    MachineSettings(PropertyTree tree, ConfigurationPropertyName machine) {
        this.tree = tree;
        this.machine = machine;
    }

    /** The settings from the root, with all defaults. */
    Config read() {
        tree.leavesUnder(machine).forEach(this::requireKnown);
        tree.childrenOf(machine.append("settings")).forEach(MachineSettings::requireJar);
        tree.childrenOf(machine.append("settings.mcp"))
                .values()
                .forEach(server -> tree.requireDistinctUnder(server.append("env")));
        tree.leavesUnder(machine.append("kafka")).findAny().ifPresent(name -> requireJar("kafka", name));
        if (!tree.text(machine.append("outbox.enabled")).equalsIgnoreCase("false")) {
            tree.leavesUnder(machine.append("outbox")).forEach(name -> Jar.OUTBOX.require(name.toString()));
        }
        return Bowline.systemSettings(NO_HOOKS.withFallback(section("pekko", "pekko", 0))
                .withFallback(section("kafka", "bowline.kafka", 0))
                .withFallback(section("settings", "bowline", CHECKED_DEPTH)));
    }

    /** Boot lets a misspelt environment variable or system property pass. */
    private void requireKnown(ConfigurationPropertyName leaf) {
        String rest = uniform(leaf.subName(machine.getNumberOfElements()).toString());
        List<String> known = Stream.of(MachineProperties.class.getRecordComponents())
                .map(RecordComponent::getName)
                .toList();
        if (known.stream().map(MachineSettings::uniform).noneMatch(rest::startsWith)) {
            throw new IllegalArgumentException(leaf + ": no such property; there are " + known);
        }
    }

    private static void requireJar(String section, ConfigurationPropertyName name) {
        Jar jar = SECTIONS.get(section);
        if (jar != null) {
            jar.require(name.toString());
        }
    }

    private Config section(String property, String path, int checkedDepth) {
        ConfigurationPropertyName name = machine.append(property);
        Config reference = ConfigFactory.defaultReference();
        return tree.childrenOf(name).isEmpty()
                ? ConfigFactory.empty()
                : valueOf(name, reference.hasPath(path) ? reference.getValue(path) : null, checkedDepth)
                        .atPath(path);
    }

    private ConfigValue valueOf(ConfigurationPropertyName name, @Nullable ConfigValue reference, int checkedDepth) {
        Map<String, ConfigurationPropertyName> children = tree.childrenOf(name);
        if (children.isEmpty() || tree.isList(name)) {
            return ConfigValueFactory.fromAnyRef(
                    children.isEmpty() ? tree.text(name) : tree.list(name), name.toString());
        } else if (tree.hasText(name)) {
            throw new IllegalArgumentException(
                    name + " has both a value and keys below it; write a key with dots in brackets, as in [a.b]");
        }
        ConfigObject section = ConfigFactory.empty().root();
        ConfigObject defaults = reference instanceof ConfigObject object ? object : section;
        // A dispatcher has a type, and takes any of Pekko's keys.
        boolean isChecked = checkedDepth > 0 && !defaults.isEmpty() && !defaults.containsKey("type");
        for (Map.Entry<String, ConfigurationPropertyName> child : children.entrySet()) {
            String key = defaults.keySet().stream()
                    .filter(known -> uniform(known).equals(uniform(child.getKey())))
                    .findFirst()
                    .orElse(child.getKey());
            if (isChecked && !defaults.containsKey(key)) {
                throw new IllegalArgumentException(
                        child.getValue() + ": no such setting; there are " + new TreeSet<>(defaults.keySet()));
            }
            section = section.withValue(key, valueOf(child.getValue(), defaults.get(key), checkedDepth - 1));
        }
        return section.withOrigin(ConfigOriginFactory.newSimple(name.toString()));
    }

    private static String uniform(String key) {
        return key.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", "");
    }
}
