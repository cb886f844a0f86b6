package dev.bowline.core.internal;

import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonObject;
import java.util.AbstractMap;
import java.util.AbstractSet;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Shows a JSON object as a map, with no copying. A field is converted each time that it is read. */
public class ObjectAsMap<V> extends AbstractMap<String, V> {
    public final JsonObject object;
    private final Function<Json, V> convert;

    public ObjectAsMap(JsonObject object, Function<Json, V> convert) {
        this.object = object;
        this.convert = convert;
    }

    @Override
    public @Nullable V get(Object name) {
        Json field = name instanceof String text ? object.get(text) : null;
        return field == null ? null : convert.apply(field);
    }

    @Override
    public boolean containsKey(Object name) {
        return name instanceof String text && object.has(text);
    }

    @Override
    public int size() {
        return object.size();
    }

    @Override
    public Set<Map.Entry<String, V>> entrySet() {
        return new AbstractSet<>() {
            @Override
            public Iterator<Map.Entry<String, V>> iterator() {
                return new Iterator<>() {
                    private int next;

                    @Override
                    public boolean hasNext() {
                        return next < object.size();
                    }

                    @Override
                    public Map.Entry<String, V> next() {
                        return Map.entry(object.name(next), convert.apply(object.value(next++)));
                    }
                };
            }

            @Override
            public int size() {
                return object.size();
            }
        };
    }
}
