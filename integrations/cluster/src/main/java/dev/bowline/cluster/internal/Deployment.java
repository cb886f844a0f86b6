package dev.bowline.cluster.internal;

import dev.bowline.actors.internal.Release;
import java.util.function.BooleanSupplier;

/**
 * Says whether a partition on this node takes this node's programme. A later programme stays in force for as long as some node
 * runs it, so a deploy never goes backwards while it is under way, and a cluster that has been put back runs the earlier one.
 *
 * @param latest the highest rank that there was when this node started
 * @param isStarting whether the node has yet to report that it has started
 */
record Deployment(long rank, long latest, Nodes nodes, BooleanSupplier isStarting) implements Release {
    @Override
    public Choice over(long inForce) {
        if (inForce <= rank) {
            return Choice.LOAD;
        } else if (nodes.anyRuns(other -> other == inForce) || !nodes.unheard().isEmpty()) {
            return Choice.KEEP;
        }
        // Whoever let this node drop state did not mean that of a programme which came after it.
        return inForce <= latest ? Choice.LOAD : Choice.LOAD_IF_NOTHING_IS_LOST;
    }

    @Override
    public boolean mustLoad() {
        return isStarting.getAsBoolean();
    }
}
