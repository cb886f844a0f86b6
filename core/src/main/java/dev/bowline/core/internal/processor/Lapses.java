package dev.bowline.core.internal.processor;

import dev.bowline.core.DefinitionId;
import dev.bowline.core.Emission;
import dev.bowline.core.internal.FactTypes;
import dev.bowline.core.internal.definition.Definition;
import dev.bowline.core.json.JsonNumber;
import dev.bowline.core.json.JsonObject;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Carries out {@code remember_for} and the spans of {@code once}, by way of {@code sys.lapsed}. */
public final class Lapses {
    private static final DefinitionId CLOSES_ON = DefinitionId.knot(Definition.CLOSES_ON);

    private final Topology machineWide;

    /** Its times serve the values of {@code unique_by} too. */
    private final Marks closedKeys;

    /** The binds whose marks have a span; found when first needed after a change. */
    private @Nullable List<Bind> timed;

    Lapses(Topology machineWide, Marks closedKeys) {
        this.machineWide = machineWide;
        this.closedKeys = closedKeys;
    }

    /** The machine-wide definition with this id has changed, at this offset. */
    void defined(DefinitionId id, long offset, Instant time) {
        ActiveDefinition active = machineWide.rosterOf(id).get(id);
        timed = null;
        if (active instanceof Bind bind) {
            bind.spent().lastFor(bind.act().onceFor(), offset, time);
        } else if (id.equals(CLOSES_ON)) {
            Duration span = active != null && active.definition().body() instanceof Definition.ClosesOn closesOn
                    ? closesOn.rememberFor()
                    : null;
            closedKeys.lastFor(span, offset, time);
        }
    }

    private List<Bind> timed() {
        if (timed == null) {
            timed = machineWide.binds.all().stream()
                    .map(Bind.class::cast)
                    .filter(bind -> bind.spent().hasSpan())
                    .toList();
        }
        return timed;
    }

    /** When the first is due, in milliseconds; {@link Long#MAX_VALUE} if none is. */
    public long nextDue() {
        long due = closedKeys.nextDue();
        List<Bind> binds = timed();
        for (int i = 0; i < binds.size(); i++) {
            due = Math.min(due, binds.get(i).spent().nextDue());
        }
        return due;
    }

    /** What ends the closed keys, or else one bind's marks, that are due by this time. Some must be. */
    public Emission dueBy(long millis) {
        JsonObject data = closedKeys.nextDue() <= millis
                ? JsonObject.of("through", closedKeys.lastDueBy(millis))
                : timed().stream()
                        .filter(bind -> bind.spent().nextDue() <= millis)
                        .map(bind -> JsonObject.of("through", bind.spent().lastDueBy(millis), "bindId", bind.name))
                        .findFirst()
                        .orElseThrow();
        return Emission.fact(null, FactTypes.LAPSED, data);
    }

    /** Takes a {@code sys.lapsed}. */
    void take(JsonObject data, Effects effects) {
        long through = data.get("through") instanceof JsonNumber offset && offset.isLong() ? offset.asLong() : -1;
        String bindId = data.text("bindId");
        if (bindId == null) {
            closedKeys.lapse(through);
            for (ActiveDefinition knot : machineWide.knots.all()) {
                if (knot instanceof KnotCell<?> cell) {
                    cell.clews.lapse(through, effects.time());
                }
            }
        } else if (machineWide.binds.get(DefinitionId.bind(bindId)) instanceof Bind bind) {
            bind.spent().lapse(through);
        }
    }
}
