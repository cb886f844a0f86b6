package dev.bowline.server;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;

/** Keeps values by id, and forgets the least recently used once they weigh too much. Thread-safe. */
final class Shelf<T> {
    private static final int BYTES_EACH_MIN = 4096;

    private record Item<T>(T value, long bytes) {}

    private final Map<String, Item<T>> items = new LinkedHashMap<>(16, 0.75f, true);
    private final long bytesMax;
    private final String what;
    private long bytes;

    Shelf(long bytesMax, String what) {
        this.bytesMax = bytesMax;
        this.what = what;
    }

    /** The newest is kept, whatever it weighs. */
    synchronized String put(String id, T value, long weight) {
        Item<T> replaced = items.remove(id);
        bytes -= replaced == null ? 0 : replaced.bytes;
        Item<T> item = new Item<>(value, Math.max(BYTES_EACH_MIN, weight));
        for (Iterator<Item<T>> oldest = items.values().iterator();
                oldest.hasNext() && bytes + item.bytes > bytesMax; ) {
            bytes -= oldest.next().bytes;
            oldest.remove();
        }

        items.put(id, item);
        bytes += item.bytes;
        return id;
    }

    synchronized T get(String id) {
        Item<T> item = items.get(id);
        if (item == null) {
            throw new HttpError(410, "the server does not hold that " + what + " any more");
        }
        return item.value;
    }
}
