package dev.bowline.gpu.internal.ops;

import dev.bowline.gpu.DType;
import dev.bowline.gpu.Kind;
import dev.bowline.gpu.Shape;
import dev.bowline.gpu.internal.cell.CellOp;
import dev.bowline.gpu.internal.cell.Expr;
import dev.bowline.gpu.internal.cell.Stage;
import dev.bowline.gpu.op.Call;
import dev.bowline.gpu.op.Param;
import dev.bowline.gpu.op.Signature;
import java.util.List;

/** The stock start of a Gray–Scott simulation. */
final class GrayScottSeed implements CellOp {
    @Override
    public Signature signature() {
        return Signature.of(
                        "grayScottSeed",
                        "The usual starting grids of a Gray–Scott simulation. It is u = 1 and v = 0, but for u = 0.5 and v = 0.25"
                                + " within max(2, ⌊min(width, height) / 10⌋) rows and columns of the middle cell.")
                .output("u", Kind.GRID)
                .output("v", Kind.GRID)
                .param(Param.integer("width", 64, 1, Shape.GRID_SIDE_MAX, "Columns."))
                .param(Param.integer("height", 64, 1, Shape.GRID_SIDE_MAX, "Rows."));
    }

    @Override
    public List<Shape> shapes(Call call) {
        Shape grid = Shape.grid(call.integer("width"), call.integer("height"), null);
        return List.of(grid, grid);
    }

    @Override
    public List<Stage> stages(Call call) {
        int middleX = call.integer("width") / 2;
        int middleY = call.integer("height") / 2;
        int radius = Math.max(2, Math.min(call.integer("width"), call.integer("height")) / 10);
        return List.of(Stage.of(List.of(), (program, none) -> {
            Expr away = program.column(DType.F32)
                    .minus(middleX)
                    .abs()
                    .max(program.row(DType.F32).minus(middleY).abs());
            Expr sown = away.number(radius).isAtLeast(away);
            return List.of(sown.times(0.5).takenFrom(1), sown.times(0.25));
        }));
    }
}
