package dev.bowline.gpu.internal.ops;

import dev.bowline.gpu.Kind;
import dev.bowline.gpu.Shape;
import dev.bowline.gpu.internal.cell.CellOp;
import dev.bowline.gpu.internal.cell.Expr;
import dev.bowline.gpu.internal.cell.FormulaParser;
import dev.bowline.gpu.internal.cell.Stage;
import dev.bowline.gpu.op.Call;
import dev.bowline.gpu.op.Param;
import dev.bowline.gpu.op.Signature;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A user's own expression, cell by cell. */
final class Formula implements CellOp {
    private static final int LENGTH_MAX = 2000;

    @Override
    public Signature signature() {
        return Signature.of(
                        "formula",
                        "Your own formula of up to four inputs, cell by cell. From the loosest binding to the tightest, it may have"
                                + " `c ? x : y`; `||`; `&&`; one of `<` `<=` `>` `>=` `==` `!=`; `+` `-`; `*` `/`; and a leading `-` or `!`."
                                + " Its functions are `sqrt`, `log` (the natural one), `exp`, `abs`, `pow(x, y)`, and `min` and `max` of two or more."
                                + " A comparison gives 1 or 0, and a condition holds unless it is 0. It computes in `f64` if any input has that dtype."
                                + " The result must be finite. On the way an infinity may arise, as in `1 / (1 + exp(a))`, and NaN only in a branch"
                                + " that is not taken, as in `a > 0 ? log(a) : 0`. It may hold 90 different numbers, and be nested 64 deep.")
                .input("a", Kind.GRID, Kind.MATRIX)
                .optionalInput("b", Kind.GRID, Kind.MATRIX)
                .optionalInput("c", Kind.GRID, Kind.MATRIX)
                .optionalInput("d", Kind.GRID, Kind.MATRIX)
                .output("out", Kind.GRID, Kind.MATRIX)
                .param(Param.text("expression", "a", LENGTH_MAX, "Such as `a > b ? sqrt(a - b) : 0`."));
    }

    @Override
    public List<Shape> shapes(Call call) {
        stages(call); // Refuses a mistake when the node is added.
        return CellOp.super.shapes(call);
    }

    @Override
    public List<Stage> stages(Call call) {
        return expression(call, inputs -> {
            Map<String, Expr> named = new HashMap<>();
            wired(call).forEach(port -> named.put(port, inputs.get(named.size())));
            return FormulaParser.parse(call.text("expression"), signature().inputNames(), named);
        });
    }
}
