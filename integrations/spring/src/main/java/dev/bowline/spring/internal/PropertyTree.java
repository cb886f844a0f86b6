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

    /** The names in each source, the weightiest first. */
    private final List<List<ConfigurationPropertyName>> sources;

    PropertyTree(Environment environment) {
        this.binder = Binder.get(environment);
        this.sources = StreamSupport.stream(
                        ConfigurationPropertySources.get(environment).spliterator(), false)
                .map(source -> source instanceof IterableConfigurationPropertySource listed
                        ? listed.stream()
                                .filter(MachineSettings.MACHINES::isAncestorOf)
                                .toList()
                        : List.<ConfigurationPropertyName>of())
                .toList();
    }

    Stream<ConfigurationPropertyName> leavesUnder(ConfigurationPropertyName parent) {
        return sources.stream().flatMap(List::stream).filter(parent::isAncestorOf);
    }

    /** Refuses keys of one source that differ only in case or punctuation, since Boot would keep just one of them. */
    void requireDistinctUnder(ConfigurationPropertyName parent) {
        for (List<ConfigurationPropertyName> source : sources) {
            Map<ConfigurationPropertyName, String> spellings = new HashMap<>();
            source.stream().filter(parent::isParentOf).forEach(name -> {
                String key = name.getLastElement(ORIGINAL);
                String other = spellings.put(name, key);
                if (other != null && !other.equals(key)) {
                    throw new IllegalArgumentException(name.getParent() + ": Boot takes " + other + " and " + key
                            + " for one key; write both in brackets, as in \"[" + key + "]\"");
                }
            });
        }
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
        return sources.stream().anyMatch(source -> source.contains(name))
                && !text(name).isEmpty();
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
