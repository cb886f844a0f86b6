package dev.bowline.core.internal.processor;

import org.jspecify.annotations.Nullable;

/** What joins a request or timer to its answer: the key and the uid. */
public record CorrelationId(@Nullable String key, String uid) {}
