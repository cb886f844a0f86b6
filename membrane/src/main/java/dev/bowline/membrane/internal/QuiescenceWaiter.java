package dev.bowline.membrane.internal;

import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A wish to be told of quiescence.
 *
 * @param key the key that it concerns; null for the whole machine
 * @param reply gets the defects that keep requests open: none if all is well
 */
public record QuiescenceWaiter(@Nullable String key, Consumer<List<String>> reply) {}
