package dev.bowline.gpu.internal.ops;

import dev.bowline.gpu.Kind;
import dev.bowline.gpu.internal.cell.CellOp;
import dev.bowline.gpu.internal.cell.Expr;
import dev.bowline.gpu.internal.cell.Stage;
import dev.bowline.gpu.op.Call;
import dev.bowline.gpu.op.Param;
import dev.bowline.gpu.op.Signature;
import java.util.List;

/** Arithmetic cell by cell. */
enum Arithmetic implements CellOp {
    ADD_GRIDS("addGrids", "wa·a + wb·b, cell by cell."),
    ADD("addFields", "a + b, cell by cell."),
    SUBTRACT("subFields", "a − b, cell by cell."),
    MULTIPLY("mulFields", "a·b, cell by cell."),
    MINIMUM("minFields", "The lesser of a and b, cell by cell: a fuzzy and."),
    MAXIMUM("maxFields", "The greater of a and b, cell by cell: a fuzzy or."),
    SCALE("scaleField", "Each cell times `factor`."),
    INVERT("invertField", "One minus each cell: a fuzzy not.");

    private final String opName;
    private final String description;

    Arithmetic(String opName, String description) {
        this.opName = opName;
        this.description = description;
    }

    @Override
    public Signature signature() {
        Signature signature = Signature.of(opName, description).output("out", Kind.GRID, Kind.MATRIX);
        for (String port : this == SCALE || this == INVERT ? List.of("in") : List.of("a", "b")) {
            signature = signature.input(port, Kind.GRID, Kind.MATRIX);
        }
        return switch (this) {
            case ADD_GRIDS -> signature.param(weight("wa", "The weight of a.")).param(weight("wb", "The weight of b."));
            case SCALE -> signature.param(weight("factor", "What to multiply by."));
            default -> signature;
        };
    }

    private static Param weight(String name, String description) {
        return Param.number(name, 1, -BuiltIns.VALUE_MAX, BuiltIns.VALUE_MAX, description);
    }

    @Override
    public List<Stage> stages(Call call) {
        return expression(call, inputs -> {
            Expr a = inputs.get(0);
            Expr b = inputs.get(inputs.size() - 1);
            // Adding 0 keeps a negative weight from turning an empty cell into −0.
            return switch (this) {
                case ADD_GRIDS -> a.timesPlus(call.number("wa"), b.timesPlus(call.number("wb"), b.number(0)));
                case ADD -> a.plus(b);
                case SUBTRACT -> a.minus(b);
                case MULTIPLY -> a.times(b);
                case MINIMUM -> a.min(b);
                case MAXIMUM -> a.max(b);
                case SCALE -> a.timesPlus(call.number("factor"), a.number(0));
                case INVERT -> a.takenFrom(1);
            };
        });
    }
}
