package dev.bowline.gpu.internal.cell;

import dev.bowline.gpu.DType;
import dev.bowline.gpu.Shape;
import dev.bowline.gpu.op.Call;
import dev.bowline.gpu.op.Cpu;
import dev.bowline.gpu.op.Op;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;

/** An op on grids or matrices of one size that is written as expressions, from which its kernels and loops are made. */
public interface CellOp extends Op {
    List<Stage> stages(Call call);

    /** What it means that a kernel failed its checks. */
    default String whyFaulty() {
        return "its kernel gave NaN or an infinity from finite inputs";
    }

    /** Each output is like the inputs. */
    @Override
    default List<Shape> shapes(Call call) {
        Shape aligned =
                wired(call).stream().map(call::shape).reduce(Shape::alignedWith).orElseThrow();
        return Collections.nCopies(signature().outputs().size(), aligned);
    }

    /** The stages of an op that is one expression of its inputs. */
    default List<Stage> expression(Call call, Function<List<Expr>, Expr> body) {
        return List.of(Stage.of(dtypes(call), (program, inputs) -> List.of(body.apply(inputs))));
    }

    default List<DType> dtypes(Call call) {
        return wired(call).stream().map(port -> call.shape(port).dtype()).toList();
    }

    default List<String> wired(Call call) {
        return signature().inputNames().stream().filter(call::has).toList();
    }

    @Override
    default boolean takesDoubleCells() {
        return true;
    }

    @Override
    default void compute(Cpu cpu) {
        throw new UnsupportedOperationException(signature().name() + " is compiled from its stages");
    }
}
