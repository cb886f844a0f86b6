package dev.bowline.gpu.internal.run;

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

    void spend(String node, long time) {
        nanos.merge(node, time, Long::sum);
    }
}
