package dev.bowline.core.internal.log;

import java.time.Instant;
import java.util.Optional;

/**
 * What a machine's gauges show.
 *
 * @param oldestRequest since when the oldest of the open requests has been open
 */
public record OpenWork(int requests, Optional<Instant> oldestRequest, int unhandledFailures) {}
