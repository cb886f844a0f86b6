package dev.bowline.gpu.internal.ops;

import dev.bowline.gpu.DType;
import dev.bowline.gpu.Kind;
import dev.bowline.gpu.internal.cell.CellOp;
import dev.bowline.gpu.internal.cell.Expr;
import dev.bowline.gpu.internal.cell.Stage;
import dev.bowline.gpu.op.Call;
import dev.bowline.gpu.op.Signature;
import java.util.List;
import java.util.function.BinaryOperator;

/** The ops that read a cell's four neighbours. */
enum Derivative implements CellOp {
    GRADIENT_MAGNITUDE(
            "gradientMagnitude", "The length of the gradient, by central differences. Its unit is one cell."),
    LAPLACIAN(
            "laplacian",
            "The sum of a cell's four neighbours, minus four times the cell. It is `scipy.ndimage.laplace` in mode `nearest` or `wrap`.");

    private final String opName;
    private final String description;

    Derivative(String opName, String description) {
        this.opName = opName;
        this.description = description;
    }

    @Override
    public Signature signature() {
        return Signature.of(opName, description)
                .input("grid", Kind.GRID)
                .output("out", Kind.GRID)
                .param(BuiltIns.BOUNDARY);
    }

    @Override
    public List<Stage> stages(Call call) {
        return expression(call, inputs -> {
            Expr grid = inputs.get(0);
            if (call.choice("boundary").equals("wrap")) {
                grid.program().wrap();
            }
            return this == LAPLACIAN ? laplacian(grid) : gradientMagnitude(grid);
        });
    }

    /** As a sum of differences, it loses nothing where the cells are large and close together. */
    private static Expr laplacian(Expr grid) {
        BinaryOperator<Expr> curvature = (one, other) -> one.minus(grid).plus(other.minus(grid));
        return grid.across(curvature).plus(grid.down(curvature));
    }

    /** The slopes are scaled by the greater, so that their squares neither overflow nor vanish. */
    private static Expr gradientMagnitude(Expr grid) {
        BinaryOperator<Expr> slope = (one, other) -> one.minus(other).abs();
        Expr across = grid.across(slope);
        Expr down = grid.down(slope);
        Expr scale = across.quickMax(down)
                .quickMax(grid.number(grid.dtype() == DType.F32 ? Float.MIN_NORMAL : Double.MIN_NORMAL));
        Expr x = across.over(scale);
        Expr y = down.over(scale);
        return x.times(x).plus(y.times(y)).sqrt().times(0.5).times(scale);
    }
}
