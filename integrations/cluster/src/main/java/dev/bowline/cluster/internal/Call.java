package dev.bowline.cluster.internal;

import dev.bowline.core.json.JsonObject;
import org.jspecify.annotations.Nullable;

/**
 * What a node sends to a partition.
 *
 * @param number counts the node's calls from 1
 * @param life names the start of the partition's log that it is meant for. A batch of writes is carried out in no other
 * @param operation as {@link Wire} writes it; null to ask only what has become of the call
 */
record Call(String node, long number, String life, @Nullable JsonObject operation) {
    JsonObject toJson() {
        return JsonObject.builder()
                .put("call", number)
                .put("node", node)
                .put("life", life)
                .putIfPresent("asks", operation)
                .build();
    }

    static Call fromJson(JsonObject json) {
        return new Call(
                json.path("node").asString(),
                json.path("call").asLong(),
                json.path("life").asString(),
                json.has("asks") ? json.path("asks").asObject() : null);
    }
}
