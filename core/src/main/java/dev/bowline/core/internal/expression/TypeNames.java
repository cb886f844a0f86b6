package dev.bowline.core.internal.expression;

import dev.cel.common.types.CelType;
import dev.cel.common.types.ListType;
import dev.cel.common.types.MapType;
import dev.cel.common.types.OptionalType;
import dev.cel.common.types.SimpleType;
import dev.cel.common.types.TypeType;
import java.util.Map;

/** What {@code type(x)} may be compared with. There is no {@code uint}, since every whole number of 64 bits is an {@code int}. */
final class TypeNames {
    static final Map<String, CelType> TYPES = Map.ofEntries(
            named("int", SimpleType.INT),
            named("double", SimpleType.DOUBLE),
            named("bool", SimpleType.BOOL),
            named("string", SimpleType.STRING),
            named("bytes", SimpleType.BYTES),
            named("list", ListType.create(SimpleType.DYN)),
            named("map", MapType.create(SimpleType.DYN, SimpleType.DYN)),
            named("null_type", SimpleType.NULL_TYPE),
            named("type", SimpleType.DYN),
            named("optional_type", OptionalType.create(SimpleType.DYN)),
            named("google.protobuf.Timestamp", SimpleType.TIMESTAMP),
            named("google.protobuf.Duration", SimpleType.DURATION));

    private TypeNames() {}

    private static Map.Entry<String, CelType> named(String name, CelType type) {
        return Map.entry(name, TypeType.create(type));
    }
}
