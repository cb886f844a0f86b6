package dev.bowline.core.internal.expression;

import dev.cel.common.values.CelByteString;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** CEL's sets extension, and {@code distinct}. Items are found by hash, and those that share a hash pay for each comparison. */
final class SetFunctions {
    static final List<Function> ALL = List.of(
            Function.global("sets.contains", call -> contains(call.list(0), call.list(1), call.budget()), 2),
            Function.global("sets.equivalent", call -> equivalent(call.list(0), call.list(1), call.budget()), 2),
            Function.global("sets.intersects", call -> anyIs(true, call.list(0), call.list(1), call.budget()), 2),
            Function.member("distinct", call -> distinct(call.list(0), call.budget()), 1));

    private static final long ENTRY_BYTES = 160;

    private SetFunctions() {}

    private static boolean contains(List<?> whole, List<?> part, Budget budget) {
        return !anyIs(false, whole, part, budget);
    }

    private static boolean equivalent(List<?> left, List<?> right, Budget budget) {
        return contains(left, right, budget) && contains(right, left, budget);
    }

    /** Whether any of the sought is among the items, or else whether any is missing. */
    private static boolean anyIs(boolean among, List<?> items, List<?> sought, Budget budget) {
        long before = budget.allocated();
        Seen seen = new Seen(budget);
        items.forEach(seen::add);
        boolean any = sought.stream().anyMatch(item -> seen.has(item) == among);
        budget.releaseTo(before);
        return any;
    }

    private static Object distinct(List<?> items, Budget budget) {
        long before = budget.allocated();
        List<?> firsts = items.stream().filter(new Seen(budget)::add).toList();
        budget.releaseTo(before);
        budget.allocateList(firsts.size());
        return firsts;
    }

    private static final class Seen {
        private final Map<Long, List<Object>> byHash = new HashMap<>();
        private final Budget budget;

        Seen(Budget budget) {
            this.budget = budget;
        }

        /** Whether it is new. */
        boolean add(Object item) {
            List<Object> alike = byHash.computeIfAbsent(hash(item), hash -> new ArrayList<>(1));
            if (Operators.isIn(item, alike, budget)) {
                return false;
            }
            budget.allocate(ENTRY_BYTES);
            return alike.add(item);
        }

        boolean has(Object item) {
            return Operators.isIn(item, byHash.getOrDefault(hash(item), List.of()), budget);
        }

        /** Equal values give the same, in every run. */
        private long hash(Object value) {
            budget.spend(3);
            long hash = 0;
            if (value instanceof List<?> items) {
                for (Object item : items) {
                    hash = mix(hash + hash(item) + 1);
                }
            } else if (value instanceof Map<?, ?> map) {
                for (Map.Entry<?, ?> field : map.entrySet()) {
                    hash += mix(mix(hash(field.getKey())) + hash(field.getValue()));
                }
            } else if (value instanceof Optional<?> optional) {
                hash = mix(optional.map(this::hash).orElse(0L) + 2);
            } else if (value instanceof Number
                    || value instanceof String
                    || value instanceof Boolean
                    || value instanceof CelByteString
                    || value instanceof Instant
                    || value instanceof Duration) {
                Object key = Values.key(value, budget);
                hash = key instanceof Long whole ? whole : key.hashCode();
            }
            return hash;
        }

        private static long mix(long bits) {
            return Long.rotateLeft(bits * 0x9E3779B97F4A7C15L, 29);
        }
    }
}
