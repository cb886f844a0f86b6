package dev.bowline.config;

import dev.bowline.core.Fact;
import dev.bowline.core.json.JsonObject;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** What the compiler may know of where a programme will run. Each default knows nothing, and so objects to nothing. */
public interface Host {
    /**
     * The names of the strategies that the host has; the built-in ones may be left out. If they are unknown, any name
     * passes that is not a near miss of a built-in one.
     */
    default Optional<Set<String>> strategies() {
        return Optional.empty();
    }

    /** Whether the host has replaced the built-in {@code agent} with a strategy of its own, whose settings then pass unchecked. */
    default boolean hasOwnAgentStrategy() {
        return false;
    }

    /**
     * What stops this graph from running. Each problem becomes an error.
     *
     * @param graph a service's graph as compiled: {@code {definition, inputs, outputs, pictures?, steps?}}
     */
    default List<String> graphProblems(JsonObject graph) {
        return List.of();
    }

    /**
     * Why no controller would claim a request like this one, if none would. The reason becomes a warning.
     *
     * @param request a specimen {@code service.request} or {@code inference.request}, with nothing gathered
     */
    default Optional<String> whyUnclaimed(Fact request) {
        return Optional.empty();
    }
}
