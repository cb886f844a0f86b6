package dev.bowline.gpu.internal.plan;

import dev.bowline.gpu.Shape;
import dev.bowline.gpu.internal.cell.Program;
import dev.bowline.gpu.internal.graph.Ref;
import java.util.List;

/** What is planned as one piece, between values that are in memory. */
public sealed interface Unit {
    /** The nodes that it serves. They agree in where they run, and in whether they are timeless. */
    List<Task> tasks();

    List<Ref> reads();

    List<Ref> writes();

    /** Of what it writes. */
    List<Shape> shapes();

    default Task first() {
        return tasks().get(0);
    }

    default List<String> nodes() {
        return tasks().stream().map(Task::id).toList();
    }

    /** A node whose op is not made of expressions. */
    record Whole(Task task) implements Unit {
        @Override
        public List<Task> tasks() {
            return List.of(task);
        }

        @Override
        public List<Ref> reads() {
            return task.node().reads();
        }

        @Override
        public List<Ref> writes() {
            return task.node().outputs();
        }

        @Override
        public List<Shape> shapes() {
            return task.outputs();
        }
    }

    /**
     * One pass over memory.
     *
     * @param fused whether it does more than one stage of one node, so that a fault in it has yet to be traced
     */
    record Pass(List<Task> tasks, Program program, List<Ref> reads, List<Ref> writes, List<Shape> shapes, boolean fused)
            implements Unit {}
}
