package dev.bowline.gpu.internal.ops;

import dev.bowline.gpu.Kind;
import dev.bowline.gpu.Shape;
import dev.bowline.gpu.internal.ops.GrayScott.Grids;
import dev.bowline.gpu.op.Call;
import dev.bowline.gpu.op.Cpu;
import dev.bowline.gpu.op.KernelOp;
import dev.bowline.gpu.op.Launcher;
import dev.bowline.gpu.op.Param;
import dev.bowline.gpu.op.Signature;
import dev.bowline.gpu.op.Work;
import java.util.List;
import java.util.function.IntFunction;

/** Euler steps of the Gray–Scott model. Each pass over memory takes several of them. */
final class ReactionDiffusionStep implements KernelOp {
    @Override
    public Signature signature() {
        return Signature.of(
                        "reactionDiffusionStep",
                        "Advances a Gray–Scott simulation, in which two chemicals u and v react and spread, by Euler steps. Each sets u′ = u + dt·(du·∇²u − uv² + feed·(1 − u)) and"
                                + " v′ = v + dt·(dv·∇²v + uv² − (feed + kill)·v), where ∇² is the four neighbours less"
                                + " four times the centre. Rates at which these steps are unstable are refused:"
                                + " dt·(8·du + feed) and dt·(8·dv + feed + kill) must be at most 2. Where v is large, a step can still"
                                + " overshoot. So the run fails if u or v falls below 0, if u rises above both 1 and its start, or if u ends as a"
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
                .param(Param.choice(
                        "boundary",
                        List.of("clamp", "wrap"),
                        "Past the edge: the nearest cell, or the opposite side."));
    }

    @Override
    public List<Shape> shapes(Call call) {
        GrayScott.requireStable(call);
        Shape grid = call.shape("u").alignedWith(call.shape("v"));
        return List.of(grid, grid);
    }

    @Override
    public void launch(Launcher device) {
        GrayScott model = GrayScott.of(device);
        Chequerboard.launch(device, model, inPasses(device, device::floats, GrayScottTiles.pass(device, model)));
    }

    @Override
    public String whyNotFinite() {
        return "its steps went wrong: either a concentration started below 0, or " + GrayScott.TOO_FAST;
    }

    @Override
    public void compute(Cpu cpu) {
        IntFunction<float[]> scratch = cells -> {
            cpu.reserve((long) cells * Float.BYTES);
            return new float[cells];
        };
        GrayScott model = GrayScott.of(cpu);
        Chequerboard.requireNone(cpu, model, inPasses(cpu, scratch, GrayScottBand.pass(cpu, model)));
    }

    /** Shares the steps evenly among the fewest passes. They alternate between the outputs and a spare pair. */
    private static Grids inPasses(Work work, IntFunction<float[]> scratch, GrayScott.Pass pass) {
        int steps = work.integer("steps");
        int passes = (steps + GrayScott.STEPS_PER_PASS_MAX - 1) / GrayScott.STEPS_PER_PASS_MAX;
        int cells = work.shape("u").length();
        Grids outputs = new Grids(work.output("u"), work.output("v"));
        Grids spare = passes == 1 ? outputs : new Grids(scratch.apply(cells), scratch.apply(cells));
        Grids from = new Grids(work.input("u"), work.input("v"));
        for (int later = passes - 1; later >= 0; later--) {
            Grids to = later % 2 == 0 ? outputs : spare;
            pass.run((steps + later) / passes, from, to);
            from = to;
        }
        return outputs;
    }
}
