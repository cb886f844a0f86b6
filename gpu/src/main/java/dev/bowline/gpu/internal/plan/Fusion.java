package dev.bowline.gpu.internal.plan;

import dev.bowline.gpu.Shape;
import dev.bowline.gpu.internal.cell.Stage;
import dev.bowline.gpu.internal.graph.Ref;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Gathers the stages of neighbouring nodes into passes over memory. A stage joins the open group of its kind, and a group
 * is closed when it is full, or when something outside it needs one of its values.
 */
final class Fusion {
    private final Placement placement;
    private final Map<Ref, Integer> readers = new HashMap<>();
    private final Map<Object, Group> open = new LinkedHashMap<>();
    private final List<Unit> units = new ArrayList<>();

    private Fusion(Placement placement) {
        this.placement = placement;
    }

    /** The units that do these tasks, in an order in which they can run. */
    static List<Unit> of(Schedule schedule, List<Task> tasks, Placement placement) {
        Fusion fusion = new Fusion(placement);
        Map<String, List<Piece>> pieces = new HashMap<>();
        schedule.request().sinks().forEach(fusion::count);
        for (Task task : tasks) {
            List<Stage> stages = placement.stages().get(task.id());
            if (stages == null) {
                schedule.needs(task.node()).forEach(fusion::count);
            } else {
                pieces.computeIfAbsent(task.id(), id -> Piece.of(task, stages))
                        .forEach(piece -> piece.reads().forEach(fusion::count));
                if (fusion.isOfferedToCache(task)) {
                    task.node().outputs().forEach(fusion::count);
                }
            }
        }
        for (Task task : tasks) {
            if (pieces.containsKey(task.id())) {
                pieces.get(task.id()).forEach(fusion::add);
            } else {
                fusion.add(new Unit.Whole(task));
            }
        }
        fusion.close(kind -> true);
        return fusion.units;
    }

    /** What pieces must have in common to share a pass. */
    static Object kindOf(Task task, Placement placement) {
        Shape cells = task.outputs().get(0);
        return List.of(
                cells.rows(),
                cells.columns(),
                task.timeless(),
                placement.kernels().containsKey(task.id()));
    }

    private void count(Ref read) {
        readers.merge(read, 1, Integer::sum);
    }

    private boolean isOfferedToCache(Task task) {
        return placement.cacheBytes() > 0 && task.timeless();
    }

    private void add(Unit unit) {
        close(kind -> group(kind).makesAnyOf(unit.reads()));
        units.add(unit);
    }

    private void add(Piece piece) {
        Task task = piece.task();
        if (placement.apart().contains(task.id()) || isOfferedToCache(task)) {
            add(piece.alone());
            return;
        }
        Object own = kindOf(task, placement);
        close(kind -> !kind.equals(own) && group(kind).makesAnyOf(piece.reads()));
        if (!group(own).add(piece)) {
            close(own::equals);
            group(own).add(piece);
        }
    }

    private Group group(Object kind) {
        return open.computeIfAbsent(kind, fresh -> new Group(readers));
    }

    private void close(Predicate<Object> due) {
        for (Object kind : open.keySet().stream().filter(due).toList()) {
            units.add(group(kind).pass());
            open.remove(kind);
        }
    }
}
