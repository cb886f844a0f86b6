package dev.bowline.core.internal;

import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import java.util.AbstractList;
import java.util.RandomAccess;
import java.util.function.Function;

/** Shows a JSON list as a list, with no copying. An item is converted each time that it is read. */
public class ArrayAsList<V> extends AbstractList<V> implements RandomAccess {
    public final JsonArray array;
    private final Function<Json, V> convert;

    public ArrayAsList(JsonArray array, Function<Json, V> convert) {
        this.array = array;
        this.convert = convert;
    }

    @Override
    public V get(int index) {
        return convert.apply(array.get(index));
    }

    @Override
    public int size() {
        return array.size();
    }
}
