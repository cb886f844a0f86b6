package dev.bowline.core.internal;

import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import java.util.AbstractList;
import java.util.RandomAccess;

/** An immutable list that keeps its sizes up to date, so that a {@link JsonArray} of it is made in constant time. */
public abstract sealed class MeasuredList extends AbstractList<Json> implements RandomAccess permits Trail, Window {
    /** The greatest {@link Json#depth} of its items. */
    public abstract int depth();

    /** The sum of its items' weights. */
    public abstract long weight();

    /** The sum of its items' footprints. */
    public abstract long footprint();
}
