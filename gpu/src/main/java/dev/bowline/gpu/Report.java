package dev.bowline.gpu;

import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonNumber;
import dev.bowline.core.json.JsonObject;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * Where a job ran, and what it cost.
 *
 * @param device the OpenCL device's name, or {@code cpu} for plain Java
 * @param tier 1 or 2; 0 with no device
 * @param uploads fields moved to the device
 * @param downloads fields moved back; the status word does not count
 * @param peakBytes the most that it held on the device at once, or with no device in fields on the heap
 * @param elapsed from start to end, with opening the device and building kernels
 * @param nodes those that were computed, in order
 * @param fused the nodes that shared a pass over memory
 * @param cached the ids of the nodes whose values came from the cache
 */
public record Report(
        String device,
        int tier,
        int ticks,
        int uploads,
        int downloads,
        long peakBytes,
        Duration elapsed,
        List<NodeRun> nodes,
        List<Group> fused,
        List<String> cached) {

    /**
     * One node, over all ticks.
     *
     * @param elapsed its time, or an even share of that of its group
     * @param fallback why it ran on the CPU, if it was meant for the device
     */
    public record NodeRun(String id, String op, boolean onDevice, Duration elapsed, Optional<String> fallback) {}

    /**
     * Nodes that ran as one kernel, or as one set of loops.
     *
     * @param ticks the most that it took in one pass
     */
    public record Group(List<String> nodes, int ticks) {}

    public Report {
        fused = List.copyOf(fused);
        nodes = List.copyOf(nodes);
        cached = List.copyOf(cached);
    }

    /** The nodes that were meant for the device and ran on the CPU. */
    public List<NodeRun> fallbacks() {
        return nodes.stream().filter(node -> node.fallback().isPresent()).toList();
    }

    /** One line that names the device, and every fallback with its reason. */
    public String summary() {
        StringBuilder line = new StringBuilder(count(nodes.size(), "node"));
        line.append(ticks > 1 ? " × " + count(ticks, "tick") : "");
        line.append(tier == 0 ? " on the CPU" : " on " + device + " (Tier " + tier + ")");
        line.append(String.format(Locale.ROOT, " in %,d ms", elapsed.toMillis()));
        line.append(tier == 0 ? "" : ", " + count(uploads, "upload") + ", " + count(downloads, "download"));
        if (!fused.isEmpty()) {
            long members = fused.stream()
                    .flatMap(group -> group.nodes().stream())
                    .distinct()
                    .count();
            int ticksMax = fused.stream().mapToInt(Group::ticks).max().orElseThrow();
            line.append("; " + count((int) members, "node") + " fused"
                    + (ticksMax > 1 ? ", " + ticksMax + " ticks to a pass" : ""));
        }
        Map<String, List<String>> byReason = new LinkedHashMap<>();
        fallbacks()
                .forEach(node -> byReason.computeIfAbsent(node.fallback().orElseThrow(), reason -> new ArrayList<>())
                        .add(node.id()));
        byReason.forEach(
                (reason, ids) -> line.append("; " + String.join(", ", ids) + " fell back to the CPU: " + reason));
        return line.toString();
    }

    public JsonObject toJson() {
        List<JsonObject> runs = nodes.stream()
                .map(node -> JsonObject.builder()
                        .put("id", node.id())
                        .put("op", node.op())
                        .put("ranOn", node.onDevice() ? "opencl" : "cpu")
                        .put("millis", millis(node.elapsed()))
                        .putIfPresent("fallback", node.fallback().orElse(null))
                        .build())
                .toList();
        List<JsonObject> groups = fused.stream()
                .map(group -> JsonObject.builder()
                        .put("nodes", JsonArray.copyOf(group.nodes()))
                        .put("ticks", group.ticks())
                        .build())
                .toList();
        return JsonObject.builder()
                .put("device", device)
                .putIfPresent("tier", tier == 0 ? null : tier)
                .put("ticks", ticks)
                .put("uploads", uploads)
                .put("downloads", downloads)
                .put("peakBytes", peakBytes)
                .put("millis", millis(elapsed))
                .put("nodes", JsonArray.copyOf(runs))
                .putIfPresent("fused", groups.isEmpty() ? null : JsonArray.copyOf(groups))
                .putIfPresent("cached", cached.isEmpty() ? null : JsonArray.copyOf(cached))
                .build();
    }

    private static Json millis(Duration time) {
        return JsonNumber.of(BigDecimal.valueOf(time.toNanos() / 1000, 3));
    }

    private static String count(int count, String thing) {
        return String.format(Locale.ROOT, "%,d %s%s", count, thing, count == 1 ? "" : "s");
    }
}
