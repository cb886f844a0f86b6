package dev.bowline.spring.internal;

import static org.springframework.boot.context.properties.source.ConfigurationPropertyName.Form.ORIGINAL;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.core.env.Environment;

/**
 * An environment's properties as a tree. Binding them to a map would merge the lists of different sources, and would keep two
 * spellings of one key apart.
 */
final class PropertyTree {
    private final Binder binder;

    /** Those of the weightiest source first. */
    private final List<ConfigurationPropertyName> names;

    PropertyTree(Environment environment) {
        this.binder = Binder.get(environment);
        this.names = StreamSupport.stream(
                        ConfigurationPropertySources.get(environment).spliterator(), false)
                .flatMap(source ->
                        source instanceof IterableConfigurationPropertySource listed ? listed.stream() : Stream.empty())
                .filter(MachineSettings.MACHINES::isAncestorOf)
                .toList();
    }

    Stream<ConfigurationPropertyName> leavesUnder(ConfigurationPropertyName parent) {
        return names.stream().filter(parent::isAncestorOf);
    }

    /** Each key is spelt as in the last source that has it, since an environment variable has lost its dashes and case. */
    Map<String, ConfigurationPropertyName> childrenOf(ConfigurationPropertyName parent) {
        Map<ConfigurationPropertyName, String> keys = new HashMap<>();
        leavesUnder(parent)
                .map(leaf -> leaf.chop(parent.getNumberOfElements() + 1))
                .forEach(child -> keys.put(child, child.getLastElement(ORIGINAL)));
        Map<String, ConfigurationPropertyName> children = new TreeMap<>();
        keys.forEach((child, key) -> children.put(key, child));
        return children;
    }

    boolean hasText(ConfigurationPropertyName name) {
        return names.contains(name) && !text(name).isEmpty();
    }

    String text(ConfigurationPropertyName name) {
        return binder.bind(name, Bindable.of(String.class)).orElseGet(() -> "");
    }

    boolean isList(ConfigurationPropertyName name) {
        return leavesUnder(name).anyMatch(leaf -> leaf.isNumericIndex(name.getNumberOfElements()));
    }

    List<String> list(ConfigurationPropertyName name) {
        return binder.bind(name, Bindable.listOf(String.class)).orElseGet(List::of);
    }
}
