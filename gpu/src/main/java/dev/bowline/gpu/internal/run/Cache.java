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
import java.util.function.Consumer;

/**
 * Values from earlier runs, each where it was computed, on the host or the device. The least recently used goes first.
 * A key stands for an op, its parameters and all that is upstream, so a graph that is built again still finds its values.
 */
final class Cache {
    /** What an entry counts for at least, so that small ones cannot pile up without bound. */
    private static final long ENTRY_BYTES_MIN = 256;

    private final long bytesMax;
    private final Consumer<Device.Buffer> release;

    /** A {@link Tensor} or a {@link Device.Buffer}. */
    private final Map<String, Object> entries = new LinkedHashMap<>(16, 0.75f, true);

    private long bytes;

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
                node.reads().forEach(ref -> recipe.add(requireNonNull(keys.get(ref))));
                byte[] digest = Tensor.sha256().digest(recipe.toString().getBytes(StandardCharsets.UTF_8));
                node.outputs().forEach(ref -> keys.put(ref, HexFormat.of().formatHex(digest) + ref.port()));
            }
        }
        return keys;
    }

    /** The values that it has for these keys. Looking does not count as use. */
    Map<Ref, Object> find(Map<Ref, String> keys) {
        Map<String, Object> all = new HashMap<>(entries);
        Map<Ref, Object> found = new HashMap<>();
        keys.forEach((ref, key) -> {
            if (all.containsKey(key)) {
                found.put(ref, all.get(key));
            }
        });
        return found;
    }

    /** Evicts until this much more fits, but never what is in use, which also counts as just used. */
    void makeRoom(long incoming, Set<String> inUse) {
        inUse.forEach(entries::get);
        Iterator<Map.Entry<String, Object>> oldest = entries.entrySet().iterator();
        while (bytes + incoming > bytesMax && oldest.hasNext()) {
            Map.Entry<String, Object> entry = oldest.next();
            if (!inUse.contains(entry.getKey())) {
                drop(entry.getValue());
                oldest.remove();
            }
        }
    }

    /** Takes over a value, and its buffer. */
    void put(String key, Object value) {
        bytes += bytesOf(value);
        Object twin = entries.put(key, value);
        if (twin != null) {
            drop(twin);
        }
        makeRoom(0, Set.of());
    }

    long deviceBytes() {
        return entries.values().stream()
                .mapToLong(value -> value instanceof Device.Buffer buffer ? buffer.bytes() : 0)
                .sum();
    }

    void clear() {
        entries.values().forEach(this::drop);
        entries.clear();
    }

    private void drop(Object value) {
        bytes -= bytesOf(value);
        if (value instanceof Device.Buffer buffer) {
            release.accept(buffer);
        }
    }

    private static long bytesOf(Object value) {
        return Math.max(
                ENTRY_BYTES_MIN, value instanceof Device.Buffer buffer ? buffer.bytes() : ((Tensor) value).bytes());
    }
}
