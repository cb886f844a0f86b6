package dev.bowline.core.internal.log;

import java.time.Instant;
import java.util.Optional;

/**
 * What a machine's gauges show, and when it must next wake.
 *
 * @param oldestRequest since when the oldest of the open requests has been open
 * @param nextDeadline when the first timer, schedule, lapse or retest falls due
 * @param stateBytes about how much heap the machine's state takes
 */
public record OpenWork(
        int requests,
        Optional<Instant> oldestRequest,
        int unhandledFailures,
        Optional<Instant> nextDeadline,
        long stateBytes) {
    public OpenWork withDeadline(Optional<Instant> next) {
        return new OpenWork(requests, oldestRequest, unhandledFailures, next, stateBytes);
    }
}
