package dev.bowline.core.internal.log;

import java.util.Set;

/**
 * What an operator allows a load to do, or asks of it.
 *
 * @param dropsAny whether any state may be dropped
 * @param dropsOf the ids of the knots and binds whose state may be
 * @param retested the ids of the knots whose clews are to be tested
 */
public record LoadOptions(boolean dropsAny, Set<String> dropsOf, Set<String> retested) {
    public static final LoadOptions NONE = new LoadOptions(false, Set.of(), Set.of());

    public LoadOptions withoutRetests() {
        return new LoadOptions(dropsAny, dropsOf, Set.of());
    }
}
