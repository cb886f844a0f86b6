package dev.bowline.core.reading;

import dev.bowline.core.internal.knot.Progress;
import dev.bowline.core.internal.processor.ActiveDefinition;
import dev.bowline.core.internal.processor.KnotCell;
import dev.bowline.core.internal.processor.OperatorBind;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Finds the half-filled clews and barriers among the definitions in force, and what each of them lacks. */
final class Waiting {
    private static final Comparator<@Nullable String> KEY_ORDER = Comparator.nullsFirst(Comparator.naturalOrder());

    private record Place(@Nullable String lane, String knotId) {}

    private final Map<Place, KnotCell<?>> knots = new LinkedHashMap<>();
    private final List<OperatorBind> binds = new ArrayList<>();
    private final Predicate<@Nullable String> keys;

    Waiting(List<ActiveDefinition> members, Predicate<@Nullable String> keys) {
        this.keys = keys;
        for (ActiveDefinition member : members) {
            if (member instanceof KnotCell<?> cell) {
                knots.put(new Place(member.definition().key(), member.id()), cell);
            } else if (member instanceof OperatorBind bind) {
                binds.add(bind);
            }
        }
    }

    List<Reading.Clew> clews() {
        return knots.values().stream()
                .flatMap(cell -> cell.waitingKeys().stream().filter(keys).map(key -> clew(cell, key)))
                .sorted(Comparator.comparing(Reading.Clew::key, KEY_ORDER))
                .toList();
    }

    private static Reading.Clew clew(KnotCell<?> cell, @Nullable String key) {
        Progress progress = cell.progress(key);
        List<Reading.Slot> lacking = progress.lacking().stream()
                .map(lack -> new Reading.Slot(lack.slot(), lack.factType()))
                .toList();
        return new Reading.Clew(cell.id(), key, progress.filled(), lacking, progress.waitsFor(), progress.stalled());
    }

    List<Reading.Barrier> barriers() {
        List<Reading.Barrier> barriers = new ArrayList<>();
        for (OperatorBind bind : binds) {
            bind.barriers().forEach((key, scope) -> {
                // Standing demands alone are a bind at rest.
                boolean begun =
                        bind.demands().stream().anyMatch(demand -> !demand.standing() && scope.has(demand.name()));
                if (begun && keys.test(key)) {
                    List<Reading.Awaited> awaits = bind.demands().stream()
                            .filter(demand -> !scope.has(demand.name()))
                            .map(demand ->
                                    new Reading.Awaited(demand.name(), demand.knot(), lackedBy(demand.knot(), key)))
                            .toList();
                    barriers.add(new Reading.Barrier(bind.id(), key, scope.names(), awaits));
                }
            });
        }
        return barriers.stream()
                .sorted(Comparator.comparing(Reading.Barrier::key, KEY_ORDER))
                .toList();
    }

    private List<String> lackedBy(String knotId, @Nullable String key) {
        KnotCell<?> cell = knots.getOrDefault(new Place(key, knotId), knots.get(new Place(null, knotId)));
        return cell == null
                ? List.of()
                : cell.progress(key).lacking().stream()
                        .map(Progress.Lack::factType)
                        .distinct()
                        .toList();
    }
}
