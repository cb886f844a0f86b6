package dev.bowline.gpu.internal.plan;

import dev.bowline.gpu.internal.Tensor;
import java.util.List;
import java.util.Map;

/**
 * The state between two ticks.
 *
 * @param tick how many ticks have run
 * @param histories for each feedback and delay, the values of {@code next} that it has yet to give, oldest first
 */
public record TickState(long tick, Map<String, List<Tensor>> histories) {
    public static final TickState START = new TickState(0, Map.of());

    public List<Tensor> history(String node) {
        return histories.getOrDefault(node, List.of());
    }
}
