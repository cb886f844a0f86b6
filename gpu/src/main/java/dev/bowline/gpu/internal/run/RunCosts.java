package dev.bowline.gpu.internal.run;

import dev.bowline.gpu.internal.plan.Unit;
import java.util.HashMap;
import java.util.Map;

/** Counts the transfers, memory and time of a request, over all attempts at it, for its report. */
final class RunCosts {
    final Map<String, String> fallbacks = new HashMap<>();
    final Map<String, Long> nanos = new HashMap<>();
    int uploads;
    int downloads;
    long peakBytes;

    /** The last tick whose frame went out. */
    int framed;

    /** The nodes of a unit share its time evenly. */
    void spend(Unit unit, long time) {
        unit.tasks().forEach(task -> nanos.merge(task.id(), time / unit.tasks().size(), Long::sum));
    }
}
