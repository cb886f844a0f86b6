package dev.bowline.actors;

import static java.util.Objects.requireNonNull;

import dev.bowline.core.json.Json;
import org.jspecify.annotations.Nullable;

/** What a caller does to a key's requests, failures or state, as a value for {@link Machine#intervene}. */
public sealed interface Intervention {
    @Nullable
    String key();

    /** As {@link Machine#respond}. */
    record Respond(@Nullable String key, String uid, Json result) implements Intervention {}

    /** As {@link Machine#cancel}. */
    record Cancel(@Nullable String key) implements Intervention {}

    /** As {@link Machine#retry}. */
    record Retry(@Nullable String key, String uid) implements Intervention {}

    /** As {@link Machine#forget}. */
    record Forget(String key) implements Intervention {
        public Forget {
            requireNonNull(key, "key");
        }
    }

    /** As {@link Machine#dismiss}. */
    record Dismiss(@Nullable String key, long offset) implements Intervention {}
}
