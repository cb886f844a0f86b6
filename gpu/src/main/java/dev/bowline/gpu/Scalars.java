package dev.bowline.gpu;

import dev.bowline.gpu.internal.NameLookup;
import dev.bowline.gpu.internal.Tensor;
import java.util.LinkedHashMap;
import java.util.Map;

/** A record of named numbers, such as a peak's {@code value}, {@code x} and {@code y}. */
public final class Scalars extends Value {
    Scalars(Tensor tensor) {
        super(tensor);
    }

    public double get(String name) {
        return get(0, NameLookup.indexOf("field", name, shape().names()));
    }

    /** The fields in order, as a new map. */
    public Map<String, Double> toMap() {
        Map<String, Double> fields = new LinkedHashMap<>();
        shape().names().forEach(name -> fields.put(name, get(name)));
        return fields;
    }

    @Override
    public String toString() {
        return toMap().toString();
    }
}
