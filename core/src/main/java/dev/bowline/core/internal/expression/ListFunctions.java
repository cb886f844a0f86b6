package dev.bowline.core.internal.expression;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** CEL's lists extension, but for {@code distinct}, which is among the {@link SetFunctions}. */
final class ListFunctions {
    static final List<Function> ALL = List.of(
            Function.global("lists.range", call -> range(call.whole(0), call.budget()), 1),
            Function.member("slice", call -> slice(call.list(0), call.whole(1), call.whole(2), call.budget()), 3),
            Function.member("flatten", ListFunctions::flatten, 1, 2),
            Function.alsoOnList("reverse", call -> reverse(call.get(0), call.budget())),
            Function.member("sort", ListFunctions::sort, 1),
            Function.member("@sortByAssociatedKeys", ListFunctions::sort, 2));

    private ListFunctions() {}

    private static Object range(long end, Budget budget) {
        budget.allocateList(Math.max(0, Math.min(end, Integer.MAX_VALUE)));
        return LongStream.range(0, end).boxed().toList();
    }

    private static Object slice(List<?> items, long from, long to, Budget budget) {
        if (from < 0 || from > to || to > items.size()) {
            throw new EvaluationFailure(
                    "cannot slice from " + from + " to " + to + " in a list whose size is " + items.size());
        }
        budget.allocateList(to - from);
        return List.copyOf(items.subList((int) from, (int) to));
    }

    private static Object flatten(Arguments call) {
        List<?> items = call.list(0);
        long depth = call.size() > 1 ? call.whole(1) : 1;
        if (depth < 0) {
            throw new EvaluationFailure("cannot flatten to a depth of " + depth);
        }
        List<Object> flat = new ArrayList<>();
        call.budget().allocateList(0);
        flatten(items, depth, flat, call.budget());
        return flat;
    }

    private static void flatten(List<?> items, long depth, List<Object> flat, Budget budget) {
        budget.spend(items.size());
        for (Object item : items) {
            if (depth > 0 && item instanceof List<?> inner) {
                flatten(inner, depth - 1, flat, budget);
            } else {
                budget.allocate(Values.ITEM_BYTES);
                flat.add(item);
            }
        }
    }

    private static Object reverse(Object value, Budget budget) {
        if (value instanceof String text) {
            budget.spend(10 + text.length() / 4);
            budget.allocateText(text.length());
            return new StringBuilder(text).reverse().toString();
        } else if (!(value instanceof List)) {
            throw EvaluationFailure.expected("a list or a string", value);
        }
        budget.allocateList(Operators.items(value).size());
        List<Object> items = new ArrayList<>(Operators.items(value));
        Collections.reverse(items);
        return items;
    }

    /** Equal keys keep their order. Each key pays for its comparisons beforehand, so no count depends on the JDK's sort. */
    private static Object sort(Arguments call) {
        Budget budget = call.budget();
        List<?> items = call.list(0);
        List<?> by = call.size() > 1 ? call.list(1) : items;
        budget.allocateList(items.size());
        long kept = budget.allocated();
        budget.allocateList(2L * items.size());
        Object[] keys = by.toArray();
        int rounds = Integer.SIZE - Integer.numberOfLeadingZeros(keys.length);
        for (Object key : keys) {
            Operators.compare(keys[0], key, budget);
            long before = budget.steps();
            Operators.compare(key, key, budget);
            budget.spend(rounds * (1 + budget.steps() - before));
        }
        List<?> sorted = IntStream.range(0, keys.length)
                .boxed()
                .sorted((a, b) -> Operators.compare(keys[a], keys[b], new Budget()))
                .map(items::get)
                .toList();
        budget.releaseTo(kept);
        return sorted;
    }
}
