package dev.bowline.gpu.internal.plan;

import dev.bowline.gpu.Shape;
import dev.bowline.gpu.internal.cell.Code;
import dev.bowline.gpu.internal.cell.Program;
import dev.bowline.gpu.internal.cell.Stage;
import dev.bowline.gpu.internal.graph.Ref;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** A stage of a node, with names for the values that it reads and writes. */
record Piece(Task task, Program program, List<Ref> reads, List<Ref> writes) {
    static List<Piece> of(Task task, List<Stage> stages) {
        List<Ref> values = new ArrayList<>(task.node().reads());
        List<Piece> pieces = new ArrayList<>();
        for (Stage stage : stages) {
            int count = values.size();
            List<Ref> writes = pieces.size() == stages.size() - 1
                    ? task.node().outputs()
                    : IntStream.range(0, stage.program().code().outputs().size())
                            .mapToObj(port -> new Ref(task.id(), "#" + (count + port)))
                            .toList();
            pieces.add(new Piece(
                    task,
                    stage.program(),
                    stage.reads().stream().map(back -> values.get(count - back)).toList(),
                    writes));
            values.addAll(writes);
        }
        return pieces;
    }

    Piece renamed(UnaryOperator<Ref> name) {
        return new Piece(
                task,
                program,
                reads.stream().map(name).toList(),
                writes.stream().map(name).toList());
    }

    Piece withoutRules() {
        return new Piece(task, program.withoutRules(), reads, writes);
    }

    Shape shape(int port) {
        Code code = program.code();
        return task.outputs().get(0).as(code.get(code.outputs().get(port)).dtype());
    }

    Unit.Pass alone() {
        List<Shape> shapes =
                IntStream.range(0, writes.size()).mapToObj(this::shape).toList();
        return new Unit.Pass(List.of(task), program, reads, writes, shapes, false);
    }
}
