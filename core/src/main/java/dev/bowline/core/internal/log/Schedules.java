package dev.bowline.core.internal.log;

import dev.bowline.core.DefinitionId;
import dev.bowline.core.Emission;
import dev.bowline.core.Kind;
import dev.bowline.core.Tuple;
import dev.bowline.core.internal.Cron;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.Partition;
import dev.bowline.core.internal.Row;
import dev.bowline.core.internal.Rows;
import dev.bowline.core.internal.definition.Definition;
import dev.bowline.core.json.JsonObject;
import dev.bowline.core.reading.Entry;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The schedules that run in this log, each with its next time. That follows from when it was loaded and last fired, so the log
 * needs no fact to set it.
 */
public final class Schedules {
    /** One that was defined by this tuple. */
    public record Running(Tuple definition, Definition.Schedule schedule, Instant due) {
        String id() {
            return DefinitionId.definedBy(definition.emission()).id();
        }

        /** What fires it once for all its times up to this one. */
        List<Emission> firedBy(Instant time) {
            Cron.Span span = schedule.cron().between(due, time);
            String latest = span.latest().toString();
            return List.of(
                    Emission.fact(schedule.key(), FactTypes.TIMER_FIRED, JsonObject.of("knotId", id(), "due", latest)),
                    Emission.fact(
                            schedule.key(),
                            schedule.writes(),
                            JsonObject.of("due", latest, "missed", span.count() - 1)));
        }
    }

    private final Map<String, Running> byId = new HashMap<>();
    private final TreeSet<Running> byDue =
            new TreeSet<>(Comparator.comparing(Running::due).thenComparing(Running::id));
    private Partition partition = Partition.WHOLE;

    /** Takes the definition of a machine-wide knot. */
    void define(Entry entry) {
        remove(DefinitionId.definedBy(entry.tuple().emission()).id());
        Definition.scheduleIn(entry.tuple().emission())
                .filter(schedule -> partition.holds(schedule.key()))
                .ifPresent(schedule ->
                        add(new Running(entry.tuple(), schedule, schedule.cron().after(entry.time()))));
    }

    /** A schedule runs only in the log that holds its key. */
    void keepOnlyThoseOf(Partition own) {
        partition = own;
        all().stream().filter(running -> !own.holds(running.schedule().key())).forEach(running -> remove(running.id()));
    }

    /** Takes a {@code timer.fired}, and gives its schedule if it had one. An imported one may be of any age. */
    Optional<Running> fired(Entry entry, boolean imported) {
        JsonObject data = entry.tuple().fact().data();
        Running running = byId.get(String.valueOf(data.text("knotId")));
        if (running != null && !imported) {
            Instant latest = Instant.parse(data.path("due").asString());
            remove(running.id());
            add(new Running(
                    running.definition(),
                    running.schedule(),
                    running.schedule().cron().after(latest)));
        }
        return Optional.ofNullable(running);
    }

    private void add(Running running) {
        byId.put(running.id(), running);
        byDue.add(running);
    }

    private void remove(String id) {
        Optional.ofNullable(byId.remove(id)).ifPresent(byDue::remove);
    }

    @Nullable
    Running next() {
        return byDue.isEmpty() ? null : byDue.first();
    }

    /** The first to fall due first. */
    public List<Running> all() {
        return List.copyOf(byDue);
    }

    Rows cut() {
        List<Row> rows = new ArrayList<>();
        if (partition.count() > 1) {
            rows.add(Row.of("schedules", partition.index(), partition.count()));
        }
        byDue.forEach(running -> rows.add(Row.of(
                "schedule",
                running.definition().offset(),
                running.definition().payload(),
                running.due().toEpochMilli())));
        return rows::forEach;
    }

    void restore(Row row) {
        if (row.tag().equals("schedules")) {
            partition = new Partition((int) row.number(1), (int) row.number(2));
        } else {
            Emission source = new Emission(Kind.KNOT_DEFINED, null, row.get(2).asObject());
            add(new Running(
                    source.at(row.number(1)),
                    Definition.scheduleIn(source).orElseThrow(),
                    Instant.ofEpochMilli(row.number(3))));
        }
    }
}
