package dev.bowline.core.internal;

import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonNull;
import dev.bowline.core.json.JsonNumber;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * An immutable list of values in the order of their own times; of equal times, in the order that they came. It is a balanced
 * tree, so an item that comes late costs no more than one in turn.
 */
public final class Window extends MeasuredList {
    public static final Window EMPTY = new Window();

    /** An item's node, and its time and its sum. */
    private static final int NODE_BYTES = 120;

    /** A number with more digits on one side of its point is not added up in passing. */
    private static final int DIGITS_MAX = 40;

    private final Window earlier;
    private final Instant time;
    private final Json item;
    private final Window later;
    private final int size;
    private final byte height;
    private final short depth;
    private final long weight;
    private final long footprint;
    private final @Nullable BigDecimal sum;

    private Window() {
        earlier = this;
        time = Instant.MIN;
        item = JsonNull.NULL;
        later = this;
        size = 0;
        height = 0;
        depth = 0;
        weight = 0;
        footprint = 0;
        sum = BigDecimal.ZERO;
    }

    private Window(Window earlier, Instant time, Json item, Window later) {
        this.earlier = earlier;
        this.time = time;
        this.item = item;
        this.later = later;
        size = earlier.size + 1 + later.size;
        height = (byte) (Math.max(earlier.height, later.height) + 1);
        depth = (short) Math.max(item.depth(), Math.max(earlier.depth, later.depth));
        weight = earlier.weight + item.weight() + later.weight;
        footprint = earlier.footprint + NODE_BYTES + item.footprint() + later.footprint;
        BigDecimal own = item instanceof JsonNumber number ? number.asDecimal() : null;
        boolean isSmall = own != null && own.scale() <= DIGITS_MAX && own.precision() - own.scale() <= DIGITS_MAX;
        sum = own == null || !isSmall || earlier.sum == null || later.sum == null
                ? null
                : earlier.sum.add(own).add(later.sum);
    }

    /** The sum of its items, in constant time; null unless all are numbers of ordinary size. */
    public @Nullable BigDecimal sum() {
        return sum;
    }

    /** With one more item, cut to its newest {@code keep}, and to those no more than {@code span} older than its newest. */
    public Window plus(Instant itsTime, Json added, @Nullable Duration span, int keep) {
        Window all = inserted(itsTime, added);
        while (all.size > keep || (all.size > 0 && all.hasPassed(all.nodeAt(0).time, span))) {
            all = all.withoutFirst();
        }
        return all;
    }

    /** Whether a time is more than {@code span} before that of its newest item. */
    public boolean hasPassed(Instant past, @Nullable Duration span) {
        return span != null && size > 0 && past.isBefore(nodeAt(size - 1).time.minus(span));
    }

    private Window inserted(Instant itsTime, Json added) {
        if (size == 0) {
            return new Window(EMPTY, itsTime, added, EMPTY);
        }
        return itsTime.isBefore(time)
                ? balanced(earlier.inserted(itsTime, added), later)
                : balanced(earlier, later.inserted(itsTime, added));
    }

    private Window withoutFirst() {
        return earlier.size == 0 ? later : balanced(earlier.withoutFirst(), later);
    }

    /** Its own item between two trees whose heights differ by two at most. */
    private Window balanced(Window left, Window right) {
        if (left.height > right.height + 1) {
            Window middle = left.later;
            return left.earlier.height >= middle.height
                    ? left.between(left.earlier, between(middle, right))
                    : middle.between(left.between(left.earlier, middle.earlier), between(middle.later, right));
        } else if (right.height > left.height + 1) {
            Window middle = right.earlier;
            return right.later.height >= middle.height
                    ? right.between(between(left, middle), right.later)
                    : middle.between(between(left, middle.earlier), right.between(middle.later, right.later));
        }
        return between(left, right);
    }

    private Window between(Window left, Window right) {
        return new Window(left, time, item, right);
    }

    private Window nodeAt(int index) {
        if (index == earlier.size) {
            return this;
        }
        return index < earlier.size ? earlier.nodeAt(index) : later.nodeAt(index - earlier.size - 1);
    }

    /** Each item after its time, for {@link #load}. */
    public Json save() {
        return JsonArray.copyOf(IntStream.range(0, size)
                .mapToObj(this::nodeAt)
                .map(node -> JsonArray.of(node.time.toString(), node.item))
                .toList());
    }

    public static Window load(Json saved) {
        Window all = EMPTY;
        for (Json pair : saved.asArray()) {
            all = all.inserted(
                    Instant.parse(pair.asArray().get(0).asString()),
                    pair.asArray().get(1));
        }
        return all;
    }

    @Override
    public Json get(int index) {
        return nodeAt(Objects.checkIndex(index, size)).item;
    }

    @Override
    public int size() {
        return size;
    }

    @Override
    public int depth() {
        return depth;
    }

    @Override
    public long weight() {
        return weight;
    }

    @Override
    public long footprint() {
        return footprint;
    }
}
