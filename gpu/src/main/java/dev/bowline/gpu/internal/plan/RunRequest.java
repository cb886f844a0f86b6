package dev.bowline.gpu.internal.plan;

import dev.bowline.gpu.internal.Tensor;
import dev.bowline.gpu.internal.graph.Node;
import dev.bowline.gpu.internal.graph.Ref;
import java.util.List;
import java.util.Map;

/**
 * What the engine is asked to run: a job without its listeners.
 *
 * @param nodes each after those it reads within a tick
 * @param inputs by node id
 * @param keepsState whether the state after the last tick is wanted
 */
public record RunRequest(
        List<Node> nodes, Map<String, Tensor> inputs, List<Ref> sinks, int ticks, TickState start, boolean keepsState) {

    /** Whether anything will ever read what the memories are given as {@code next}. */
    public boolean advances() {
        return ticks > 1 || keepsState;
    }
}
