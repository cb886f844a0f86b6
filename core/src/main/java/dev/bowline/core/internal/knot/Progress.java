package dev.bowline.core.internal.knot;

import dev.bowline.core.reading.Reading;
import java.util.List;

/**
 * How far a clew has come.
 *
 * @param filled the slots that hold something
 * @param lacking the slots that it could still use
 * @param waitsFor what must happen for it to be ready, in words
 * @param stalled whether no further fact can make it ready
 */
public record Progress(List<String> filled, List<Reading.Slot> lacking, String waitsFor, boolean stalled) {}
