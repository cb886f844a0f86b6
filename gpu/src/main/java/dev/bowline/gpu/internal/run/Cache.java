package dev.bowline.gpu.internal.run;

import static java.util.Objects.requireNonNull;

import dev.bowline.gpu.internal.Tensor;
import dev.bowline.gpu.internal.device.Device;
import dev.bowline.gpu.internal.graph.Node;
import dev.bowline.gpu.internal.graph.Ref;
import dev.bowline.gpu.internal.plan.Schedule;
import dev.bowline.gpu.internal.plan.Task;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * Values from earlier runs, each where it was computed, on the host or the device. The least recently used goes first.
 * A key stands for an op, its parameters and all that is upstream, so a graph that is built again still finds its values.
 */
final class Cache {
    /** What an entry counts for at least, so that small ones cannot pile up without bound. */
    private static final long ENTRY_BYTES_MIN = 256;

    /** What an entry's key, shape and handle take on the heap, wherever its numbers are. */
    private static final long ENTRY_HEAP_BYTES = 512;

    private final long bytesMax;
    private final Consumer<Device.Buffer> release;

    /** A {@link Tensor} or a {@link Device.Buffer}, in the order of their last use. */
    private final Map<String, Object> entries = new LinkedHashMap<>();

    private long bytes;
    private long heapBytes;
    private long deviceBytes;

    Cache(long bytesMax, Consumer<Device.Buffer> release) {
        this.bytesMax = bytesMax;
        this.release = release;
    }

    /** The key of each value that does not change with time; none if the cache is off. */
    Map<Ref, String> keys(Schedule schedule) {
        Map<Ref, String> keys = new HashMap<>();
        for (Task task : bytesMax == 0 ? List.<Task>of() : schedule.tasks()) {
            Node node = task.node();
            if (node.isInput()) {
                keys.put(
                        node.outputs().get(0),
                        requireNonNull(schedule.request().inputs().get(node.id()))
                                .digest());
            } else if (task.timeless()) {
                List<Object> recipe = new ArrayList<>(
                        List.of(node.op().getClass().getName(), node.signature().name()));
                node.signature().paramNames().forEach(name -> recipe.add(node.param(name)));
                node.ports().forEach(port -> recipe.add(port + requireNonNull(keys.get(node.input(port)))));
                byte[] digest = Tensor.sha256().digest(recipe.toString().getBytes(StandardCharsets.UTF_8));
                node.outputs().forEach(ref -> keys.put(ref, HexFormat.of().formatHex(digest) + ref.port()));
            }
        }
        return keys;
    }

    /** The values that it has for these keys. Looking does not count as use. */
    Map<Ref, Object> find(Map<Ref, String> keys) {
        Map<Ref, Object> found = new HashMap<>();
        keys.forEach((ref, key) -> {
            if (entries.containsKey(key)) {
                found.put(ref, entries.get(key));
            }
        });
        return found;
    }

    /** Evicts until this much more fits, but never what is in use, which also counts as just used. */
    void makeRoom(long incoming, Set<String> inUse) {
        inUse.forEach(key -> entries.put(key, requireNonNull(entries.remove(key))));
        evict(() -> bytes + incoming > bytesMax, inUse);
    }

    /** Evicts until it takes no more of the heap than this, but never what is in use. */
    void shrinkHeap(long room, Set<String> inUse) {
        evict(() -> heapBytes > room, inUse);
    }

    private void evict(BooleanSupplier tooFull, Set<String> inUse) {
        Iterator<Map.Entry<String, Object>> oldest = entries.entrySet().iterator();
        while (tooFull.getAsBoolean() && oldest.hasNext()) {
            Map.Entry<String, Object> entry = oldest.next();
            if (!inUse.contains(entry.getKey())) {
                drop(entry.getValue());
                oldest.remove();
            }
        }
    }

    /** Takes over a value, and its buffer. */
    void put(String key, Object value) {
        Object twin = entries.remove(key);
        if (twin != null) {
            drop(twin);
        }
        entries.put(key, value);
        count(value, 1);
        makeRoom(0, Set.of());
    }

    long deviceBytes() {
        return deviceBytes;
    }

    void clear() {
        entries.values().forEach(this::drop);
        entries.clear();
    }

    private void drop(Object value) {
        count(value, -1);
        if (value instanceof Device.Buffer buffer) {
            release.accept(buffer);
        }
    }

    private void count(Object value, int sign) {
        long onDevice = value instanceof Device.Buffer buffer ? buffer.bytes() : 0;
        long onHeap = value instanceof Tensor tensor ? tensor.bytes() : 0;
        bytes += sign * Math.max(ENTRY_BYTES_MIN, onDevice + onHeap);
        heapBytes += sign * (ENTRY_HEAP_BYTES + onHeap);
        deviceBytes += sign * onDevice;
    }
}
