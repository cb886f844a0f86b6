package dev.bowline.gpu.internal.ops;

import dev.bowline.gpu.DType;
import dev.bowline.gpu.Kind;
import dev.bowline.gpu.internal.cell.CellOp;
import dev.bowline.gpu.internal.cell.Expr;
import dev.bowline.gpu.internal.cell.ProgramBuilder;
import dev.bowline.gpu.internal.cell.Stage;
import dev.bowline.gpu.op.Call;
import dev.bowline.gpu.op.Param;
import dev.bowline.gpu.op.Signature;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** A box sum or Gaussian blur, as one pass along rows and one along columns. */
final class ConvolveSeparable implements CellOp {
    /** A wider window is summed in several stages. */
    private static final int TAPS_PER_STAGE = 33;

    @Override
    public Signature signature() {
        return Signature.of(
                        "convolveSeparable",
                        "A box sum or a Gaussian blur. It applies 2·radius + 1 weights along rows and then along columns;"
                                + " past the edge it reads the nearest cell.")
                .input("grid", Kind.GRID)
                .output("out", Kind.GRID)
                .param(Param.choice(
                        "kernel",
                        List.of("box", "gaussian"),
                        "Box weights are all 1, which gives a sum and not a mean. Gaussian weights total 1."))
                .param(Param.integer("radius", 2, 1, BuiltIns.RADIUS_MAX, "Cells on each side of the centre."))
                .param(Param.number("sigma", 0, 0, 1e6, "The Gaussian's σ, in cells; 0 means radius / 3."));
    }

    private static double[] taps(Call call) {
        int radius = call.integer("radius");
        double sigma = call.number("sigma") == 0 ? radius / 3.0 : call.number("sigma");
        boolean box = call.choice("kernel").equals("box");
        double[] weights = IntStream.rangeClosed(-radius, radius)
                .mapToDouble(t -> box ? 1 : Math.exp(-0.5 * Math.pow(t / sigma, 2)))
                .toArray();
        double total = box ? 1 : Arrays.stream(weights).sum();
        return Arrays.stream(weights).map(weight -> weight / total).toArray();
    }

    /** Each stage reads the grid that its axis began with, and the sum so far. */
    @Override
    public List<Stage> stages(Call call) {
        double[] taps = taps(call);
        DType dtype = call.shape("grid").dtype();
        List<Stage> stages = new ArrayList<>();
        for (boolean across : List.of(true, false)) {
            for (int part = 0; part * TAPS_PER_STAGE < taps.length; part++) {
                ProgramBuilder program = new ProgramBuilder();
                Expr sum = program.number(0, dtype);
                for (int t = part * TAPS_PER_STAGE; t < Math.min(taps.length, (part + 1) * TAPS_PER_STAGE); t++) {
                    sum = program.shiftedInput(0, dtype, across, t - taps.length / 2)
                            .timesPlus(taps[t], sum);
                }
                stages.add(
                        part == 0
                                ? new Stage(program.build(List.of(sum)), List.of(1))
                                : new Stage(
                                        program.build(
                                                List.of(program.input(1, dtype).plus(sum))),
                                        List.of(part + 1, 1)));
            }
        }
        return stages;
    }
}
