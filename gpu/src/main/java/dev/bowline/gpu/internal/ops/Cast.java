package dev.bowline.gpu.internal.ops;

import dev.bowline.gpu.DType;
import dev.bowline.gpu.Kind;
import dev.bowline.gpu.Shape;
import dev.bowline.gpu.internal.cell.CellOp;
import dev.bowline.gpu.internal.cell.Stage;
import dev.bowline.gpu.op.Call;
import dev.bowline.gpu.op.Param;
import dev.bowline.gpu.op.Signature;
import java.util.List;
import java.util.Locale;

/** Changes the dtype of a grid or matrix. */
final class Cast implements CellOp {
    @Override
    public Signature signature() {
        return Signature.of(
                        "cast",
                        "The same cells with another dtype. To `f32`, each is rounded to the nearest float, whole numbers too.")
                .input("in", Kind.GRID, Kind.MATRIX)
                .output("out", Kind.GRID, Kind.MATRIX)
                .param(Param.choice("dtype", List.of("f32", "f64"), "What the output holds: floats or doubles."));
    }

    private static DType dtype(Call call) {
        return DType.valueOf(call.choice("dtype").toUpperCase(Locale.ROOT));
    }

    @Override
    public List<Shape> shapes(Call call) {
        return List.of(call.shape("in").as(dtype(call)));
    }

    @Override
    public List<Stage> stages(Call call) {
        return expression(call, inputs -> inputs.get(0).as(dtype(call)));
    }
}
