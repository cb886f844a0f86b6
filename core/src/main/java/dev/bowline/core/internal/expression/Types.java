package dev.bowline.core.internal.expression;

import dev.bowline.core.json.JsonNull;
import dev.cel.common.types.CelType;
import dev.cel.common.types.ListType;
import dev.cel.common.types.MapType;
import dev.cel.common.types.OptionalType;
import dev.cel.common.types.SimpleType;
import dev.cel.common.types.TypeType;
import dev.cel.common.values.CelByteString;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The function {@code type}, which CEL computes by walking the whole value, and the names of what it gives. */
final class Types {
    static final List<Function> ALL = List.of(Function.asDeclared("type", call -> of(call.get(0), call.budget())));

    /** The first that a value is an instance of is its type. There is no {@code uint}, since equal numbers have one type. */
    static final List<Named> NAMED = List.of(
            new Named("int", Long.class, SimpleType.INT),
            new Named("double", Number.class, SimpleType.DOUBLE),
            new Named("bool", Boolean.class, SimpleType.BOOL),
            new Named("string", String.class, SimpleType.STRING),
            new Named("bytes", CelByteString.class, SimpleType.BYTES),
            new Named("list", List.class, ListType.create(SimpleType.DYN)),
            new Named("map", Map.class, MapType.create(SimpleType.DYN, SimpleType.DYN)),
            new Named("null_type", JsonNull.class, SimpleType.NULL_TYPE),
            new Named("optional_type", Optional.class, OptionalType.create(SimpleType.DYN)),
            new Named("google.protobuf.Timestamp", Instant.class, SimpleType.TIMESTAMP),
            new Named("google.protobuf.Duration", Duration.class, SimpleType.DURATION),
            new Named("type", CelType.class, SimpleType.DYN));

    record Named(String name, Class<?> values, CelType type) {}

    private Types() {}

    static @Nullable CelType named(String name) {
        return NAMED.stream()
                .filter(named -> named.name().equals(name))
                .findFirst()
                .map(named -> TypeType.create(named.type()))
                .orElse(null);
    }

    private static CelType of(Object value, Budget budget) {
        budget.spend(10);
        budget.allocate(48);
        Object plain = value instanceof Number ? Values.key(value, budget) : value;
        return TypeType.create(NAMED.stream()
                .filter(named -> named.values().isInstance(plain))
                .findFirst()
                .orElseThrow()
                .type());
    }
}
