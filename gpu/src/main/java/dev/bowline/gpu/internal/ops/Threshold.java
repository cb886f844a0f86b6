package dev.bowline.gpu.internal.ops;

import dev.bowline.gpu.GraphException;
import dev.bowline.gpu.Kind;
import dev.bowline.gpu.Shape;
import dev.bowline.gpu.internal.cell.CellOp;
import dev.bowline.gpu.internal.cell.Expr;
import dev.bowline.gpu.internal.cell.Stage;
import dev.bowline.gpu.op.Call;
import dev.bowline.gpu.op.Param;
import dev.bowline.gpu.op.Signature;
import java.util.List;

/** A hard or logistic step. */
final class Threshold implements CellOp {
    private static final int SOFTNESS = 10;

    @Override
    public Signature signature() {
        return Signature.of(
                        "threshold",
                        "1 where a cell is at least `thresh`, else 0. The soft form is 1 / (1 + exp(−softness·(x −"
                                + " thresh))).")
                .input("in", Kind.GRID, Kind.MATRIX)
                .output("out", Kind.GRID, Kind.MATRIX)
                .param(Param.number("thresh", 0.5, -BuiltIns.VALUE_MAX, BuiltIns.VALUE_MAX, "Where the step is."))
                .param(Param.flag("soft", false, "Whether to use the soft form."))
                .param(Param.number("softness", SOFTNESS, 0, BuiltIns.VALUE_MAX, "Larger is sharper; 0 means 10."));
    }

    @Override
    public List<Shape> shapes(Call call) {
        if (call.shape("in").dtype().alters(call.number("thresh"))) {
            throw new GraphException("the dtype f32 cannot hold its thresh, " + (long) call.number("thresh")
                    + "; give its input the dtype f64");
        }
        return CellOp.super.shapes(call);
    }

    @Override
    public List<Stage> stages(Call call) {
        double softness = call.number("softness") == 0 ? SOFTNESS : call.number("softness");
        return expression(call, inputs -> {
            Expr cell = inputs.get(0);
            Expr thresh = cell.number(call.number("thresh"));
            Expr one = cell.number(1);
            return call.flag("soft")
                    ? one.over(one.plus(thresh.minus(cell).times(softness).exp()))
                    : cell.isAtLeast(thresh);
        });
    }
}
