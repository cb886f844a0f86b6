package dev.bowline.core.internal.definition;

import static java.util.Objects.requireNonNullElse;

import dev.bowline.core.Fact;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.Fields;
import dev.bowline.core.internal.expression.Expression;
import dev.bowline.core.internal.expression.ExpressionException;
import dev.bowline.core.json.Json;
import dev.bowline.core.json.JsonArray;
import dev.bowline.core.json.JsonNumber;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.json.JsonString;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a bind asks for, and how the result is published.
 *
 * @param declared the fields that each of its requests repeats
 * @param unfold null if the result is written as a fact
 * @param key chooses the key of the answer
 * @param each gives the list for whose items it asks
 */
public record Service(
        JsonObject declared,
        Work work,
        @Nullable String writes,
        @Nullable Unfold unfold,
        @Nullable Expression key,
        Map<String, Expression> carry,
        @Nullable Expression each)
        implements Deed {
    static Service parse(Fields service, boolean serial) {
        // So that no stray field of the service can stand in for a request's own.
        JsonObject declared = service.object().without("bindId").without("uid");
        if (Work.FIELDS.stream().filter(declared::has).count() != 1) {
            throw new IllegalArgumentException("a service needs exactly one of " + Work.FIELDS);
        }
        Fields emit = service.child("emit");
        Unfold unfold = emit.optional("unfold", Unfold::parse);
        Expression each = service.expression("each");
        if (each != null && unfold != null) {
            throw new IllegalArgumentException("a service with each cannot unfold");
        }
        return new Service(
                serial ? declared.with("serial", true) : declared,
                Work.of(declared),
                unfold == null ? emit.writable("writes") : null,
                unfold,
                emit.expression("key"),
                requireNonNullElse(emit.expressions("carry"), Map.of()),
                each);
    }

    /** Whether its graph keeps a state on each key. */
    public boolean simulates() {
        return !memories().isEmpty();
    }

    /** Whether its graph can carry on from a state that the earlier one saved, and lose none of it. */
    public boolean continues(Service earlier) {
        Map<Json, Long> own = memories();
        return earlier.memories().entrySet().stream()
                .allMatch(memory -> own.getOrDefault(memory.getKey(), 0L) >= memory.getValue());
    }

    /** How many ticks each feedback and delay of its graph remembers, by node id. */
    private Map<Json, Long> memories() {
        Map<Json, Long> depths = new HashMap<>();
        if (declared.path("graph").path("definition").path("nodes") instanceof JsonArray nodes) {
            for (Json node : nodes) {
                if (node.path("op") instanceof JsonString op
                        && Set.of("feedback", "delay").contains(op.value())) {
                    Json depth = node.path("params").path("depth");
                    depths.put(
                            node.path("id"), depth instanceof JsonNumber ticks && ticks.isLong() ? ticks.asLong() : 1L);
                }
            }
        }
        return depths;
    }

    @Override
    public boolean publishesAcrossKeys() {
        return key != null || (unfold != null && unfold.closeService().publishesAcrossKeys());
    }

    /**
     * What asks for it with this scope: one request, or what {@link Items#requests} gives. {@code key} and {@code carry} are
     * evaluated now, so that a mistake in them is found before the effect and cannot lose its result.
     */
    public List<Fact> requests(String bindId, String uid, Scope scope) {
        JsonObject.Builder data = JsonObject.builder().put("bindId", bindId).put("uid", uid);
        data.put("scope", scope.entries());
        if (each == null) {
            data.putAll(declared).putAll(forExpressions(scope));
        }
        if (key != null) {
            data.put("answerKey", scope.chooseKey(key));
        }
        if (!carry.isEmpty()) {
            data.put("carried", scope.evaluate(carry));
        }
        if (each == null) {
            return List.of(new Fact(FactTypes.SERVICE_REQUEST, data.build()));
        } else if (!(scope.evaluate(each) instanceof JsonArray items)) {
            throw new ExpressionException("each: `" + each + "` gave no list");
        } else {
            JsonObject repeated = declared.without("each").toBuilder()
                    .putAll(forExpressions(scope))
                    .build();
            return Items.requests(data.put("writes", writes).build(), repeated, items);
        }
    }

    /** What a controller that evaluates expressions needs beside the scope; see {@link Scope#ofRequest}. */
    private JsonObject forExpressions(Scope scope) {
        return scope.empty().isEmpty() || !(work instanceof Work.Compute || work instanceof Work.Graph)
                ? JsonObject.EMPTY
                : JsonObject.of("empty", scope.empty());
    }
}
