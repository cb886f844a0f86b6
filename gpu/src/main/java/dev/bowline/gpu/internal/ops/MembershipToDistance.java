package dev.bowline.gpu.internal.ops;

import dev.bowline.gpu.Kind;
import dev.bowline.gpu.Shape;
import dev.bowline.gpu.internal.cell.CellOp;
import dev.bowline.gpu.internal.cell.Expr;
import dev.bowline.gpu.internal.cell.Stage;
import dev.bowline.gpu.op.Call;
import dev.bowline.gpu.op.Param;
import dev.bowline.gpu.op.Signature;
import java.util.List;

/** Turns memberships into distances. */
final class MembershipToDistance implements CellOp {
    private static final double EPS = 1e-6;

    @Override
    public Signature signature() {
        return Signature.of(
                        "membershipToDistance",
                        "Turns a square matrix of memberships μ into distances. The diagonal is 0.")
                .input("membership", Kind.MATRIX)
                .output("distance", Kind.MATRIX)
                .param(Param.choice("mode", List.of("oneMinusMu", "negLog"), "1 − μ, or −ln max(μ, eps)."))
                .param(Param.number("eps", EPS, 0, 1, "The least μ that `negLog` sees; 0 means 0.000001."));
    }

    @Override
    public List<Shape> shapes(Call call) {
        return List.of(Cells.requireSquare(call.shape("membership")));
    }

    @Override
    public List<Stage> stages(Call call) {
        double eps = Math.max(Float.MIN_NORMAL, call.number("eps") == 0 ? EPS : call.number("eps"));
        return expression(call, inputs -> {
            Expr membership = inputs.get(0);
            Expr distance = call.choice("mode").equals("negLog")
                    ? membership.max(membership.number(eps)).log().takenFrom(0)
                    : membership.takenFrom(1);
            Expr offDiagonal = membership
                    .program()
                    .row(membership.dtype())
                    .minus(membership.program().column(membership.dtype()));
            return offDiagonal.select(distance, membership.number(0));
        });
    }
}
