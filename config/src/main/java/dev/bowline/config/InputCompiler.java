package dev.bowline.config;

import static java.util.Objects.requireNonNullElse;

import dev.bowline.core.internal.Cron;
import dev.bowline.core.json.JsonObject;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Compiles a programme's inputs, and the schedules of those that have a {@code cron}. */
final class InputCompiler {
    private static final String CRON = "cron";
    private static final String UTC = "UTC";

    private final ProgrammeFolder folder;
    private final KnotCompiler knots;
    private final DeclaredNames ids = new DeclaredNames("input");
    private final List<Programme.Input> inputs = new ArrayList<>();
    private final List<JsonObject> schedules = new ArrayList<>();
    private final Map<String, Set<String>> fields = new HashMap<>();

    InputCompiler(Node list, ProgrammeFolder folder, KnotCompiler knots) {
        this.folder = folder;
        this.knots = knots;
        list.items().forEach(this::add);
    }

    List<Programme.Input> inputs() {
        return inputs;
    }

    /** As payloads of {@code sys.knot.defined}. */
    List<JsonObject> schedules() {
        return schedules;
    }

    /** Whether an input of this fact type names the field, in its schema or as its {@code field}. */
    boolean declares(String factType, String field) {
        return fields.getOrDefault(factType, Set.of()).contains(field);
    }

    private void add(Node input) {
        input.allow("id", "writes", "field", "ends", "schema", "cron", "zone");
        String id = ids.declare(input.require("id"));
        String writes = input.require("writes").writableType();
        String field = requireNonNullElse(input.get("field").name(), "value");
        String ends = input.get("ends").writableType();
        Optional<JsonSchema> schema = Optional.ofNullable(JsonSchema.read(input.get("schema"), folder));
        Optional<Programme.Schedule> schedule = schedule(input);
        if (id != null && writes != null) {
            inputs.add(new Programme.Input(
                    id, writes, field, Optional.ofNullable(ends), schema.map(JsonSchema::json), schedule));
            Set<String> named = fields.computeIfAbsent(writes, none -> new HashSet<>());
            named.add(field);
            schema.ifPresent(known -> named.addAll(SchemaShape.of(known).properties()));
            schedule.ifPresent(times -> schedules.add(definition(input, id, writes, times)));
        }
    }

    private static Optional<Programme.Schedule> schedule(Node input) {
        if (!input.means("cron")) {
            input.refuse("needs \"cron\"", "zone");
            return Optional.empty();
        }
        String cron = input.get("cron").name();
        String zone = requireNonNullElse(input.get("zone").name(), UTC);
        // Each is tried beside a sound partner, so that the error stands at the one that is wrong.
        boolean isZone = parses("0 0 * * *", zone, input.get("zone"));
        return cron != null && parses(cron, isZone ? zone : UTC, input.get("cron"))
                ? Optional.of(new Programme.Schedule(cron, zone))
                : Optional.empty();
    }

    private static boolean parses(String cron, String zone, Node place) {
        try {
            Cron.parse(cron, zone);
            return true;
        } catch (IllegalArgumentException e) {
            place.error(String.valueOf(e.getMessage()));
            return false;
        }
    }

    private JsonObject definition(Node input, String id, String writes, Programme.Schedule schedule) {
        String knotId = CRON + ":" + id;
        knots.keepForSchedule(knotId, input.get("id"));
        JsonObject config = JsonObject.builder()
                .put("cron", schedule.cron())
                .putIfPresent("zone", input.get("zone").value())
                .put("key", id)
                .put("writes", writes)
                .build();
        return KnotCompiler.definition(knotId, CRON, config);
    }
}
