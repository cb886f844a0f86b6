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
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Euler steps of the Gray–Scott model. Each stage takes several of them, and checks the last. */
final class ReactionDiffusionStep implements CellOp {
    /** The most whose rows fit in the registers of four work groups. */
    private static final int STEPS_PER_STAGE = 9;

    @Override
    public Signature signature() {
        return Signature.of(
                        "reactionDiffusionStep",
                        "Advances a Gray–Scott simulation, in which two chemicals u and v react and spread, by Euler steps. Each sets u′ = u + dt·(du·∇²u − uv² + feed·(1 − u)) and"
                                + " v′ = v + dt·(dv·∇²v + uv² − (feed + kill)·v), where ∇² is the four neighbours less"
                                + " four times the centre. Rates at which these steps are unstable are refused:"
                                + " dt·(8·du + feed) and dt·(8·dv + feed + kill) must be at most 2. Where v is large, a step can still"
                                + " overshoot. So the run fails if u or v falls below 0, if u rises above both 1 and the cells around it, or if u ends as a"
                                + " chequerboard where dt·(8·du + feed + v²) is above 2. The cure for each is a smaller `dt` and more `steps`.")
                .input("u", Kind.GRID)
                .input("v", Kind.GRID)
                .output("u", Kind.GRID)
                .output("v", Kind.GRID)
                .param(Param.integer("steps", 20, 1, 10_000, "Steps in one tick."))
                .param(Param.number("du", 0.16, 0, 1e6, "How fast u spreads."))
                .param(Param.number("dv", 0.08, 0, 1e6, "How fast v spreads."))
                .param(Param.number("feed", 0.06, 0, 1e6, "How fast u is fed in."))
                .param(Param.number("kill", 0.062, 0, 1e6, "How fast v is taken out."))
                .param(Param.number("dt", 1, 0, 1e6, "The time step."))
                .param(BuiltIns.BOUNDARY);
    }

    @Override
    public List<Shape> shapes(Call call) {
        GrayScott.of(call); // Refuses unstable rates.
        return CellOp.super.shapes(call);
    }

    @Override
    public List<Stage> stages(Call call) {
        int steps = call.integer("steps");
        int earlier = (steps - 1) / STEPS_PER_STAGE;
        if (earlier == 0) {
            return List.of(stage(call, dtypes(call), steps, true));
        }
        List<DType> results = shapes(call).stream().map(Shape::dtype).toList();
        List<Stage> stages = new ArrayList<>(List.of(stage(call, dtypes(call), STEPS_PER_STAGE, false)));
        stages.addAll(Collections.nCopies(earlier - 1, stage(call, results, STEPS_PER_STAGE, false)));
        stages.add(stage(call, results, steps - earlier * STEPS_PER_STAGE, true));
        return stages;
    }

    private static Stage stage(Call call, List<DType> inputs, int steps, boolean last) {
        GrayScott model = GrayScott.of(call);
        return Stage.of(inputs, (program, start) -> {
            if (call.choice("boundary").equals("wrap")) {
                program.wrap();
            }
            List<Expr> before = start;
            for (int step = 1; step < steps; step++) {
                before = model.step(before.get(0), before.get(1));
            }
            List<Expr> end = model.step(before.get(0), before.get(1));
            GrayScott.forbidLeavingRange(before.get(0), end.get(0), end.get(1));
            if (last) {
                model.forbidChequerboard(end.get(0), end.get(1));
            }
            return end;
        });
    }

    @Override
    public String whyFaulty() {
        return "its steps went wrong: either a concentration started below 0, or " + GrayScott.TOO_FAST;
    }
}
